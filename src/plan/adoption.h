// Taking a cluster over from kubeadm. The usual planner sees the hosts as they will be once taken over, and
// the steps that get them there are then put into its plan.
#pragma once

#include "plan/plan.h"

namespace slipway::plan {

inline bool IsAdopting(const model::Desired& desired) {
  return desired.adoption && !desired.adoption->hosts.empty();
}

bool AwaitsTakeover(const model::Desired& desired, const model::Observed& observed, const std::string& host);

// Why the hosts cannot be taken over with this file, without a pod or a client noticing.
std::vector<model::Step> CheckAdoption(const model::Desired& desired, const model::Observed& observed,
                                       Purpose purpose);

model::Observed AsIfTakenOver(const model::Desired& desired, model::Observed observed);
// `later` was planned for that world, and `observed` is the real one.
model::Plan WithTakeovers(model::Plan later, const model::Desired& desired, const model::Observed& observed);

}  // namespace slipway::plan
