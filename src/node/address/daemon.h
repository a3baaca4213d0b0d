// The virtual address's service.
#pragma once

#include <functional>
#include <string_view>

#include "model/daemon_config.h"
#include "net/balancer.h"

namespace slipway::node {

struct AddressDaemonOptions {
  // Asked again every second, for the peers.
  std::function<Result<model::VirtualAddressConfig>()> config;
  std::function<void(std::string_view)> log;  // Called from one thread.
  net::BackendCheck check;                    // The API server's /readyz, unless given.
  std::string ready_file{model::kVirtualAddressReadyFile};
};

// Takes part in the election until `context` ends, then gives the address up and says so. It fails only at
// the start: for a faulty configuration, or if the host lacks its own address.
Status RunAddressDaemon(const AddressDaemonOptions& options, const Context& context);

}  // namespace slipway::node
