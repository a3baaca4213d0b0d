#include "node/network/kernel.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "node/network/wireguard.h"

namespace slipway::node {
namespace {

constexpr int kVxlanId = 83;

Result<std::optional<Link>> FindLink(Netlink& netlink, std::string_view name) {
  TRY_ASSIGN(const std::vector<Link> links, netlink.Links());
  const auto found = std::ranges::find(links, name, &Link::name);
  return found == links.end() ? std::nullopt : std::optional(*found);
}

Status RemoveLinkNamed(Netlink& netlink, std::string_view name) {
  TRY_ASSIGN(const std::optional<Link> link, FindLink(netlink, name));
  return link ? netlink.RemoveLink(link->index).Within(name) : Status();
}

// Removes the items of `present` that are not wanted, and gives the wanted ones that are missing.
template <class Item>
Result<std::set<Item>> Prune(Netlink& netlink, const std::vector<Item>& present, std::set<Item> wanted) {
  for (const Item& item : present) {
    if (wanted.erase(item) == 0) TRY(netlink.Remove(item));
  }
  return wanted;
}

template <class Item>
Status Reconcile(Netlink& netlink, const std::vector<Item>& present, std::set<Item> wanted) {
  TRY_ASSIGN(const std::set<Item> missing, Prune(netlink, present, std::move(wanted)));
  for (const Item& item : missing) TRY(netlink.Add(item));
  return {};
}

Result<int> TunnelMtu(Netlink& netlink, const model::NetworkConfig& config) {
  if (config.mtu) return *config.mtu;
  const IpAddress& underlay = config.addresses.at(0);
  TRY_ASSIGN(const Link link, LinkWith(netlink, underlay));
  return link.mtu - (config.wireguard ? model::WireGuardOverhead(underlay.family())
                                      : model::VxlanOverhead(underlay.family()));
}

// Gives the link's index.
Result<int> InstallTunnelLink(Netlink& netlink, const model::NetworkConfig& config) {
  const Vxlan vxlan{.id = kVxlanId, .port = model::kVxlanPort, .source = config.addresses.at(0)};
  const MacAddress mac = TunnelMac(vxlan.source);
  TRY_ASSIGN(const int mtu, TunnelMtu(netlink, config));
  TRY_ASSIGN(std::optional<Link> link, FindLink(netlink, model::kVxlanLink));
  if (!link || link->vxlan != vxlan || link->mac != mac) {
    if (link) TRY(netlink.RemoveLink(link->index));
    TRY(netlink.AddVxlan(std::string(model::kVxlanLink), mac, vxlan));
    TRY_ASSIGN(link, FindLink(netlink, model::kVxlanLink));
    if (!link) return Unavailable("{} was removed as soon as it was made", model::kVxlanLink);
  }
  if (!link->up || link->mtu != mtu) TRY(netlink.BringUp(link->index, mtu).Within(model::kVxlanLink));
  return link->index;
}

// What the host itself sends to a pod gets one of these as its source, so the answer takes the tunnel too. No
// pod is ever given the first address of a range.
Status InstallTunnelAddresses(Netlink& netlink, int link, const model::NetworkConfig& config) {
  TRY_ASSIGN(std::vector<AssignedAddress> present, netlink.Addresses());
  std::erase_if(present, [link](const AssignedAddress& entry) {
    return entry.link != link || (entry.address.is_v6() && entry.address.IsLinkLocal());
  });
  std::set<AssignedAddress> wanted;
  for (const IpRange& pods : config.own_pods) wanted.insert({link, pods.first(), pods.first().bits()});
  return Reconcile(netlink, present, std::move(wanted));
}

Status InstallTunnelNeighbours(Netlink& netlink, int link, const std::vector<PodRoute>& routes) {
  TRY_ASSIGN(const std::vector<Neighbour> present, netlink.Neighbours(link));
  std::set<Neighbour> wanted;
  for (const PodRoute& route : routes) {
    wanted.insert({Neighbour::Table::kNeighbours, link, TunnelGateway(route), TunnelMac(route.via)});
    wanted.insert({Neighbour::Table::kForwarding, link, route.via, TunnelMac(route.via)});
  }
  return Reconcile(netlink, present, std::move(wanted));
}

// These lead all of the pod network into WireGuard, which drops what is for no peer. Without them, packets
// for a node that has no route would follow the default route, in the clear.
std::set<Route> CatchAllRoutes(const model::NetworkConfig& config, int link) {
  std::set<Route> routes;
  for (const IpRange& pods : config.all_pods) {
    if (!Contains(config.own_pods, pods)) routes.insert({pods, std::nullopt, link});
  }
  return routes;
}

struct WireGuardLink {
  int index = 0;
  WireGuardDevice device;
};

// All but the peers and their routes.
Result<WireGuardLink> InstallWireGuardLink(Netlink& netlink, const model::NetworkConfig& config) {
  TRY_ASSIGN(const std::string key, LoadOrMakePrivateKey(config.wireguard->key_file));
  TRY_ASSIGN(const int mtu, TunnelMtu(netlink, config));
  TRY_ASSIGN(std::optional<Link> link, FindLink(netlink, model::kWireGuardLink));
  if (!link || link->kind != "wireguard") {
    if (link) TRY(netlink.RemoveLink(link->index).Within(model::kWireGuardLink));
    TRY(netlink.AddWireGuard(std::string(model::kWireGuardLink)));
    TRY_ASSIGN(link, FindLink(netlink, model::kWireGuardLink));
    if (!link) return Unavailable("{} was removed as soon as it was made", model::kWireGuardLink);
  }

  TRY_ASSIGN(WireGuard wireguard, WireGuard::Open(link->index));
  TRY_ASSIGN(WireGuardDevice device, wireguard.Read());
  if (device.private_key != key || device.port != model::kWireGuardPort) {
    TRY(wireguard.SetIdentity(key, model::kWireGuardPort));
    TRY_ASSIGN(device, wireguard.Read());
  }
  if (device.public_key.size() != kWireGuardKeySize) {
    return Unavailable("the kernel gives no public key for {}", model::kWireGuardLink);
  }
  if (!link->up || link->mtu != mtu) {
    // The port is bound only now.
    TRY(netlink.BringUp(link->index, mtu)
            .Within(fmt::format("{} on UDP port {}", model::kWireGuardLink, model::kWireGuardPort)));
  }
  TRY(InstallTunnelAddresses(netlink, link->index, config).Within(model::kWireGuardLink));

  TRY_ASSIGN(const std::vector<Route> present, netlink.Routes());
  for (const Route& route : CatchAllRoutes(config, link->index)) {
    if (!Contains(present, route)) TRY(netlink.Add(route));
  }
  return WireGuardLink{link->index, std::move(device)};
}

Status InstallWireGuardPeers(const WireGuardLink& link, const std::vector<PodRoute>& routes) {
  WireGuardPeers wanted;
  for (const PodRoute& route : routes) {
    WireGuardPeer& peer = wanted[route.key];
    peer.address = route.via;
    peer.port = model::kWireGuardPort;
    peer.allowed.insert(route.pods);
  }
  TRY_ASSIGN(WireGuard wireguard, WireGuard::Open(link.index));
  return wireguard.ChangePeers(link.device.peers, wanted);
}

}  // namespace

Result<std::string> PrepareWireGuard(const model::NetworkConfig& config) {
  TRY_ASSIGN(Netlink netlink, Netlink::Open());
  TRY_ASSIGN(const WireGuardLink link, InstallWireGuardLink(netlink, config));
  return link.device.public_key;
}

Result<std::vector<std::string>> InstallRoutes(const model::NetworkConfig& config,
                                               const std::vector<PodRoute>& routes) {
  TRY_ASSIGN(Netlink netlink, Netlink::Open());
  int tunnel = 0;
  std::set<Route> wanted;
  if (!config.wireguard) TRY(RemoveLinkNamed(netlink, model::kWireGuardLink));
  if (config.wireguard) {
    TRY_ASSIGN(const WireGuardLink link, InstallWireGuardLink(netlink, config));
    TRY(InstallWireGuardPeers(link, routes));
    TRY(RemoveLinkNamed(netlink, model::kVxlanLink));
    tunnel = link.index;
    wanted = CatchAllRoutes(config, tunnel);
  } else if (config.routing == "vxlan") {
    TRY_ASSIGN(tunnel, InstallTunnelLink(netlink, config));
    TRY(InstallTunnelAddresses(netlink, tunnel, config));
    TRY(InstallTunnelNeighbours(netlink, tunnel, routes));
  } else {
    TRY(RemoveLinkNamed(netlink, model::kVxlanLink));
  }

  const auto in_kernel = [&](const PodRoute& route) {
    if (config.wireguard) return Route{route.pods, std::nullopt, tunnel};
    return Route{route.pods, tunnel != 0 ? TunnelGateway(route) : route.via, tunnel};
  };
  for (const PodRoute& route : routes) wanted.insert(in_kernel(route));
  TRY_ASSIGN(const std::vector<Route> present, netlink.Routes());
  TRY_ASSIGN(const std::set<Route> missing, Prune(netlink, present, std::move(wanted)));

  std::vector<std::string> failures;
  for (const PodRoute& route : routes) {
    if (!missing.contains(in_kernel(route))) continue;
    const Status added = netlink.Add(in_kernel(route));
    if (added.Is(ErrorKind::kUnavailable) && tunnel == 0) {
      failures.push_back(
          fmt::format("no route to {}: {} ({}) is not on a link of this host, which direct routing "
                      "needs; set network.routing to vxlan",
                      route.pods.ToString(), route.node, route.via.ToString()));
    } else if (!added.ok()) {
      failures.push_back(added.error().Within(route.node).message);
    }
  }
  return failures;
}

Status RemovePodNetwork() {
  TRY_ASSIGN(Netlink netlink, Netlink::Open());
  TRY_ASSIGN(const std::vector<Route> routes, netlink.Routes());
  TRY(Reconcile(netlink, routes, {}));
  TRY(RemoveLinkNamed(netlink, model::kVxlanLink));
  TRY(RemoveLinkNamed(netlink, model::kWireGuardLink));
  return RemoveLinkNamed(netlink, model::kPodBridge);
}

}  // namespace slipway::node
