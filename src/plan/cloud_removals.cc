#include "base/text.h"
#include "plan/cloud.h"
#include "plan/refusals.h"
#include "spec/settings.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Step;

class Removals {
 public:
  explicit Removals(model::Plan& plan) : plan_(plan) {}

  Ids Add(const std::string& target, const model::Resource& resource, Step step) {
    if (resource.strangers > 0) {
      plan_.warnings.push_back(fmt::format(
          "the {} {} is kept while {} of others use{} it", target.substr(0, target.find('/')), resource.name,
          Counted(resource.strangers, "resource"), resource.strangers == 1 ? "s" : ""));
      return {};
    }
    CheckUnprotected(resource, step.settings);
    step.action = Action::kDeleteResource;
    step.target = target;
    step.details = {fmt::format("{} (ID {})", resource.name, resource.id)};
    return {plan_.Add(std::move(step))};
  }

  void CheckUnprotected(const model::Resource& resource, const std::vector<std::string>& settings) {
    if (!resource.is_protected) return;
    refusals.push_back(Refusal({},
                               resource.name + " is to be deleted, and is protected against that. Lift the "
                                               "protection in Hetzner's console first",
                               settings));
  }

  std::vector<Step> refusals;

 private:
  model::Plan& plan_;
};

void RemoveBalancer(Draft& draft, const model::LoadBalancer& found, const Ids& after, Removals& removals) {
  if (found.for_api && !draft.plan.unreachable.empty()) {
    draft.plan.warnings.push_back(fmt::format(
        "the load balancer {} stays until every host answers, since one may still use it", found.Key()));
    return;
  }
  const bool moves = std::ranges::any_of(draft.desired.cloud->balancers, [&](const auto& entry) {
    return entry.second.for_api == found.for_api && entry.second.given_name == found.given_name;
  });
  removals.Add(TargetOf(model::kBalancerTarget, found.Key()), found.resource,
               {.impact = moves ? Impact::kReplace : Impact::kDelete,
                .reason = fmt::format("it {}, and its addresses go with it",
                                      moves ? "is made anew in another location" : "has left the file"),
                .settings = {SettingOf(found)},
                .after = after});
}

void RemoveVolume(Draft& draft, const model::Volume& found, const Ids& after, Removals& removals) {
  const bool left_behind = std::ranges::any_of(draft.desired.cloud->volumes, [&](const auto& entry) {
    return entry.second.slot == found.slot && entry.second.given_name == found.given_name;
  });
  if (left_behind) {
    draft.plan.warnings.push_back(
        fmt::format("the volume {} cannot follow {} to another location, and stays in {} with its data until "
                    "you delete it",
                    found.resource.name, found.slot, found.location));
  } else if (draft.plan.unreachable.contains(found.host)) {
    draft.plan.warnings.push_back(
        fmt::format("{}: its volume {} stays until it can be unmounted", found.host, found.given_name));
  } else {
    const auto host = draft.desired.hosts.find(found.host);
    removals.Add(
        TargetOf(model::kVolumeTarget, found.Key()), found.resource,
        {.impact = Impact::kDelete,
         .reason = "it has left the file, and is deleted with its data",
         .settings = {host == draft.desired.hosts.end() ? "pools"
                                                        : "pools." + host->second.host.pool + ".volumes"},
         .after = after});
  }
}

// Routes have no labels, so in someone else's network they go before the servers that show whose they are.
Ids RemoveRoutes(const model::Observed& observed, model::Plan& plan) {
  const model::Cloud& found = observed.cloud->found;
  Step step{.action = Action::kChangeResource,
            .target = std::string(model::kNetworkTarget),
            .impact = Impact::kDelete,
            .reason = "the network stays, and loses its routes through the cluster's servers"};
  for (const model::Route& route : found.network->routes) {
    const auto leads_there = [&](const auto& entry) { return entry.second.address == route.gateway; };
    const auto was_recorded = [&](const auto& entry) {
      return Contains(entry.second.host.addresses, route.gateway) &&
             Contains(entry.second.host.pod_ranges, route.destination);
    };
    if (std::ranges::none_of(found.servers, leads_there) &&
        (!observed.record || std::ranges::none_of(observed.record->hosts, was_recorded)))
      continue;
    step.items.push_back(route.Removal());
    step.details.push_back("- route " + route.Spelt());
  }
  return step.items.empty() ? Ids() : Ids{plan.Add(std::move(step))};
}

}  // namespace

std::vector<Step> PlanCloudRemovals(Draft& draft) {
  if (!OnCloud(draft.desired, draft.observed)) return {};
  const model::Cloud& wanted = *draft.desired.cloud;
  const model::Cloud& found = draft.observed.cloud->found;
  Removals removals(draft.plan);
  for (const Step& step : draft.plan.steps) {
    if (step.action == Action::kDeleteMachine)
      removals.CheckUnprotected(found.servers.at(*step.host).resource, step.settings);
  }
  if (draft.observed.replaced || draft.plan.record.restore) return removals.refusals;
  const Ids after = LastSteps(draft.plan);
  for (const auto& [key, balancer] : found.balancers) {
    if (!wanted.balancers.contains(key)) RemoveBalancer(draft, balancer, after, removals);
  }
  for (const auto& [key, volume] : found.volumes) {
    if (!wanted.volumes.contains(key)) RemoveVolume(draft, volume, after, removals);
  }
  for (const auto& [key, group] : found.groups) {
    const bool holds_one = std::ranges::any_of(draft.plan.unreachable, [&, name = key](const auto& entry) {
      return found.servers.contains(entry.first) && found.servers.at(entry.first).group == name;
    });
    if (wanted.groups.contains(key) || !group.own || holds_one) continue;
    removals.Add(TargetOf(model::kGroupTarget, key), group,
                 {.impact = Impact::kLive, .reason = "no server is to be in it", .after = after});
  }
  return removals.refusals;
}

model::Plan PlanCloudDestroy(const model::Observed& observed) {
  const model::Cloud& found = observed.cloud->found;
  model::Plan plan;
  Removals removals(plan);
  const auto remove = [&](const std::string& target, const model::Resource& resource, const char* reason,
                          const Ids& after) {
    return resource.own
               ? removals.Add(target, resource, {.impact = Impact::kDelete, .reason = reason, .after = after})
               : Ids();
  };
  const bool network_stays =
      found.network && (!found.network->resource.own || found.network->resource.strangers > 0);
  const Ids routes = network_stays ? RemoveRoutes(observed, plan) : Ids();
  Ids members;
  for (const auto& [key, balancer] : found.balancers)
    members = std::move(members) + remove(TargetOf(model::kBalancerTarget, key), balancer.resource,
                                          "its addresses go with it", {});
  for (const auto& [name, server] : found.servers)
    members = std::move(members) +
              remove(TargetOf(model::kServerTarget, name), server.resource, "its disk goes with it", routes);
  for (const auto& [key, volume] : found.volumes)
    remove(TargetOf(model::kVolumeTarget, key), volume.resource, "its data goes with it", members);
  for (const auto& [key, group] : found.groups)
    remove(TargetOf(model::kGroupTarget, key), group, "it is the cluster's", members);
  if (found.network)
    remove(std::string(model::kNetworkTarget), found.network->resource, "it is the cluster's", members);
  if (found.firewall)
    remove(std::string(model::kFirewallTarget), found.firewall->resource, "it is the cluster's", members);
  if (!removals.refusals.empty()) return Refuse(removals.refusals, observed);
  for (const std::string& leftover : observed.cloud->leftovers)
    plan.warnings.push_back(
        leftover + " was made by the cluster's controllers. It stays, and is billed, until you delete it");
  AddCost({}, observed, plan);
  return plan;
}

}  // namespace slipway::plan
