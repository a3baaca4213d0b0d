// Runs a plan: each step by the function for its action.
#include "apply/apply.h"
#include "apply/effects.h"

namespace slipway::apply {
namespace {

Status Perform(Run& run, const model::Step& step, const Context& context) {
  using enum model::Action;
  TRY(run.CheckNotOvertaken(context));
  switch (step.action) {
    case kRefuse:
      return Refused("{}", step.reason);
    case kCreateMachine:
    case kStartMachine:
      return StartMachine(run, step, context);
    case kPreflight:
      return CheckNewMachines(run, step, context);
    case kSendArtifacts:
      return SendArtifacts(run, step, context);
    case kWriteRecord:
      return WriteRecord(run, step, context);
    case kEnrol:
      return Enrol(run, step, context);
    case kIssueCertificates:
      return IssueCertificates(run, step, context);
    case kInstall:
    case kUpdate:
    case kStart:
    case kRestart:
    case kAwait:
      return ConvergeComponent(run, step, context);
    case kFormEtcd:
      return FormEtcd(run, step, context);
    case kJoinEtcd:
      return JoinEtcd(run, step, context);
    case kMarkFounded:
      return MarkFounded(run, step, context);
    case kApplyObject:
      return ApplyObject(run, step, context);
    case kDeleteObject:
      return DeleteObject(run, step, context);
    case kConfigureNode:
      return ConfigureNode(run, step, context);
    case kAwaitNode:
      return AwaitNode(run, step, context);
    case kAwaitDns:
      return AwaitDns(run, step, context);
    case kPublishApi:
      return PublishApi(run, step, context);
    case kReleasePermit:
      return ReleasePermit(run, step, context);
    case kReset:
      // Only destroy has no desired state.
      return run.desired.hosts.empty() ? ResetHost(run, step, context) : CleanHost(run, step, context);
    case kCordon:
      return Cordon(run, step, context);
    case kDrain:
      return Drain(run, step, context);
    case kStop:
      return StopComponents(run, step, context);
    case kLeaveEtcd:
      return LeaveEtcd(run, step, context);
    case kDeleteNode:
      return DeleteNode(run, step, context);
    case kRetire:
      return Retire(run, step, context);
    case kDeleteMachine:
      return DeleteMachine(run, step, context);
    case kForget:
      return Forget(run, step, context);
    case kDeleteMachines:
      return DeleteMachines(run, step, context);
    case kUninstall:
      return Uninstall(run, step, context);
    case kDropKeys:
      return DropKeys(run, step, context);
    case kRotate:
      return Rotate(run, step, context);
    case kRestartDns:
      return RestartDns(run, step, context);
    case kRewriteSecrets:
      return RewriteSecrets(run, step, context);
    case kAwaitClients:
      return AwaitClients(run, step, context);
    case kCheckDependants:
      return CheckDependants(run, step, context);
    case kReissueTokens:
      return ReissueTokens(run, step, context);
    case kBackUp:
      return BackUp(run, step, context);
    case kUncordon:
      return Uncordon(run, step, context);
    case kPause:
      return Pause(run, step, context);
    case kAskReboot:
      return AskReboot(run, step, context);
    case kReboot:
      return Reboot(run, step, context);
    case kCompactEtcd:
      return CompactEtcd(run, step, context);
    case kDefragEtcd:
      return DefragEtcd(run, step, context);
    case kDisarmEtcd:
      return DisarmEtcd(run, step, context);
    case kSendSnapshot:
      return SendSnapshot(run, step, context);
    case kSalvageEtcd:
      return SalvageEtcd(run, step, context);
    case kEndEpoch:
      return EndEpoch(run, step, context);
    case kRestoreEtcd:
      return RestoreEtcd(run, step, context);
    case kCreateResource:
    case kChangeResource:
      return ProvideResource(run, step, context);
    case kDeleteResource:
      return RemoveResource(run, step, context);
    case kResize:
      return Resize(run, step, context);
    case kInstallAddon:
    case kUpdateAddon:
      return ConvergeAddon(run, step, context);
    case kRemoveAddon:
      return RemoveAddon(run, step, context);
    case kTakeOver:
      return TakeOver(run, step, context);
    case kFinishAdoption:
      return FinishAdoption(run, step, context);
  }
  return Refused("unknown action");
}

// Only once every step has ended, since a new generation would shut out those under way. If this fails, the
// next apply sees that they are gone, and writes the record then.
void ForgetDeletedObjects(Run& run, const std::vector<model::Step>& steps, const Context& context) {
  const auto first = std::ranges::find(steps, model::Action::kDeleteObject, &model::Step::action);
  if (first == steps.end()) return;
  std::ignore = run.Amend(*first, context, [&](model::Record& record) {
    for (const model::Step& step : steps) {
      if (step.action == model::Action::kDeleteObject) record.objects.erase(*step.target);
    }
  });
}

rollout::Outcome RunPart(const Prepared& prepared, const std::vector<model::Step>& steps,
                         const observe::World& world, const std::string& who, rollout::Progress& progress,
                         const Context& context) {
  // Its own, so that losing the lock cancels this run and nothing of the caller's.
  const Context running = context.Child();
  Run run(prepared, world, who, progress, running);
  rollout::Outcome outcome = RunSteps(
      steps, world.fleet.width(), [&](const model::Step& step) { return Perform(run, step, running); },
      progress, running);
  if (outcome.ok()) ForgetDeletedObjects(run, steps, running);
  outcome.results = run.results();
  return outcome;
}

}  // namespace

rollout::Outcome Execute(const Prepared& prepared, const observe::World& world, const std::string& who,
                         rollout::Progress& progress, const Context& context) {
  if (!prepared.desired.cloud) return RunPart(prepared, prepared.plan.steps, world, who, progress, context);
  std::vector<model::Step> ground;
  std::vector<model::Step> rest;
  std::ranges::partition_copy(prepared.plan.steps, std::back_inserter(ground), std::back_inserter(rest),
                              &model::Step::IsGround);

  // These bring the addresses and devices for which the rest has placeholders.
  rollout::Outcome first = RunPart(prepared, ground, world, who, progress, context);
  if (!first.ok()) {
    first.not_run += rest.size();
    return first;
  }
  Prepared bound = prepared;
  BindMade(world.provider.cloud()->Known(), bound);
  for (model::Step& step : rest) {
    std::erase_if(step.after, [&](const std::string& id) {
      return std::ranges::count(ground, id, &model::Step::id) > 0;
    });
  }
  rollout::Outcome outcome = RunPart(bound, rest, world, who, progress, context);
  outcome.done += first.done;
  return outcome;
}

}  // namespace slipway::apply
