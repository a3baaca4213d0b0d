// What runs in the cluster and may hold what an old key made.
#pragma once

#include "clients/kubernetes.h"
#include "model/observed.h"

namespace slipway::observe {

// Those with a running container that is given the cluster's CA, by owner. Whether one uses it cannot be
// told.
Result<std::vector<model::Dependant>> FindWorkloads(clients::Kubernetes& api, const Context& context);
// The Secrets that hold a service account's token, which never expires.
Result<std::vector<model::Dependant>> FindTokens(clients::Kubernetes& api, const Context& context);
// Fills in those of the two that the rotation is about.
Status FindDependants(const model::Rotation& rotation, clients::Kubernetes& api, model::Observed& observed,
                      const Context& context);

}  // namespace slipway::observe
