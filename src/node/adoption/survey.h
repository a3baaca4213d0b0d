// Looks at a host that kubeadm has set up, and at its cluster. It changes nothing.
#pragma once

#include "model/adoption.h"
#include "node/system.h"

namespace slipway::node {

Result<model::InheritedHost> SurveyHost(Files& files);
// Through this host's API server, with kubeadm's own credentials.
Result<model::InheritedCluster> SurveyCluster(const System& system, const Context& context);

}  // namespace slipway::node
