// An API server that finds its certificate for the kubelets renewed closes all its connections to them,
// even the one that it is just making. That would fail the first `kubectl exec` after each renewal.
#pragma once

#include "node/system.h"

namespace slipway::node {

// Until it is cancelled, sends this host's API server a request of no consequence after each renewal, to be
// the one that fails.
void KeepKubeletClientCurrent(Files& files, const Context& context);

}  // namespace slipway::node
