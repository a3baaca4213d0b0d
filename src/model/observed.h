// The world as it was found. Whatever could not be seen is unknown, never absent.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "doc/value.h"
#include "model/desired.h"
#include "model/report.h"

namespace slipway::model {

enum class Presence {
  kPresent,
  kAbsent,  // The provider has no such machine.
  kUnknown,
};

struct ObservedHost {
  Presence presence = Presence::kUnknown;
  std::string problem;          // Why it is unknown.
  bool may_be_booting = false;  // It is unknown only because nothing answered at its address.
  HostReport report;            // Empty unless it is present.
  std::int64_t clock_ahead_ms = 0;
  // The fingerprint of the SSH key that the operator logs in with. Found only where a key is to be removed.
  std::optional<std::string> login_key;
  // It is still in an epoch that a restore has ended. Its report shows it as it will be once that is stopped.
  bool superseded = false;

  bool unknown() const { return presence == Presence::kUnknown; }
};

struct EtcdMember {
  std::string id;
  std::string name;
  std::string peer_url;
  bool learner = false;
  bool started = false;  // It has run at some time.

  // As etcd's gateway lists it.
  static EtcdMember From(const doc::Value& listed);
};

// What one member says of itself, with or without a quorum.
struct EtcdStatus {
  std::string member_id;
  std::string leader_id;  // Empty if it has none.
  std::string version;
  std::int64_t revision = 0;
  std::int64_t size = 0;
  std::int64_t size_in_use = 0;
  std::vector<std::string> errors;

  // The cluster has run out of space, and takes no writes.
  bool full() const {
    return std::ranges::any_of(errors,
                               [](const auto& text) { return text.find("NOSPACE") != std::string::npos; });
  }
};

// From a member that had a quorum behind it.
struct EtcdView {
  std::string cluster_id;
  std::string leader_id;
  std::vector<EtcdMember> members;
  bool full = false;
  std::int64_t size = 0;  // Of that member's database.

  // nullptr if no member has the host's peer address.
  const EtcdMember* MemberAt(const Host& host) const {
    for (const EtcdMember& member : members) {
      if (member.peer_url == host.At(kEtcdPeerPort).Url()) return &member;
    }
    return nullptr;
  }
};

struct KubernetesView {
  std::map<std::string, doc::Value> nodes;    // By name.
  std::map<std::string, doc::Value> objects;  // Those of the record's that exist, by path.
  AddonsView addons;
};

// Something that may hold what an old key made, and that Slipway does not refresh.
struct Dependant {
  std::string name;   // "Deployment default/web", "Secret ci/token"
  std::string since;  // When its oldest container started, or it was made, as Kubernetes writes a time.
  std::string path;   // Of a Secret.
};

// A host that is to be rebuilt, as it really is. All else in Observed is as it will be once the host is
// empty.
struct Replaced {
  std::string name;
  ObservedHost host;
  doc::Value node;  // Null if it has none.
  std::optional<EtcdMember> member;
};

// Where a restore takes its data from. Observed::record is then the first of the new epoch.
struct Restoring {
  std::string source;  // For people.
  bool from_member = false;
  std::vector<std::string> warnings;
};

struct Inheritance;

struct Observed {
  std::int64_t now = 0;
  // Those of the file, and those that only the record or the provider still lists.
  std::map<std::string, ObservedHost> hosts;
  std::set<std::string> gone;  // Hosts of pools with no fixed ones, which are to be forgotten.
  std::optional<Replaced> replaced;
  std::optional<Restoring> restoring;
  std::shared_ptr<const Inheritance> inherited;            // Only while a cluster is being adopted.
  std::optional<Record> record;                            // The newest that any host holds.
  std::optional<std::map<std::string, Machine>> machines;  // Only from a provider that makes them.
  bool api_needs_publishing = false;                       // The provider's way in to the API is not there.
  std::optional<CloudView> cloud;
  std::optional<EtcdView> etcd;
  std::optional<KubernetesView> kubernetes;
  // Found only for a rotation: workloads that are given the CA, and Secrets that hold a lasting token.
  std::vector<Dependant> workloads;
  std::vector<Dependant> tokens;
  // Found only for an upgrade: each deprecated API that has been asked for, and the version that removes it.
  std::map<std::string, std::string> deprecated_apis;

  bool in_lab() const { return machines && !cloud; }
  // nullptr if the host has none, or is to get a new one.
  const Server* ServerOf(const std::string& host) const {
    return cloud && machines && machines->contains(host) && cloud->found.servers.contains(host)
               ? &cloud->found.servers.at(host)
               : nullptr;
  }

  // Whether it was seen with an observer's key.
  bool masked() const {
    return std::ranges::any_of(hosts, [](const auto& host) { return host.second.report.masked; });
  }

  // One that an earlier run did not give back.
  std::optional<Permit> LeftPermit() const {
    for (const auto& [name, host] : hosts) {
      if (host.report.permit) return host.report.permit;
    }
    return std::nullopt;
  }

  // Those whose component answered as healthy, sorted.
  std::vector<std::string> HostsWithHealthy(std::string_view component) const {
    std::vector<std::string> names;
    for (const auto& [name, host] : hosts) {
      if (host.report.Healthy(component)) names.push_back(name);
    }
    return names;
  }
};

}  // namespace slipway::model
