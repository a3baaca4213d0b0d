#include "controllers/lease.h"

#include "base/units.h"
#include "model/projects.h"

namespace slipway::controllers {
namespace {

const char* const kLeases = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases";

std::string LeasePath() { return fmt::format("{}/{}", kLeases, model::kProjectsName); }

std::string MicroTime(Duration wall) {
  std::string text = FormatTime(wall / 1s);
  return text.insert(text.size() - 1, fmt::format(".{:03}000", (wall % 1s).count()));
}

}  // namespace

Result<bool> Lease::Claim(const Context& context) {
  Result<doc::Value> stored = api_.Get(LeasePath(), context);
  const bool exists = !stored.Is(ErrorKind::kNotFound);
  if (exists) TRY(stored);
  doc::Value lease =
      std::move(stored).ValueOr(doc::Object({{"metadata", doc::Object({{"name", model::kProjectsName}})}}));
  doc::Value& spec = lease.Member("spec");
  const Duration now = context.clock().Monotonic();
  // One that was deleted may still have a holder at work.
  if (exists && std::exchange(seen_, spec) != spec) seen_at_ = now;
  const std::string holder = seen_["holderIdentity"].text();
  if (!holder.empty() && holder != holder_ && now - seen_at_ < seen_["leaseDurationSeconds"].integer() * 1s)
    return false;

  spec.Set("renewTime", MicroTime(context.clock().Wall()));
  if (spec["holderIdentity"].text() != holder_) {
    spec.Set("acquireTime", spec["renewTime"]);
    spec.Set("leaseTransitions", spec["leaseTransitions"].integer() + (exists ? 1 : 0));
  }
  spec.Set("holderIdentity", holder_);
  spec.Set("leaseDurationSeconds", kLeaseDuration / 1s);
  TRY(exists ? api_.Replace(LeasePath(), lease, context) : api_.Create(kLeases, lease, context));
  return true;
}

Status Lease::Release(const Context& context) {
  TRY_ASSIGN(doc::Value lease, api_.Get(LeasePath(), context));
  if (lease["spec"]["holderIdentity"].text() != holder_) return {};
  lease.Member("spec").Erase("holderIdentity");
  TRY(api_.Replace(LeasePath(), lease, context));
  return {};
}

}  // namespace slipway::controllers
