// All that the cluster file asks for, worked out to the last byte.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/context.h"
#include "doc/value.h"
#include "model/addon.h"
#include "model/cloud.h"
#include "model/component.h"
#include "model/protocol.h"
#include "model/record.h"

namespace slipway::model {

// How fast an upgrade or a reboot goes through a pool.
struct Pace {
  size_t hosts_at_once = 1;
  Duration pause_after_first_host{};
};

struct DesiredHost {
  Host host;
  std::vector<Component> components;                  // In the order in which they start.
  std::map<std::string, std::string> labels;          // Of its Node.
  std::vector<doc::Value> taints;                     // As the API has them.
  std::map<std::string, std::string> label_settings;  // The key of each label that is not the pool's.
  Pace pace;
  std::string provider_id;  // Of its Node. Empty if there is none to set, or the server is not made yet.
  // By version of Kubernetes: what the host runs only on its way to the file's.
  std::map<std::string, std::vector<Component>> interim;
  // While a cluster is being adopted: what takes the place of kubeadm's programs, in order.
  std::vector<Component> at_takeover;

  // nullptr if the host does not have it. With a version, it is an interim one.
  const Component* Find(std::string_view name, const std::optional<std::string>& version = {}) const;
  std::vector<Leaf> Leaves() const;
  // The cluster's values that the host needs, apart from those of a holder of the record.
  std::vector<std::string> Values() const;
};

// A Kubernetes object that Slipway keeps.
struct Object {
  std::string path;  // In the API.
  doc::Value body;
  std::map<std::string, std::string> settings;  // As in Component.

  // "Deployment kube-system/coredns"
  std::string Title() const;
};

// A machine that the provider makes.
struct Machine {
  std::string name;
  std::vector<IpAddress> addresses;
  bool running = false;
  bool empty = false;  // The provider knows that nothing was ever installed on it.
};
std::map<std::string, Machine> MachinesOf(const Cloud& found);

// An etcd that someone else runs.
struct ExternalEtcd {
  std::vector<HostPort> endpoints;
  Credentials credentials;
};

struct Desired {
  std::string name;
  std::optional<std::string> id;
  std::string file;
  std::map<std::string, std::string> fixed;
  std::map<std::string, std::string> for_new_hosts;
  Catalog catalog;
  std::string etcd_prefix;
  int api_port = 0;
  bool direct_routing = false;
  bool nftables = false;
  bool pod_network = true;  // Without one, no node becomes Ready until the user has installed theirs.
  bool wireguard = false;
  bool boots = false;           // Its machines start from boot configs.
  bool awaits_workers = false;  // It will have some, and has none yet.
  Duration drain_timeout{};
  Duration pause_after_first_pool{};
  std::int64_t etcd_quota = 0;
  bool backs_up = false;
  std::optional<IpAddress> virtual_address;
  std::optional<ExternalEtcd> external_etcd;
  std::optional<Cloud> cloud;
  std::optional<Adoption> adoption;
  PkiPolicy pki;
  Values supplied;                    // The cluster's values that the file gives, as far as they are here.
  Values given;                       // By digest, what the components' `given` stands for.
  std::vector<std::string> warnings;  // For the plan.
  std::map<std::string, DesiredHost> hosts;
  std::vector<Object> objects;
  std::vector<Addon> addons;        // Each after those that it needs.
  std::vector<std::string> purged;  // Add-ons that are to go with their CRDs and volumes.

  // Names, sorted.
  std::vector<std::string> HostsWith(Role role) const;
};

// Where an object keeps the digest of its body, by which a field that was dropped is noticed.
inline constexpr std::string_view kDigestAnnotation = "slipway.dev/digest";
inline constexpr std::string_view kDnsDeploymentPath =
    "/apis/apps/v1/namespaces/kube-system/deployments/coredns";
// A Node registers with this, and loses it when it is given its pod range: until then nothing routes to its
// pods.
inline constexpr std::string_view kUnconfiguredTaint = "slipway.dev/unconfigured";
// On a Node that has its turn to reboot by itself. The value is its pool.
inline constexpr std::string_view kRebootingLabel = "slipway.dev/rebooting";
// People in this group may do everything. Unlike system:masters, it goes through RBAC.
inline constexpr std::string_view kAdminGroup = "slipway:admins";

}  // namespace slipway::model
