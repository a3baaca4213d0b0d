// What an ID token says. Its signature is the API server's to check: here it has come straight from the
// issuer over TLS.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "doc/value.h"

namespace slipway::login {

// Without padding.
std::string Base64Url(std::string_view bytes);
// 256 random bits, fit for a URL.
std::string RandomWord();

// An error never quotes the token.
Result<doc::Value> ClaimsOf(std::string_view id_token);
// The name by which its holder is most likely to know themselves.
std::string HolderOf(std::string_view id_token);

}  // namespace slipway::login
