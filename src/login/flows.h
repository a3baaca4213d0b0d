// The two ways in which a person logs in. Each waits for them until its context ends.
#pragma once

#include <functional>
#include <string>

#include "login/issuer.h"
#include "net/form.h"

namespace slipway::login {

// Sends the person to `url`, and returns at once. `code` is what they must enter or compare there, if
// anything.
using Invite = std::function<void(const std::string& url, const std::string& code)>;

// The authorization code flow with PKCE (RFC 7636), which ends at http://127.0.0.1:PORT/callback. Port 0 is
// any that is free.
Result<Tokens> LogInWithBrowser(const Issuer& issuer, int port, const Invite& invite, const Context& context);
// From the head of a request: its query if it is a GET of that callback, and otherwise nothing.
net::Form CallbackQuery(const std::string& head);
// The device flow (RFC 8628), in which the browser may be on any computer.
Result<Tokens> LogInWithDevice(const Issuer& issuer, const Invite& invite, const Context& context);

}  // namespace slipway::login
