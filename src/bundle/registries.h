// Where the cluster file says that images are pulled from, and with which logins.
#pragma once

#include <string>
#include <vector>

#include "clients/registry.h"
#include "spec/spec.h"

namespace slipway::bundle {

// In the order in which containerd would try them: the mirrors, and the registry itself last. A bundle is for
// all pools, so their own mirrors and logins count too, after the cluster's.
Result<std::vector<clients::RegistryEndpoint>> EndpointsOf(const spec::Spec& spec,
                                                           const std::string& registry);
// A chart repository has the login, and the CA, that a registry on its host would have.
Result<clients::RegistryEndpoint> ChartRepositoryAt(const spec::Spec& spec, const std::string& url);

}  // namespace slipway::bundle
