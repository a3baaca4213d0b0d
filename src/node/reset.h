// Takes Slipway off a host.
#pragma once

#include "model/protocol.h"
#include "node/system.h"

namespace slipway::node {

// The enrolment goes last, so that a reset which was cut short is still known to be ours to finish.
Status Reset(const System& system, const model::Reset& request, const Context& context);

}  // namespace slipway::node
