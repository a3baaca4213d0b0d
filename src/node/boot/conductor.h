// A signer as its own operator, with the planner and the executor of `slipway apply`.
#pragma once

#include "node/system.h"

namespace slipway::node {

// One round: founds the cluster, or admits the machines that have asked and forgets those that are gone.
Status Conduct(Files& files, const std::function<void(std::string_view)>& log, const Context& context);

}  // namespace slipway::node
