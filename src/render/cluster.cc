#include "render/cluster.h"

#include <array>

#include "base/text.h"
#include "spec/catalog.h"
#include "spec/component_rules.h"

namespace slipway::render {
namespace {

constexpr std::string_view kUpstreamRegistry = "registry.k8s.io/";
constexpr std::array kGated{model::kApiServer, model::kControllerManager, model::kScheduler, model::kKubelet,
                            model::kKubeProxy};

std::string UpstreamImage(const Cluster& cluster, const std::string& name) {
  if (name == "pause") return std::string(cluster.release.pause_image);
  if (name == "coredns") return std::string(cluster.release.coredns_image);
  if (name == model::kEtcd)
    return fmt::format("{}etcd:{}-0", kUpstreamRegistry, cluster.VersionOf(name).ToString());
  return fmt::format("{}{}:v{}", kUpstreamRegistry, name, cluster.VersionOf("kubernetes").ToString());
}

}  // namespace

Cluster::Cluster(const spec::Spec& cluster_spec, const Layout& cluster_layout,
                 std::optional<Version> other_version)
    : spec(cluster_spec),
      layout(cluster_layout),
      kubernetes(
          other_version.value_or(Version::Parse(layout.catalog.versions.at("kubernetes")).ValueOr({}))),
      release(ReleaseFor(kubernetes)) {
  for (const auto& [name, host] : layout.hosts) {
    if (host.Has(model::Role::kEtcd)) etcd_hosts.push_back(&host);
    if (host.Has(model::Role::kControlPlane)) control_hosts.push_back(&host);
    has_workers |= host.Has(model::Role::kWorker);
  }
  has_workers |=
      std::ranges::any_of(spec.pools(), [](const spec::Pool& pool) { return pool.max_count.has_value(); });
  for (const std::string_view component : kGated) gates[component] = {};
  for (const auto& [name, on] : spec.Get(spec::kKubernetesFeatureGates)) {
    std::vector<std::string_view> knowing;
    for (const std::string_view component : kGated) {
      if (!spec::CheckKnownName(spec::NameKind::kFeatureGate, component, VersionOf("kubernetes"), name,
                                on ? "true" : "false")) {
        knowing.push_back(component);
      }
    }
    // One that allowUnknown let through goes to all. One that only the file's version has waits for that.
    if (knowing.empty() && (!other_version || Contains(spec.Get(spec::kAllowUnknown), name)))
      knowing.assign(kGated.begin(), kGated.end());
    for (const std::string_view component : knowing) gates[component][name] = on;
  }
}

Version Cluster::VersionOf(const std::string& component) const {
  return component == "kubernetes" ? kubernetes
                                   : Version::Parse(layout.catalog.versions.at(component)).ValueOr({});
}

std::string Cluster::VersionKeyFor(std::string_view component, const std::string& pool) const {
  if (component == "kubernetes" && spec.Get(spec::kPoolKubernetesVersion, pool))
    return spec::PoolKey(spec::kPoolKubernetesVersion, pool);
  return std::string(VersionKey(component));
}

std::string Cluster::Image(spec::Reader& reader, const std::string& name) const {
  if (const spec::Labels named = reader.Get(spec::kArtifactsImages); named.contains(name))
    return named.at(name);
  std::string upstream = UpstreamImage(*this, name);
  const auto note_version = [&] {
    reader.Get(name == model::kEtcd ? spec::kEtcdVersion : spec::kKubernetesVersion);
  };
  if (const auto pattern = reader.Get(spec::kArtifactsImagePattern)) {
    note_version();
    const std::string_view rest = std::string_view(upstream).substr(kUpstreamRegistry.size());
    return spec::FillImagePattern(*pattern, name, rest.substr(0, rest.find(':')),
                                  rest.substr(rest.find(':') + 1));
  }
  for (const model::Artifact& artifact : layout.catalog.artifacts) {
    if (artifact.component == name && !artifact.image.empty()) return artifact.image;
  }
  note_version();
  return upstream;
}

}  // namespace slipway::render
