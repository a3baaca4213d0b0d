// Steps that empty a Node, and then open it again or delete it.
#include "apply/effects.h"
#include "apply/retries.h"
#include "base/units.h"
#include "plan/nodes.h"
#include "rollout/eviction.h"

namespace slipway::apply {
namespace {

constexpr Duration kTurnTimeout = 5min;

Status PatchNode(Run& run, const model::Step& step,
                 const std::function<doc::Value(const doc::Value&)>& patch_for, const Context& context) {
  TRY(run.Lock(step, context));
  const std::string path = clients::NodePath(*step.host);
  return run.Retry(step, kApiTimeout, context, [&]() -> Status {
    TRY_ASSIGN(const doc::Value node, run.api().Get(path, context));
    const doc::Value patch = patch_for(node);
    return patch.is_null() ? Status() : run.api().MergePatch(path, patch, context);
  });
}

// No turn is handed out while this run has the lock, but one from before counts against the pace.
Status AwaitRebootTurns(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  return run.Retry(step, kTurnTimeout, context, [&]() -> Status {
    TRY_ASSIGN(
        const auto nodes,
        run.api().List(fmt::format("/api/v1/nodes?labelSelector={}", model::kRebootingLabel), context));
    for (const doc::Value& node : nodes) {
      if (node["metadata"]["labels"][model::kRebootingLabel].is_null()) continue;
      return Unavailable("{} is rebooting by itself, and has the label {} until it is back",
                         node["metadata"]["name"].text(), model::kRebootingLabel);
    }
    return {};
  });
}

}  // namespace

Status Cordon(Run& run, const model::Step& step, const Context& context) {
  const auto is_planned = [&](model::Action action) {
    return std::ranges::any_of(run.plan.steps, [&](const model::Step& other) {
      return other.action == action && other.host == step.host;
    });
  };
  // A host that leaves may be the one whose turn never ends.
  if (is_planned(model::Action::kUncordon)) TRY(AwaitRebootTurns(run, step, context));
  const bool to_reboot = is_planned(model::Action::kReboot);
  return PatchNode(
      run, step, [&](const doc::Value& node) { return plan::CordonPatch(node, to_reboot); }, context);
}

Status Uncordon(Run& run, const model::Step& step, const Context& context) {
  return PatchNode(run, step, plan::UncordonPatch, context);
}

Status Drain(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  Status last;
  rollout::LeaderWatch leader(run.api());
  Status status = run.Retry(step, run.desired.drain_timeout, context, [&] {
    return last = rollout::EvictPods(run.api(), *step.host, context, [&] { return leader.Check(context); });
  });
  if (!status.Is(ErrorKind::kUnavailable)) return status;
  return Unavailable(
      "it is not empty after {} (nodes.drainTimeout): {}\nIt stays cordoned until the next run has "
      "finished with it, or finds that it stays as it is",
      FormatDuration(run.desired.drain_timeout), (last.ok() ? status : last).error().message);
}

Status DeleteNode(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  return run.Retry(step, kApiTimeout, context,
                   [&] { return run.api().Delete(clients::NodePath(*step.host), context); });
}

}  // namespace slipway::apply
