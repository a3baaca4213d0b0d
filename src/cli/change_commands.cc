// plan, apply, replace, rotate and destroy.
#include "base/text.h"
#include "cli/belonging.h"
#include "cli/change.h"
#include "cli/commands.h"
#include "cli/new_files.h"
#include "cli/plan_markdown.h"
#include "cli/saved_plan.h"
#include "cli/stand_ins.h"
#include "observe/desire.h"
#include "plan/plan.h"
#include "plan/rotation.h"

namespace slipway::cli {
namespace {

Result<model::Observed> ClusterOf(const std::string& old_file, const std::vector<model::Artifact>& index) {
  if (!Exists(old_file)) return NotFound("--from: there is no file {}", old_file);
  TRY_ASSIGN(const spec::Spec old_spec, LoadSpec(old_file));
  TRY_ASSIGN(model::Desired before, observe::DesireOffline(WithStandIns(old_spec), {}, index));
  const bool makes_machines = old_spec.Get(spec::kMachinesProvider) == "local" || before.cloud;
  return plan::AsIfApplied(std::move(before), makes_machines);
}

Result<apply::Prepared> CompareFiles(const std::string& old_file, const spec::Spec& spec,
                                     const Context& context) {
  TRY_ASSIGN(const auto index, OfflineIndex(spec, context));
  apply::Prepared prepared;
  TRY_ASSIGN(prepared.observed, ClusterOf(old_file, index));
  TRY_ASSIGN(prepared.desired, observe::DesireOffline(WithStandIns(spec), prepared.observed, index));
  plan::AssumeNewHostsAreEmpty(prepared.desired, prepared.observed);
  prepared.plan = plan::MakePlan(prepared.desired, prepared.observed);
  prepared.plan.basis.reset();
  return prepared;
}

// Whoever had root on the hosts may know these too, and Slipway cannot replace them.
std::vector<std::string> OutsideSecrets(const spec::Spec& spec) {
  std::vector<std::string> secrets = spec.secrets();
  secrets.insert(secrets.end(),
                 {"what the cluster's Secrets hold: they have a new encryption key, and the same content",
                  "the hosts' SSH host keys, and any login that `access` does not name"});
  if (spec.Get(spec::kNetworkEncryption) == "wireguard")
    secrets.emplace_back(
        "each node's WireGuard key: remove /var/lib/slipway/wireguard.key and restart slipway-network");
  return secrets;
}

}  // namespace

Result<int> Plan(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  TRY_ASSIGN(auto artifacts, OpenArtifacts(spec, options.bundle, context));
  const Cluster cluster(spec, std::move(artifacts));
  // Never freed: the process is about to end, and for thousands of hosts that would be a sixth of its time.
  static apply::Prepared& prepared = *new apply::Prepared;
  TRY_ASSIGN(prepared, options.from.empty() ? apply::Prepare(spec, cluster.world(), context)
                                            : CompareFiles(options.from, spec, context));
  if (!options.stepwise) prepared.plan = plan::WithinOneMinor(std::move(prepared.plan));
  TRY_ASSIGN(const size_t missed, Narrow(prepared, options.only));
  const model::Plan& plan = prepared.plan;
  if (options.json()) {
    // Makes room for the tree, which for thousands of hosts is an eighth of the memory.
    if (options.out.empty()) prepared.desired.hosts.clear();
    PrintJson(plan.ToValue());
  } else if (options.output == "markdown") {
    Print(PlanAsMarkdown(plan));
  } else {
    ShowPlan(options, plan);
  }
  if (plan.forbidden()) return 1;
  TRY(CheckImpact(options, plan));
  if (!options.out.empty()) TRY(SavePlan(options.out, prepared, options.only));
  if (missed > 0) return Refused("{} could not be reached", Counted(missed, "host"));
  return options.detailed_exitcode && !plan.steps.empty() ? 2 : 0;
}

Result<int> Apply(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  Options chosen = options;
  SavedPlan saved;
  if (!options.subject.empty()) {
    TRY_ASSIGN(saved, ReadSavedPlan(options.subject));
    chosen.only = saved.only;
  }
  TRY_ASSIGN(auto artifacts, OpenArtifacts(spec, options.bundle, context));
  const Cluster cluster(spec, std::move(artifacts));
  const auto prepare = [&] {
    Result<apply::Prepared> prepared = apply::Prepare(spec, cluster.world(), context);
    // A saved plan was given the flag, or its fingerprint will not match.
    if (prepared.ok() && !options.stepwise && options.subject.empty())
      prepared->plan = plan::WithinOneMinor(std::move(prepared->plan));
    return prepared;
  };
  return Change(chosen, cluster, saved.fingerprint, prepare, context);
}

Result<int> Replace(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadPlacedSpec(options.file, context));
  TRY(CheckListed(spec, options.subject));
  TRY_ASSIGN(auto artifacts, OpenArtifacts(spec, options.bundle, context));
  const Cluster cluster(spec, std::move(artifacts));
  const auto prepare = [&] { return apply::PrepareReplace(spec, options.subject, cluster.world(), context); };
  return Change(options, cluster, "", prepare, context);
}

Result<int> Rotate(const Options& options, const Context& context) {
  TRY_ASSIGN(const model::Rotation asked, plan::RotationNamed(options.subject, options.ca));
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  const Cluster cluster(spec);
  const auto prepare = [&] {
    return apply::PrepareRotation(spec, asked, options.drop_old, cluster.world(), context);
  };
  return Change(options, cluster, "", prepare, context,
                asked.identities ? OutsideSecrets(spec) : std::vector<std::string>());
}

Result<int> Destroy(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  const Cluster cluster(spec);
  TRY_ASSIGN(const apply::Prepared prepared, apply::PrepareDestroy(spec, cluster.world(), context));
  const model::Plan& plan = prepared.plan;
  if (plan.steps.empty() && plan.unreachable.empty()) {
    Tell(options, "There is nothing to destroy.\n");
  } else {
    ShowPlan(options, plan);
  }
  if (plan.forbidden() || plan.steps.empty()) return Conclude(options, plan, plan.unreachable.size(), {}, {});
  if (!options.yes) TRY(ConfirmByName(spec.Get(spec::kName), context));
  const Duration started = context.clock().Monotonic();
  const rollout::Outcome outcome = CarryOut(prepared, cluster, context);
  return Conclude(options, plan, plan.unreachable.size(), outcome, context.clock().Monotonic() - started);
}

}  // namespace slipway::cli
