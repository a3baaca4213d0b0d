// The requests that the agent answers. Every one is safe to repeat, except an Http call that is not itself
// so.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/component.h"
#include "model/record.h"
#include "model/report.h"

namespace slipway::model {

inline constexpr int kProtocolVersion = 1;

struct Nothing {
  static void Fields(auto& /*self*/, auto&& /*field*/) {}
};

// A time by the host's clock, after which it refuses the request. It keeps an order from taking effect when
// its sender has slept, and may have lost the cluster's lock. Zero stands for none.
using Deadline = std::int64_t;

// The host's clock, in milliseconds since 1970.
struct ReadClock : Nothing {
  static constexpr std::string_view kMethod = "read-clock";
  using Reply = std::int64_t;
};

struct Inspect {
  static constexpr std::string_view kMethod = "inspect";
  using Reply = HostReport;
  bool probe_all = false;  // Otherwise only etcd and the API server are asked how they are.

  static void Fields(auto& self, auto&& field) { field("probeAll", self.probe_all); }
};

// Makes the host's identity key if it has none, and gives the public half.
struct Identify {
  static constexpr std::string_view kMethod = "identify";
  using Reply = std::string;
  bool anew = false;  // Makes a successor instead, which the host takes when it is told that this is pinned.

  static void Fields(auto& self, auto&& field) { field("anew", self.anew); }
};

// Takes or renews this holder's lock. It lapses after kLockLifetime, or when the session ends.
struct Lock {
  static constexpr std::string_view kMethod = "lock";
  struct Reply {
    bool granted = false;
    std::string held_by;  // If it is granted: who else had it last.
    std::int64_t expires_ms =
        0;                       // Of the other's lock, on the holder's clock. It moves while they are alive.
    std::optional<Stamp> stamp;  // Of the record here.
    std::optional<Permit> permit;

    static void Fields(auto& self, auto&& field) {
      field("granted", self.granted), field("heldBy", self.held_by), field("stamp", self.stamp);
      field("permit", self.permit), field("expiresMs", self.expires_ms);
    }
  };
  std::string owner;  // Random.
  std::string description;

  static void Fields(auto& self, auto&& field) {
    field("owner", self.owner), field("description", self.description);
  }
};
inline constexpr int kLockLifetimeSeconds = 30;

struct Unlock {
  static constexpr std::string_view kMethod = "unlock";
  using Reply = Nothing;
  std::string owner;

  static void Fields(auto& self, auto&& field) { field("owner", self.owner); }
};

// Needs the lock. `values` are stored first, so that a record never names keys that its host lacks.
struct WriteRecord {
  static constexpr std::string_view kMethod = "write-record";
  using Reply = Nothing;
  std::string owner;
  Record record;
  Values values;

  static void Fields(auto& self, auto&& field) {
    field("owner", self.owner), field("record", self.record), field("values", self.values);
  }
};

// Needs the lock.
struct WritePermit {
  static constexpr std::string_view kMethod = "write-permit";
  using Reply = Nothing;
  std::string owner;
  std::optional<Permit> permit;

  static void Fields(auto& self, auto&& field) { field("owner", self.owner), field("permit", self.permit); }
};

// Those of the named values that the host has.
struct ReadValues {
  static constexpr std::string_view kMethod = "read-values";
  using Reply = Values;
  std::vector<std::string> names;

  static void Fields(auto& self, auto&& field) { field("names", self.names); }
};

struct Enrol {
  static constexpr std::string_view kMethod = "enrol";
  using Reply = Nothing;
  Enrolment enrolment;
  Values values;
  std::string identity;  // What the record pins for the host.

  static void Fields(auto& self, auto&& field) {
    field("enrolment", self.enrolment), field("values", self.values), field("identity", self.identity);
  }
};

// A holder that signs no longer forgets the keys for it.
struct DropKeys {
  static constexpr std::string_view kMethod = "drop-keys";
  using Reply = Nothing;
  Stamp stamp;

  static void Fields(auto& self, auto&& field) { field("stamp", self.stamp); }
};

// The request's body is the artifact's bytes from `offset`. The last piece is verified and then stored.
struct PutArtifact {
  static constexpr std::string_view kMethod = "put-artifact";
  using Reply = Nothing;
  std::string sha256;
  std::int64_t offset = 0;
  bool last = false;
  std::int64_t snapshot_for = 0;  // If not 0, it is no program but the snapshot that this epoch starts from.

  static void Fields(auto& self, auto&& field) {
    field("sha256", self.sha256), field("offset", self.offset), field("last", self.last);
    field("snapshotFor", self.snapshot_for);
  }
};

struct KeyRequest {
  std::string public_key;
  std::string proof;  // Base64: that key's signature of crypto::RequestBody.

  static void Fields(auto& self, auto&& field) {
    field("publicKey", self.public_key), field("proof", self.proof);
  }
};

Result<KeyRequest> RequestFor(const crypto::PrivateKey& key);

// What a signer gives a host.
struct Issued {
  std::map<std::string, std::string> certificates;  // By leaf name, as their files are to be.
  std::map<std::string, std::string> prolonged;  // By CA name: new editions of those that are near their end.

  static void Fields(auto& self, auto&& field) {
    field("certificates", self.certificates), field("prolonged", self.prolonged);
  }
};

// A host's new keys by leaf name, vouched for by its identity key.
struct Sign {
  static constexpr std::string_view kMethod = "sign";
  using Reply = Issued;
  std::string host;
  std::map<std::string, KeyRequest> keys;
  std::string signature;  // Base64.

  static void Fields(auto& self, auto&& field) {
    field("host", self.host), field("keys", self.keys), field("signature", self.signature);
  }
};

// Makes new keys, which are not used until their certificates come. The reply goes to a signer as it is.
struct RequestLeaves {
  static constexpr std::string_view kMethod = "request-leaves";
  using Reply = Sign;
  Stamp stamp;
  std::vector<std::string> names;
  crypto::KeyAlgorithm algorithm = crypto::KeyAlgorithm::kP256;

  static void Fields(auto& self, auto&& field) {
    field("stamp", self.stamp), field("names", self.names), field("algorithm", self.algorithm);
  }
};

struct InstallLeaves {
  static constexpr std::string_view kMethod = "install-leaves";
  using Reply = Nothing;
  Stamp stamp;
  Issued issued;

  static void Fields(auto& self, auto&& field) { field("stamp", self.stamp), field("issued", self.issued); }
};

// What a host asks a signer, again and again. Nothing in the reply is secret.
struct AskForNews {
  static constexpr std::string_view kMethod = "news";
  struct Reply {
    Stamp stamp;
    bool busy = false;  // Someone holds the cluster's lock, and may be about to tell the host all this.
    Pki pki;
    std::vector<Peer> peers;
    Values values;
    std::vector<Leaf> leaves;                      // Those that the record grants the host.
    std::map<std::string, std::string> prolonged;  // As in Issued.
    std::vector<std::string> hosts;                // For another signer: the identities of all who may ask.
    std::int64_t ask_again_seconds = 0;

    static void Fields(auto& self, auto&& field) {
      field("stamp", self.stamp), field("busy", self.busy), field("pki", self.pki),
          field("peers", self.peers);
      field("values", self.values), field("leaves", self.leaves), field("prolonged", self.prolonged);
      field("hosts", self.hosts), field("askAgainSeconds", self.ask_again_seconds);
    }
  };
  Stamp stamp;                                    // The newest that the host has seen.
  std::map<std::string, std::int64_t> ca_expiry;  // Of the editions that it has.

  static void Fields(auto& self, auto&& field) {
    field("stamp", self.stamp), field("caExpiry", self.ca_expiry);
  }
};

// A client certificate for a person, whose key stays with them.
struct SignUser {
  static constexpr std::string_view kMethod = "sign-user";
  struct Reply {
    std::string certificate;
    std::string trust;

    static void Fields(auto& self, auto&& field) {
      field("certificate", self.certificate), field("trust", self.trust);
    }
  };
  std::string user;
  std::vector<std::string> groups;
  KeyRequest key;
  std::int64_t lifetime_seconds = 0;

  static void Fields(auto& self, auto&& field) {
    field("user", self.user), field("groups", self.groups), field("key", self.key);
    field("lifetimeSeconds", self.lifetime_seconds);
  }
};

// Makes one component true. If it does not come up healthy, its last good state is put back. Once a change to
// a component with a good state has begun, the host finishes it even if the session ends.
struct Converge {
  static constexpr std::string_view kMethod = "converge";
  using Reply = Nothing;
  Stamp stamp;
  Component component;
  bool may_restart = false;      // Without it, a change that would restart a running service is refused.
  bool wait = true;              // Without it, the service is only started, and a later Converge settles it.
  std::string etcd_first_start;  // The content of kEtcdFirstStartFile.
  Values given;                  // By digest, what the component's `given` stands for.

  static void Fields(auto& self, auto&& field) {
    field("stamp", self.stamp), field("component", self.component), field("mayRestart", self.may_restart);
    field("wait", self.wait), field("etcdFirstStart", self.etcd_first_start), field("given", self.given);
  }
};
// How long a service has to become healthy.
inline constexpr int kHealthTimeoutSeconds = 240;

// Stops a component and takes it off the host. One that is not there is success.
struct Uninstall {
  static constexpr std::string_view kMethod = "uninstall";
  using Reply = Nothing;
  Stamp stamp;
  std::string component;

  static void Fields(auto& self, auto&& field) {
    field("stamp", self.stamp), field("component", self.component);
  }
};

// Stops these components' services, one after another and each in good order. They stay installed, but
// do not start at boot until they are next converged.
struct Stop {
  static constexpr std::string_view kMethod = "stop";
  using Reply = Nothing;
  Stamp stamp;
  std::vector<std::string> components;

  static void Fields(auto& self, auto&& field) {
    field("stamp", self.stamp), field("components", self.components);
  }
};

// Stops etcd and renames its data folder. Gives the new name, or nothing if there was no data.
struct SetEtcdDataAside {
  static constexpr std::string_view kMethod = "set-etcd-data-aside";
  using Reply = std::string;
  Stamp stamp;

  static void Fields(auto& self, auto&& field) { field("stamp", self.stamp); }
};

// Succeeds if the named components, or else all settled ones, are healthy and none is being changed.
struct CheckHealth {
  static constexpr std::string_view kMethod = "check-health";
  using Reply = Nothing;
  std::vector<std::string> components;

  static void Fields(auto& self, auto&& field) { field("components", self.components); }
};

// PEM. Without `trust` the call is plain HTTP.
struct Credentials {
  std::string trust, certificate, key;

  static void Fields(auto& self, auto&& field) {
    field("trust", self.trust), field("certificate", self.certificate), field("key", self.key);
  }
};

// A call that the host makes with its own credentials. That is how the operator reaches etcd and the API.
struct Http {
  static constexpr std::string_view kMethod = "http";
  struct Reply {
    int status = 0;
    std::string body;

    static void Fields(auto& self, auto&& field) { field("status", self.status), field("body", self.body); }
  };
  Endpoint endpoint;
  std::string method = "GET";
  std::string target;
  std::string content_type;
  std::string body;
  std::optional<Credentials> credentials;  // In place of the endpoint's, for an etcd that is not ours.
  std::string accept;

  static void Fields(auto& self, auto&& field) {
    field("endpoint", self.endpoint), field("method", self.method), field("target", self.target);
    field("contentType", self.content_type), field("body", self.body), field("credentials", self.credentials);
    field("accept", self.accept);
  }
};

// The last `lines` of the journal for these units, or with a cursor all that came after it.
struct ReadLogs {
  static constexpr std::string_view kMethod = "read-logs";
  struct Reply {
    std::string text;
    std::string cursor;

    static void Fields(auto& self, auto&& field) { field("text", self.text), field("cursor", self.cursor); }
  };
  std::vector<std::string> units;
  int lines = 100;
  std::string cursor;

  static void Fields(auto& self, auto&& field) {
    field("units", self.units), field("lines", self.lines), field("cursor", self.cursor);
  }
};

// What a failure shows of a component's log.
ReadLogs LastLogLinesOf(std::string_view component);
// The reply as the end of an error message.
std::string Excerpt(const ReadLogs& request, const ReadLogs::Reply& reply);

// Removes all that Slipway put on the host, unless it belongs to another cluster.
struct Reset {
  static constexpr std::string_view kMethod = "reset";
  using Reply = Nothing;
  std::string cluster_id;
  std::string host;             // If given, a host that is enrolled under another name refuses.
  bool keep_etcd_data = false;  // It is moved aside instead of removed.
  Deadline deadline = 0;

  static void Fields(auto& self, auto&& field) {
    field("clusterId", self.cluster_id), field("host", self.host), field("keepEtcdData", self.keep_etcd_data);
    field("deadline", self.deadline);
  }
};

}  // namespace slipway::model
