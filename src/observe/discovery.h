// Finds every host of a kubeadm cluster from one of its control plane, with no cluster file.
#pragma once

#include "clients/fleet.h"
#include "model/discovery.h"

namespace slipway::observe {

// `first` is a name or an address, as ssh takes it.
Result<model::Discovery> Discover(clients::Fleet& fleet, const std::string& first, const Context& context);

}  // namespace slipway::observe
