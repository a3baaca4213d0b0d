// Networks, with their subnets and routes.
#include <algorithm>

#include "base/text.h"
#include "hetzner/rules.h"

namespace slipway::fake::cloud {
namespace {

constexpr size_t kSubnets = 50;
constexpr size_t kRoutes = 100;

IpAddress PublicGateway() { return *IpAddress::Parse("172.31.1.1"); }

bool Holds(const IpRange& outer, const IpRange& inner) {
  return outer.Contains(inner.first()) && outer.prefix() <= inner.prefix();
}

bool IsPrivate(const IpRange& range) {
  const auto within = [&](const char* block) { return Holds(*IpRange::Parse(block), range); };
  return within("10.0.0.0/8") || within("172.16.0.0/12") || within("192.168.0.0/16");
}

// The default route overlaps everything, and is allowed to.
bool IsOccupied(const Network& network, const IpRange& range) {
  return std::ranges::any_of(network.subnets, [&](const Subnet& s) { return s.range.Overlaps(range); }) ||
         std::ranges::any_of(network.routes, [&](const Route& route) {
           return route.destination.prefix() > 0 && route.destination.Overlaps(range);
         });
}

IpRange FirstFreeBlock(const Network& network) {
  for (std::uint64_t index = 0; index < network.range.CountBlocks(24); ++index) {
    if (const IpRange block = *network.range.Block(24, index); !IsOccupied(network, block)) return block;
  }
  throw Invalid("ip_range", "no /24 is free");
}

Subnet CheckedSubnet(const Network& network, const Value& body) {
  if (network.subnets.size() >= kSubnets) throw OverLimit("subnets_per_network");
  Subnet subnet{body["ip_range"].is_null() ? FirstFreeBlock(network) : RangeIn(body["ip_range"], "ip_range"),
                body["type"].text(), body["network_zone"].text()};
  if (subnet.type != "cloud" && subnet.type != "server") throw Invalid("type", "there is no such vSwitch");
  if (std::ranges::none_of(Locations(), [&](const auto& entry) {
        return entry.second.view["network_zone"].text() == subnet.zone;
      }))
    throw Invalid("network_zone", "unknown network zone");
  if (!network.subnets.empty() && network.subnets.front().zone != subnet.zone)
    throw Invalid("network_zone", "all subnets must be in one network zone");
  if (!Holds(network.range, subnet.range)) throw Invalid("ip_range", "not inside the network's range");
  if (subnet.range.prefix() > 30) throw Invalid("ip_range", "smaller than a /30");
  if (IsOccupied(network, subnet.range)) throw Invalid("ip_range", "overlaps a subnet or a route");
  return subnet;
}

Route RouteIn(const Value& body) {
  return {RangeIn(body["destination"], "destination"), AddressIn(body["gateway"], "gateway")};
}

Route CheckedRoute(const Network& network, const Value& body) {
  if (network.routes.size() >= kRoutes) throw OverLimit("routes_per_network");
  const Route route = RouteIn(body);
  if (route.destination == *IpRange::Parse("0.0.0.0/0")) {
    if (std::ranges::count(network.routes, route.destination, &Route::destination) > 0)
      throw Invalid("destination", "there is a default route already");
  } else if (!IsPrivate(route.destination)) {
    throw Invalid("destination", "neither a private range nor 0.0.0.0/0");
  } else if (IsOccupied(network, route.destination) || route.destination.Contains(PublicGateway())) {
    throw Invalid("destination", "overlaps a subnet, a route or 172.31.1.1");
  }
  if (!network.range.Contains(route.gateway)) throw Invalid("gateway", "not inside the network's range");
  if (route.gateway <= network.gateway() || route.gateway == PublicGateway())
    throw Invalid("gateway", "the address is reserved");
  return route;
}

Value Create(Project& project, const Value& body) {
  auto network = project.Draft<Network>(body);
  network.range = RangeIn(body["ip_range"], "ip_range");
  if (!IsPrivate(network.range)) throw Invalid("ip_range", "not a private IPv4 range");
  if (network.range.prefix() > 24) throw Invalid("ip_range", "smaller than a /24");
  for (const Value& subnet : body["subnets"].list())
    network.subnets.push_back(CheckedSubnet(network, subnet));
  for (const Value& route : body["routes"].list()) network.routes.push_back(CheckedRoute(network, route));
  return Object({{"network", View(project, project.networks.Add(network))}});
}

Reply Remove(Project& project, Id id) {
  for (Host* host : project.Hosts())
    std::erase_if(host->attachments, [&](const Attachment& attachment) { return attachment.network == id; });
  project.networks.erase(id);
  return {204};
}

Effect AddSubnet(Project& project, Id id, const Value& body) {
  Network& network = project.networks.Get(id);
  return [&network, subnet = CheckedSubnet(network, body)] { network.subnets.push_back(subnet); };
}

Effect DeleteSubnet(Project& project, Id id, const Value& body) {
  Network& network = project.networks.Get(id);
  const auto subnet =
      std::ranges::find(network.subnets, RangeIn(body["ip_range"], "ip_range"), &Subnet::range);
  if (subnet == network.subnets.end()) throw Missing("subnet");
  for (const Host* host : project.Hosts()) {
    const Attachment* attachment = host->AttachmentTo(id);
    if (attachment != nullptr && subnet->range.Contains(attachment->ip))
      throw Unprocessable("service_error", "the subnet has attached resources");
  }
  return [&network, subnet] { network.subnets.erase(subnet); };
}

Effect AddRoute(Project& project, Id id, const Value& body) {
  Network& network = project.networks.Get(id);
  return [&network, route = CheckedRoute(network, body)] { network.routes.push_back(route); };
}

Effect DeleteRoute(Project& project, Id id, const Value& body) {
  Network& network = project.networks.Get(id);
  const Route route = RouteIn(body);
  if (!Contains(network.routes, route)) throw Missing("route");
  return [&network, route] { std::erase(network.routes, route); };
}

}  // namespace

Kind NetworkKind() {
  Kind kind = KindOf(&Project::networks);
  kind.create = Create;
  kind.remove = Remove;
  kind.verbs = {{"add_subnet", {"add_subnet", AddSubnet}},
                {"delete_subnet", {"delete_subnet", DeleteSubnet}},
                {"add_route", {"add_route", AddRoute}},
                {"delete_route", {"delete_route", DeleteRoute}},
                {"change_protection", {"change_protection", ChangeProtection<&Project::networks>}}};
  return kind;
}

}  // namespace slipway::fake::cloud
