// The steps that make and start machines.
#pragma once

#include "plan/draft.h"

namespace slipway::plan {

// What a machine that is off holds cannot be known, so starting it is a plan of its own. It may have no
// steps.
model::Plan StartMachines(const model::Desired& desired, const model::Observed& observed);
// Gives the steps after which every host has passed preflight.
Ids PlanMachines(Draft& draft);

}  // namespace slipway::plan
