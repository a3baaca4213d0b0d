// Making the kernel's links and routes those of the pod network.
#pragma once

#include <string>
#include <vector>

#include "node/network/routes.h"

namespace slipway::node {

// Makes the WireGuard link and, the first time, its key; leaves its peers alone. Gives the public key's
// bytes.
Result<std::string> PrepareWireGuard(const model::NetworkConfig& config);

// Changes only what differs, so traffic on routes that stay is not disturbed, and removes what another way
// of routing left. A route that cannot be had does not stop the rest: the result says why, for each.
Result<std::vector<std::string>> InstallRoutes(const model::NetworkConfig& config,
                                               const std::vector<PodRoute>& routes);

// Removes our routes, the tunnels' links and the pods' bridge.
Status RemovePodNetwork();

}  // namespace slipway::node
