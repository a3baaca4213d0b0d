// Steps that empty a Node, and then open it again or delete it.
#include "apply/effects.h"
#include "base/units.h"
#include "plan/nodes.h"
#include "rollout/eviction.h"

namespace slipway::apply {
namespace {

constexpr Duration kWriteTimeout = 2min;

Status PatchNode(Run& run, const model::Step& step, doc::Value (*patch_for)(const doc::Value&),
                 const Context& context) {
  TRY(run.Lock(step, context));
  const std::string path = clients::NodePath(*step.host);
  return run.Retry(step, kWriteTimeout, context, [&]() -> Status {
    TRY_ASSIGN(const doc::Value node, run.api().Get(path, context));
    const doc::Value patch = patch_for(node);
    return patch.is_null() ? Status() : run.api().MergePatch(path, patch, context);
  });
}

}  // namespace

Status Cordon(Run& run, const model::Step& step, const Context& context) {
  return PatchNode(run, step, plan::CordonPatch, context);
}

Status Uncordon(Run& run, const model::Step& step, const Context& context) {
  return PatchNode(run, step, plan::UncordonPatch, context);
}

Status Drain(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  Status last;
  Status status = run.Retry(step, run.desired.drain_timeout, context,
                            [&] { return last = rollout::EvictPods(run.api(), *step.host, context); });
  if (!status.Is(ErrorKind::kUnavailable)) return status;
  return Unavailable(
      "it is not empty after {} (nodes.drainTimeout): {}\nIt stays cordoned until the next run has "
      "finished with it, or finds that it stays as it is",
      FormatDuration(run.desired.drain_timeout), (last.ok() ? status : last).error().message);
}

Status DeleteNode(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  return run.Retry(step, kWriteTimeout, context,
                   [&] { return run.api().Delete(clients::NodePath(*step.host), context); });
}

}  // namespace slipway::apply
