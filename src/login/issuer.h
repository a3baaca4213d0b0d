// An OpenID Connect issuer, as a public client sees it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "doc/value.h"
#include "net/download.h"
#include "net/form.h"

namespace slipway::login {

struct Client {
  std::string issuer;
  std::string id;
  // Empty for the usual ones, as far as the issuer offers them. `openid` is always asked for.
  std::vector<std::string> scopes;
  net::DownloadOptions network;
};

struct Tokens {
  std::string id_token;
  std::string refresh_token;  // Empty if the issuer gave none.
  // By this computer's clock, in Unix seconds.
  std::int64_t renew_at = 0;
  std::int64_t expires_at = 0;

  static void Fields(auto& self, auto&& field) {
    field("idToken", self.id_token), field("refreshToken", self.refresh_token);
    field("renewAt", self.renew_at), field("expiresAt", self.expires_at);
  }
};

// What an endpoint said: its JSON, which may be an OAuth error.
struct Answer {
  doc::Value body;

  const std::string& error() const { return body["error"].text(); }
  // The error, for a person.
  Error Refusal() const;
};

class Issuer {
 public:
  // Fetches its configuration, which must name this very issuer.
  static Result<Issuer> Discover(Client client, const Context& context);

  const Client& client() const { return client_; }
  // By its name in the configuration. kNotFound if there is none, and kRefused unless it is https.
  Result<net::Url> Endpoint(std::string_view name) const;
  // Joined with spaces.
  std::string Scopes() const;

  // Adds the client's ID to the form. Fails only if there is no answer, or none that is OAuth's.
  Result<Answer> Post(std::string_view endpoint, net::Form form, const Context& context) const;
  // The tokens in an answer, if the ID token is from this issuer, for this client and has that nonce.
  Result<Tokens> Accept(const Answer& answer, std::string_view nonce, const Context& context) const;

 private:
  Issuer(Client client, doc::Value configuration)
      : client_(std::move(client)), configuration_(std::move(configuration)) {}

  Client client_;
  doc::Value configuration_;
};

}  // namespace slipway::login
