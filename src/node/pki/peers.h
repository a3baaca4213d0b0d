// This host's calls to other hosts, as sessions, so that they take the lock and the permit as an operator
// does.
#pragma once

#include "clients/fleet.h"
#include "node/system.h"

namespace slipway::node {

// It knows the enrolment's peers by name. What is asked of this host itself needs no listener, unless a
// signer must answer it. `width` is as in Fleet.
Result<std::unique_ptr<clients::Fleet>> OpenPeers(const System& system, const model::Enrolment& enrolment,
                                                  size_t width);

}  // namespace slipway::node
