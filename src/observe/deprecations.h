// The deprecated APIs that clients have asked for, as the API servers count them since they last started.
#pragma once

#include "clients/fleet.h"
#include "model/observed.h"

namespace slipway::observe {

// From an API server's metrics, as in Observed::deprecated_apis.
std::map<std::string, std::string> DeprecatedApisIn(std::string_view metrics);

// Fails unless every server that is ready has answered.
Status FindDeprecatedApis(clients::Fleet& fleet, model::Observed& observed, const Context& context);

}  // namespace slipway::observe
