// What a host does by itself to keep its certificates good.
#pragma once

#include "node/system.h"

namespace slipway::node {

// From 0 to 1, and the same for the same text. So a host needs no note of when it means to renew.
double ChanceOf(const std::string& text);

// Whether a certificate that a component needs is missing, unusable or past its end.
Result<bool> LacksCertificates(Files& files, const Context& context);

// Asks the signers for news, takes what it may of that, and renews what is due. Restarts nothing: see
// KubeletServer for the one port that needs it. Gives how long to wait until the next time.
Result<Duration> Renew(const System& system, const Context& context);

}  // namespace slipway::node
