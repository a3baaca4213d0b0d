// What the cluster remembers about itself. Every control-plane and ca host holds a copy. It has no secrets.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/address.h"
#include "model/artifact.h"
#include "model/component.h"
#include "model/pki.h"

namespace slipway::model {

enum class Role { kControlPlane, kEtcd, kWorker, kCa };
constexpr std::array<std::string_view, 4> EnumNames(Role /*tag*/) {
  return {"control-plane", "etcd", "worker", "ca"};
}

// A host's place in the cluster.
struct Host {
  std::string name;
  std::string pool;
  std::vector<Role> roles;  // Sorted.
  std::vector<IpAddress> addresses;
  std::string ssh_address;  // Empty for the first address.
  std::string arch;
  std::vector<IpRange> pod_ranges;
  // Where its etcd member keeps its data, from when it joined. Empty for kEtcdDataFolder, and for no disk.
  std::string etcd_folder;
  std::string etcd_disk;
  bool signs = false;    // It has the role ca, or else it is of the control plane and no host has that role.
  std::string key_disk;  // The device that a signer keeps its keys on, from when it joined. Empty for none.
  std::optional<std::string> provider_id, zone;  // As its cloud's metadata service has told it.
  std::optional<std::string> runtime_folder;  // Where an adopted host's containerd has always kept its data.

  bool Has(Role role) const;
  bool is_node() const { return Has(Role::kControlPlane) || Has(Role::kWorker); }
  bool holds_record() const { return Has(Role::kControlPlane) || Has(Role::kCa); }
  bool is_peer() const { return holds_record() || Has(Role::kEtcd); }
  // Whether it keeps this one of the cluster's values beside the record.
  bool Keeps(std::string_view value) const { return holds_record() && (signs || !IsSigningSecret(value)); }
  HostPort At(int port) const { return {addresses.at(0).ToString(), port}; }

  bool operator==(const Host&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("name", self.name), field("pool", self.pool), field("roles", self.roles);
    field("addresses", self.addresses), field("sshAddress", self.ssh_address), field("arch", self.arch);
    field("podRanges", self.pod_ranges), field("etcdFolder", self.etcd_folder);
    field("etcdDisk", self.etcd_disk), field("signs", self.signs), field("keyDisk", self.key_disk);
    field("providerId", self.provider_id), field("zone", self.zone),
        field("runtimeFolder", self.runtime_folder);
  }
};

struct RecordedHost {
  Host host;
  std::string identity;      // Its public key, pinned when it was enrolled.
  std::vector<Leaf> leaves;  // All that the signer will give it.
  // It is out of the cluster and no holder: it is leaving and not yet cleaned, or it has missed a restore.
  bool retired = false;

  bool operator==(const RecordedHost&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("host", self.host), field("identity", self.identity), field("leaves", self.leaves);
    field("retired", self.retired);
  }
};

inline constexpr int kSignerPort = 7447;
inline constexpr int kPeerPort = 7448;

// A host that answers other hosts: a signer, a holder of the record or an etcd member.
struct Peer {
  std::string name;
  HostPort address;
  std::string identity;
  std::vector<Role> roles;
  bool signs = false;

  bool operator==(const Peer&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("name", self.name), field("address", self.address), field("identity", self.identity);
    field("roles", self.roles), field("signs", self.signs);
  }
};

// No API server has ever run while a cluster is founding, so until then etcd holds nothing of value.
enum class Phase { kFounding, kFounded };
constexpr std::array<std::string_view, 2> EnumNames(Phase /*tag*/) { return {"founding", "founded"}; }

// Which record a request was planned from. A host refuses one that is older than any it has seen.
struct Stamp {
  std::string cluster_id;
  std::string cluster_name;
  std::int64_t epoch = 1;
  std::int64_t generation = 0;
  Phase phase = Phase::kFounding;
  // Random. A file's `id` outlives `destroy`, and this tells the hosts of one founding from those of the
  // next.
  std::string founding;

  bool SameCluster(const Stamp& other) const {
    return cluster_id == other.cluster_id && founding == other.founding;
  }
  // Becoming founded takes no new generation, since the same run has other requests on their way.
  bool OlderThan(const Stamp& other) const {
    return std::pair(epoch, generation) < std::pair(other.epoch, other.generation);
  }
  bool operator==(const Stamp&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("clusterId", self.cluster_id), field("clusterName", self.cluster_name), field("epoch", self.epoch);
    field("generation", self.generation), field("phase", self.phase), field("founding", self.founding);
  }
};

// A restore whose snapshot is on `seed`, and that any apply can therefore finish.
struct Restore {
  std::string seed;
  std::int64_t revision_bump = 0;

  bool operator==(const Restore&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("seed", self.seed), field("revisionBump", self.revision_bump);
  }
};

// Of a cluster that kubeadm made.
struct Adoption {
  std::vector<std::string> hosts;  // Those that it came with, until all have been taken over.
  bool keeps_dns = false;          // Its own CoreDNS stays, and Slipway sets only the image and the count.

  bool operator==(const Adoption&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("hosts", self.hosts), field("keepsDns", self.keeps_dns);
  }
};

// Only the API servers of that epoch have this name in their certificates. Empty for the first.
std::string EpochName(std::int64_t epoch);

struct Record {
  static constexpr int kFormat = 1;

  int format = kFormat;
  Stamp stamp;
  std::string file;                                  // The cluster file as it was last applied.
  std::map<std::string, std::string> fixed;          // The settings that cannot change, defaults included.
  std::map<std::string, std::string> for_new_hosts;  // The settings that only hosts made later get.
  Catalog catalog;                                   // So that a plan needs no artifact source.
  std::map<std::string, RecordedHost> hosts;         // By name.
  std::map<std::string, std::string> values;         // The digest of each of the cluster's values.
  std::vector<std::string> etcd_founders;            // The hosts that formed etcd.
  std::string etcd_cluster_id;                       // Known once founded.
  // The objects that Slipway keeps, by API path, each with the settings that it was made from.
  std::map<std::string, std::map<std::string, std::string>> objects;
  std::vector<std::string> revoked_identities;  // Keys that hosts had before they were rebuilt or removed.

  Pki pki;
  std::optional<Restore> restore;
  std::optional<Adoption> adoption;

  std::vector<std::string> Holders() const;
  std::vector<Peer> Peers() const;
  bool operator==(const Record&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("stamp", self.stamp), field("file", self.file),
        field("fixed", self.fixed);
    field("catalog", self.catalog), field("hosts", self.hosts), field("values", self.values);
    field("etcdFounders", self.etcd_founders), field("etcdClusterId", self.etcd_cluster_id);
    field("objects", self.objects), field("revokedIdentities", self.revoked_identities);
    field("forNewHosts", self.for_new_hosts), field("pki", self.pki), field("restore", self.restore);
    field("adoption", self.adoption);
  }
};

// The right to disrupt etcd or the control plane on one host. It outlives its taker, and is given up only
// when that host is healthy.
struct Permit {
  static constexpr int kFormat = 1;

  int format = kFormat;
  std::string host;
  std::string component;
  std::string taken_by;

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("host", self.host), field("component", self.component);
    field("takenBy", self.taken_by);
  }
};

constexpr size_t MajorityOf(size_t count) { return count / 2 + 1; }

}  // namespace slipway::model
