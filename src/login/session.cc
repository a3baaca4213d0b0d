#include "login/session.h"

namespace slipway::login {

Result<Fd> Session::Lock(const Context& context) const {
  return cache_.Lock([this] { notify_("Waiting for another login on this computer to finish"); }, context);
}

Result<std::optional<Tokens>> Session::Refresh(const Issuer& issuer, const Tokens& old,
                                               const Context& context) const {
  // Once it is sent, only the answer has a refresh token that works. So Ctrl-C lets it finish.
  TRY_ASSIGN(
      const Answer answer,
      issuer.Post("token_endpoint", {{"grant_type", "refresh_token"}, {"refresh_token", old.refresh_token}},
                  context.Detached()));
  Result<Tokens> tokens = issuer.Accept(answer, "", context);
  if (!tokens.ok()) {
    notify_("The last login cannot be prolonged: " + tokens.error().message);
    return std::optional<Tokens>();
  }
  if (tokens->refresh_token.empty()) tokens->refresh_token = old.refresh_token;
  return std::optional(std::move(*tokens));
}

Result<Tokens> Session::Renew(const std::optional<Tokens>& old, const Flow& flow,
                              const Context& context) const {
  TRY_ASSIGN(const Issuer issuer, Issuer::Discover(client_, context));
  if (old && !old->refresh_token.empty()) {
    TRY_ASSIGN(std::optional<Tokens> refreshed, Refresh(issuer, *old, context));
    if (refreshed) return std::move(*refreshed);
    TRY(cache_.Remove());
  }
  return flow(issuer, context);
}

Result<Tokens> Session::Current(const Flow& flow, const Context& context) const {
  const auto is_fresh = [&](const std::optional<Tokens>& tokens) {
    return tokens && context.clock().UnixSeconds() < tokens->renew_at;
  };
  if (const std::optional<Tokens> cached = cache_.Read(); is_fresh(cached)) return *cached;
  TRY_ASSIGN(const Fd lock, Lock(context));
  // Whoever had the lock may have renewed them.
  const std::optional<Tokens> old = cache_.Read();
  if (is_fresh(old)) return *old;
  Result<Tokens> tokens = Renew(old, flow, context);
  if (tokens.ok()) TRY(cache_.Write(*tokens));
  const bool down = tokens.Is(ErrorKind::kUnavailable) || tokens.Is(ErrorKind::kOutcomeUnknown);
  if (down && old && context.clock().UnixSeconds() < old->expires_at) return *old;
  return tokens;
}

Result<Tokens> Session::Begin(const Flow& flow, const Context& context) const {
  TRY_ASSIGN(const Issuer issuer, Issuer::Discover(client_, context));
  // Without the lock, which a kubectl may hold while it waits for a browser that is not there.
  TRY_ASSIGN(Tokens tokens, flow(issuer, context));
  TRY(cache_.Write(tokens));
  return tokens;
}

Status Session::Revoke(const Tokens& tokens, const Context& context) const {
  TRY_ASSIGN(const Issuer issuer, Issuer::Discover(client_, context));
  TRY_ASSIGN(const Answer answer,
             issuer.Post("revocation_endpoint",
                         {{"token", tokens.refresh_token}, {"token_type_hint", "refresh_token"}}, context));
  return answer.error().empty() ? Status() : answer.Refusal();
}

Result<bool> Session::End(const Context& context) const {
  TRY_ASSIGN(const Fd lock, Lock(context));
  const std::optional<Tokens> tokens = cache_.Read();
  TRY(cache_.Remove());
  if (!tokens || tokens->refresh_token.empty()) return tokens.has_value();
  if (const Status revoked = Revoke(*tokens, context); !revoked.ok())
    notify_("The refresh token is forgotten, but not revoked: " + revoked.error().message);
  return true;
}

}  // namespace slipway::login
