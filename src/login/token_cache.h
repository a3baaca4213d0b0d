// One client's tokens on this computer, for this user alone.
#pragma once

#include <optional>
#include <string>

#include "base/fd.h"
#include "login/issuer.h"

namespace slipway::login {

// $XDG_STATE_HOME/slipway/logins, or the same under ~/.local/state. Not ~/.cache, which gets copied about.
Result<std::string> UsualTokenFolder();

class TokenCache {
 public:
  TokenCache(const std::string& folder, const Client& client);

  // What is damaged, or of a newer format, reads as absent.
  std::optional<Tokens> Read() const;
  // Held until the descriptor is closed. A refresh token may work only once, and its second use may end the
  // whole login, so all that use one take turns.
  Result<Fd> Lock(const std::function<void()>& on_waiting, const Context& context) const;
  Status Write(const Tokens& tokens) const;
  Status Remove() const;

 private:
  std::string path_;
};

}  // namespace slipway::login
