// With no cluster to ask, a pool with `maxCount` has no hosts, and no change to it would show.
#pragma once

#include "spec/spec.h"

namespace slipway::cli {

// Gives each such pool one host, POOL.any, at an address that is set aside for tests.
spec::Spec WithStandIns(const spec::Spec& spec);

}  // namespace slipway::cli
