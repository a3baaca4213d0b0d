#include "render/render.h"

#include <span>
#include <thread>

#include "base/parallel.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "render/addons/addons.h"
#include "render/cloud.h"
#include "render/components.h"
#include "render/objects.h"
#include "render/projects/projects.h"
#include "render/upkeep.h"
#include "spec/catalog.h"

namespace slipway::render {
namespace {

enum class On {
  kEtcdHosts,
  kControlHosts,
  kWithProjects,
  kNodes,
  kUsingCniPlugins,
  kBuiltinNetwork,
  kFloating,
  kExporting,
  kSigners,
  kOtherPeers,
  kAllHosts,
  kWithAccess,
  kInstallingCharts
};

struct Row {
  std::string_view name;
  On hosts;
  void (*describe)(Builder&);
};

constexpr std::array kComponents{
    Row{model::kEtcd, On::kEtcdHosts, DescribeEtcd},
    Row{model::kApiServer, On::kControlHosts, DescribeApiServer},
    Row{model::kApiProxy, On::kNodes, DescribeApiProxy},
    Row{model::kControllerManager, On::kControlHosts, DescribeControllerManager},
    Row{model::kScheduler, On::kControlHosts, DescribeScheduler},
    Row{model::kProjects, On::kWithProjects, DescribeProjects},
    Row{model::kCni, On::kUsingCniPlugins, DescribeCni},
    Row{model::kContainerd, On::kNodes, DescribeContainerd},
    Row{model::kPodNetwork, On::kBuiltinNetwork, DescribePodNetwork},
    Row{model::kKubelet, On::kNodes, DescribeKubelet},
    Row{model::kKubeProxy, On::kNodes, DescribeKubeProxy},
    Row{model::kVirtualAddress, On::kFloating, DescribeVirtualAddress},
    Row{model::kNodeExporter, On::kExporting, DescribeNodeExporter},
    Row{model::kSigner, On::kSigners, DescribeSigner},
    Row{model::kPeer, On::kOtherPeers, DescribePeer},
    Row{model::kRenewer, On::kAllHosts, DescribeRenewer},
    Row{model::kAccess, On::kWithAccess, DescribeAccess},
    Row{model::kHelm, On::kInstallingCharts, DescribeHelm},
};

bool Runs(const spec::Spec& spec, const model::Host& host, On hosts) {
  switch (hosts) {
    case On::kEtcdHosts:
      return host.Has(model::Role::kEtcd);
    case On::kControlHosts:
      return host.Has(model::Role::kControlPlane);
    case On::kWithProjects:
      return host.Has(model::Role::kControlPlane) && spec.Get(spec::kProjectsEnabled);
    case On::kNodes:
      return host.is_node();
    case On::kUsingCniPlugins:
      return host.is_node() && !CniPluginsFor(spec.Get(spec::kNetworkPlugin)).empty();
    case On::kBuiltinNetwork:
      return host.is_node() && spec.Get(spec::kNetworkPlugin) == "builtin";
    case On::kFloating:
      return host.Has(model::Role::kControlPlane) && spec.Get(spec::kApiServerVirtualAddress);
    case On::kExporting:
      return spec.Get(spec::kOsNodeExporterEnabled, host.pool);
    case On::kSigners:
      return host.signs;
    case On::kOtherPeers:
      return host.is_peer() && !host.signs;
    case On::kAllHosts:
      return true;
    case On::kWithAccess:
      return !spec.Get(spec::kAccessAdmins).empty() || !spec.Get(spec::kAccessObservers).empty();
    case On::kInstallingCharts:
      return host.Has(model::Role::kControlPlane) && WantsHelm(spec);
  }
  return false;
}

// Whichever component writes a shared file first, each of the others still finds a change that it restarts
// for.
void CopySharedFiles(std::vector<model::Component>& components) {
  std::map<std::string, int> owners;
  for (const model::Component& component : components) {
    for (const model::File& file : component.files) {
      if (file.foreign) ++owners[file.path];
    }
  }
  for (model::Component& component : components) {
    std::vector<model::File> copies;
    for (const model::File& file : component.files) {
      if (!file.foreign || owners.at(file.path) < 2) continue;
      copies.push_back({ConfigPath(component.name + "/shared" + file.path), file.content, 0600});
    }
    component.files.insert(component.files.end(), copies.begin(), copies.end());
  }
}

std::vector<model::Component> DescribeComponents(HostDraft& draft) {
  std::vector<model::Component> components(1);
  const auto describe = [&](std::string_view name, auto function, const auto&... item) {
    return Builder(draft, name).ForLikeHosts("all", [&](Builder& builder) {
      function(builder, item...);
      return builder.Finish();
    });
  };
  for (const auto& [folder, disk] : draft.items.disks)
    components.push_back(describe(model::DiskComponent(folder), DescribeDisk, disk));
  for (const Row& row : kComponents) {
    if (Runs(draft.cluster.spec, draft.host, row.hosts))
      components.push_back(describe(row.name, row.describe));
  }
  for (const auto& [name, unit] : draft.items.units)
    components.push_back(describe(name, DescribeUsersUnit, unit));
  // It starts first and is described last, since it gets the user's files that no other has taken.
  components.front() = describe(model::kBase, DescribeBase);
  if (!draft.items.taken_files.empty()) CopySharedFiles(components);
  components.shrink_to_fit();
  return components;
}

std::optional<model::ExternalEtcd> ExternalEtcd(const spec::Spec& spec) {
  spec::Reader reader(spec);
  model::ExternalEtcd etcd{.endpoints = ExternalEtcdMembers(reader)};
  if (etcd.endpoints.empty()) return std::nullopt;
  etcd.credentials.trust = spec.Read(spec::kEtcdExternalCa, spec.Get(spec::kEtcdExternalCa)).value_or("");
  if (const auto certificate = spec.Get(spec::kEtcdExternalCertificate)) {
    etcd.credentials.certificate = spec.Read(spec::kEtcdExternalCertificate, *certificate).value_or("");
    etcd.credentials.key = spec.Read(spec::kEtcdExternalKey, *spec.Get(spec::kEtcdExternalKey)).value_or("");
  }
  return etcd;
}

std::vector<std::string> WarnOfEtcdData(const Cluster& cluster) {
  std::vector<std::string> warnings;
  for (const model::Host* host : cluster.etcd_hosts) {
    if (EtcdFolder(*host) == cluster.spec.Get(spec::kEtcdDataDir, host->pool) &&
        host->etcd_disk == cluster.spec.Get(spec::kEtcdDataDisk, host->pool).value_or("")) {
      continue;
    }
    warnings.push_back(fmt::format("{0}: etcd's data stays in {1}{2} until `slipway replace {0}`", host->name,
                                   EtcdFolder(*host),
                                   host->etcd_disk.empty() ? "" : " on " + host->etcd_disk));
  }
  return warnings;
}

model::DesiredHost RenderHost(const Cluster& cluster, const spec::Pool& pool, const spec::Host& listed,
                              LikeHosts& like, model::Values& given) {
  const model::Host& host = cluster.layout.hosts.at(listed.name);
  HostDraft draft{cluster, host, GatherHostItems(cluster.spec, listed, host), like, given};
  const std::optional<model::Cloud>& cloud = cluster.layout.cloud;
  if (cloud) GatherVolumes(cluster.spec, *cloud, host, draft.items);
  like.TurnTo(host, draft.items);
  model::DesiredHost desired{.host = host, .components = DescribeComponents(draft)};
  desired.pace = {
      model::HostsAtOnce(cluster.spec.Get(spec::kUpgradeMaxUnavailable, pool.name), pool.hosts.size()),
      cluster.spec.Get(spec::kUpgradePauseAfterFirstHost, pool.name).value_or(0s)};
  if (!host.is_node()) return desired;
  // The first to give a label wins.
  const auto add = [&](const spec::Labels& labels, const std::string& key) {
    for (const auto& label : labels) {
      if (desired.labels.insert(label).second && !key.empty()) desired.label_settings[label.first] = key;
    }
  };
  add(listed.labels, spec::PoolKey(spec::kPoolHosts, pool.name));
  add(pool.labels, "");
  add(cluster.spec.Get(spec::kNodesLabels), std::string(spec::kNodesLabels.path));
  desired.provider_id = host.provider_id.value_or("");
  if (host.zone) add({{"topology.kubernetes.io/zone", *host.zone}}, std::string(spec::kBootCloud.path));
  if (cloud && !cloud->controller) {
    const model::Server& server = cloud->servers.at(host.name);
    add(TopologyLabels(server), server.type_setting);
    if (server.resource.id != 0) desired.provider_id = ProviderId(server);
  }
  if (host.Has(model::Role::kControlPlane))
    desired.labels.emplace("node-role.kubernetes.io/control-plane", "");
  if (host.Has(model::Role::kWorker)) desired.labels.emplace("node-role.kubernetes.io/worker", "");
  desired.taints = NodeTaints(cluster, host);
  return desired;
}

// Hosts of one pool, and what has been rendered for them.
struct Batch {
  const spec::Pool& pool;
  std::span<const spec::Host> listed;
  std::map<std::string, model::DesiredHost> hosts;
  model::Values given;
};

void RenderBatch(const Cluster& cluster, Batch& batch) {
  const spec::Pool& pool = batch.pool;
  std::map<Version, Cluster> others;
  const auto at = [&](const std::optional<Version>& version) -> const Cluster& {
    return version ? others.try_emplace(*version, cluster.spec, cluster.layout, version).first->second
                   : cluster;
  };
  std::map<std::optional<Version>, LikeHosts> like;
  const auto render = [&](const spec::Host& listed, const std::optional<Version>& version) {
    return RenderHost(at(version), pool, listed, like[version], batch.given);
  };
  const std::optional<Version> held = cluster.spec.Get(spec::kPoolKubernetesVersion, pool.name);
  for (const spec::Host& listed : batch.listed) {
    model::DesiredHost& host = batch.hosts[listed.name] = render(listed, held);
    if (!cluster.layout.route.contains(listed.name)) continue;
    for (const auto& [version, names] : cluster.layout.route.at(listed.name)) {
      for (model::Component& component : render(listed, *Version::Parse(version)).components) {
        if (names.contains(component.name)) host.interim[version].push_back(std::move(component));
      }
    }
  }
}

void RenderHosts(const Cluster& cluster, model::Desired& desired) {
  constexpr size_t kBatchSize = 250;
  constexpr size_t kMostThreads = 4;
  std::vector<Batch> batches;
  for (const spec::Pool& pool : cluster.spec.pools()) {
    for (size_t first = 0; first < pool.hosts.size(); first += kBatchSize)
      batches.push_back(
          {pool, std::span(pool.hosts).subspan(first, std::min(kBatchSize, pool.hosts.size() - first))});
  }
  const size_t width = std::min<size_t>(
      {cluster.layout.hosts.size() / kBatchSize, kMostThreads, std::thread::hardware_concurrency()});
  ForEachParallel(batches.size(), width, [&](size_t index) { RenderBatch(cluster, batches[index]); });
  for (Batch& batch : batches) {
    desired.hosts.merge(batch.hosts);
    desired.given.merge(batch.given);
  }
}

void AddTakeovers(const spec::Spec& spec, Layout layout, model::Desired& desired) {
  constexpr std::array kSuccessors{
      model::kEtcd,      model::kApiServer,  model::kApiProxy, model::kControllerManager,
      model::kScheduler, model::kContainerd, model::kKubelet};
  layout.beside_kubeadm = true;
  const Cluster cluster(spec, layout);
  model::Desired meanwhile;
  RenderHosts(cluster, meanwhile);
  for (auto& [name, host] : meanwhile.hosts) {
    std::erase_if(host.components,
                  [&](const model::Component& one) { return !Contains(kSuccessors, one.name); });
    desired.hosts.at(name).at_takeover = std::move(host.components);
  }
}

}  // namespace

model::Desired Render(const spec::Spec& spec, const Layout& layout) {
  const Cluster cluster(spec, layout);
  const std::string plugin = spec.Get(spec::kNetworkPlugin);
  const bool wireguard = spec.Get(spec::kNetworkEncryption) == "wireguard";
  const bool routes_by_wireguard = wireguard && (plugin == "builtin" || plugin == "flannel");
  model::Desired desired{
      .name = spec.Get(spec::kName),
      .id = spec.Get(spec::kId),
      .file = spec.text(),
      .fixed = spec::FixedSettings(spec),
      .for_new_hosts = spec::SettingsForNewHosts(spec),
      .catalog = layout.catalog,
      .etcd_prefix = spec.Get(spec::kApiServerEtcdPrefix),
      .api_port = spec.Get(spec::kApiServerPort),
      .direct_routing = !routes_by_wireguard && !layout.cloud && spec.Get(spec::kNetworkRouting) == "direct",
      .nftables = spec.Get(spec::kKubeProxyMode) == "nftables",
      .pod_network = plugin != "none",
      .wireguard = wireguard,
      .boots = spec.Get(spec::kMachinesProvider) == "boot",
      .drain_timeout = spec.Get(spec::kNodesDrainTimeout),
      .pause_after_first_pool = spec.Get(spec::kUpgradePauseAfterFirstPool).value_or(0s),
      .etcd_quota = EtcdQuota(spec),
      .backs_up = !spec.Get(spec::kBackupRecipients).empty(),
      .virtual_address = spec.Get(spec::kApiServerVirtualAddress),
      .external_etcd = ExternalEtcd(spec),
      .cloud = layout.cloud,
      .adoption = layout.adoption,
      .warnings = WarnOfEtcdData(cluster),
      .objects = DescribeObjects(cluster),
      .addons = DescribeAddons(cluster),
      .purged = PurgedAddons(spec)};
  DropUnusedCharts(desired.addons, desired.catalog);
  std::ranges::move(DescribeProjectObjects(spec), std::back_inserter(desired.objects));
  desired.pki = DescribePki(spec, desired.supplied);
  if (!desired.backs_up) {
    desired.warnings.emplace_back(
        "there are no backups. Give backup.recipients a public key, from `age-keygen`");
  }
  RenderHosts(cluster, desired);
  if (layout.adoption && !layout.adoption->hosts.empty()) AddTakeovers(spec, layout, desired);
  desired.awaits_workers = cluster.has_workers && desired.HostsWith(model::Role::kWorker).empty();
  return desired;
}

std::map<std::string, std::string> RenderedFiles(const model::Desired& desired) {
  std::map<std::string, std::string> files;
  for (const auto& [name, host] : desired.hosts) {
    for (const model::Component& component : host.components) {
      for (const model::File& file : component.files) files["hosts/" + name + file.path] = file.Display();
    }
  }
  for (const model::Object& object : desired.objects) {
    const std::string name = Lower(object.body["kind"].text()) + "-" + object.body["metadata"]["name"].text();
    files["addons/" + name + ".yaml"] = doc::ToYaml(object.body);
  }
  for (const model::Addon& addon : desired.addons) {
    for (auto& [path, text] : FilesOf(addon)) files["addons/" + path] = std::move(text);
  }
  return files;
}

}  // namespace slipway::render
