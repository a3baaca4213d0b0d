#include "render/tolerations.h"

namespace slipway::render {

std::set<std::string> UnavoidableTaints(const Cluster& cluster, spec::Reader& reader) {
  std::set<std::string> keys;
  if (!cluster.has_workers) keys.insert("node-role.kubernetes.io/control-plane");
  bool untainted_pool = false;
  for (const spec::Pool& pool : cluster.spec.pools()) {
    if ((pool.hosts.empty() && !pool.max_count) || (cluster.has_workers && !pool.has(spec::Role::kWorker)))
      continue;
    untainted_pool |= cluster.has_workers && pool.taints.empty();
    for (const spec::Taint& taint : pool.taints) keys.insert(taint.key);
  }
  if (untainted_pool) keys.clear();
  for (const spec::Taint& taint : reader.Get(spec::kNodesTaints)) keys.insert(taint.key);
  return keys;
}

doc::Value Tolerating(const std::set<std::string>& keys) {
  doc::Value tolerations = doc::Array();
  for (const std::string& key : keys) tolerations.Append(doc::Object({{"key", key}, {"operator", "Exists"}}));
  return tolerations;
}

}  // namespace slipway::render
