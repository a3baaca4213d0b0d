#include "hetzner/views.h"

#include <algorithm>

namespace slipway::fake::cloud {
namespace {

Value Ids(const std::vector<Id>& ids) { return Value::List(ids.begin(), ids.end()); }

// The members that every object has, and `others`.
Value Described(const Record& record, Value others) {
  others.Set("id", record.id);
  others.Set("name", record.name);
  others.Set("labels", record.labels);
  others.Set("created", record.created);
  return others;
}

Value Protection(const Record& record) { return Object({{"delete", record.is_protected}}); }

Value DescribedHost(const Host& host, Value others) {
  others.Set("location", host.location->view);
  others.Set("outgoing_traffic", 0);
  others.Set("ingoing_traffic", 0);
  others.Set("included_traffic", host.type->view["prices"].list().front()["included_traffic"]);
  return Described(host, std::move(others));
}

Value ReverseName(const Host& host, const IpAddress& address) {
  if (const auto set = host.reverse_names.find(address); set != host.reverse_names.end()) return set->second;
  return address.is_v6() ? Value() : Value(fmt::format("static.{}.clients.example", address.ToString()));
}

Value PublicNet(Project& project, const Machine& server) {
  // Primary IPs are no objects here: these IDs only differ from all others.
  constexpr Id kIpv4Ids = 1'000'000, kIpv6Ids = 2'000'000;
  Value net = Object({{"ipv4", {}}, {"ipv6", {}}, {"floating_ips", Array()}, {"firewalls", Array()}});
  if (server.ipv4) {
    net.Set("ipv4", Object({{"id", server.id + kIpv4Ids},
                            {"ip", server.ipv4->ToString()},
                            {"blocked", false},
                            {"dns_ptr", ReverseName(server, *server.ipv4)}}));
  }
  if (server.ipv6) {
    Value names = Array();
    for (const auto& [address, name] : server.reverse_names) {
      if (address.is_v6()) names.Append(Object({{"ip", address.ToString()}, {"dns_ptr", name}}));
    }
    net.Set("ipv6", Object({{"id", server.id + kIpv6Ids},
                            {"ip", server.ipv6->ToString()},
                            {"blocked", false},
                            {"dns_ptr", names}}));
  }
  for (const Id id : project.FirewallsOf(server))
    net.Member("firewalls").Append(Object({{"id", id}, {"status", "applied"}}));
  return net;
}

Value PrivateNet(const Machine& server) {
  Value nets = Array();
  for (const Attachment& attachment : server.attachments) {
    Value aliases = Array();
    for (const IpAddress& alias : attachment.aliases) aliases.Append(alias.ToString());
    const std::string mac = fmt::format("86:00:{:02x}:{:02x}:{:02x}:{:02x}", attachment.network & 255,
                                        (server.id >> 16) & 255, (server.id >> 8) & 255, server.id & 255);
    nets.Append(Object({{"network", attachment.network},
                        {"ip", attachment.ip.ToString()},
                        {"alias_ips", aliases},
                        {"mac_address", mac}}));
  }
  return nets;
}

Value Naming(const Target& target) {
  if (target.server != 0) return Object({{"type", "server"}, {"server", Object({{"id", target.server}})}});
  return Object(
      {{"type", "label_selector"}, {"label_selector", Object({{"selector", target.selector.text()}})}});
}

// Says for a server and a listen port whether it is "healthy".
using HealthCheck = std::function<const char*(const Machine&, int)>;

Value ServerTarget(const Balancer& balancer, const Target& target, const Machine& server,
                   const HealthCheck& check) {
  const std::optional<IpAddress> address = TargetAddress(balancer, target, server);
  Value view = Naming({server.id});
  view.Member("server").Set("ip", address ? address->ToString() : "");
  view.Set("use_private_ip", target.use_private_ip);
  Value& health = view.Member("health_status") = Array();
  for (const Value& service : balancer.services) {
    const auto port = static_cast<int>(service["listen_port"].integer());
    health.Append(Object({{"listen_port", port}, {"status", address ? check(server, port) : "unhealthy"}}));
  }
  return view;
}

Value Targets(Project& project, const Balancer& balancer, const HealthCheck& check) {
  // A selector that has come to match more servers than the type allows leaves the rest out.
  std::int64_t room = balancer.type->view["max_targets"].integer() -
                      std::ranges::count_if(balancer.targets, [](const Target& t) { return t.server != 0; });
  Value targets = Array();
  for (const Target& target : balancer.targets) {
    if (target.server != 0) {
      targets.Append(ServerTarget(balancer, target, project.servers.Get(target.server), check));
      continue;
    }
    Value view = Naming(target);
    view.Set("use_private_ip", target.use_private_ip);
    Value& found = view.Member("targets") = Array();
    for (const auto& [id, server] : project.servers) {
      if (target.Covers(server) && TargetAddress(balancer, target, server) && room-- > 0)
        found.Append(ServerTarget(balancer, target, server, check));
    }
    targets.Append(std::move(view));
  }
  return targets;
}

template <class T>
Value Views(Project& project, const Table<T>& table) {
  Value views = Array();
  for (const auto& [id, record] : table) views.Append(View(project, record));
  return views;
}

template <class T>
Value AttachedTo(const Network& network, const Table<T>& hosts) {
  Value ids = Array();
  for (const auto& [id, host] : hosts) {
    if (host.AttachmentTo(network.id) != nullptr) ids.Append(id);
  }
  return ids;
}

}  // namespace

Value View(Project& project, const Machine& server) {
  Value view =
      Object({{"status", server.deleting ? "deleting" : server.status},
              {"iso", {}},
              {"rescue_enabled", false},
              {"locked", false},
              {"backup_window", {}},
              {"protection", Object({{"delete", server.is_protected}, {"rebuild", server.is_protected}})},
              {"volumes", Ids(project.VolumesOf(server))},
              {"load_balancers", Array()},
              {"primary_disk_size", server.disk}});
  view.Set("public_net", PublicNet(project, server));
  view.Set("private_net", PrivateNet(server));
  view.Set("server_type", server.type->view);
  view.Set("image", server.image);
  const PlacementGroup* group = project.placement_groups.Find(server.placement_group);
  view.Set("placement_group", group != nullptr ? View(project, *group) : Value());
  for (const auto& [id, balancer] : project.balancers) {
    if (std::ranges::any_of(balancer.targets, [&](const Target& target) { return target.Covers(server); }))
      view.Member("load_balancers").Append(id);
  }
  return DescribedHost(server, std::move(view));
}

Value View(Project& project, const Network& network) {
  Value view = Object({{"ip_range", network.range.ToString()},
                       {"subnets", Array()},
                       {"routes", Array()},
                       {"servers", AttachedTo(network, project.servers)},
                       {"load_balancers", AttachedTo(network, project.balancers)},
                       {"protection", Protection(network)},
                       {"expose_routes_to_vswitch", false}});
  for (const Subnet& subnet : network.subnets) {
    view.Member("subnets").Append(Object({{"type", subnet.type},
                                          {"ip_range", subnet.range.ToString()},
                                          {"network_zone", subnet.zone},
                                          {"gateway", network.gateway().ToString()},
                                          {"vswitch_id", {}}}));
  }
  for (const Route& route : network.routes) {
    view.Member("routes").Append(
        Object({{"destination", route.destination.ToString()}, {"gateway", route.gateway.ToString()}}));
  }
  return Described(network, std::move(view));
}

Value View(Project& project, const Firewall& firewall) {
  Value view = Object({{"rules", firewall.rules}, {"applied_to", Array()}});
  for (const Target& target : firewall.targets) {
    Value applied = Naming(target);
    if (target.server == 0) {
      Value& found = applied.Member("applied_to_resources") = Array();
      for (const auto& [id, server] : project.servers) {
        if (server.is_public() && target.Covers(server)) found.Append(Naming({id}));
      }
    }
    view.Member("applied_to").Append(std::move(applied));
  }
  return Described(firewall, std::move(view));
}

Value View(Project& project, const PlacementGroup& group) {
  return Described(group, Object({{"type", "spread"}, {"servers", Ids(project.MembersOf(group))}}));
}

Value View(Project& project, const Balancer& balancer) {
  const auto address = [&](const IpAddress& ip) {
    return Object({{"ip", ip.ToString()}, {"dns_ptr", ReverseName(balancer, ip)}});
  };
  Value view =
      DescribedHost(balancer, Object({{"public_net", Object({{"enabled", balancer.public_interface},
                                                             {"ipv4", address(*balancer.ipv4)},
                                                             {"ipv6", address(*balancer.ipv6->At(1))}})},
                                      {"private_net", Array()},
                                      {"protection", Protection(balancer)},
                                      {"algorithm", Object({{"type", balancer.algorithm}})}}));
  view.Set("load_balancer_type", balancer.type->view);
  view.Set("services", balancer.services);
  for (const Attachment& attachment : balancer.attachments) {
    view.Member("private_net")
        .Append(Object({{"network", attachment.network}, {"ip", attachment.ip.ToString()}}));
  }
  if (project.hardware != nullptr)
    view.Set("targets", Targets(project, balancer, [](const Machine&, int) { return "unknown"; }));
  Value asked;  // The server that the hardware was last asked about: it has one question for each service.
  view.Set("targets", Targets(project, balancer, [&](const Machine& server, int port) {
             if (project.hardware == nullptr) return server.status == "running" ? "healthy" : "unhealthy";
             if (asked["id"].integer() != server.id) asked = View(project, server);
             return project.hardware->Healthy(view, asked, port) ? "healthy" : "unhealthy";
           }));
  return view;
}

Value View(Project& /*project*/, const Volume& volume) {
  const bool attached = volume.server != 0;
  return Described(
      volume, Object({{"server", attached ? Value(volume.server) : Value()},
                      {"assignee", attached ? Object({{"id", volume.server}, {"type", "server"}}) : Value()},
                      {"location", volume.location->view},
                      {"size", volume.size},
                      {"linux_device", fmt::format("/dev/disk/by-id/scsi-0HC_Volume_{}", volume.id)},
                      {"protection", Protection(volume)},
                      {"status", volume.available ? "available" : "creating"},
                      {"format", volume.format}}));
}

Value View(Project& /*project*/, const SshKey& key) {
  return Described(key, Object({{"fingerprint", key.fingerprint}, {"public_key", key.public_key}}));
}

Value View(Project& /*project*/, const Entry& entry) { return entry.view; }

Value StateOf(Project& project) {
  Value state;
  state.Set("servers", Views(project, project.servers));
  state.Set("networks", Views(project, project.networks));
  state.Set("firewalls", Views(project, project.firewalls));
  state.Set("placement_groups", Views(project, project.placement_groups));
  state.Set("load_balancers", Views(project, project.balancers));
  state.Set("volumes", Views(project, project.volumes));
  return state;
}

Value BootOf(Project& project, const Machine& server) {
  Value boot = Object({{"ssh_keys", server.public_keys}, {"networks", Array()}, {"volumes", Array()}});
  boot.Set("server", View(project, server));
  boot.Set("user_data", server.user_data);
  for (const Attachment& attachment : server.attachments)
    boot.Member("networks").Append(View(project, project.networks.Get(attachment.network)));
  for (const Id id : project.VolumesOf(server))
    boot.Member("volumes").Append(View(project, project.volumes.Get(id)));
  return boot;
}

}  // namespace slipway::fake::cloud
