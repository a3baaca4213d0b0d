// The ProxyCommand that takes ssh into a lab's network namespace.
#pragma once

#include "lab/lab.h"

namespace slipway::lab {

// Joins standard input and output to a TCP port in the lab, until the far end closes.
Status RelayStandardStreams(const Lab& lab, const IpAddress& address, int port, const Context& context);

}  // namespace slipway::lab
