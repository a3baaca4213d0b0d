// A cluster's resources at a cloud provider. The same types say what is wanted and what was found.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/address.h"

namespace slipway::model {

// What every resource has. Of one that is wanted and not yet made, only the name is known.
struct Resource {
  std::int64_t id = 0;
  std::string name;           // At the provider.
  bool own = true;            // If not, it is used and never deleted.
  bool is_protected = false;  // Against deletion.
  size_t strangers = 0;       // How many servers and load balancers of others use it.
  double price = 0;           // A month, without tax.
};

struct Route {
  IpRange destination;
  IpAddress gateway;

  std::string Spelt() const { return destination.ToString() + " via " + gateway.ToString(); }
  // As items of a step on the network.
  std::string Addition() const { return "+" + Spelt(); }
  std::string Removal() const { return "-" + Spelt(); }
  auto operator<=>(const Route&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("destination", self.destination), field("gateway", self.gateway);
  }
};

struct CloudNetwork {
  Resource resource;
  IpRange range;
  std::string zone;
  std::vector<IpRange> subnets;
  std::vector<Route> routes;

  static void Fields(auto& self, auto&& field) {
    field("name", self.resource.name), field("range", self.range), field("zone", self.zone);
    field("subnets", self.subnets), field("routes", self.routes);
  }
};

struct FirewallRule {
  std::string protocol;
  std::string ports;          // "22" or "30000-32767". Empty for a protocol that has none.
  std::vector<IpRange> from;  // Sorted.
  bool outbound = false;

  std::string Spelt() const;
  auto operator<=>(const FirewallRule&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("protocol", self.protocol), field("ports", self.ports), field("from", self.from);
  }
};

struct Firewall {
  Resource resource;
  std::vector<FirewallRule> rules;  // Sorted.
};

struct Server {
  Resource resource;
  std::string
      slot;  // Its host's name in the file. The host that replaces it in another location shares this.
  std::string type;
  std::string location;
  std::string arch;
  IpAddress address;
  bool is_public = true;
  bool control_plane = false;  // These two make it a target of load balancers.
  bool worker = false;
  std::string group;         // Its placement group's key. Empty for none.
  std::string reverse_name;  // Of its public addresses. Empty if Slipway gives them none.
  std::string type_setting;  // The key of the file that gives its type.

  // Only of one that was found.
  std::optional<IpAddress> public_address;
  bool attached = false;
  bool firewalled = false;
  bool on = false;
  std::int64_t disk_gb = 0;
  std::string login;
  std::string host_key;  // As known_hosts has it, without a name.
  bool fresh = false;    // It may still have the host key from its user data, so nothing is installed on it.

  // Why SSH is not tried. Empty if it is.
  std::string WhyNotReady() const;
  static void Fields(auto& self, auto&& field) {
    field("name", self.resource.name), field("type", self.type), field("location", self.location);
    field("address", self.address), field("public", self.is_public), field("group", self.group);
    field("reverseName", self.reverse_name);
  }
};

// TCP, passed on to the same port of the targets.
struct BalancedPort {
  int port = 0;
  bool proxy_protocol = false;
  bool checks_readiness = false;  // By /readyz over HTTPS, and otherwise by connecting.
  bool altered = false;           // Someone has changed it in a way that the rest cannot say.

  auto operator<=>(const BalancedPort&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("port", self.port), field("proxyProtocol", self.proxy_protocol);
  }
};

struct LoadBalancer {
  Resource resource;
  bool for_api = false;
  std::string given_name;  // In the file.
  std::string type;
  std::string location;
  IpAddress address;
  bool is_public = true;
  std::vector<BalancedPort> ports;  // Sorted.
  std::string reverse_name;
  // IPv4 first. Until it is made, these are placeholders.
  std::vector<IpAddress> public_addresses;
  bool attached = true;
  bool has_targets = true;
  bool serves = false;  // A target is healthy.

  std::string Key() const { return (for_api ? "api-" : "ingress-") + given_name + "-" + location; }
  static void Fields(auto& self, auto&& field) {
    field("name", self.resource.name), field("type", self.type), field("address", self.address);
    field("public", self.is_public), field("ports", self.ports), field("reverseName", self.reverse_name);
  }
};

struct Volume {
  Resource resource;
  std::string slot;
  std::string given_name;
  std::string location;
  std::int64_t size_gb = 0;
  std::string host;    // That it is attached to.
  std::string device;  // Until it is made, a placeholder.

  std::string Key() const { return slot + "." + given_name + "." + location; }
  static void Fields(auto& self, auto&& field) {
    field("name", self.resource.name), field("size", self.size_gb), field("host", self.host);
  }
};

struct Cloud {
  std::string id;        // The cluster's. Empty for a file without one, until the first resource is made.
  std::string name;      // The cluster's.
  bool by_name = false;  // It was made from a file without an ID, and such a file finds it.
  std::optional<CloudNetwork> network;
  std::optional<Firewall> firewall;
  std::map<std::string, Resource> groups;
  std::map<std::string, Server> servers;  // By host.
  std::map<std::string, LoadBalancer> balancers;
  std::map<std::string, Volume> volumes;

  // Only of what is wanted.
  std::optional<IpRange> routed_pods;  // If Slipway keeps the network's routes to this range.
  bool controller = false;             // A cloud controller sets up the nodes.
  bool flatcar = false;
  std::string image;                  // A name or, for Flatcar, a snapshot's ID or label selector.
  std::vector<std::string> ssh_keys;  // By name.

  static void Fields(auto& self, auto&& field) {
    field("network", self.network), field("servers", self.servers), field("balancers", self.balancers);
    field("volumes", self.volumes), field("image", self.image), field("sshKeys", self.ssh_keys);
    if (self.firewall) field("rules", self.firewall->rules);
  }
};

// A type of server or load balancer.
struct CloudType {
  struct Place {
    double price = 0;
    bool in_stock = true;
    std::string ends;  // When it is withdrawn there, if that has been announced.
  };
  std::map<std::string, Place> places;  // By location.
  std::string arch;
  std::int64_t disk_gb = 0;
  std::int64_t max_targets = 0;
};

// What the provider offers this project.
struct Offer {
  struct Image {
    std::int64_t id = 0;
    std::int64_t disk_gb = 0;
  };
  struct SshKey {
    std::int64_t id = 0;
    std::string text;
  };
  std::string currency;
  std::map<std::string, std::string> zones;  // By location.
  std::map<std::string, CloudType> server_types;
  std::map<std::string, CloudType> balancer_types;
  std::map<std::string, double> address_prices;  // Of a public IPv4 address, by location.
  double gigabyte_price = 0;
  std::map<std::string, Image> images;  // The file's, by architecture.
  std::map<std::string, SshKey> ssh_keys;
};

struct CloudView {
  Cloud found;
  std::optional<Offer> offer;  // Not when two files are compared.
  // What others have taken. These are looked for only when a server is to be named or given an address.
  std::set<std::string> taken_names;
  std::set<IpAddress> taken_addresses;
  std::vector<std::string> leftovers;  // Only for destroy: what the cluster's controllers have made.
};

// The kinds of resource, as the targets of steps start: "load-balancer/KEY".
inline constexpr std::string_view kNetworkTarget = "network";
inline constexpr std::string_view kFirewallTarget = "firewall";
inline constexpr std::string_view kGroupTarget = "placement-group";
inline constexpr std::string_view kServerTarget = "server";
inline constexpr std::string_view kBalancerTarget = "load-balancer";
inline constexpr std::string_view kVolumeTarget = "volume";

// In Cloud::groups, the key of one that is not the cluster's own.
std::string ExistingGroupKey(const std::string& name);
std::string ProviderId(const Server& server);

struct MonthlyCost {
  std::string currency;
  double before = 0;
  double after = 0;
};

}  // namespace slipway::model
