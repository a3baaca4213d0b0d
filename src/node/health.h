// Asking a component how it is, and other calls that a host makes with its own credentials.
#pragma once

#include "model/protocol.h"
#include "node/system.h"

namespace slipway::node {

Result<model::Http::Reply> SendAsHost(const System& system, const model::Values& values,
                                      const model::Http& request, const Context& context);

// One look. Every failure is kUnavailable.
Status Probe(const System& system, const model::Values& values, const model::Probe& probe,
             const Context& context);

// How long a changed service must stay healthy. The kubelet, for one, says that it is healthy before it has
// read the settings that it may exit on.
inline constexpr Duration kTrial = 10s;

// Waits until one run of the component's service has been healthy for `steady`, and gives up early if it
// keeps exiting.
Status AwaitHealthy(const System& system, const model::Values& values, const model::Component& component,
                    Duration steady, const Context& context);

}  // namespace slipway::node
