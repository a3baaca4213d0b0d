// The steps that take hosts out of the cluster, for good or to be rebuilt.
#pragma once

#include <vector>

#include "plan/draft.h"

namespace slipway::plan {

// The reasons for which the hosts that have left the file cannot go, or the replaced one cannot be rebuilt.
std::vector<model::Step> CheckDepartures(const model::Desired& desired, const model::Observed& observed);
std::vector<model::Step> CheckReplacement(const model::Desired& desired, const model::Observed& observed);

// Takes out of etcd the leavers that are no use to it. What waits for etcd then waits for that too.
void PlanDeadMembers(Draft& draft);
// Stops the controllers of leavers that would be too old for API servers of that minor version.
void PlanStopsOfLaggingControllers(Draft& draft, int minor);
// Stops the control plane of each leaver that an upgrade leaves on an older minor version, after every step
// that is there: no newer controller may meet its API server.
void PlanStopsOfOlderLeavers(Draft& draft);
// Adds all else that the leavers need, after every step that is there.
void PlanDepartures(Draft& draft);

// Returns the steps after which the replaced host, if there is one, is empty.
Ids PlanEmptying(Draft& draft, const Ids& after);
// Gives back the permit once it is whole again.
void PlanEndOfReplacement(Draft& draft);

}  // namespace slipway::plan
