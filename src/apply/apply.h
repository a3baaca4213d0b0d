// From a file to a plan, and from a plan to its effects.
#pragma once

#include <string>

#include "crypto/age_key.h"
#include "model/desired.h"
#include "model/observed.h"
#include "model/plan.h"
#include "observe/world.h"
#include "rollout/runner.h"
#include "spec/spec.h"

namespace slipway::apply {

struct BackupFile {
  std::string path;
  std::vector<crypto::AgeIdentity> keys;
};

// A plan together with what it was made from. Its steps name their hosts and components in these.
struct Prepared {
  model::Observed observed;
  model::Desired desired;
  model::Plan plan;
  // Of a restore: the new epoch's keys, and the backup with the digest of its snapshot.
  model::Values values;
  BackupFile backup;
  std::string snapshot_sha256;
};

Result<Prepared> Prepare(const spec::Spec& spec, const observe::World& world, const Context& context);
// One plan that takes the host out of the cluster, empties it and brings it back. It touches no other host.
Result<Prepared> PrepareReplace(const spec::Spec& spec, const std::string& host, const observe::World& world,
                                const Context& context);
// See plan::MakeRotationPlan.
Result<Prepared> PrepareRotation(const spec::Spec& spec, const model::Rotation& asked, bool drop_old,
                                 const observe::World& world, const Context& context);
// Reads the whole backup, so that one which is damaged or foreign is refused before anything stops.
Result<Prepared> PrepareRestore(const spec::Spec& spec, const BackupFile& backup, const observe::World& world,
                                const Context& context);
// A restore from the data of an etcd member that has lost its quorum.
Result<Prepared> PrepareRebuild(const spec::Spec& spec, const std::string& member,
                                const observe::World& world, const Context& context);
// For the plans of plan/chores.h, which need neither the file's secrets nor an artifact source.
using Planner = std::function<Result<model::Plan>(const model::Desired&, const model::Observed&)>;
Result<Prepared> PrepareChore(const spec::Spec& spec, const Planner& planner, const observe::World& world,
                              const Context& context);
Result<Prepared> PrepareDestroy(const spec::Spec& spec, const observe::World& world, const Context& context);

// Carries out the steps, and nothing else. `who` is what another operator is told while this one holds the
// cluster.
rollout::Outcome Execute(const Prepared& prepared, const observe::World& world, const std::string& who,
                         rollout::Progress& progress, const Context& context);

}  // namespace slipway::apply
