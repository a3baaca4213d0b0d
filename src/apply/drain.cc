// Steps that empty a Node and delete it.
#include "apply/effects.h"
#include "base/text.h"
#include "base/units.h"
#include "plan/nodes.h"

namespace slipway::apply {
namespace {

constexpr Duration kWriteTimeout = 2min;
constexpr size_t kPodsNamed = 5;

// A DaemonSet's pod would come straight back, a mirror pod is not the API's to end, and one that has finished
// runs nothing.
bool MustMove(const doc::Value& pod) {
  const doc::Value& metadata = pod["metadata"];
  const std::string& phase = pod["status"]["phase"].text();
  const bool daemon = std::ranges::any_of(metadata["ownerReferences"].list(), [](const doc::Value& owner) {
    return owner["controller"].flag() && owner["kind"].text() == "DaemonSet";
  });
  return !daemon && metadata["annotations"]["kubernetes.io/config.mirror"].is_null() &&
         phase != "Succeeded" && phase != "Failed";
}

// Asks once for each pod to go. Succeeds if none is left that is worth waiting for.
Status EvictPods(Run& run, const std::string& host, const Context& context) {
  TRY_ASSIGN(const doc::Value node, run.api().Get(clients::NodePath(host), context));
  if (node.is_null()) return {};
  TRY_ASSIGN(const auto pods, run.api().List("/api/v1/pods?fieldSelector=spec.nodeName%3D" + host, context));
  std::vector<std::string> blocked;
  std::vector<std::string> ending;
  for (const doc::Value& pod : pods) {
    if (!MustMove(pod)) continue;
    const doc::Value& metadata = pod["metadata"];
    const std::string name = metadata["namespace"].text() + "/" + metadata["name"].text();
    const Status evicted = metadata["deletionTimestamp"].is_null() ? run.api().Evict(pod, context) : Status();
    if (evicted.Is(ErrorKind::kCancelled)) return evicted.error();
    if (evicted.ok()) {
      ending.push_back(name + " is still ending");
    } else {
      blocked.push_back(name + ": " + evicted.error().message);
    }
  }
  std::vector<std::string>& left = blocked.empty() ? ending : blocked;
  // Only its kubelet can say that a pod has ended.
  if (left.empty() || !plan::IsReady(node)) return {};
  if (const size_t count = left.size(); count > kPodsNamed) {
    left.resize(kPodsNamed);
    left.push_back(fmt::format("and {} more", count - kPodsNamed));
  }
  return Unavailable("{}", Join(left, "; "));
}

}  // namespace

Status Cordon(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  const std::string path = clients::NodePath(*step.host);
  return run.Retry(step, kWriteTimeout, context, [&]() -> Status {
    TRY_ASSIGN(const doc::Value node, run.api().Get(path, context));
    const doc::Value patch = plan::CordonPatch(node);
    return patch.is_null() ? Status() : run.api().MergePatch(path, patch, context);
  });
}

Status Drain(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  Status last;
  Status status = run.Retry(step, run.desired.drain_timeout, context,
                            [&] { return last = EvictPods(run, *step.host, context); });
  if (!status.Is(ErrorKind::kUnavailable)) return status;
  return Unavailable(
      "it is not empty after {} (nodes.drainTimeout): {}\nIt stays cordoned until it has gone, or until a "
      "file that lists it is applied",
      FormatDuration(run.desired.drain_timeout), (last.ok() ? status : last).error().message);
}

Status DeleteNode(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  return run.Retry(step, kWriteTimeout, context,
                   [&] { return run.api().Delete(clients::NodePath(*step.host), context); });
}

}  // namespace slipway::apply
