// From what is wanted and what was found to the steps between. Pure.
#pragma once

#include "model/desired.h"
#include "model/observed.h"
#include "model/plan.h"

namespace slipway::plan {

// A plan that must not be carried out has only `refuse` steps, one for each reason.
// Before a rotation it always writes the record, and leaves off the machines that are off.
enum class Purpose { kApply, kRotation };
model::Plan MakePlan(const model::Desired& desired, const model::Observed& observed,
                     Purpose purpose = Purpose::kApply);

// The plan, or a refusal if it crosses more than one minor version of Kubernetes.
model::Plan WithinOneMinor(model::Plan plan);
// Only the steps that make machines and put programs on them, none of which starts anything.
model::Plan OnlyStaging(const model::Plan& plan);

// Takes the cluster off every host that carries its identity, or deletes the provider's machines.
model::Plan MakeDestroyPlan(const std::string& name, const std::optional<std::string>& id,
                            const model::Observed& observed);

// The world as it would be after applying `desired`, for comparing two files with no network.
model::Observed AsIfApplied(model::Desired desired, bool provider_makes_machines);
// The observed world once the hosts that answer are just as `desired` and `record` say.
model::Observed AsIfSettled(const model::Desired& desired, model::Observed observed,
                            const model::Record& record);
// Completes such a world for another file.
void AssumeNewHostsAreEmpty(const model::Desired& desired, model::Observed& observed);
// Makes the observation what it will be once that host is empty, from which MakePlan rebuilds it and touches
// no other. Observed::replaced keeps the truth.
void AssumeEmptied(const std::string& name, model::Observed& observed);

}  // namespace slipway::plan
