#include "base/text.h"
#include "plan/cloud.h"
#include "spec/hetzner.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Step;

// A step that is added only if something differs.
class Edit {
 public:
  Edit(std::string target, bool exists)
      : step_{.action = exists ? Action::kChangeResource : Action::kCreateResource,
              .target = std::move(target),
              .impact = model::Impact::kLive} {}

  void Note(std::string detail, std::string_view setting = {}) {
    step_.details.push_back(std::move(detail));
    Blame(setting);
  }
  void Blame(std::string_view setting) {
    if (!setting.empty() && !Contains(step_.settings, setting)) step_.settings.emplace_back(setting);
  }
  Step& step() { return step_; }

  Ids AddTo(model::Plan& plan, const Ids& after) {
    const bool creates = step_.action == Action::kCreateResource;
    if (!creates && step_.details.empty()) return {};
    step_.reason = creates ? "it does not exist" : "it differs from what the file gives";
    step_.after = after;
    return {plan.Add(std::move(step_))};
  }

 private:
  Step step_;
};

Edit EditFirewall(const model::Cloud& wanted, const model::Cloud& found) {
  Edit edit(std::string(model::kFirewallTarget), found.firewall.has_value());
  const std::vector<model::FirewallRule> before = found.firewall.value_or(model::Firewall()).rules;
  const std::string_view setting = "machines.hetzner.firewall";
  for (const model::FirewallRule& rule : before) {
    if (!Contains(wanted.firewall->rules, rule)) edit.Note("- " + rule.Spelt(), setting);
  }
  for (const model::FirewallRule& rule : wanted.firewall->rules) {
    if (!Contains(before, rule)) edit.Note("+ " + rule.Spelt(), setting);
  }
  return edit;
}

Edit EditNetwork(const model::Desired& desired, const model::Observed& observed, Ground scope) {
  const model::CloudNetwork& wanted = *desired.cloud->network;
  const model::CloudNetwork found = observed.cloud->found.network.value_or(model::CloudNetwork());
  Edit edit(std::string(model::kNetworkTarget), observed.cloud->found.network.has_value());
  for (size_t i = 0; i < wanted.subnets.size(); ++i) {
    if (!Contains(found.subnets, wanted.subnets[i]))
      edit.Note("+ subnet " + wanted.subnets[i].ToString(), spec::kSubnetSettings.at(i)->path);
  }
  if (scope == Ground::kToReachServers) return edit;
  // A leaver's pods are reached until it has been drained.
  std::vector<model::Route> of_leavers;
  for (const Leaver& leaver : LeaversOf(desired, observed))
    std::ranges::copy(RoutesThrough(desired, observed, leaver.host), std::back_inserter(of_leavers));
  for (const model::Route& route : found.routes) {
    if (Contains(wanted.routes, route) || Contains(of_leavers, route) || !IsOurs(route, desired, observed))
      continue;
    edit.Note("- route " + route.Spelt());
    edit.step().items.push_back(route.Removal());
  }
  for (const model::Route& route : wanted.routes) {
    if (Contains(found.routes, route)) continue;
    edit.Note("+ route " + route.Spelt(), "pools");
    edit.step().items.push_back(route.Addition());
  }
  return edit;
}

Edit EditBalancer(const model::LoadBalancer& wanted, const model::Cloud& cloud) {
  const auto entry = cloud.balancers.find(wanted.Key());
  Edit edit(TargetOf(model::kBalancerTarget, wanted.Key()), entry != cloud.balancers.end());
  const std::string list = SettingOf(wanted);
  if (entry == cloud.balancers.end()) {
    edit.Note(fmt::format("{} at {}{}", wanted.type, wanted.address.ToString(),
                          wanted.is_public ? " and a public address" : ""),
              list);
    return edit;
  }
  const model::LoadBalancer& found = entry->second;
  if (found.type != wanted.type)
    edit.Note(fmt::format("its type becomes {}, from {}", wanted.type, found.type), list);
  if (!found.attached || found.address != wanted.address) {
    edit.Note("it joins the network at " + wanted.address.ToString(),
              found.attached && !wanted.for_api ? spec::kHetznerIngressSubnet.path : "");
  }
  if (found.is_public != wanted.is_public)
    edit.Note(wanted.is_public ? "it becomes public" : "it becomes private", list);
  if (found.ports != wanted.ports)
    edit.Note("its services are set anew", wanted.for_api ? "" : spec::kHetznerProxyProtocol.path);
  if (!found.has_targets) edit.Note("it gets its targets");
  if (wanted.is_public && found.reverse_name != wanted.reverse_name)
    edit.Note("its reverse DNS changes", spec::kHetznerDomain.path);
  return edit;
}

Edit EditVolume(const model::Volume& wanted, const model::Desired& desired, const model::Cloud& cloud,
                model::Plan& plan) {
  const auto found = cloud.volumes.find(wanted.Key());
  Edit edit(TargetOf(model::kVolumeTarget, wanted.Key()), found != cloud.volumes.end());
  const std::string setting = "pools." + desired.hosts.at(wanted.host).host.pool + ".volumes";
  if (found == cloud.volumes.end()) {
    edit.Note(fmt::format("{} GiB", wanted.size_gb), setting);
  } else if (found->second.size_gb < wanted.size_gb) {
    edit.Note(fmt::format("it grows from {} to {} GiB, and can never shrink again", found->second.size_gb,
                          wanted.size_gb),
              setting);
    plan.warnings.push_back(fmt::format(
        "{}: the file system on {} does not grow with it. Run resize2fs or xfs_growfs there afterwards",
        wanted.host, wanted.device));
  }
  return edit;
}

}  // namespace

std::string SettingOf(const model::LoadBalancer& balancer) {
  return std::string((balancer.for_api ? spec::kHetznerApiBalancers : spec::kHetznerIngressBalancers).path);
}

bool IsOurs(const model::Route& route, const model::Desired& desired, const model::Observed& observed) {
  const std::optional<IpRange>& pods = desired.cloud->routed_pods;
  if (!pods || !pods->Contains(route.destination.first()) || route.destination.prefix() < pods->prefix())
    return false;
  // Routes have no labels, so in someone else's network only the gateway can tell.
  const auto leads_there = [&](const auto& entry) { return entry.second.address == route.gateway; };
  return desired.cloud->network->resource.own ||
         std::ranges::any_of(observed.cloud->found.servers, leads_there) ||
         std::ranges::any_of(desired.cloud->servers, leads_there);
}

std::vector<model::Route> RoutesThrough(const model::Desired& desired, const model::Observed& observed,
                                        const model::Host& host) {
  if (!OnCloud(desired, observed) || !desired.cloud->routed_pods || !observed.cloud->found.network) return {};
  std::vector<model::Route> routes = observed.cloud->found.network->routes;
  std::erase_if(routes, [&](const model::Route& route) {
    return !Contains(host.addresses, route.gateway) || !Contains(host.pod_ranges, route.destination);
  });
  return routes;
}

bool FirewallMayLockOut(const model::Desired& desired, const model::Observed& observed) {
  if (!OnCloud(desired, observed) || !observed.cloud->found.firewall) return false;
  return observed.cloud->found.firewall->rules != desired.cloud->firewall->rules &&
         std::ranges::any_of(observed.hosts, [](const auto& entry) { return entry.second.may_be_booting; });
}

Ids PlanGround(const model::Desired& desired, const model::Observed& observed, Ground scope,
               model::Plan& plan) {
  if (!OnCloud(desired, observed)) return {};
  const model::Cloud& wanted = *desired.cloud;
  const model::Cloud& found = observed.cloud->found;
  // It goes first and its name is unique, so two runs of a file without an ID cannot each choose one.
  const Ids firewall = EditFirewall(wanted, found).AddTo(plan, {});
  const Ids network = EditNetwork(desired, observed, scope).AddTo(plan, firewall);
  Ids all = firewall + network;
  for (const auto& [key, group] : wanted.groups) {
    const bool has_server = std::ranges::any_of(wanted.servers, [&, name = key](const auto& entry) {
      return entry.second.group == name && observed.ServerOf(entry.first) != nullptr;
    });
    if (!group.own || (scope == Ground::kToReachServers && !has_server)) continue;
    Edit edit(TargetOf(model::kGroupTarget, key), found.groups.contains(key));
    edit.Blame(spec::kHetznerPlacementGroups.path);
    all = std::move(all) + edit.AddTo(plan, firewall);
  }
  for (const auto& [key, volume] : wanted.volumes) {
    const model::Server* server = observed.ServerOf(volume.host);
    const bool completes_server = server != nullptr && server->fresh && !found.volumes.contains(key);
    if (scope == Ground::kAll || completes_server)
      all = std::move(all) + EditVolume(volume, desired, found, plan).AddTo(plan, firewall);
  }
  if (scope == Ground::kToReachServers) return all;
  for (const auto& entry : wanted.balancers)
    all = std::move(all) + EditBalancer(entry.second, found).AddTo(plan, firewall + network);
  return all;
}

}  // namespace slipway::plan
