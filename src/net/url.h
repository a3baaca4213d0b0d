// http and https URLs.
#pragma once

#include <string>
#include <string_view>

#include "base/address.h"

namespace slipway::net {

struct Url {
  bool https = true;
  HostPort origin;
  std::string target = "/";  // Path and query, still escaped.
  std::string credentials;   // "user:password", unescaped, or empty.

  // An error never quotes a password.
  static Result<Url> Parse(std::string_view text);
  // Where a Location header leads from here. Credentials stay only with the same origin.
  Result<Url> Follow(std::string_view location) const;
  // The host, and the port unless it is the scheme's own.
  std::string Authority() const;
  // Safe to show: without credentials, and without the query, where redirects carry signatures.
  std::string ToString() const;
};

}  // namespace slipway::net
