// Emptying a node through the Eviction API, so that disruption budgets hold.
#pragma once

#include "clients/kubernetes.h"

namespace slipway::rollout {

// Asks once for each pod to go. Succeeds if none is left that is worth waiting for.
Status EvictPods(clients::Kubernetes& api, const std::string& host, const Context& context);

}  // namespace slipway::rollout
