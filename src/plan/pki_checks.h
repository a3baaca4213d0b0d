// What a plan must say of the cluster's CAs and keys.
#pragma once

#include "model/observed.h"
#include "model/plan.h"

namespace slipway::plan {

// Edits that only a rotation can make, or nothing can.
std::vector<model::Step> CheckPkiEdits(const model::PkiPolicy& file, const model::PkiPolicy& record);
// Whether the keys that the plan needs are on a host that answers or, for a new cluster, here.
std::vector<model::Step> CheckKeysExist(const model::Desired& desired, const model::Observed& observed);
void WarnOfPki(const model::Desired& desired, const model::Observed& observed, model::Plan& plan);

}  // namespace slipway::plan
