#include "render/layout.h"

#include <algorithm>
#include <set>

#include "doc/codec.h"
#include "model/adoption.h"
#include "model/desired.h"
#include "model/paths.h"
#include "render/cloud.h"
#include "render/host_items.h"
#include "spec/rules.h"

namespace slipway::render {
namespace {

// Hands out the blocks of a range that are not taken, lowest first.
class Allocator {
 public:
  Allocator(const IpRange& range, int prefix, std::uint64_t first)
      : range_(range), prefix_(prefix), next_(first) {}

  std::optional<IpRange> Next(const std::set<IpAddress>& taken) {
    for (;;) {
      const auto block = range_.Block(prefix_, next_++);
      if (!block || !taken.contains(block->first())) return block;
    }
  }

 private:
  IpRange range_;
  int prefix_;
  std::uint64_t next_;
};

void Remember(const model::Observed& observed, model::Host& host) {
  host.arch = "amd64";
  if (observed.record && observed.record->hosts.contains(host.name)) {
    const model::Host& recorded = observed.record->hosts.at(host.name).host;
    if (host.addresses.empty()) host.addresses = recorded.addresses;
    host.arch = recorded.arch;
    host.pod_ranges = recorded.pod_ranges;
    host.provider_id = recorded.provider_id;
    host.zone = recorded.zone;
    host.runtime_folder = recorded.runtime_folder;
  }
  if (host.addresses.empty() && observed.machines && observed.machines->contains(host.name)) {
    host.addresses = observed.machines->at(host.name).addresses;
  }
  const auto seen = observed.hosts.find(host.name);
  if (seen != observed.hosts.end() && !seen->second.report.facts.arch.empty())
    host.arch = seen->second.report.facts.arch;
  // Only once, so that a worker cannot later claim to be another machine.
  if (seen != observed.hosts.end() && seen->second.report.instance && !seen->second.report.enrolment) {
    const model::Instance& instance = *seen->second.report.instance;
    host.provider_id = instance.provider_id;
    if (!spec::kLabelValue.apply(instance.zone)) host.zone = instance.zone;
  }
}

// What the pods that are running there depend on. From then on the record has it.
void Inherit(const model::Observed& observed, model::Host& host) {
  if (observed.record || !observed.inherited || !observed.inherited->cluster || !host.is_node()) return;
  const model::Inheritance& found = *observed.inherited;
  if (found.hosts.contains(host.name)) host.runtime_folder = found.hosts.at(host.name).RuntimeFolder();
  if (found.cluster->nodes.contains(host.name))
    host.pod_ranges = model::PodRangesOf(found.cluster->nodes.at(host.name));
}

std::optional<model::Adoption> AdoptionOf(const model::Observed& observed, const Layout& layout) {
  if (!observed.record) {
    if (!observed.inherited) return std::nullopt;
    const std::optional<model::InheritedCluster>& cluster = observed.inherited->cluster;
    model::Adoption adoption{.keeps_dns = cluster && !cluster->dns_deployment.is_null()};
    for (const auto& entry : layout.hosts) adoption.hosts.push_back(entry.first);
    return adoption;
  }
  std::optional<model::Adoption> adoption = observed.record->adoption;
  if (!adoption) return adoption;
  // A restore installs every host afresh, but for the workers that may still be kubeadm's.
  std::erase_if(adoption->hosts, [&](const std::string& name) {
    if (!observed.restoring) return false;
    const auto host = layout.hosts.find(name);
    if (host == layout.hosts.end() || host->second.roles != std::vector{model::Role::kWorker}) return true;
    const model::ObservedHost& seen = observed.hosts.at(name);
    return !seen.unknown() &&
           (IsTakenOver(host->second, seen.report) || seen.report.facts.cluster_traces.empty());
  });
  if (observed.kubernetes && !observed.kubernetes->objects.contains(std::string(model::kDnsDeploymentPath)))
    adoption->keeps_dns = false;
  return adoption;
}

bool IsLeftBehind(const model::Observed& observed, const std::string& name) {
  return observed.record && observed.record->hosts.contains(name) &&
         observed.record->hosts.at(name).retired && observed.hosts.contains(name) &&
         observed.hosts.at(name).unknown();
}

// Its device was refused, and the file may since have been corrected.
bool NeverGotItsDisk(const model::Observed& observed, const model::Host& host) {
  if (host.etcd_disk.empty() || !observed.hosts.contains(host.name)) return false;
  const model::HostReport& report = observed.hosts.at(host.name).report;
  return report.enrolment && !report.etcd_data && report.Find(model::kEtcd) == nullptr &&
         report.Find(model::DiskComponent(EtcdFolder(host))) == nullptr;
}

// A member's data stays where it is, so only one that is new or is being rebuilt follows the file.
void PlaceEtcdData(const spec::Spec& spec, const model::Observed& observed, model::Host& host) {
  if (!host.Has(model::Role::kEtcd)) return;
  const auto seen = observed.hosts.find(host.name);
  const bool restored_onto = observed.restoring && seen != observed.hosts.end() && !seen->second.unknown() &&
                             !seen->second.report.enrolment;
  const bool rebuilt = restored_onto || (observed.replaced && observed.replaced->name == host.name);
  if (observed.record && observed.record->hosts.contains(host.name) && !rebuilt) {
    host.etcd_folder = observed.record->hosts.at(host.name).host.etcd_folder;
    host.etcd_disk = observed.record->hosts.at(host.name).host.etcd_disk;
    if (NeverGotItsDisk(observed, host))
      host.etcd_disk = spec.Get(spec::kEtcdDataDisk, host.pool).value_or("");
    return;
  }
  host.etcd_folder = spec.Get(spec::kEtcdDataDir, host.pool);
  if (host.etcd_folder == model::kEtcdDataFolder) host.etcd_folder.clear();
  host.etcd_disk = spec.Get(spec::kEtcdDataDisk, host.pool).value_or("");
}

// A signer's keys stay where they are, as a member's data does. One that has none yet follows the file.
void PlaceKeys(const spec::Spec& spec, const model::Observed& observed, model::Host& host) {
  if (!host.Has(model::Role::kCa)) return;
  const auto seen = observed.hosts.find(host.name);
  const bool has_keys =
      observed.record && observed.record->hosts.contains(host.name) &&
      (seen == observed.hosts.end() || seen->second.unknown() || seen->second.report.record);
  host.key_disk = has_keys ? observed.record->hosts.at(host.name).host.key_disk
                           : spec.Get(spec::kPkiSignerDataDisk).value_or("");
}

Status AllocateAddresses(const spec::Spec& spec, const model::Observed& observed, Layout& layout) {
  std::set<IpAddress> taken = AddressesInUse(observed, layout);
  if (const auto floating = spec.Get(spec::kApiServerVirtualAddress)) taken.insert(*floating);
  std::vector<model::Host*> hosts = InAllocationOrder(layout);
  std::erase_if(hosts, [](const model::Host* host) { return !host->addresses.empty(); });
  for (const IpRange& network : spec.Get(spec::kMachinesLocalNetwork)) {
    Allocator allocator(network, network.first().bits(), 2);  // After the network's own and the bridge's.
    for (model::Host* host : hosts) {
      const auto block = allocator.Next(taken);
      if (!block) return Refused("{} has no address left for {}", network.ToString(), host->name);
      host->addresses.push_back(block->first());
    }
  }
  return {};
}

Status AllocatePodRanges(const spec::Spec& spec, const model::Observed& observed, Layout& layout) {
  std::set<IpAddress> taken;
  if (observed.record) {
    for (const auto& [name, recorded] : observed.record->hosts) {
      for (const IpRange& range : recorded.host.pod_ranges) taken.insert(range.first());
    }
  }
  std::vector<model::Host*> hosts = InAllocationOrder(layout);
  for (const model::Host* host : hosts) {
    for (const IpRange& range : host->pod_ranges) taken.insert(range.first());
  }
  std::erase_if(hosts, [](const model::Host* host) { return !host->is_node() || !host->pod_ranges.empty(); });
  for (const IpRange& pods : spec.Get(spec::kNetworkPods)) {
    Allocator allocator(pods, spec.Get(pods.is_v6() ? spec::kNetworkNodePrefixV6 : spec::kNetworkNodePrefix),
                        0);
    for (model::Host* host : hosts) {
      const auto block = allocator.Next(taken);
      if (!block) return Refused("{} has no block left for the pods of {}", pods.ToString(), host->name);
      host->pod_ranges.push_back(*block);
    }
  }
  return {};
}

}  // namespace

std::vector<model::Host*> InAllocationOrder(Layout& layout) {
  std::vector<model::Host*> hosts;
  hosts.reserve(layout.hosts.size());
  for (auto& entry : layout.hosts) hosts.push_back(&entry.second);
  std::ranges::stable_sort(hosts, {}, [](const model::Host* host) {
    return std::tuple(!host->Has(model::Role::kControlPlane), std::string_view(host->pool),
                      host->name.size());
  });
  return hosts;
}

spec::Spec WithHostsOfRecord(const spec::Spec& spec, const model::Observed& observed) {
  if (!observed.record) return spec;
  std::map<std::string, std::vector<spec::Host>> joined;
  for (const auto& [name, recorded] : observed.record->hosts) {
    if (!recorded.retired && !observed.gone.contains(name) &&
        spec.Get(spec::kPoolMaxCount, recorded.host.pool))
      joined[recorded.host.pool].push_back(spec::JoinedHost(name, recorded.host.addresses));
  }
  return spec.WithJoined(joined);
}

std::set<IpAddress> AddressesInUse(const model::Observed& observed, const Layout& layout) {
  std::set<IpAddress> taken;
  for (const auto& [name, host] : layout.hosts) taken.insert(host.addresses.begin(), host.addresses.end());
  for (const auto& [name, machine] : observed.machines.value_or(std::map<std::string, model::Machine>())) {
    taken.insert(machine.addresses.begin(), machine.addresses.end());
  }
  if (observed.record) {
    for (const auto& [name, recorded] : observed.record->hosts)
      taken.insert(recorded.host.addresses.begin(), recorded.host.addresses.end());
  }
  return taken;
}

std::map<std::string, model::Host> ListedHosts(const spec::Spec& spec) {
  std::map<std::string, model::Host> hosts;
  for (const spec::Pool& pool : spec.pools()) {
    std::vector<model::Role> roles;
    roles.reserve(pool.roles.size());
    for (const spec::Role role : pool.roles) roles.push_back(*doc::EnumNamed<model::Role>(doc::NameOf(role)));
    for (const spec::Host& host : pool.hosts) {
      hosts[host.name] = {host.name, pool.name, roles, host.addresses, host.ssh_address};
    }
  }
  const bool apart =
      std::ranges::any_of(hosts, [](const auto& entry) { return entry.second.Has(model::Role::kCa); });
  for (auto& [name, host] : hosts)
    host.signs = host.Has(apart ? model::Role::kCa : model::Role::kControlPlane);
  return hosts;
}

Result<Layout> Resolve(const spec::Spec& spec, const model::Observed& observed, model::Catalog catalog) {
  Layout layout{ListedHosts(spec), std::move(catalog), observed.record ? observed.record->stamp.epoch : 1};
  for (auto& entry : layout.hosts) {
    if (IsLeftBehind(observed, entry.first)) layout.left_behind.insert(entry.first);
    Remember(observed, entry.second);
    Inherit(observed, entry.second);
    PlaceEtcdData(spec, observed, entry.second);
    PlaceKeys(spec, observed, entry.second);
  }
  layout.adoption = AdoptionOf(observed, layout);
  const bool on_cloud = spec.Get(spec::kMachinesProvider) == "hetzner";
  TRY(on_cloud ? AddressCloudHosts(spec, observed, layout) : AllocateAddresses(spec, observed, layout));
  TRY(AllocatePodRanges(spec, observed, layout));
  if (on_cloud) {
    TRY_ASSIGN(layout.cloud, DescribeCloud(spec, observed, layout));
  }
  // Kubernetes takes a node's first address as its primary one, which must be of the Services' first family.
  const IpFamily primary = spec.Get(spec::kNetworkServices).at(0).family();
  for (auto& entry : layout.hosts) {
    std::ranges::stable_partition(entry.second.addresses,
                                  [&](const IpAddress& a) { return a.family() == primary; });
  }
  return layout;
}

}  // namespace slipway::render
