// `slipway node ...`: what the executable does on a host.
#pragma once

#include <string>
#include <vector>

#include "base/context.h"

namespace slipway::node {

// `args` are the words after "node":
//   session       answers an operator on the standard streams
//   network FILE  keeps the pod network's routes, as a model::NetworkConfig says
//   proxy FILE    passes connections on to the API servers, as a model::ProxyConfig says
//   pod MANIFEST  has the kubelet run a static pod, and fails when that exits
// Each runs until `context` ends, which is success, and logs to standard error. Call it before starting any
// thread: it sets the environment.
Status RunNodeCommand(const std::vector<std::string>& args, const Context& context);

}  // namespace slipway::node
