#include "machines/hetzner/resources.h"

#include "base/text.h"
#include "doc/codec.h"
#include "machines/hetzner/labels.h"
#include "machines/hetzner/read.h"

namespace slipway::machines::hetzner {
namespace {

using doc::Object;

constexpr Duration kHealthTimeout = 2min;

doc::Value SubnetFor(const IpRange& range, const std::string& zone) {
  return Object({{"type", "cloud"}, {"network_zone", zone}, {"ip_range", range.ToString()}});
}

Status CreateNetwork(Project& project, const model::Cloud& cloud, const model::CloudNetwork& wanted,
                     const Context& context) {
  doc::Value body = Object({{"name", wanted.resource.name},
                            {"ip_range", wanted.range.ToString()},
                            {"labels", project.LabelsFor(cloud)},
                            {"routes", doc::Encode(wanted.routes)}});
  for (const IpRange& subnet : wanted.subnets) body.Member("subnets").Append(SubnetFor(subnet, wanted.zone));
  TRY_ASSIGN(const doc::Value made, project.Create("networks", body, context));
  project.Update([&](model::Cloud& known) { known.network = ReadNetwork(made); });
  return {};
}

// Only a balancer on a network may be private, and only one without private targets may leave it.
Requests PlaceBalancer(const Handle& handle, const model::LoadBalancer& wanted, model::LoadBalancer& found,
                       const model::Cloud& known) {
  Requests requests;
  const std::int64_t network = known.network->resource.id;
  const bool moves = found.attached && found.address != wanted.address;
  if (moves && found.has_targets) {
    requests.push_back(handle.Action(
        "remove_target",
        Object({{"type", "label_selector"},
                {"label_selector", Object({{"selector", TargetSelector(known.id, wanted.for_api)}})}})));
    found.has_targets = false;
  }
  if (!found.is_public && (wanted.is_public || moves)) {
    requests.push_back(handle.Action("enable_public_interface"));
    found.is_public = true;
  }
  if (moves) requests.push_back(handle.Action("detach_from_network", Object({{"network", network}}), true));
  if (moves || !found.attached)
    requests.push_back(handle.Action(
        "attach_to_network", Object({{"network", network}, {"ip", wanted.address.ToString()}}), true));
  if (found.is_public && !wanted.is_public) requests.push_back(handle.Action("disable_public_interface"));
  return requests;
}

Requests BalancerLacks(const Handle& handle, const doc::Value& state, const model::LoadBalancer& wanted,
                       const model::Cloud& known) {
  model::LoadBalancer found = ReadBalancer(state, known);
  Requests requests = PlaceBalancer(handle, wanted, found, known);
  if (found.type != wanted.type)
    requests.push_back(handle.Action("change_type", Object({{"load_balancer_type", wanted.type}})));
  for (const model::BalancedPort& port : found.ports) {
    if (std::ranges::count(wanted.ports, port.port, &model::BalancedPort::port) == 0)
      requests.push_back(handle.Action("delete_service", Object({{"listen_port", port.port}})));
  }
  for (const model::BalancedPort& port : wanted.ports) {
    if (Contains(found.ports, port)) continue;
    const bool exists = std::ranges::count(found.ports, port.port, &model::BalancedPort::port) > 0;
    requests.push_back(handle.Action(exists ? "update_service" : "add_service", ServiceFor(port)));
  }
  if (!found.has_targets) {
    const doc::Value selector = Object({{"selector", TargetSelector(known.id, wanted.for_api)}});
    requests.push_back(handle.Action(
        "add_target",
        Object({{"type", "label_selector"}, {"label_selector", selector}, {"use_private_ip", true}})));
  }
  if (wanted.is_public && found.reverse_name != wanted.reverse_name)
    std::ranges::copy(SetReverseName(handle, state, wanted.reverse_name), std::back_inserter(requests));
  return requests;
}

}  // namespace

Requests SetReverseName(const Handle& member, const doc::Value& state, const std::string& name) {
  doc::Value labels = state["labels"];
  doc::Merge(labels, Object({{kReverseLabel, name.empty() ? doc::Value() : "true"}}));
  Requests requests;
  for (const IpAddress& address : PublicAddresses(state))
    requests.push_back(
        member.Action("change_dns_ptr",
                      Object({{"ip", address.ToString()}, {"dns_ptr", name.empty() ? doc::Value() : name}})));
  // The label is there for as long as a name of ours may be.
  if (labels != state["labels"])
    requests.insert(name.empty() ? requests.end() : requests.begin(), member.Put("labels", labels));
  return requests;
}

Status ProvideFirewall(Project& project, const model::Cloud& wanted, const Context& context) {
  const model::Firewall& firewall = *wanted.firewall;
  if (firewall.resource.id == 0) {
    TRY_ASSIGN(const doc::Value made, project.Create("firewalls",
                                                     Object({{"name", firewall.resource.name},
                                                             {"labels", project.LabelsFor(wanted)},
                                                             {"rules", RulesFor(firewall)}}),
                                                     context));
    project.Update([&](model::Cloud& known) { known.firewall = ReadFirewall(made); });
    return {};
  }
  const Handle handle{"firewalls", firewall.resource.id};
  const auto lacking = [&](const doc::Value& state) {
    return ReadFirewall(state).rules == firewall.rules
               ? Requests()
               : Requests{handle.Action("set_rules", Object({{"rules", RulesFor(firewall)}}))};
  };
  return project.Mend(handle, {}, lacking, context);
}

Status ProvideNetwork(Project& project, const model::Cloud& wanted, const std::vector<std::string>& routes,
                      const Context& context) {
  model::CloudNetwork network = wanted.network.value_or(model::CloudNetwork());
  std::erase_if(network.routes,
                [&](const model::Route& route) { return !Contains(routes, route.Addition()); });
  const std::optional<model::CloudNetwork> known = project.known().network;
  if (!known) return CreateNetwork(project, wanted, network, context);
  const Handle handle{"networks", known->resource.id};
  const auto lacking = [&](const doc::Value& state) {
    const model::CloudNetwork found = ReadNetwork(state);
    Requests requests;
    for (const model::Route& route : found.routes) {
      if (Contains(routes, route.Removal()))
        requests.push_back(handle.Action("delete_route", doc::Encode(route), true));
    }
    for (const IpRange& subnet : network.subnets) {
      if (!Contains(found.subnets, subnet))
        requests.push_back(handle.Action("add_subnet", SubnetFor(subnet, network.zone), true));
    }
    for (const model::Route& route : network.routes) {
      if (!Contains(found.routes, route))
        requests.push_back(handle.Action("add_route", doc::Encode(route), true));
    }
    return requests;
  };
  return project.Mend(handle, {}, lacking, context);
}

Status ProvideGroup(Project& project, const model::Cloud& wanted, const std::string& key,
                    const Context& context) {
  doc::Value labels = project.LabelsFor(wanted);
  labels.Set(kNameLabel, key);
  TRY_ASSIGN(
      const doc::Value made,
      project.Create("placement_groups",
                     Object({{"name", wanted.groups.at(key).name}, {"type", "spread"}, {"labels", labels}}),
                     context));
  project.Update([&](model::Cloud& known) { known.groups[key] = ReadResource(made); });
  return {};
}

Status ProvideBalancer(Project& project, const model::Cloud& wanted, const std::string& key, bool serving,
                       const Context& context) {
  const model::LoadBalancer& balancer = wanted.balancers.at(key);
  Handle handle{"load_balancers", balancer.resource.id};
  doc::Value state;
  if (handle.id == 0) {
    doc::Value labels = project.LabelsFor(wanted);
    doc::Merge(labels, Object({{kNameLabel, balancer.given_name},
                               {kBalancesLabel, balancer.for_api ? "api" : "ingress"},
                               {kAddressLabel, balancer.address.ToString()}}));
    const doc::Value body = Object({{"name", balancer.resource.name},
                                    {"load_balancer_type", balancer.type},
                                    {"location", balancer.location},
                                    {"algorithm", Object({{"type", "least_connections"}})},
                                    {"labels", labels}});
    TRY_ASSIGN(state, project.Create(handle.kind, body, context));
    handle.id = state["id"].integer();
  }
  const model::Cloud cloud = project.known();
  TRY(project.Mend(
      handle, state, [&](const doc::Value& now) { return BalancerLacks(handle, now, balancer, cloud); },
      context));
  // Hosts are about to be sent to it.
  const bool must_serve = serving && balancer.for_api;
  return WaitUntil(context.WithTimeout(kHealthTimeout), 3s, [&]() -> Status {
    TRY_ASSIGN(const doc::Value now, project.Read(handle, context));
    const model::LoadBalancer made = ReadBalancer(now, cloud);
    project.Update([&](model::Cloud& known) { known.balancers[key] = made; });
    return must_serve && !made.serves ? Unavailable("it finds no API server healthy") : Status();
  });
}

Status ProvideVolume(Project& project, const model::Cloud& wanted, const std::string& key,
                     const Context& context) {
  const model::Volume& volume = wanted.volumes.at(key);
  if (volume.resource.id == 0) {
    doc::Value labels = project.LabelsFor(wanted);
    doc::Merge(labels, Object({{kNameLabel, volume.given_name}, {kSlotLabel, volume.slot}}));
    TRY_ASSIGN(const doc::Value made, project.Create("volumes",
                                                     Object({{"name", volume.resource.name},
                                                             {"size", volume.size_gb},
                                                             {"location", volume.location},
                                                             {"labels", labels}}),
                                                     context));
    project.Update([&](model::Cloud& known) { known.volumes[key] = ReadVolume(made, known); });
    return {};
  }
  const Handle handle{"volumes", volume.resource.id};
  const auto lacking = [&](const doc::Value& state) {
    return ReadVolume(state, {}).size_gb >= volume.size_gb
               ? Requests()
               : Requests{handle.Action("resize", Object({{"size", volume.size_gb}}))};
  };
  return project.Mend(handle, {}, lacking, context);
}

Status DetachVolume(Project& project, std::int64_t id, const Context& context) {
  const Handle handle{"volumes", id};
  const auto lacking = [&](const doc::Value& state) {
    return HolderOf(state) == 0 ? Requests() : Requests{handle.Action("detach")};
  };
  const Status detached = project.Mend(handle, {}, lacking, context);
  return detached.Is(ErrorKind::kNotFound) ? Status() : detached;
}

}  // namespace slipway::machines::hetzner
