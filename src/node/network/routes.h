// Working out how this host reaches the pods of the others. Nothing here touches the kernel.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/daemon_config.h"
#include "node/network/netlink.h"

namespace slipway::node {

// On a Node: its WireGuard public key, in base64.
inline constexpr std::string_view kKeyAnnotation = "slipway.dev/wireguard-key";

// All of a Node that bears on routes.
struct Peer {
  std::vector<IpAddress> addresses;
  std::vector<IpRange> pods;
  std::string key;  // As the annotation has it.
  bool operator==(const Peer&) const = default;
};
// By name. This host may be among them.
using Peers = std::map<std::string, Peer>;

struct PodRoute {
  std::string node;
  IpRange pods;
  IpAddress via;    // The node's address: the gateway, or the far end of the tunnel.
  std::string key;  // With WireGuard, the bytes of the node's public key.
  bool operator==(const PodRoute&) const = default;
};

struct RoutePlan {
  std::vector<PodRoute> routes;
  std::vector<std::string> warnings;  // Why a node gets no route.
};

RoutePlan PlanRoutes(const model::NetworkConfig& config, const Peers& peers);

// The address of the VXLAN link of the node that has `underlay`. Every node works it out alike, and must go
// on doing so from one release to the next.
MacAddress TunnelMac(const IpAddress& underlay);
// The next hop that stands for the far end of the tunnel. Only a permanent neighbour entry ever resolves it.
IpAddress TunnelGateway(const PodRoute& route);

}  // namespace slipway::node
