#include "sim/cluster_file.h"

#include <stdexcept>

#include "spec/load.h"

namespace slipway::sim {
namespace {

std::string PoolText(std::string_view name, std::string_view roles, int count, int subnet, bool made,
                     const std::string& more = "") {
  if (count == 0) return "";
  std::string hosts;
  for (int n = 1; n <= count; ++n)
    hosts += fmt::format("{{name: {0}-{1}, address: 10.0.{2}.{1}}}, ", name, n, subnet);
  return fmt::format("  {}: {{roles: [{}], {}, {}}}\n", name, roles,
                     made ? fmt::format("count: {}", count) : "hosts: [" + hosts + "]", more);
}

}  // namespace

ClusterFile ClusterFile::With(const std::string& more_settings) const {
  ClusterFile edited = *this;
  edited.settings += more_settings + "\n";
  return edited;
}

std::string ClusterFile::Text() const {
  return fmt::format("apiVersion: slipway/v1\nname: {}\nmachines: {{provider: {}}}\npools:\n", name,
                     made ? "local" : "ssh") +
         PoolText("cp", etcd > 0 ? "control-plane" : "control-plane, etcd", control, 1, made) +
         PoolText("etcd", "etcd", etcd, 2, made) + PoolText("ca", "ca", ca, 4, made) +
         PoolText("worker", "worker", workers, 3, made, pool_settings) + settings;
}

ClusterFile::operator spec::Spec() const { return SpecOf(Text()); }

spec::Spec SpecOf(const std::string& text) {
  const spec::LoadResult loaded = spec::LoadText(text);
  if (!loaded.spec) throw std::runtime_error(loaded.diagnostics.Format());
  return *loaded.spec;
}

void AddGivenHosts(World& world, const spec::Spec& spec) {
  for (const spec::Pool& pool : spec.pools()) {
    for (const spec::Host& host : pool.hosts) {
      if (!host.addresses.empty() && !world.hosts.contains(host.name))
        world.AddHost(host.name, host.addresses[0]);
    }
  }
}

}  // namespace slipway::sim
