#include <set>

#include "base/text.h"
#include "plan/cloud.h"
#include "plan/refusals.h"
#include "spec/hetzner.h"

namespace slipway::plan {
namespace {

using Types = std::map<std::string, model::CloudType>;

template <class Map>
std::string NamesIn(const Map& map) {
  std::vector<std::string> names;
  names.reserve(map.size());
  for (const auto& entry : map) names.push_back(entry.first);
  return names.empty() ? "none" : Join(names, ", ");
}

class CloudChecks {
 public:
  CloudChecks(const model::Desired& desired, const model::Observed& observed)
      : desired_(desired),
        observed_(observed),
        view_(*observed.cloud),
        wanted_(*desired.cloud),
        found_(view_.found) {}

  std::vector<model::Step> Run() && {
    if (!found_.name.empty() && found_.name != wanted_.name) {
      Refuse(fmt::format("the id {} is that of the cluster {}. Give this file that name, or an id of its own",
                         found_.id, found_.name),
             "name");
      return std::move(refusals_);
    }
    CheckNetwork();
    for (const auto& [name, server] : wanted_.servers) {
      if (!observed_.replaced || observed_.replaced->name == name) CheckServer(name, server);
    }
    for (const auto& entry : wanted_.balancers) CheckBalancer(entry.second);
    for (const auto& entry : wanted_.groups) CheckGroup(entry.first, entry.second);
    for (const auto& [key, volume] : wanted_.volumes) {
      if (!found_.volumes.contains(key) || found_.volumes.at(key).size_gb <= volume.size_gb) continue;
      Refuse(fmt::format("the volume {} has {} GiB. {}", key, found_.volumes.at(key).size_gb,
                         spec::kPoolVolumeSize.why_fixed),
             PoolOf(volume.host) + ".volumes");
    }
    return std::move(refusals_);
  }

 private:
  // A pool's hosts would all give the same reason.
  void Refuse(const std::string& reason, std::string_view setting) {
    if (said_.insert(reason).second) refusals_.push_back(Refusal({}, reason, {std::string(setting)}));
  }
  std::string PoolOf(const std::string& host) const { return "pools." + desired_.hosts.at(host).host.pool; }

  template <class Item>
  static size_t CountNew(const std::map<std::string, Item>& wanted,
                         const std::map<std::string, Item>& found) {
    return static_cast<size_t>(
        std::ranges::count_if(wanted, [&](const auto& entry) { return !found.contains(entry.first); }));
  }

  void CheckNetwork() {
    const model::CloudNetwork& wanted = *wanted_.network;
    if (!found_.network) {
      if (!wanted.resource.own)
        Refuse("the project has no network named " + wanted.resource.name,
               spec::kHetznerNetworkExisting.path);
      return;
    }
    const model::CloudNetwork& found = *found_.network;
    if (found.resource.own != wanted.resource.own)
      return Refuse("the cluster has a network of its own, and cannot move to another",
                    spec::kHetznerNetworkExisting.path);
    // A range can be extended in the console.
    if (found.range.first() != wanted.range.first() || found.range.prefix() > wanted.range.prefix())
      return Refuse(fmt::format("the network {} has the range {}, and the file says {}", found.resource.name,
                                found.range.ToString(), wanted.range.ToString()),
                    spec::kHetznerNetworkRange.path);
    if (!found.zone.empty() && found.zone != wanted.zone)
      Refuse(fmt::format("the network {} is in the zone {}, which cannot change", found.resource.name,
                         found.zone),
             spec::kHetznerNetworkZone.path);
    const size_t joining =
        CountNew(wanted_.servers, found_.servers) + CountNew(wanted_.balancers, found_.balancers);
    const size_t members =
        found.resource.strangers + found_.servers.size() + found_.balancers.size() + joining;
    if (joining > 0 && members > spec::kMostNetworkMembers) {
      Refuse(fmt::format("the network would have {} members, counting those of others and those that leave "
                         "only afterwards, and takes {}",
                         members, spec::kMostNetworkMembers),
             "pools");
    }
    CheckSubnets(wanted, found);
    CheckRoutes(wanted, found);
  }

  void CheckSubnets(const model::CloudNetwork& wanted, const model::CloudNetwork& found) {
    size_t count = found.subnets.size();
    for (size_t i = 0; i < wanted.subnets.size(); ++i) {
      const IpRange& subnet = wanted.subnets[i];
      if (Contains(found.subnets, subnet)) continue;
      const std::string_view setting = spec::kSubnetSettings.at(i)->path;
      if (++count > spec::kMostSubnets)
        Refuse(fmt::format("the network has no room for more subnets: it takes {}", spec::kMostSubnets),
               setting);
      for (const IpRange& other : found.subnets) {
        if (other.Overlaps(subnet))
          Refuse(fmt::format("{} overlaps the network's subnet {}", subnet.ToString(), other.ToString()),
                 setting);
      }
      for (const model::Route& route : found.routes) {
        if (route.destination.prefix() > 0 && route.destination.Overlaps(subnet))
          Refuse(fmt::format("{} overlaps the network's route {}", subnet.ToString(), route.Spelt()),
                 setting);
      }
    }
  }

  void CheckRoutes(const model::CloudNetwork& wanted, const model::CloudNetwork& found) {
    size_t count = found.routes.size();
    for (const model::Route& route : wanted.routes) {
      if (Contains(found.routes, route)) continue;
      if (++count > spec::kMostRoutes)
        Refuse(
            fmt::format("the network has no room for a route to every node: it takes {}", spec::kMostRoutes),
            "pools");
      for (const IpRange& subnet : found.subnets) {
        if (subnet.Overlaps(route.destination))
          Refuse("network.pods overlaps the network's subnet " + subnet.ToString(), spec::kNetworkPods.path);
      }
      for (const model::Route& other : found.routes) {
        if (other.destination.prefix() > 0 && other.destination.Overlaps(route.destination) &&
            !IsOurs(other, desired_, observed_))
          Refuse(
              fmt::format("network.pods overlaps the route {}, which is not this cluster's", other.Spelt()),
              spec::kNetworkPods.path);
      }
    }
  }

  // Gives the type if it can be had there.
  const model::CloudType* CheckOffered(const Types& types, const std::string& type,
                                       const std::string& location, const std::string& type_key,
                                       const std::string& location_key) {
    const auto zone = view_.offer->zones.find(location);
    if (zone == view_.offer->zones.end()) {
      Refuse(
          fmt::format("there is no location named {}. Hetzner has {}", location, NamesIn(view_.offer->zones)),
          location_key);
      return nullptr;
    }
    if (!wanted_.network->zone.empty() && zone->second != wanted_.network->zone) {
      Refuse(fmt::format("{} is in the network zone {}, and the cluster's network is in {}", location,
                         zone->second, wanted_.network->zone),
             location_key);
      return nullptr;
    }
    Types there = types;
    std::erase_if(there, [&](const auto& entry) { return !entry.second.places.contains(location); });
    const bool listed = there.contains(type);
    std::erase_if(there, [&](const auto& entry) { return !entry.second.places.at(location).in_stock; });
    if (there.contains(type)) return &types.at(type);
    Refuse(fmt::format("{} is {} in {}, which offers {}", type, listed ? "sold out" : "not offered", location,
                       NamesIn(there)),
           type_key);
    return nullptr;
  }

  void CheckServer(const std::string& name, const model::Server& wanted) {
    const model::Server* found = observed_.ServerOf(name);
    if ((found == nullptr || found->resource.name != wanted.resource.name) &&
        view_.taken_names.contains(wanted.resource.name))
      Refuse(fmt::format("a server that is not this cluster's has the name {}", wanted.resource.name),
             PoolOf(name));
    if (found == nullptr) CheckAddress(name, wanted);
    if (!view_.offer || (found != nullptr && found->type == wanted.type)) return;
    const model::CloudType* type = CheckOffered(view_.offer->server_types, wanted.type, wanted.location,
                                                wanted.type_setting, PoolOf(name));
    if (type == nullptr) return;
    if (found == nullptr) return CheckNewServer(wanted, *type);
    const std::string why =
        type->arch != found->arch ? "it has another architecture"
        : type->disk_gb < found->disk_gb
            ? fmt::format("its disk has {} GB, and that type {}", found->disk_gb, type->disk_gb)
            : "";
    if (!why.empty())
      Refuse(fmt::format("{0} cannot become a {1}, since {2}. `slipway replace {0}` makes it anew", name,
                         wanted.type, why),
             wanted.type_setting);
  }

  void CheckAddress(const std::string& name, const model::Server& wanted) {
    if (view_.taken_addresses.contains(wanted.address))
      Refuse(fmt::format("{} needs the address {}, which someone else has", name, wanted.address.ToString()),
             PoolOf(name));
    for (const auto& [other, server] : found_.servers) {
      if (other == name || server.address != wanted.address) continue;
      Refuse(fmt::format("{} is to join while {} still has the address {}. Leave the address out of the file",
                         name, other, wanted.address.ToString()),
             PoolOf(name));
    }
  }

  void CheckNewServer(const model::Server& wanted, const model::CloudType& type) {
    const std::string_view setting =
        wanted_.flatcar ? spec::kHetznerFlatcarSnapshot.path : spec::kHetznerImage.path;
    const auto image = view_.offer->images.find(type.arch);
    if (image == view_.offer->images.end()) {
      Refuse(fmt::format("the project has no {} '{}' for {}, which {} needs",
                         wanted_.flatcar ? "snapshot" : "image", wanted_.image, type.arch, wanted.type),
             setting);
    } else if (image->second.disk_gb > type.disk_gb) {
      Refuse(fmt::format("'{}' needs a disk of {} GB, and {} has {}", wanted_.image, image->second.disk_gb,
                         wanted.type, type.disk_gb),
             setting);
    }
    for (const std::string& key : wanted_.ssh_keys) {
      if (!view_.offer->ssh_keys.contains(key))
        Refuse(fmt::format("the project has no SSH key named '{}'. It has {}", key,
                           NamesIn(view_.offer->ssh_keys)),
               spec::kHetznerSshKeys.path);
    }
    const bool private_only = !wanted.is_public || std::ranges::none_of(wanted_.firewall->rules,
                                                                        [](const model::FirewallRule& rule) {
                                                                          return rule.ports == "22";
                                                                        });
    if (private_only && !found_.network && wanted_.network->resource.own) {
      Refuse(
          "SSH could reach the new servers only at private addresses, and no jump host can be on a network "
          "that is not made yet. Name the jump host's network in machines.hetzner.network.existing",
          spec::kHetznerNetworkExisting.path);
    }
  }

  void CheckBalancer(const model::LoadBalancer& wanted) {
    if (!view_.offer) return;
    const Types& types = view_.offer->balancer_types;
    const auto found = found_.balancers.find(wanted.Key());
    const bool kept = found != found_.balancers.end() && found->second.type == wanted.type;
    if (!kept &&
        CheckOffered(types, wanted.type, wanted.location, SettingOf(wanted), SettingOf(wanted)) == nullptr)
      return;
    std::set<std::string> targets;
    for (const model::Cloud* cloud : {&wanted_, &found_}) {
      for (const auto& [name, server] : cloud->servers) {
        if (wanted.for_api ? server.control_plane : server.worker) targets.insert(name);
      }
    }
    if (!types.contains(wanted.type) ||
        std::cmp_less_equal(targets.size(), types.at(wanted.type).max_targets))
      return;
    Refuse(fmt::format("the load balancer {} would have {} targets, and {} takes {}. Give it a larger type",
                       wanted.Key(), targets.size(), wanted.type, types.at(wanted.type).max_targets),
           SettingOf(wanted));
  }

  void CheckGroup(const std::string& key, const model::Resource& group) {
    if (group.own || !view_.offer) return;
    const std::string_view setting = spec::kHetznerExistingPlacementGroup.path;
    if (!found_.groups.contains(key))
      return Refuse("the project has no placement group named " + group.name, setting);
    const auto leaving = std::ranges::count_if(found_.servers, [&](const auto& entry) {
      return entry.second.group == key && !wanted_.servers.contains(entry.first);
    });
    const size_t size = group.strangers + wanted_.servers.size() + static_cast<size_t>(leaving);
    if (size > spec::kMostInPlacementGroup)
      Refuse(fmt::format("the placement group {} would hold {} servers, and takes {}", group.name, size,
                         spec::kMostInPlacementGroup),
             setting);
  }

  const model::Desired& desired_;
  const model::Observed& observed_;
  const model::CloudView& view_;
  const model::Cloud& wanted_;
  const model::Cloud& found_;
  std::set<std::string> said_;
  std::vector<model::Step> refusals_;
};

}  // namespace

std::vector<model::Step> CheckCloud(const model::Desired& desired, const model::Observed& observed) {
  return OnCloud(desired, observed) ? CloudChecks(desired, observed).Run() : std::vector<model::Step>();
}

void WarnOfCloud(const model::Desired& desired, const model::Observed& observed, model::Plan& plan) {
  if (!OnCloud(desired, observed)) return;
  const model::Cloud& cloud = *desired.cloud;
  std::set<std::string> warnings;
  for (const auto& [name, server] : cloud.servers) {
    const doc::Value said = observed.kubernetes && observed.kubernetes->nodes.contains(name)
                                ? observed.kubernetes->nodes.at(name)["spec"]["providerID"]
                                : doc::Value();
    if (observed.ServerOf(name) != nullptr && said.is_text() && said.text() != ProviderId(server) &&
        observed.hosts.at(name).report.Find(model::kKubelet) != nullptr)
      warnings.insert(fmt::format("{0}: its Node names another server, {1}. `slipway replace {0}` mends that",
                                  name, said.text()));
    if (!observed.cloud->offer || !observed.cloud->offer->server_types.contains(server.type)) continue;
    const auto& places = observed.cloud->offer->server_types.at(server.type).places;
    if (places.contains(server.location) && !places.at(server.location).ends.empty())
      warnings.insert(fmt::format("no server of the type {} can be made in {} after {}", server.type,
                                  server.location, places.at(server.location).ends));
  }
  plan.warnings.insert(plan.warnings.end(), warnings.begin(), warnings.end());
}

}  // namespace slipway::plan
