// Reaching a site through an HTTP proxy.
#pragma once

#include <optional>
#include <string>

#include "net/http.h"
#include "net/url.h"

namespace slipway::net {

struct ProxySettings {
  std::string https_proxy;  // "http://[user:password@]host:port"; the scheme may be left out.
  std::string http_proxy;
  // Comma-separated: names (which cover their subdomains), addresses, either with a port, ranges, or "*".
  std::string no_proxy;

  // HTTPS_PROXY, HTTP_PROXY and NO_PROXY, or the same in lower case.
  static ProxySettings FromEnvironment();
  // The proxy to use for `url`, if any. As in Go's programs, loopback is always reached directly.
  Result<std::optional<Url>> For(const Url& url) const;
};

// The header that logs in to `proxy`, if its URL has credentials.
HttpHeaders ProxyLogin(const Url& proxy);
// A connection to `destination`, made by asking `proxy` to CONNECT.
Result<Fd> OpenTunnel(const Url& proxy, const HostPort& destination, const Context& context);

// Whether a host is this computer, by its address or by the name localhost.
bool IsLoopback(const std::string& host);

}  // namespace slipway::net
