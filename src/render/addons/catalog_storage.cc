// Volumes, and the registry that keeps its images on one.
#include "render/addons/catalog.h"
#include "render/addons/catalog_parts.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;

constexpr std::string_view kRegistryService = "docker-registry";
constexpr int kRegistryPort = 5000;

// A CSI driver goes on making volumes while there is a StorageClass for it.
bool MakesVolumes(AddonDraft& draft) {
  return draft.Get(spec::kControllerManagerDynamicProvisioning).value_or(true);
}

bool HasCephCluster(AddonDraft& draft, std::string_view addon) {
  return !spec::AddonValue(draft.cluster().spec, spec::kCephClusterId, addon).is_null();
}

// The first that has one.
bool HasDefaultClass(AddonDraft& draft) {
  if (!MakesVolumes(draft)) return true;
  for (const std::string_view earlier : {"hcloudCsi", "cephRbd", "cephFs"}) {
    if (earlier == draft.addon().name) break;
    if (draft.Has(earlier) && (earlier == "hcloudCsi" || HasCephCluster(draft, earlier))) return false;
  }
  return true;
}

// `store` is the chart's name for the pool or the file system.
void DeriveCeph(AddonDraft& draft, std::string_view store) {
  // No two may share a node.
  draft.Set("provisioner.replicaCount", Replicas(draft));
  draft.Set("nodeplugin.tolerations", ToleratingAll());
  Tolerate(draft, {"provisioner.tolerations"});
  // They would take a port of every host, which flannel has too.
  draft.Set("nodeplugin.httpMetrics.enabled", false);
  draft.Set("nodeplugin.httpMetrics.service.enabled", false);
  if (!HasCephCluster(draft, draft.addon().name)) return;

  const std::string id = draft.Own(spec::kCephClusterId);
  const std::string& name = draft.addon().release;
  draft.Set("csiConfig", Array({Object({{"clusterID", id}, {"monitors", draft.Own(spec::kCephMonitors)}})}));
  draft.AddSecret(
      name, Object({{"userID", draft.Own(spec::kCephUser)}, {"userKey", GiveOwn(draft, spec::kCephKey)}}));
  doc::Value storage_class = Object({{"create", MakesVolumes(draft)},
                                     {"name", name},
                                     {"clusterID", id},
                                     {store, draft.Own(spec::kCephStore)}});
  for (const char* use : {"provisioner", "controllerExpand", "controllerPublish", "nodeStage"})
    storage_class.Set(fmt::format("{}Secret", use), name);
  if (HasDefaultClass(draft))
    storage_class.Member("annotations").Set("storageclass.kubernetes.io/is-default-class", "true");
  draft.Set("storageClass", std::move(storage_class));
}

}  // namespace

void DeriveHcloudCsi(AddonDraft& draft) {
  const std::string& secret = draft.addon().release;
  draft.AddSecret(secret, Object({{"token", GiveOwn(draft, spec::kAddonToken)}}));
  draft.Set("controller.hcloudToken.existingSecret.name", secret);
  draft.Set("node.tolerations", ToleratingAll());
  Tolerate(draft, {"controller.tolerations"});
  if (!MakesVolumes(draft)) draft.Set("storageClasses", Array());
}

void DeriveCephRbd(AddonDraft& draft) { DeriveCeph(draft, "pool"); }
void DeriveCephFs(AddonDraft& draft) { DeriveCeph(draft, "fsName"); }

void DeriveLocalVolumes(AddonDraft& draft) {
  const doc::Value storage_class =
      Object({{"reclaimPolicy", "Delete"}, {"isDefaultClass", HasDefaultClass(draft)}});
  draft.Set("classes", Array({Object({{"name", "local"},
                                      {"hostDir", draft.Own(spec::kAddonFolder)},
                                      {"volumeMode", "Filesystem"},
                                      {"storageClass", storage_class}})}));
  draft.Set("tolerations", ToleratingAll());
}

std::optional<OwnRegistry> OwnRegistryOf(const spec::Spec& spec) {
  if (!spec::IsEnabled(spec, "registry")) return std::nullopt;
  const doc::Value& given = spec::AddonValue(spec, spec::kAddonNamespace, "registry");
  const std::string_view space = given.is_null() ? spec::FindInCatalog("registry")->space : given.text();
  // Kubernetes hands out the first sixteen addresses last.
  spec::Reader reader(spec);
  const IpRange services = spec.Get(spec::kNetworkServices).at(0);
  const IpAddress address = *services.At(services.At(5) == spec::DnsAddress(reader) ? 6 : 5);
  return OwnRegistry{{fmt::format("{}.{}.svc", kRegistryService, space), kRegistryPort},
                     {address.ToString(), kRegistryPort}};
}

void DeriveRegistry(AddonDraft& draft) {
  draft.Set("fullnameOverride", kRegistryService);
  draft.Set("service.clusterIP", OwnRegistryOf(draft.cluster().spec)->address.host);
  draft.Set("service.port", kRegistryPort);
  draft.Set("persistence.enabled", true);
  // Its volume attaches to one node at a time.
  draft.Set("updateStrategy.type", "Recreate");
  Tolerate(draft, {"tolerations"});
}

}  // namespace slipway::render
