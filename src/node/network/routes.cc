#include "node/network/routes.h"

#include <algorithm>

#include "base/text.h"
#include "node/network/wireguard.h"

namespace slipway::node {
namespace {

bool IsWithin(const IpRange& range, const std::vector<IpRange>& wholes) {
  return std::ranges::any_of(wholes, [&](const IpRange& whole) {
    return whole.Contains(range.first()) && range.prefix() >= whole.prefix();
  });
}

// Ranges that do not overlap, each with the name of its node.
class Claims {
 public:
  // The node that already has a part of `range`; if none has, `node` gets it.
  std::optional<std::string> Claim(const IpRange& range, const std::string& node) {
    const auto next = owners_.lower_bound(range);
    if (next != owners_.end() && next->first.Overlaps(range)) return next->second;
    if (next != owners_.begin() && std::prev(next)->first.Overlaps(range)) return std::prev(next)->second;
    owners_.emplace_hint(next, range, node);
    return std::nullopt;
  }

 private:
  std::map<IpRange, std::string> owners_;
};

// Who has published which WireGuard key.
class Keys {
 public:
  explicit Keys(const Peers& peers) {
    for (const auto& [name, peer] : peers) {
      if (const auto key = Decode(peer.key)) owners_[*key].push_back(name);
    }
  }

  // Nothing says which of two nodes with one key has its private half, so neither is believed.
  Result<std::string> Of(const std::string& name, const Peer& peer) const {
    if (peer.key.empty()) return Refused("it has published no WireGuard key");
    const std::optional<std::string> key = Decode(peer.key);
    if (!key) return Refused("its WireGuard key is malformed");
    for (const std::string& owner : owners_.at(*key)) {
      if (owner != name) return Refused("it has the same WireGuard key as {}", owner);
    }
    return *key;
  }

 private:
  static std::optional<std::string> Decode(const std::string& text) {
    std::optional<std::string> key = DecodeBase64(text);
    if (key && (key->size() != kWireGuardKeySize || *key == std::string(kWireGuardKeySize, '\0')))
      key.reset();
    return key;
  }

  std::map<std::string, std::vector<std::string>> owners_;
};

}  // namespace

RoutePlan PlanRoutes(const model::NetworkConfig& config, const Peers& peers) {
  RoutePlan plan;
  const bool tunnelled = config.wireguard || config.routing == "vxlan";
  if (!tunnelled && config.routing == "cloud") return plan;
  const Keys keys(peers);
  Claims claims;
  for (const IpRange& own : config.own_pods) claims.Claim(own, config.host);

  for (const auto& [name, peer] : peers) {
    // The kubelet registers a node before it reports any address.
    if (name == config.host || peer.addresses.empty()) continue;
    const auto stray = std::ranges::find_if(
        peer.pods, [&](const IpRange& pods) { return !IsWithin(pods, config.all_pods); });
    if (stray != peer.pods.end()) {
      plan.warnings.push_back(
          fmt::format("ignoring {}: {} is outside the cluster's pod range", name, stray->ToString()));
      continue;
    }
    const Result<std::string> key = config.wireguard ? keys.Of(name, peer) : std::string();
    if (!key.ok()) {
      plan.warnings.push_back(fmt::format("no route to the pods of {}: {}", name, key.error().message));
      continue;
    }
    for (const IpRange& pods : peer.pods) {
      const IpFamily family = tunnelled ? config.addresses.at(0).family() : pods.family();
      const auto via = std::ranges::find(peer.addresses, family, &IpAddress::family);
      if (via == peer.addresses.end()) {
        plan.warnings.push_back(fmt::format("no route to {}: {} has no IPv{} address", pods.ToString(), name,
                                            family == IpFamily::kV6 ? 6 : 4));
      } else if (const auto owner = claims.Claim(pods, name)) {
        plan.warnings.push_back(
            fmt::format("no route to {} of {}: it overlaps the pods of {}", pods.ToString(), name, *owner));
      } else {
        plan.routes.push_back({name, pods, *via, *key});
      }
    }
  }
  return plan;
}

MacAddress TunnelMac(const IpAddress& underlay) {
  // An IPv4 address fits as it is. An IPv6 address is hashed, with FNV-1a.
  std::uint64_t number = underlay.is_v6() ? 0xcbf29ce484222325 : kRouteProtocol;
  for (const char letter : underlay.Bytes()) {
    const auto byte = static_cast<std::uint8_t>(letter);
    number = underlay.is_v6() ? (number ^ byte) * 0x100000001b3 : number << 8 | byte;
  }
  MacAddress mac{0x02};  // Unicast, and locally administered.
  for (size_t i = mac.size() - 1; i > 0; --i, number >>= 8) mac[i] = static_cast<std::uint8_t>(number);
  return mac;
}

IpAddress TunnelGateway(const PodRoute& route) {
  if (!route.pods.is_v6()) return route.pods.first();
  // Link-local, because the kernel refuses an IPv6 gateway that any other route covers.
  const MacAddress mac = TunnelMac(route.via);
  std::string bytes = "\xfe\x80";
  bytes.resize(16 - mac.size());
  bytes.append(mac.begin(), mac.end());
  return *IpAddress::FromBytes(bytes);
}

}  // namespace slipway::node
