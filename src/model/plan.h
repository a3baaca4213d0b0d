// A plan is a graph of steps, and a step is data. Neither holds a secret.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "doc/value.h"
#include "model/cloud.h"
#include "model/impact.h"
#include "model/record.h"

namespace slipway::model {

enum class Action {
  kRefuse,
  kCreateMachine,
  kStartMachine,
  kPreflight,
  kSendArtifacts,
  kWriteRecord,
  kEnrol,
  kIssueCertificates,
  kInstall,
  kUpdate,
  kStart,
  kRestart,
  kAwait,
  kFormEtcd,
  kJoinEtcd,
  kMarkFounded,
  kApplyObject,
  kDeleteObject,
  kConfigureNode,
  kAwaitNode,
  kAwaitDns,
  kPublishApi,
  kReleasePermit,
  kReset,
  kDeleteMachines,
  kUninstall,
  kCordon,
  kDrain,
  kStop,
  kLeaveEtcd,
  kRetire,
  kDeleteNode,
  kDeleteMachine,
  kForget,
  kDropKeys,
  kRotate,
  kRestartDns,
  kRewriteSecrets,
  kAwaitClients,
  kCheckDependants,
  kReissueTokens,
  kBackUp,
  kUncordon,
  kPause,
  kAskReboot,
  kReboot,
  kCompactEtcd,
  kDefragEtcd,
  kDisarmEtcd,
  kSendSnapshot,
  kSalvageEtcd,
  kEndEpoch,
  kRestoreEtcd,
  kCreateResource,
  kChangeResource,
  kDeleteResource,
  kResize,
  kInstallAddon,
  kUpdateAddon,
  kRemoveAddon,
  kTakeOver,
  kFinishAdoption,
};
constexpr std::array<std::string_view, 62> EnumNames(Action /*tag*/) {
  return {"refuse",
          "create-machine",
          "start-machine",
          "preflight",
          "send-artifacts",
          "write-record",
          "enrol",
          "issue-certificates",
          "install",
          "update",
          "start",
          "restart",
          "await",
          "form-etcd",
          "join-etcd",
          "mark-founded",
          "apply-object",
          "delete-object",
          "configure-node",
          "await-node",
          "await-dns",
          "publish-api",
          "release-permit",
          "reset",
          "delete-machines",
          "uninstall",
          "cordon",
          "drain",
          "stop",
          "leave-etcd",
          "retire",
          "delete-node",
          "delete-machine",
          "forget",
          "drop-keys",
          "rotate",
          "restart-dns",
          "rewrite-secrets",
          "await-clients",
          "check-dependants",
          "reissue-tokens",
          "back-up",
          "uncordon",
          "pause",
          "ask-reboot",
          "reboot",
          "compact-etcd",
          "defrag-etcd",
          "disarm-etcd",
          "send-snapshot",
          "salvage-etcd",
          "end-epoch",
          "restore-etcd",
          "create-resource",
          "change-resource",
          "delete-resource",
          "resize",
          "install-addon",
          "update-addon",
          "remove-addon",
          "take-over",
          "finish-adoption"};
}

// Checked at the moment that the step runs.
enum class Precondition { kPermit, kOthersFormQuorum, kAnotherApiServerReady };
constexpr std::array<std::string_view, 3> EnumNames(Precondition /*tag*/) {
  return {"permit", "others-form-quorum", "another-api-server-ready"};
}

struct Step {
  Action action = Action::kRefuse;
  std::optional<std::string> host;
  std::optional<std::string> target;  // A component, an add-on, or an object's path.
  Impact impact = Impact::kNone;
  std::string reason;
  std::vector<std::string> settings;  // The keys of the file that caused it.
  std::vector<std::string> details;   // For people: what changes.
  std::vector<std::string> drift;     // For people: what was found that no apply had left so, and is mended.
  std::vector<std::string> items;     // What it works on: digests, or names of leaves, values or hosts.
  std::vector<Precondition> preconditions;
  bool wait = true;                    // For a service: whether the step lasts until it is healthy.
  std::optional<Stage> stage;          // Of a rotation.
  std::optional<std::string> version;  // Of Kubernetes, if its component is not yet to run the file's.
  std::optional<int> wave;             // Of an upgrade. None may begin until all those before it have ended.
  std::string id;
  std::vector<std::string> after;  // IDs, all of earlier steps.

  // Whether it makes or changes one of a cloud's resources that is no host's.
  bool IsGround() const {
    return !host && (action == Action::kCreateResource || action == Action::kChangeResource);
  }
  // "restart kube-apiserver"
  std::string Title() const;
  static void Fields(auto& self, auto&& field) {
    field("action", self.action), field("host", self.host), field("target", self.target);
    field("impact", self.impact), field("reason", self.reason), field("settings", self.settings);
    field("details", self.details), field("items", self.items), field("preconditions", self.preconditions);
    field("wait", self.wait), field("id", self.id), field("after", self.after), field("drift", self.drift);
    field("stage", self.stage), field("version", self.version), field("wave", self.wave);
  }
};

struct Plan {
  static constexpr int kFormat = 1;

  std::vector<Step> steps;
  std::vector<Step> deferred;  // What `--only` leaves for a later apply.
  std::vector<std::string> warnings;
  std::map<std::string, std::string> unreachable;  // Hosts that are left as they are, and why.
  // The steps only start machines, and what those need can be planned only once they run.
  bool partial = false;
  std::optional<Stamp> basis;  // Of the record that it was made from.
  // What write-record writes, less what is made only then: a new cluster's ID and keys, and hosts'
  // identities.
  Record record;
  std::optional<Rotation> rotation;  // What its `rotate` steps replace.
  std::optional<Stage> stage;        // That of the steps that are added from now on.
  std::string id_prefix;             // Likewise, for a second round through the same hosts.
  std::optional<MonthlyCost> cost;
  bool crosses_minors = false;  // It takes the control plane through more than one minor version.
  bool mends_etcd = false;      // A host counts as healthy if its etcd is, since the API may be down.
  std::string held_back;        // Why the steps stop short of the rotation's end.

  Impact impact() const;
  bool forbidden() const { return impact() == Impact::kForbidden; }
  // Appends the step, gives it an ID and returns that.
  std::string Add(Step step);
  // What `plan -o json` prints and `plan --out` saves.
  doc::Value ToValue() const;
};

}  // namespace slipway::model
