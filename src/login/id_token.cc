#include "login/id_token.h"

#include "base/text.h"
#include "crypto/digest.h"
#include "doc/json.h"

namespace slipway::login {

std::string Base64Url(std::string_view bytes) {
  std::string text = Base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::string RandomWord() { return Base64Url(crypto::RandomBytes(32)); }

Result<doc::Value> ClaimsOf(std::string_view id_token) {
  std::vector<std::string> parts = Split(id_token, '.');
  if (parts.size() != 3) return Refused("the ID token is not a signed JWT");
  std::string& payload = parts[1];
  std::ranges::replace(payload, '-', '+');
  std::ranges::replace(payload, '_', '/');
  payload.append((4 - payload.size() % 4) % 4, '=');
  doc::Value claims = doc::ParseJson(DecodeBase64(payload).value_or("")).ValueOr({});
  if (!claims.is_map()) return Refused("the ID token's claims cannot be read");
  return claims;
}

std::string HolderOf(std::string_view id_token) {
  const doc::Value claims = ClaimsOf(id_token).ValueOr({});
  for (const char* claim : {"preferred_username", "email", "name"}) {
    if (!claims[claim].text().empty()) return claims[claim].text();
  }
  return claims["sub"].text();
}

}  // namespace slipway::login
