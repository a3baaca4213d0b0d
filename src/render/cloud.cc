#include "render/cloud.h"

#include "base/text.h"
#include "crypto/digest.h"
#include "render/placement.h"
#include "spec/catalog.h"
#include "spec/hetzner.h"

namespace slipway::render {
namespace {

using spec::MemberOf;

constexpr std::int64_t kGibibyte = std::int64_t{1} << 30;

const model::Cloud& Found(const model::Observed& observed) {
  static const model::Cloud nothing;
  return observed.cloud ? observed.cloud->found : nothing;
}

IpRange Subnet(const spec::Spec& spec, const spec::SubnetSetting& setting) {
  const std::optional<IpRange> given = spec.Get(setting);
  return given ? *given : *spec::DefaultSubnet(setting, spec.Get(spec::kHetznerNetworkRange));
}

std::set<IpAddress> TakenAddresses(const model::Observed& observed, const Layout& layout) {
  std::set<IpAddress> taken = AddressesInUse(observed, layout);
  if (observed.cloud)
    taken.insert(observed.cloud->taken_addresses.begin(), observed.cloud->taken_addresses.end());
  for (const auto& entry : Found(observed).balancers) taken.insert(entry.second.address);
  return taken;
}

Result<IpAddress> TakeAddress(const IpRange& subnet, const std::string& whose, std::set<IpAddress>& taken) {
  for (std::uint64_t i = 1; i + 1 < subnet.CountBlocks(32); ++i) {
    if (taken.insert(*subnet.At(i)).second) return *subnet.At(i);
  }
  return Refused("the subnet {} has no address left for {}", subnet.ToString(), whose);
}

std::string TypeOf(const spec::Spec& spec, const spec::Pool& pool, const spec::Host& host) {
  return host.type.empty() ? spec.Get(spec::kPoolType, pool.name).value_or("") : host.type;
}

std::vector<model::FirewallRule> Rules(const spec::Spec& spec) {
  const std::vector everyone{*IpRange::Parse("0.0.0.0/0"), *IpRange::Parse("::/0")};
  std::vector<model::FirewallRule> rules{
      {"icmp", "", everyone},
      {"tcp", "22", spec.Get(spec::kHetznerFirewallSsh)},
      {"tcp", std::to_string(spec.Get(spec::kApiServerPort)), spec.Get(spec::kHetznerFirewallApi)}};
  for (const doc::Value& record : spec.Get(spec::kHetznerFirewallRules)) {
    const std::vector<std::string> ends = Split(MemberOf(record, spec::kHetznerRulePorts), '-');
    std::string ports = std::to_string(*ParseInteger(ends.front()));
    if (ParseInteger(ends.back()) != ParseInteger(ends.front()))
      ports += fmt::format("-{}", *ParseInteger(ends.back()));
    rules.push_back(
        {MemberOf(record, spec::kHetznerRuleProtocol), ports, MemberOf(record, spec::kHetznerRuleFrom)});
  }
  std::erase_if(rules, [](const model::FirewallRule& rule) { return rule.from.empty(); });
  for (model::FirewallRule& rule : rules) std::ranges::sort(rule.from);
  std::ranges::sort(rules);
  rules.erase(std::unique(rules.begin(), rules.end()), rules.end());
  return rules;
}

class Describer {
 public:
  Describer(const spec::Spec& spec, const model::Observed& observed, const Layout& layout)
      : spec_(spec),
        observed_(observed),
        layout_(layout),
        found_(Found(observed)),
        taken_(TakenAddresses(observed, layout)) {}

  Result<model::Cloud> Describe() && {
    DescribeIdentity();
    cloud_.firewall = {Kept(found_.firewall ? &found_.firewall->resource : nullptr, ""), Rules(spec_)};
    const std::map<std::string, Placement> placements = PlaceHosts(spec_, found_);
    for (const auto& [key, group] : found_.groups) group_sizes_[key] = group.strangers;
    for (const auto& [name, server] : found_.servers) {
      if (observed_.ServerOf(name) != nullptr) ++group_sizes_[server.group];
    }
    for (const spec::Pool& pool : spec_.pools()) {
      for (const spec::Host& host : pool.hosts) {
        DescribeServer(pool, host, placements.at(host.slot).location);
        for (const doc::Value& record : spec_.Get(spec::kPoolVolumes, pool.name))
          DescribeVolume(host.name, record);
      }
    }
    for (const doc::Value& record : spec_.Get(spec::kHetznerApiBalancers))
      TRY(DescribeBalancer(true, record));
    for (const doc::Value& record : spec_.Get(spec::kHetznerIngressBalancers))
      TRY(DescribeBalancer(false, record));
    DescribeNetwork();
    return std::move(cloud_);
  }

 private:
  void DescribeIdentity() {
    const std::optional<std::string> id = spec_.Get(spec::kId);
    cloud_.name = spec_.Get(spec::kName);
    cloud_.id =
        id.value_or(found_.id.empty() && observed_.record ? observed_.record->stamp.cluster_id : found_.id);
    cloud_.by_name = found_.by_name || !id;
    cloud_.controller = spec_.Get(spec::kKubernetesCloudProvider) == "external";
    cloud_.flatcar = spec_.Get(spec::kHetznerFlatcarSnapshot).has_value();
    cloud_.image = spec_.Get(spec::kHetznerFlatcarSnapshot).value_or(spec_.Get(spec::kHetznerImage));
    cloud_.ssh_keys = spec_.Get(spec::kHetznerSshKeys);
  }

  // Names are unique in a project, which may hold another cluster of the same name.
  std::string NameFor(const std::string& item) const {
    std::string name =
        cloud_.name + (cloud_.by_name ? "" : "-" + cloud_.id) + (item.empty() ? "" : "-" + item);
    if (name.size() <= spec::kLongestCloudName) return name;
    return name.substr(0, spec::kLongestCloudName - 8) + crypto::Sha256(name).substr(0, 8);
  }

  model::Resource Kept(const model::Resource* found, const std::string& item) const {
    return found != nullptr ? *found : model::Resource{.name = NameFor(item)};
  }

  std::string UnderDomain(const std::string& name) const {
    const std::optional<std::string> domain = spec_.Get(spec::kHetznerDomain);
    return domain ? name + "." + *domain : "";
  }

  std::string ChooseGroup(const std::string& pool, const model::Server* found) {
    if (!spec_.Get(spec::kHetznerPlacementGroups)) return "";
    if (const auto existing = spec_.Get(spec::kHetznerExistingPlacementGroup)) {
      const std::string key = model::ExistingGroupKey(*existing);
      cloud_.groups[key] = found_.groups.contains(key) ? found_.groups.at(key)
                                                       : model::Resource{.name = *existing, .own = false};
      return key;
    }
    std::string key = found != nullptr ? found->group : "";
    if (!found_.groups.contains(key) || !found_.groups.at(key).own) {
      int number = 0;
      do {
        key = fmt::format("{:.59}-{}", pool, ++number);
      } while (group_sizes_[key] >= spec::kMostInPlacementGroup);
      ++group_sizes_[key];
    }
    cloud_.groups[key] = Kept(found_.groups.contains(key) ? &found_.groups.at(key) : nullptr, key);
    return key;
  }

  void DescribeServer(const spec::Pool& pool, const spec::Host& listed, const std::string& location) {
    const model::Host& host = layout_.hosts.at(listed.name);
    const model::Server* found = observed_.ServerOf(host.name);
    model::Server& server = cloud_.servers[host.name] =
        found != nullptr ? *found
                         : model::Server{.slot = listed.slot,
                                         .location = location,
                                         .arch = host.arch,
                                         .address = host.addresses.at(0),
                                         .is_public = spec_.Get(spec::kPoolPublicAddress, pool.name),
                                         .login = cloud_.flatcar ? "core" : "root"};
    server.control_plane = host.Has(model::Role::kControlPlane);
    server.worker = host.Has(model::Role::kWorker);
    server.type = TypeOf(spec_, pool, listed);
    // A host that is listed may have had a type of its own.
    server.type_setting = pool.count ? spec::PoolKey(spec::kPoolType, pool.name) : "pools." + pool.name;
    server.group = ChooseGroup(pool.name, found);
    const std::string full_name = UnderDomain(host.name);
    server.reverse_name = server.is_public ? full_name : "";
    // A cloud controller finds a node's server by its name.
    server.resource.name = cloud_.controller ? host.name : full_name.empty() ? NameFor(host.name) : full_name;
  }

  void DescribeVolume(const std::string& host, const doc::Value& record) {
    const model::Server& server = cloud_.servers.at(host);
    model::Volume volume{.slot = server.slot,
                         .given_name = MemberOf(record, spec::kPoolVolumeName),
                         .location = server.location};
    if (const auto found = found_.volumes.find(volume.Key()); found != found_.volumes.end()) {
      volume = found->second;
    } else {
      volume.resource.name = NameFor(volume.Key());
      volume.device =
          fmt::format("/dev/disk/by-id/scsi-0HC_Volume_new-{}", crypto::Sha256(volume.Key()).substr(0, 8));
    }
    volume.size_gb = (MemberOf(record, spec::kPoolVolumeSize) + kGibibyte - 1) / kGibibyte;
    volume.host = host;
    cloud_.volumes[volume.Key()] = volume;
  }

  Status DescribeBalancer(bool for_api, const doc::Value& record) {
    model::LoadBalancer balancer = spec::BalancerNamedBy(record, for_api);
    const std::string key = balancer.Key();
    if (found_.balancers.contains(key)) {
      balancer = found_.balancers.at(key);
    } else {
      balancer.resource.name = NameFor(key);
    }
    if (balancer.public_addresses.empty()) {
      // From ranges that no machine has.
      for (const char* range : {"240.0.0.0/8", "100::/64"})
        balancer.public_addresses.push_back(*IpRange::Parse(range)->At(cloud_.balancers.size() + 1));
    }
    const IpRange subnet = Subnet(spec_, for_api ? spec::kHetznerApiSubnet : spec::kHetznerIngressSubnet);
    if (!subnet.Contains(balancer.address)) {
      TRY_ASSIGN(balancer.address, TakeAddress(subnet, "the load balancer " + key, taken_));
    }
    balancer.type = MemberOf(record, spec::kHetznerApiBalancersType);
    balancer.is_public = MemberOf(record, spec::kHetznerApiBalancersPublic);
    balancer.reverse_name =
        balancer.is_public ? UnderDomain((for_api ? "api-" : "ingress-") + balancer.given_name) : "";
    balancer.attached = balancer.has_targets = true;
    const bool proxied = spec_.Get(spec::kHetznerProxyProtocol);
    balancer.ports = {{80, proxied}, {443, proxied}};
    if (for_api) balancer.ports = {{.port = spec_.Get(spec::kApiServerPort), .checks_readiness = true}};
    cloud_.balancers[key] = balancer;
    return {};
  }

  void DescribeNetwork() {
    model::CloudNetwork& network = cloud_.network.emplace();
    const std::optional<std::string> existing = spec_.Get(spec::kHetznerNetworkExisting);
    network.resource = Kept(found_.network ? &found_.network->resource : nullptr, "");
    if (existing) network.resource.name = *existing;
    network.resource.own = !existing;
    network.range = spec_.Get(spec::kHetznerNetworkRange);
    network.zone = spec_.Get(spec::kHetznerNetworkZone).value_or(found_.network ? found_.network->zone : "");
    if (network.zone.empty() && observed_.cloud && observed_.cloud->offer) {
      const auto& zones = observed_.cloud->offer->zones;
      const auto zone = zones.find(cloud_.servers.begin()->second.location);
      if (zone != zones.end()) network.zone = zone->second;
    }
    for (const spec::SubnetSetting* setting : spec::kSubnetSettings)
      network.subnets.push_back(Subnet(spec_, *setting));

    const IpRange pods = spec_.Get(spec::kNetworkPods).at(0);
    if (cloud_.controller || !network.range.Contains(pods.first())) return;
    cloud_.routed_pods = pods;
    for (const auto& [name, host] : layout_.hosts) {
      if (host.is_node()) network.routes.push_back({host.pod_ranges.at(0), host.addresses.at(0)});
    }
    std::ranges::sort(network.routes);
  }

  const spec::Spec& spec_;
  const model::Observed& observed_;
  const Layout& layout_;
  const model::Cloud& found_;
  std::set<IpAddress> taken_;
  std::map<std::string, size_t> group_sizes_;
  model::Cloud cloud_;
};

}  // namespace

Status AddressCloudHosts(const spec::Spec& spec, const model::Observed& observed, Layout& layout) {
  std::set<IpAddress> taken = TakenAddresses(observed, layout);
  for (model::Host* host : InAllocationOrder(layout)) {
    if (!host->addresses.empty()) continue;
    const bool works = host->roles == std::vector{model::Role::kWorker};
    TRY_ASSIGN(host->addresses.emplace_back(),
               TakeAddress(Subnet(spec, works ? spec::kHetznerWorkerSubnet : spec::kHetznerControlSubnet),
                           host->name, taken));
  }
  if (!observed.cloud || !observed.cloud->offer) return {};
  const auto& types = observed.cloud->offer->server_types;
  for (const spec::Pool& pool : spec.pools()) {
    for (const spec::Host& host : pool.hosts) {
      if (const model::Server* found = observed.ServerOf(host.name)) {
        layout.hosts.at(host.name).arch = found->arch;
      } else if (const auto type = types.find(TypeOf(spec, pool, host)); type != types.end()) {
        layout.hosts.at(host.name).arch = type->second.arch;
      }
    }
  }
  return {};
}

Result<model::Cloud> DescribeCloud(const spec::Spec& spec, const model::Observed& observed,
                                   const Layout& layout) {
  return Describer(spec, observed, layout).Describe();
}

const model::LoadBalancer& ApiBalancerFor(const spec::Spec& spec, const model::Cloud& cloud,
                                          const std::string& location) {
  const spec::Records listed = spec.Get(spec::kHetznerApiBalancers);
  const auto location_of = [](const doc::Value& record) {
    return MemberOf(record, spec::kHetznerApiBalancersLocation);
  };
  auto chosen = std::ranges::find(listed, location, location_of);
  if (chosen == listed.end()) chosen = listed.begin();
  return cloud.balancers.at(spec::BalancerNamedBy(*chosen, true).Key());
}

spec::Labels TopologyLabels(const model::Server& server) {
  return {{"topology.kubernetes.io/region", server.location},
          {"topology.kubernetes.io/zone", server.location},
          {"node.kubernetes.io/instance-type", server.type}};
}

}  // namespace slipway::render
