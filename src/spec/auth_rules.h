// The conditions on what the file says of logins.
#pragma once

#include <optional>
#include <string_view>

#include "spec/setting.h"

namespace slipway::spec {

// What Dex knows `slipway login` as, and the audience of the tokens that the API servers take.
inline constexpr std::string_view kOwnLoginClient = "slipway";
// Dex's fixed ID for its list of passwords.
inline constexpr std::string_view kPasswordConnector = "local";

extern const Rule kIssuerUrl;
extern const Rule kLoginProviderName;
extern const Rule kTypeThatDexHas;
extern const Rule kConsentThatDexHas;
extern const Rule kProviderServer;
extern const Rule kLdapFilter;
extern const Rule kLdapAttribute;
extern const Rule kClusterRoleName;

// ldaps://HOST[:PORT] or ldap://HOST[:PORT].
struct LdapUrl {
  HostPort server;
  bool start_tls = false;

  static std::optional<LdapUrl> Parse(std::string_view text);
};

}  // namespace slipway::spec
