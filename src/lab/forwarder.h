// The process that lets the user's own kubectl reach a lab's API servers. It is started through Lab.
#pragma once

#include "lab/state.h"

namespace slipway::lab {

// Not running is success.
Status StopForwarder(const State& state, const Context& context);

}  // namespace slipway::lab
