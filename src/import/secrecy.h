// Telling what may be a secret, in places where no schema says so. In doubt it is one.
#pragma once

#include <string>
#include <string_view>

namespace slipway::imports {

inline constexpr std::string_view kHoldsSecret = "it seems to hold a secret, and the cluster file holds none";

// Whether a flag, a variable or a field with that name and that value is a password, a token or a key.
bool IsNamedSecret(std::string_view name, std::string_view value);
// Whether the text has a private key, a token, a login in a URL or an assignment of a secret in it.
bool HoldsSecret(std::string_view text);
// With "(hidden)" for the login of each URL.
std::string WithoutLogins(std::string_view text);
// "auth.providers[0].clientSecret" gives AUTH_PROVIDERS_0_CLIENT_SECRET.
std::string VariableFor(std::string_view name);

}  // namespace slipway::imports
