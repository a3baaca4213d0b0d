#include "render/images.h"

#include "model/pulled_image.h"
#include "model/traits.h"

namespace slipway::render {
namespace {

bool MayRun(const Cluster& cluster, const model::Host& host, std::string_view name) {
  // CoreDNS keeps off the control plane wherever there is a worker.
  if (name == "coredns") return !cluster.has_workers || host.Has(model::Role::kWorker);
  if (name == model::kEtcd) return host.Has(model::Role::kEtcd);
  return !model::IsControlPlane(name) || host.Has(model::Role::kControlPlane);
}

void AddImages(const Cluster& cluster, const model::Host& host,
               const std::vector<model::Component>& components, std::set<model::Artifact>& images) {
  spec::Reader reader(cluster.spec, host.pool);
  const auto add = [&](const std::string& name) {
    images.insert(model::PulledImage(name, cluster.Image(reader, name), host.arch));
  };
  for (const model::Component& component : components) {
    if (component.name == model::kContainerd) add("pause");
    if (component.traits.contains(std::string(model::kPodTrait))) add(component.name);
  }
}

}  // namespace

bool IsImageFor(const Cluster& cluster, const model::Host& host, const model::Artifact& image) {
  if (image.image.empty() || image.arch != host.arch) return false;
  const bool for_some_hosts = model::IsPulled(image) || image.component == "coredns";
  return !for_some_hosts || MayRun(cluster, host, model::ImageNameOf(image));
}

std::set<model::Artifact> ImagesInUse(const spec::Spec& spec, const Layout& layout,
                                      const model::Desired& desired) {
  const Cluster cluster(spec, layout);
  spec::Reader reader(spec);
  const std::string coredns = cluster.Image(reader, "coredns");
  std::set<model::Artifact> images;
  for (const auto& entry : desired.hosts) {
    const model::Host& host = entry.second.host;
    const Cluster of_pool(spec, layout, spec.Get(spec::kPoolKubernetesVersion, host.pool));
    AddImages(of_pool, host, entry.second.components, images);
    for (const auto& [version, components] : entry.second.interim)
      AddImages(Cluster(spec, layout, *Version::Parse(version)), host, components, images);
    if (host.is_node() && MayRun(cluster, host, "coredns"))
      images.insert(model::PulledImage("coredns", coredns, host.arch));
  }
  return images;
}

}  // namespace slipway::render
