// Replacing the cluster's keys, stage by stage. Pure.
#pragma once

#include "model/desired.h"
#include "model/observed.h"
#include "model/plan.h"

namespace slipway::plan {

// From the words after `slipway rotate`.
Result<model::Rotation> RotationNamed(const std::string& what, const std::string& ca);

// Finishes the stage that the record is at, and goes through those that are left. It stops short of dropping
// a key that something may still depend on, unless `drop_old`.
model::Plan MakeRotationPlan(const model::Desired& desired, const model::Observed& observed,
                             model::Rotation asked, bool drop_old);

// What may still depend on the old keys, for people. CoreDNS is left out, since the plan restarts it.
std::vector<std::string> Dependants(const model::Rotation& rotation, const model::Observed& observed);
// Those of `found` that are from before that time. With 0, the time is still to come.
std::vector<model::Dependant> Predating(std::vector<model::Dependant> found, std::int64_t time);
inline constexpr std::string_view kDnsWorkload = "Deployment kube-system/coredns";

}  // namespace slipway::plan
