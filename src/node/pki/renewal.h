// What a host does by itself to keep its certificates good.
#pragma once

#include "node/system.h"

namespace slipway::node {

// Whether a certificate that a component needs is missing, unusable or past its end.
Result<bool> LacksCertificates(Files& files, const Context& context);

// Asks the signers for news, takes what it may of that, and renews what is due. Restarts nothing: all of
// Kubernetes and etcd read a renewed certificate as they run. Gives how long to wait until the next time.
Result<Duration> Renew(const System& system, const Context& context);

}  // namespace slipway::node
