#include "net/download.h"

#include "base/text.h"

namespace slipway::net {
namespace {

bool IsRedirect(int status) {
  return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

Result<HttpResponse> Get(const Url& url, const BodySink& sink, const DownloadOptions& options,
                         const Context& context) {
  HttpRequest request{.target = url.target, .headers = {{"Host", url.Authority()}}};
  if (!url.credentials.empty())
    request.headers.emplace_back("Authorization", "Basic " + Base64(url.credentials));
  return SendOutside(url, std::move(request), sink, options, context);
}

Status Attempt(Url url, const OpenSink& open_sink, const DownloadOptions& options, const Context& context) {
  TRY_ASSIGN(const BodySink sink, open_sink());
  for (int redirects = 0; redirects <= kMaxRedirects; ++redirects) {
    const Result<HttpResponse> response = Get(url, sink, options, context);
    // A GET changes nothing, so an unknown outcome is only a reason to ask again.
    if (response.Is(ErrorKind::kOutcomeUnknown)) return Unavailable("{}", response.error().message);
    TRY(response);
    if (response->status == 200) return {};
    TRY_ASSIGN(std::optional<Url> next, RedirectOf(url, *response));
    if (!next) {
      return Error{KindOfStatus(response->status),
                   fmt::format("{} answered {}", url.Authority(), response->status)};
    }
    url = std::move(*next);
  }
  return Refused("more than {} redirects", kMaxRedirects);
}

}  // namespace

Result<HttpResponse> SendOutside(const Url& url, HttpRequest request, const BodySink& sink,
                                 const DownloadOptions& options, const Context& context) {
  request.stall_timeout = options.stall_timeout;
  TRY_ASSIGN(const std::optional<Url> proxy, options.proxy.For(url));
  if (url.https) {
    Dialer tunnel;
    if (proxy) tunnel = [&](const Context& within) { return OpenTunnel(*proxy, url.origin, within); };
    const TlsOptions tls{.ca_pem = options.ca_pem, .skip_verification = options.skip_verification};
    return HttpClient(url.origin, tls, tunnel).Stream(request, sink, context);
  }
  if (proxy) {
    request.target = "http://" + url.Authority() + request.target;
    for (const auto& header : ProxyLogin(*proxy)) request.headers.push_back(header);
  }
  return HttpClient(proxy ? proxy->origin : url.origin, std::nullopt).Stream(request, sink, context);
}

Status WithRetries(const DownloadOptions& options, const Context& context,
                   const std::function<Status()>& attempt) {
  Duration delay = options.retry_delay;
  for (int made = 1;; ++made, delay *= 2) {
    Status status = attempt();
    if (!status.Is(ErrorKind::kUnavailable) || made >= options.attempts) return status;
    if (const Status slept = context.Sleep(delay); !slept.ok())
      return slept.Is(ErrorKind::kCancelled) ? slept : status;
  }
}

Result<std::optional<Url>> RedirectOf(const Url& url, const HttpResponse& response) {
  const std::string location = response.Header("Location");
  if (!IsRedirect(response.status) || location.empty()) return std::optional<Url>();
  TRY_ASSIGN(Url next, url.Follow(location).Within("cannot follow a redirect"));
  if (url.https && !next.https)
    return Refused("will not follow a redirect from https to {}", next.ToString());
  return std::optional(std::move(next));
}

ErrorKind KindOfStatus(int status) {
  if (status == 403 || status == 404 || status == 410) return ErrorKind::kNotFound;
  return status == 408 || status == 429 || status >= 500 ? ErrorKind::kUnavailable : ErrorKind::kRefused;
}

Status Download(std::string_view url, const OpenSink& open_sink, const DownloadOptions& options,
                const Context& context) {
  TRY_ASSIGN(const Url parsed, Url::Parse(url));
  return WithRetries(options, context, [&] {
    return Attempt(parsed, open_sink, options, context).Within("cannot download " + parsed.ToString());
  });
}

Result<std::string> DownloadText(std::string_view url, size_t limit, const DownloadOptions& options,
                                 const Context& context) {
  std::string text;
  const BodySink append = [&](std::string_view piece) -> Status {
    if (text.size() + piece.size() > limit) return Refused("it is larger than {} bytes", limit);
    text += piece;
    return {};
  };
  const OpenSink start_afresh = [&]() -> Result<BodySink> {
    text.clear();
    return append;
  };
  TRY(Download(url, start_afresh, options, context));
  return text;
}

}  // namespace slipway::net
