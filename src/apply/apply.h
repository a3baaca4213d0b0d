// From a file to a plan, and from a plan to its effects.
#pragma once

#include <string>

#include "model/desired.h"
#include "model/observed.h"
#include "model/plan.h"
#include "observe/world.h"
#include "rollout/runner.h"
#include "spec/spec.h"

namespace slipway::apply {

// A plan together with what it was made from. Its steps name their hosts and components in these.
struct Prepared {
  model::Observed observed;
  model::Desired desired;
  model::Plan plan;
};

Result<Prepared> Prepare(const spec::Spec& spec, const observe::World& world, const Context& context);
// One plan that takes the host out of the cluster, empties it and brings it back. It touches no other host.
Result<Prepared> PrepareReplace(const spec::Spec& spec, const std::string& host, const observe::World& world,
                                const Context& context);
// See plan::MakeRotationPlan.
Result<Prepared> PrepareRotation(const spec::Spec& spec, const model::Rotation& asked, bool drop_old,
                                 const observe::World& world, const Context& context);
Result<Prepared> PrepareDestroy(const spec::Spec& spec, const observe::World& world, const Context& context);

// Carries out the steps, and nothing else. `who` is what another operator is told while this one holds the
// cluster.
rollout::Outcome Execute(const Prepared& prepared, const observe::World& world, const std::string& who,
                         rollout::Progress& progress, const Context& context);

}  // namespace slipway::apply
