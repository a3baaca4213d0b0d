#include "render/addons/catalog_parts.h"

#include "render/tolerations.h"

namespace slipway::render {

void Tolerate(AddonDraft& draft, std::initializer_list<std::string_view> paths) {
  const std::set<std::string> keys = UnavoidableTaints(draft.cluster(), draft.reader());
  if (keys.empty()) return;
  for (const std::string_view path : paths) draft.Set(path, Tolerating(keys));
}

doc::Value ToleratingAll() { return doc::Array({doc::Object({{"operator", "Exists"}})}); }

int Replicas(AddonDraft& draft) {
  const Cluster& cluster = draft.cluster();
  const std::set<std::string> tolerated = UnavoidableTaints(cluster, draft.reader());
  size_t nodes = 0;
  for (const spec::Pool& pool : cluster.spec.pools()) {
    const bool open = std::ranges::all_of(
        pool.taints, [&](const spec::Taint& taint) { return tolerated.contains(taint.key); });
    // Hosts that join by themselves come and go.
    if (open && !pool.max_count &&
        pool.has(cluster.has_workers ? spec::Role::kWorker : spec::Role::kControlPlane))
      nodes += pool.hosts.size();
  }
  return nodes < 2 ? 1 : 2;
}

doc::Value GiveOwn(AddonDraft& draft, const spec::Setting<spec::Secret>& setting) {
  return draft.Give(spec::AddonKey(setting, draft.addon().name), "", setting, draft.Own(setting));
}

doc::Value ObjectOfKind(std::string_view api, std::string_view kind, std::string_view name, doc::Value body) {
  body.Set("apiVersion", api);
  body.Set("kind", kind);
  body.Member("metadata").Set("name", name);
  return body;
}

}  // namespace slipway::render
