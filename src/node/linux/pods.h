// Clearing away what pods leave on a host.
#pragma once

#include "base/context.h"

namespace slipway::node {

// Machine::RemovePods, on this very host.
Status RemovePodsFromHost(const Context& context);

}  // namespace slipway::node
