// The JSON files that configure Slipway's own services on a host.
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
  std::optional<std::string> server_name;  // See EpochName.
  std::optional<bool> through_balancer;    // The servers are load balancers.

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("listen", self.listen), field("servers", self.servers);
    field("preferred", self.preferred), field("trustFile", self.trust_file);
    field("serverName", self.server_name), field("throughBalancer", self.through_balancer);
  }
};

inline constexpr std::string_view kPodBridge = "slipway0";
inline constexpr std::string_view kVxlanLink = "slipway-vxlan";
inline constexpr int kVxlanPort = 4789;
inline constexpr std::string_view kWireGuardLink = "slipway-wg";
inline constexpr int kWireGuardPort = 51820;
// Written once the routes have followed the API for the first time. systemd removes it when the service
// stops.
inline constexpr std::string_view kNetworkReadyFile = "/run/slipway-network/ready";

// A node makes its key, and tells the others the public half in an annotation of its Node.
struct WireGuardConfig {
  std::string key_file;
  // The kubelet's client certificate, which may change this node's Node and no other.
  std::string node_certificate_file, node_key_file;

  static void Fields(auto& self, auto&& field) {
    field("keyFile", self.key_file), field("nodeCertificateFile", self.node_certificate_file);
    field("nodeKeyFile", self.node_key_file);
  }
};

// For `slipway node network FILE`, which keeps routes to the other nodes' pods.
struct NetworkConfig {
  int format = 1;
  std::string host;
  std::vector<IpAddress> addresses;  // The first carries the tunnels.
  std::vector<IpRange> own_pods;
  std::vector<IpRange> all_pods;
  std::string routing;   // direct, vxlan, or cloud, where the network itself has the routes
  std::string firewall;  // nftables or iptables: what masquerades pods' traffic to the outside.
  std::optional<int> mtu;
  HostPort api;
  std::string trust_file, certificate_file, key_file;
  std::optional<WireGuardConfig> wireguard;  // It takes the place of `routing`.
  std::optional<IpAddress> barred;           // A metadata service, which pods may not reach.

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("host", self.host), field("addresses", self.addresses);
    field("ownPods", self.own_pods), field("allPods", self.all_pods), field("routing", self.routing);
    field("firewall", self.firewall), field("mtu", self.mtu), field("api", self.api);
    field("trustFile", self.trust_file), field("certificateFile", self.certificate_file);
    field("keyFile", self.key_file), field("wireguard", self.wireguard), field("barred", self.barred);
  }
};

// What each tunnel adds to a packet that travels between addresses of this family.
constexpr int VxlanOverhead(IpFamily family) { return family == IpFamily::kV6 ? 70 : 50; }
constexpr int WireGuardOverhead(IpFamily family) { return family == IpFamily::kV6 ? 80 : 60; }

inline constexpr int kVirtualAddressPort = 7446;  // UDP.
// Written once the service takes part in choosing the holder. systemd removes it when the service stops.
inline constexpr std::string_view kVirtualAddressReadyFile = "/run/slipway-address/ready";

// For `slipway node address FILE`, which floats an address between the control-plane hosts. It reads the
// file again while it runs, for its peers.
struct VirtualAddressConfig {
  int format = 1;
  IpAddress address;
  IpAddress own;                 // This host's address of the same family. The address goes on its link.
  std::vector<IpAddress> peers;  // Those of all control-plane hosts, this one included.
  HostPort api;                  // This host's API server.
  std::string trust_file;
  std::int64_t epoch = 1;

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("address", self.address), field("own", self.own);
    field("peers", self.peers), field("api", self.api), field("trustFile", self.trust_file);
    field("epoch", self.epoch);
  }
};

inline constexpr int kRenewerPort = 7449;

// For `slipway node renew FILE`. All else that it needs, it hears from the signers.
struct RenewerConfig {
  int format = 1;
  std::vector<HostPort> metrics;
  std::string metrics_file;  // For node_exporter, if the host has one.

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("metrics", self.metrics), field("metricsFile", self.metrics_file);
  }
};

}  // namespace slipway::model
