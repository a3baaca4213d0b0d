// A person's login, from the first time until they log out.
#pragma once

#include <functional>
#include <string>

#include "login/token_cache.h"

namespace slipway::login {

class Session {
 public:
  using Flow = std::function<Result<Tokens>(const Issuer&, const Context&)>;
  using Notify = std::function<void(const std::string& line)>;

  Session(const Client& client, const std::string& folder, Notify notify)
      : client_(client), cache_(folder, client), notify_(std::move(notify)) {}

  // From the cache with no network, or else by a refresh, or else by `flow`. An issuer that is down ends no
  // login: the token serves while it lasts, and the refresh is tried again the next time.
  Result<Tokens> Current(const Flow& flow, const Context& context) const;
  // By `flow`, whatever the cache has. If that fails, the last login stays.
  Result<Tokens> Begin(const Flow& flow, const Context& context) const;
  // Forgets the tokens, and asks the issuer to revoke the refresh token. False if there were none.
  Result<bool> End(const Context& context) const;

 private:
  Result<Fd> Lock(const Context& context) const;
  // nullopt if the issuer wants a new login.
  Result<std::optional<Tokens>> Refresh(const Issuer& issuer, const Tokens& old,
                                        const Context& context) const;
  Result<Tokens> Renew(const std::optional<Tokens>& old, const Flow& flow, const Context& context) const;
  Status Revoke(const Tokens& tokens, const Context& context) const;

  Client client_;
  TokenCache cache_;
  Notify notify_;
};

}  // namespace slipway::login
