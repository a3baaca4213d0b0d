// The builtin pod network's service.
#pragma once

#include <functional>
#include <string_view>

#include "base/context.h"
#include "model/daemon_config.h"

namespace slipway::node {

// Keeps the routes and the firewall rules current until `context` ends, and leaves them in place then. Only a
// faulty `config` is a failure: anything else is logged and tried again. It writes `ready_file` once the
// rules are in and the routes have followed the API; a peer that cannot be routed to does not hold that up.
// With WireGuard it also waits until its Node shows its key.
Status RunNetworkDaemon(const model::NetworkConfig& config, const std::function<void(std::string_view)>& log,
                        const Context& context, std::string_view ready_file = model::kNetworkReadyFile);

}  // namespace slipway::node
