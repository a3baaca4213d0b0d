#include "net/url.h"

#include <algorithm>

#include "base/percent.h"
#include "base/text.h"

namespace slipway::net {
namespace {

constexpr size_t kNone = std::string_view::npos;
// Everything with a meaning in a URL, and "%" since what is escaped already must stay so.
constexpr std::string_view kReserved = "!$%&'()*+,/:;=?@[]";

int DefaultPort(bool https) { return https ? 443 : 80; }

std::string_view PathOf(std::string_view target) { return target.substr(0, target.find('?')); }

// Without its fragment and its "." and ".." segments, and with stray characters escaped.
std::string CleanTarget(std::string_view target) {
  target = target.substr(0, target.find('#'));
  const std::string_view path = PathOf(target);
  const std::vector<std::string> segments = Split(path.starts_with('/') ? path.substr(1) : path, '/');
  std::vector<std::string> kept;
  for (const std::string& segment : segments) {
    if (segment == ".." && !kept.empty()) kept.pop_back();
    if (segment != "." && segment != "..") kept.push_back(segment);
  }
  if (segments.back() == "." || segments.back() == "..") kept.emplace_back();
  return PercentEncode("/" + Join(kept, "/").append(target.substr(path.size())), kReserved);
}

}  // namespace

Result<Url> Url::Parse(std::string_view text) {
  const size_t separator = text.find("://");
  const std::string scheme = separator == kNone ? "" : Lower(text.substr(0, separator));
  if (scheme != "http" && scheme != "https") return Refused("the URL must start with http:// or https://");
  text.remove_prefix(separator + 3);

  Url url{.https = scheme == "https"};
  std::string_view authority = text.substr(0, text.find_first_of("/?#"));
  url.target = CleanTarget(text.substr(authority.size()));
  if (const size_t at = authority.rfind('@'); at != kNone) {
    url.credentials = PercentDecode(authority.substr(0, at));
    authority.remove_prefix(at + 1);
  }
  const Result<HostPort> origin = HostPort::Parse(Lower(authority), DefaultPort(url.https));
  // Not quoted: after an unescaped "/" in a password, this is the first half of the credentials.
  if (!origin.ok() || origin->host.empty() || PercentEncode(origin->host, ":") != origin->host) {
    return Refused("the URL has no valid host and port");
  }
  url.origin = *origin;
  return url;
}

Result<Url> Url::Follow(std::string_view location) const {
  if (location.starts_with("//")) return Follow(fmt::format("{}:{}", https ? "https" : "http", location));
  if (location.find(':') < location.find_first_of("/?#")) {
    TRY_ASSIGN(Url next, Parse(location));
    if (next.credentials.empty() && next.origin == origin && next.https == https)
      next.credentials = credentials;
    return next;
  }
  std::string_view base = location.starts_with('/') ? "" : PathOf(target);
  if (!location.starts_with('?')) base = base.substr(0, base.rfind('/') + 1);
  Url next = *this;
  next.target = CleanTarget(std::string(base).append(location));
  return next;
}

std::string Url::Authority() const {
  const std::string text = origin.ToString();
  return origin.port == DefaultPort(https) ? text.substr(0, text.rfind(':')) : text;
}

std::string Url::ToString() const {
  return fmt::format("{}://{}{}", https ? "https" : "http", Authority(), PathOf(target));
}

}  // namespace slipway::net
