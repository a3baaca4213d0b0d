// Gives the components the CAs that the host has adopted by itself. etcd, the kubelet and every kubeconfig
// read theirs only as they start.
#pragma once

#include "node/system.h"

namespace slipway::node {

// Does nothing unless restarts are owed. A host of etcd or the control plane first takes the cluster's lock
// and permit, and fails, to be asked again later, while that or a restart is not safe. `width` is as in
// Fleet.
Status Spread(const System& system, size_t width, const Context& context);

}  // namespace slipway::node
