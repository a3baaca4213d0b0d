#include "rollout/eviction.h"

#include "base/text.h"
#include "plan/nodes.h"

namespace slipway::rollout {
namespace {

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

}  // namespace

Status LeaderWatch::Check(const Context& context) {
  if (passed_) return {};
  TRY_ASSIGN(const doc::Value lease,
             api_.Get("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-controller-manager",
                      context));
  const doc::Value& spec = lease["spec"];
  const Duration now = context.clock().Monotonic();
  if (!first_look_) {
    first_look_ = now;
    renewed_ = spec["renewTime"].text();
  }
  passed_ = spec["renewTime"].text() != renewed_ ||
            now - *first_look_ >= 2 * std::chrono::seconds(spec["leaseDurationSeconds"].integer());
  return passed_ ? Status() : Unavailable("waiting to see that a controller manager leads");
}

Status EvictPods(clients::Kubernetes& api, const std::string& host, const Context& context,
                 const std::function<Status()>& may_begin) {
  TRY_ASSIGN(const doc::Value node, api.Get(clients::NodePath(host), context));
  if (node.is_null()) return {};
  TRY_ASSIGN(const auto pods, api.List("/api/v1/pods?fieldSelector=spec.nodeName%3D" + host, context));
  if (may_begin && plan::IsReady(node) && std::ranges::any_of(pods, MustMove)) TRY(may_begin());
  std::vector<std::string> blocked;
  std::vector<std::string> ending;
  for (const doc::Value& pod : pods) {
    if (!MustMove(pod)) continue;
    const doc::Value& metadata = pod["metadata"];
    const std::string name = metadata["namespace"].text() + "/" + metadata["name"].text();
    const Status evicted = metadata["deletionTimestamp"].is_null() ? api.Evict(pod, context) : Status();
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

}  // namespace slipway::rollout
