#include "net/proxy.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "net/response_parser.h"
#include "net/socket.h"

namespace slipway::net {
namespace {

std::string EitherCase(const std::string& name) {
  return EnvironmentVariable(name).value_or(EnvironmentVariable(Lower(name)).value_or(""));
}

bool Exempts(std::string_view entry, const HostPort& where) {
  if (entry == "*") return true;
  const Result<IpAddress> address = IpAddress::Parse(where.host);
  if (const size_t slash = entry.find('/'); slash != std::string_view::npos) {
    const Result<IpAddress> base = IpAddress::Parse(entry.substr(0, slash));
    const std::int64_t prefix = ParseInteger(entry.substr(slash + 1)).value_or(-1);
    return address.ok() && base.ok() && prefix >= 0 && prefix <= base->bits() &&
           IpRange::Around(*base, static_cast<int>(prefix)).Contains(*address);
  }
  if (entry.starts_with('*')) entry.remove_prefix(1);
  if (entry.starts_with('.')) entry.remove_prefix(1);
  const Result<HostPort> exempt = HostPort::Parse(Lower(entry), where.port);
  if (!exempt.ok() || exempt->port != where.port) return false;
  if (!address.ok()) return where.host == exempt->host || where.host.ends_with("." + exempt->host);
  const Result<IpAddress> exempt_address = IpAddress::Parse(exempt->host);
  return exempt_address.ok() && *exempt_address == *address;
}

Result<int> AskForTunnel(Stream& proxy, const std::string& request, const Context& context) {
  TRY(proxy.Write(request, context));
  ResponseParser parser(/*answers_head_request=*/true, nullptr);
  // A byte at a time, since what follows the head belongs to the tunnel.
  while (!parser.done()) {
    char byte = 0;
    TRY_ASSIGN(const size_t count, proxy.Read({&byte, 1}, context));
    TRY(count == 0 ? parser.FeedEnd() : parser.Feed({&byte, 1}));
  }
  return parser.Take().status;
}

}  // namespace

bool IsLoopback(const std::string& host) {
  const Result<IpAddress> address = IpAddress::Parse(host);
  return address.ok() ? address->IsLoopback() : host == "localhost";
}

ProxySettings ProxySettings::FromEnvironment() {
  return {EitherCase("HTTPS_PROXY"), EitherCase("HTTP_PROXY"), EitherCase("NO_PROXY")};
}

Result<std::optional<Url>> ProxySettings::For(const Url& url) const {
  std::string proxy(Trim(url.https ? https_proxy : http_proxy));
  const auto exempts = [&url](const std::string& entry) { return Exempts(Trim(entry), url.origin); };
  if (proxy.empty() || IsLoopback(url.origin.host) || std::ranges::any_of(Split(no_proxy, ','), exempts))
    return std::nullopt;

  const std::string_view variable = url.https ? "HTTPS_PROXY" : "HTTP_PROXY";
  if (proxy.find("://") == std::string::npos) proxy.insert(0, "http://");
  if (!Lower(proxy).starts_with("http://"))
    return Refused("{}: only http:// proxies are supported", variable);
  TRY_ASSIGN(Url parsed, Url::Parse(proxy).Within(variable));
  return parsed;
}

HttpHeaders ProxyLogin(const Url& proxy) {
  if (proxy.credentials.empty()) return {};
  return {{"Proxy-Authorization", "Basic " + Base64(proxy.credentials)}};
}

Result<Fd> OpenTunnel(const Url& proxy, const HostPort& destination, const Context& context) {
  const std::string who = "the proxy " + proxy.origin.ToString();
  std::string request = fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n", destination.ToString());
  for (const auto& [name, value] : ProxyLogin(proxy)) request += name + ": " + value + "\r\n";
  TRY_ASSIGN(Fd socket, Connect(proxy.origin, context).Within("the proxy"));
  const std::unique_ptr<Stream> stream = PlainStream(std::move(socket));
  TRY_ASSIGN(const int status, AskForTunnel(*stream, request + "\r\n", context).Within(who));
  if (status / 100 == 2) return std::move(stream->socket());
  return Error{status >= 500 ? ErrorKind::kUnavailable : ErrorKind::kRefused,
               fmt::format("{} answered {} when asked for {}", who, status, destination.ToString())};
}

}  // namespace slipway::net
