// What the agent finds on a host. Making a report changes nothing there.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/boot.h"
#include "model/component.h"
#include "model/facts.h"
#include "model/record.h"
#include "model/upkeep.h"

namespace slipway::model {

// A host's own note of the cluster that it belongs to.
struct Enrolment {
  static constexpr int kFormat = 1;

  int format = kFormat;
  std::string host;
  IpAddress address;
  Stamp stamp;              // The newest that it has seen.
  std::string etcd_folder;  // As in Host.
  std::vector<Peer> peers;  // As it last heard of them.

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("host", self.host), field("address", self.address);
    field("stamp", self.stamp), field("etcdFolder", self.etcd_folder), field("peers", self.peers);
  }
};

// Something on the host that is not as the stored component says.
struct Drift {
  std::string what;
  bool restarts = false;

  static void Fields(auto& self, auto&& field) { field("what", self.what), field("restarts", self.restarts); }
};

struct ComponentReport {
  Component current;          // What was last written.
  bool settled = false;       // `current` was seen healthy, and is the last good state.
  bool restart_owed = false;  // The running process is older than its files.
  std::vector<Drift> drift;
  bool running = false;
  bool damaged = false;  // The host's note of it cannot be read, so `current` has only its name.
  std::string problem;   // Why it is not healthy; empty if it is, or if it runs and was not probed.

  bool healthy() const { return problem.empty(); }
  static void Fields(auto& self, auto&& field) {
    field("current", self.current), field("settled", self.settled), field("restartOwed", self.restart_owed);
    field("drift", self.drift), field("running", self.running), field("problem", self.problem);
    field("damaged", self.damaged);
  }
};

// A certificate that has its key beside it and chains to one of the cluster's CAs.
struct LeafReport {
  Leaf leaf;
  std::int64_t not_before = 0;
  std::int64_t not_after = 0;
  std::string series;  // See Pki::SeriesOf.

  crypto::Validity validity() const { return {not_before, not_after}; }
  static void Fields(auto& self, auto&& field) {
    field("leaf", self.leaf), field("notBefore", self.not_before), field("notAfter", self.not_after);
    field("series", self.series);
  }
};

// The certificate that a port showed to a new connection.
struct PortReport {
  std::string component;
  TlsPort port;
  std::string problem;  // Why it showed none.
  std::int64_t not_after = 0;
  std::string fingerprint;  // The SHA-256 of its DER.
  bool current = false;     // It is the one in the leaf's file.

  static void Fields(auto& self, auto&& field) {
    field("component", self.component), field("port", self.port), field("problem", self.problem);
    field("notAfter", self.not_after), field("fingerprint", self.fingerprint), field("current", self.current);
  }
};

// Whose data lies in etcd's folder. IDs are decimal, as etcd's gateway writes them.
struct EtcdData {
  std::string member_id;
  std::string cluster_id;

  static void Fields(auto& self, auto&& field) {
    field("memberId", self.member_id), field("clusterId", self.cluster_id);
  }
};

struct HostReport {
  Facts facts;
  std::string identity;       // Its public key, if it has one.
  std::string next_identity;  // One that it has made, and takes once the record pins it.
  bool masked = false;  // It was made for an observer, and has nothing that derives from a user's secret.
  std::optional<Enrolment> enrolment;
  std::optional<Record> record;
  std::optional<Permit> permit;
  std::vector<std::string> damaged;           // Stored files that exist and cannot be read.
  std::map<std::string, std::string> values;  // Digests.
  std::map<std::string, std::int64_t> ca_expiry;
  std::map<std::string, ComponentReport> components;
  std::map<std::string, LeafReport> leaves;
  std::vector<PortReport> ports;       // Only if all was probed.
  std::vector<std::string> artifacts;  // Digests of the intact ones.
  std::optional<EtcdData> etcd_data;
  std::optional<BackupNote> backups;
  std::optional<Instance> instance;
  bool reboot_required = false;  // By the distribution's updates.
  // Left by a `slipway reboot` that has not come to it yet: each host of that round, with the boot to end.
  std::map<std::string, std::string> reboot_round;

  // nullptr if it is not installed.
  const ComponentReport* Find(std::string_view component) const {
    const auto found = components.find(std::string(component));
    return found == components.end() ? nullptr : &found->second;
  }
  bool Healthy(std::string_view component) const {
    return Find(component) != nullptr && Find(component)->healthy();
  }
  // Whether it has that identity key, or is about to take it.
  bool HasIdentity(const std::string& pinned) const {
    return !pinned.empty() && (identity == pinned || next_identity == pinned);
  }
  // The cluster that the host says it belongs to.
  std::optional<Stamp> Claim() const {
    if (enrolment) return enrolment->stamp;
    return record ? std::optional(record->stamp) : std::nullopt;
  }

  static void Fields(auto& self, auto&& field) {
    field("facts", self.facts), field("identity", self.identity), field("enrolment", self.enrolment);
    field("record", self.record), field("permit", self.permit), field("damaged", self.damaged);
    field("values", self.values), field("caExpiry", self.ca_expiry), field("components", self.components);
    field("leaves", self.leaves), field("artifacts", self.artifacts), field("etcdData", self.etcd_data);
    field("nextIdentity", self.next_identity), field("masked", self.masked), field("ports", self.ports);
    field("backups", self.backups), field("rebootRequired", self.reboot_required);
    field("rebootRound", self.reboot_round), field("instance", self.instance);
  }
};

}  // namespace slipway::model
