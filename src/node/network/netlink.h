// The little of the kernel's netlink interface that a pod network needs.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/fd.h"

namespace slipway::node {

using MacAddress = std::array<std::uint8_t, 6>;

struct Vxlan {
  int id = 0;
  int port = 0;
  IpAddress source;
  bool learning = false;
  bool operator==(const Vxlan&) const = default;
};

struct Link {
  int index = 0;
  std::string name;
  int mtu = 0;
  MacAddress mac{};
  bool up = false;
  std::string kind;
  std::optional<Vxlan> vxlan;
  bool operator==(const Link&) const = default;
};

struct AssignedAddress {
  int link = 0;
  IpAddress address;
  int prefix = 0;
  auto operator<=>(const AssignedAddress&) const = default;
};

// Marks our routes: `ip route show proto 83`.
inline constexpr std::uint8_t kRouteProtocol = 83;

struct Route {
  IpRange destination;
  std::optional<IpAddress> gateway;  // None on a link that needs no next hop.
  int link = 0;  // If given, the gateway is taken to be on it. If not, the kernel finds the gateway's link.
  auto operator<=>(const Route&) const = default;
};

// A permanent entry. In the neighbour table it says that `address` has `mac`; in a VXLAN link's forwarding
// table, that frames for `mac` are sent to `address`.
struct Neighbour {
  enum class Table { kNeighbours, kForwarding };
  Table table = Table::kNeighbours;
  int link = 0;
  IpAddress address;
  MacAddress mac{};
  auto operator<=>(const Neighbour&) const = default;
};

// Speaks for the network namespace that it was opened in. For one thread at a time. Removing what is absent
// is success.
class Netlink {
 public:
  static Result<Netlink> Open();

  Result<std::vector<Link>> Links();
  // Makes a VXLAN link, which is down.
  Status AddVxlan(const std::string& name, const MacAddress& mac, const Vxlan& vxlan);
  // The same for WireGuard, with no key yet.
  Status AddWireGuard(const std::string& name);
  // Sets the MTU, and brings the link up.
  Status BringUp(int link, int mtu);
  Status RemoveLink(int link);

  Result<std::vector<AssignedAddress>> Addresses();
  Status Add(const AssignedAddress& address);
  // Adds or renews an address that the kernel removes after `lifetime`. It is deprecated from the start.
  Status Lease(const AssignedAddress& address, Duration lifetime);
  Status Remove(const AssignedAddress& address);

  // These see and change only routes that have kRouteProtocol. A gateway that is on no link is kUnavailable.
  Result<std::vector<Route>> Routes();
  Status Add(const Route& route);
  Status Remove(const Route& route);

  // Of both tables.
  Result<std::vector<Neighbour>> Neighbours(int link);
  Status Add(const Neighbour& neighbour);
  Status Remove(const Neighbour& neighbour);

 private:
  explicit Netlink(Fd socket) : socket_(std::move(socket)) {}
  Fd socket_;
};

// The link that has one of this host's addresses.
Result<Link> LinkWith(Netlink& netlink, const IpAddress& own);

// As nft names them, such as "ip6 kube-proxy", for the families ip, ip6 and inet. None if the kernel has no
// nftables.
Result<std::vector<std::string>> NftablesTables();

}  // namespace slipway::node
