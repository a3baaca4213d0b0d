// Looks at this host without changing it.
#pragma once

#include "model/protocol.h"
#include "node/system.h"

namespace slipway::node {

Result<model::HostReport> Inspect(const System& system, const model::Inspect& request,
                                  const Context& context);
Status CheckHealth(const System& system, const model::CheckHealth& request, const Context& context);

}  // namespace slipway::node
