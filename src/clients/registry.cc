#include "clients/registry.h"

#include <map>

#include "base/percent.h"
#include "base/text.h"
#include "doc/json.h"
#include "net/challenge.h"

namespace slipway::clients {
namespace {

constexpr size_t kMaxTokenResponse = size_t{1} << 20;
constexpr size_t kMaxQuotedError = 200;

bool SameOrigin(const net::Url& one, const net::Url& other) {
  return one.origin == other.origin && one.https == other.https;
}

}  // namespace

Result<net::HttpHeaders> Repository::Get(const std::string& path, const std::string& accept,
                                         const net::OpenSink& open_sink, const Context& context) {
  net::Url url = endpoint_.api;
  url.target += "/" + name_ + "/" + path;
  if (!endpoint_.mirrored.empty()) url.target += "?ns=" + PercentEncode(endpoint_.mirrored);
  net::HttpHeaders headers;
  TRY(net::WithRetries(endpoint_.options, context, [&]() -> Status {
    TRY_ASSIGN(const net::BodySink sink, open_sink());
    TRY_ASSIGN(headers, Attempt(url, accept, sink, context));
    return {};
  }));
  return headers;
}

Result<net::HttpHeaders> Repository::Attempt(const net::Url& url, const std::string& accept,
                                             const net::BodySink& sink, const Context& context) {
  TRY_ASSIGN(Answer answer, Follow(url, authorization_, accept, sink, context));
  // Also after an earlier login, since a token may not outlast one large layer.
  if (answer.response.status == 401 && SameOrigin(answer.from, url)) {
    TRY(LogIn(answer.response.headers, context));
    TRY_ASSIGN(answer, Follow(url, authorization_, accept, sink, context));
  }
  if (answer.response.status != 200) return Failure(answer);
  return answer.response.headers;
}

Result<Repository::Answer> Repository::Follow(const net::Url& start, const std::string& authorization,
                                              const std::string& accept, const net::BodySink& sink,
                                              const Context& context) const {
  net::Url url = start;
  for (int redirects = 0; redirects <= net::kMaxRedirects; ++redirects) {
    net::HttpRequest request{.target = url.target,
                             .headers = {{"Host", url.Authority()}, {"Accept", accept}}};
    if (!authorization.empty() && SameOrigin(url, start))
      request.headers.emplace_back("Authorization", authorization);
    Result<net::HttpResponse> response = Send(url, request, sink, context);
    // A GET changes nothing, so an unknown outcome is only a reason to ask again.
    if (response.Is(ErrorKind::kOutcomeUnknown)) return Unavailable("{}", response.error().message);
    TRY(response);
    TRY_ASSIGN(std::optional<net::Url> next, net::RedirectOf(url, *response));
    if (!next) return Answer{std::move(url), std::move(*response)};
    url = std::move(*next);
  }
  return Refused("more than {} redirects", net::kMaxRedirects);
}

// A registry with a CA of its own may keep its blobs in a store that a public root vouches for.
Result<net::HttpResponse> Repository::Send(const net::Url& url, const net::HttpRequest& request,
                                           const net::BodySink& sink, const Context& context) const {
  bool answered = false;
  const net::BodySink noting = [&](std::string_view piece) {
    answered = true;
    return sink(piece);
  };
  net::DownloadOptions options = endpoint_.options;
  Result<net::HttpResponse> response = net::SendOutside(url, request, noting, options, context);
  if (!response.Is(ErrorKind::kRefused) || answered || options.ca_pem.empty() ||
      SameOrigin(url, endpoint_.api))
    return response;
  options.ca_pem.clear();
  return net::SendOutside(url, request, sink, options, context);
}

Status Repository::LogIn(const net::HttpHeaders& challenges, const Context& context) {
  std::map<std::string, net::ChallengeParameters> offered = net::ParseChallenges(challenges);
  if (offered.contains("bearer")) {
    net::ChallengeParameters& bearer = offered.at("bearer");
    TRY_ASSIGN(const std::string token,
               FetchToken(bearer["realm"], bearer["service"], context).Within("cannot get a token"));
    authorization_ = "Bearer " + token;
  } else if (offered.contains("basic")) {
    authorization_ = BasicAuthorization();
  } else {
    return Refused("{} wants a login, but offers neither Basic nor Bearer", endpoint_.api.Authority());
  }
  return {};
}

Result<std::string> Repository::FetchToken(const std::string& realm, const std::string& service,
                                           const Context& context) const {
  TRY_ASSIGN(net::Url url, net::Url::Parse(realm).Within("the registry's token service"));
  if (endpoint_.api.https && !url.https) return Refused("will not go from https to {}", url.ToString());
  url.target += Contains(url.target, '?') ? "&" : "?";
  url.target += "scope=" + PercentEncode("repository:" + name_ + ":pull");
  if (!service.empty()) url.target += "&service=" + PercentEncode(service);
  std::string body;
  TRY_ASSIGN(const Answer answer, Follow(url, BasicAuthorization(), "application/json",
                                         SinkInto(body, kMaxTokenResponse), context));
  if (answer.response.status != 200) return Failure(answer);
  const doc::Value grant = doc::ParseJson(body).ValueOr({});
  std::string token = grant[grant["token"].text().empty() ? "access_token" : "token"].text();
  if (token.empty()) return Refused("{} answered with none", url.Authority());
  return token;
}

std::string Repository::BasicAuthorization() const {
  return endpoint_.login.empty() ? "" : "Basic " + Base64(endpoint_.login);
}

Error Repository::Failure(const Answer& answer) const {
  const int status = answer.response.status;
  std::string message = fmt::format("{} answered {}", answer.from.Authority(), status);
  const doc::Value body = doc::ParseJson(answer.response.body).ValueOr({});
  if (!body["errors"].list().empty())
    message += fmt::format(" ({})",
                           Printable(body["errors"].list()[0]["message"].text().substr(0, kMaxQuotedError)));
  if (status == 401 || status == 403) {
    message += fmt::format(
        endpoint_.login.empty()
            ? fmt::runtime("; check the image's name, or give containerd.credentials a login for {}")
            : fmt::runtime("; check the image's name, and the login for {} in containerd.credentials"),
        endpoint_.api.Authority());
  }
  return {net::KindOfStatus(status), message};
}

net::BodySink SinkInto(std::string& text, size_t limit) {
  text.clear();
  return [&text, limit](std::string_view piece) -> Status {
    if (text.size() + piece.size() > limit) return Refused("it is larger than {} bytes", limit);
    text += piece;
    return {};
  };
}

}  // namespace slipway::clients
