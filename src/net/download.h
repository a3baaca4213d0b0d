// Fetching a URL from a site outside the cluster.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "net/http.h"
#include "net/proxy.h"

namespace slipway::net {

struct DownloadOptions {
  ProxySettings proxy = ProxySettings::FromEnvironment();
  std::string ca_pem;  // Empty for the public roots.
  bool skip_verification = false;
  Duration stall_timeout = 30s;
  int attempts = 3;
  Duration retry_delay = 1s;  // Doubles with each attempt.
};

// Called at the start of every attempt, for a sink that holds nothing of an earlier one.
using OpenSink = std::function<Result<BodySink>()>;

// One request to the origin of `url`, through the proxy if there is one for it. The request names the host.
Result<HttpResponse> SendOutside(const Url& url, HttpRequest request, const BodySink& sink,
                                 const DownloadOptions& options, const Context& context);
// Repeats `attempt` while it fails with kUnavailable, as often as the options say.
Status WithRetries(const DownloadOptions& options, const Context& context,
                   const std::function<Status()>& attempt);

// Where a response sends a GET of `url` next. nullopt if it is no redirect; kRefused from https to http.
Result<std::optional<Url>> RedirectOf(const Url& url, const HttpResponse& response);
inline constexpr int kMaxRedirects = 10;
// What a status other than 200 means for a GET, as Download describes.
ErrorKind KindOfStatus(int status);

// GETs `url`, following redirects but never from https to http. Tries again after a broken or stalled
// connection and after 408, 429 or 5xx, and then fails with kUnavailable. 404 and 410 are kNotFound, and so
// is 403, which object stores answer for a missing file.
Status Download(std::string_view url, const OpenSink& open_sink, const DownloadOptions& options,
                const Context& context);
// The same into memory; kRefused if it is longer than `limit`.
Result<std::string> DownloadText(std::string_view url, size_t limit, const DownloadOptions& options,
                                 const Context& context);

}  // namespace slipway::net
