// The JSON files that configure Slipway's own two services on a host.
#pragma once

#include <string>
#include <vector>

#include "base/address.h"

namespace slipway::model {

inline constexpr int kApiProxyPort = 7445;

// For `slipway node proxy FILE`, which reads it again while it runs.
struct ProxyConfig {
  int format = 1;
  HostPort listen;
  std::vector<HostPort> servers;
  std::optional<HostPort> preferred;  // This host's own API server.
  std::string trust_file;

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("listen", self.listen), field("servers", self.servers);
    field("preferred", self.preferred), field("trustFile", self.trust_file);
  }
};

inline constexpr std::string_view kPodBridge = "slipway0";
inline constexpr std::string_view kVxlanLink = "slipway-vxlan";
inline constexpr int kVxlanPort = 4789;
// Written once the routes have followed the API for the first time. systemd removes it when the service
// stops.
inline constexpr std::string_view kNetworkReadyFile = "/run/slipway-network/ready";

// For `slipway node network FILE`, which keeps routes to the other nodes' pods.
struct NetworkConfig {
  int format = 1;
  std::string host;
  std::vector<IpAddress> addresses;  // The first carries VXLAN.
  std::vector<IpRange> own_pods;
  std::vector<IpRange> all_pods;
  std::string routing;   // direct or vxlan
  std::string firewall;  // nftables or iptables: what masquerades pods' traffic to the outside.
  std::optional<int> mtu;
  HostPort api;
  std::string trust_file, certificate_file, key_file;

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("host", self.host), field("addresses", self.addresses);
    field("ownPods", self.own_pods), field("allPods", self.all_pods), field("routing", self.routing);
    field("firewall", self.firewall), field("mtu", self.mtu), field("api", self.api);
    field("trustFile", self.trust_file), field("certificateFile", self.certificate_file);
    field("keyFile", self.key_file);
  }
};

// What VXLAN adds to a packet that travels between addresses of this family.
constexpr int VxlanOverhead(IpFamily family) { return family == IpFamily::kV6 ? 70 : 50; }

}  // namespace slipway::model
