// The agent's requests for backups, restores and reboots. Every one is safe to repeat.
#pragma once

#include <map>
#include <string>

#include "model/protocol.h"

namespace slipway::model {

// A signer makes one, as its own configuration says, and puts it in every store. It succeeds with a problem
// in its note if only the store off the hosts has taken it.
struct MakeBackup {
  static constexpr std::string_view kMethod = "make-backup";
  using Reply = BackupNote;
  std::map<std::string, std::string> versions;  // Those that run, where the record already has newer ones.

  static void Fields(auto& self, auto&& field) { field("versions", self.versions); }
};

// The names and sizes of a folder's files.
struct ListBackupFolder {
  static constexpr std::string_view kMethod = "list-backup-folder";
  using Reply = std::map<std::string, std::int64_t>;
  std::string folder;

  static void Fields(auto& self, auto&& field) { field("folder", self.folder); }
};

// The next few mebibytes of a backup, in base64. Empty at its end.
struct ReadBackupPiece {
  static constexpr std::string_view kMethod = "read-backup-piece";
  using Reply = std::string;
  std::string path;
  std::int64_t offset = 0;

  static void Fields(auto& self, auto&& field) { field("path", self.path), field("offset", self.offset); }
};

// Stops etcd, and makes the snapshot for the stamp's epoch from a copy of its data and its write-ahead log.
struct SalvageEtcd {
  static constexpr std::string_view kMethod = "salvage-etcd";
  using Reply = Nothing;
  Stamp stamp;

  static void Fields(auto& self, auto&& field) { field("stamp", self.stamp); }
};

// If the host is still in an earlier epoch than the stamp's, stops its etcd and control plane at once, and
// moves etcd's data aside.
struct EndEpoch {
  static constexpr std::string_view kMethod = "end-epoch";
  using Reply = Nothing;
  Stamp stamp;

  static void Fields(auto& self, auto&& field) { field("stamp", self.stamp); }
};

// Makes the epoch's snapshot the data of an etcd whose only member is this host's.
struct RestoreEtcd {
  static constexpr std::string_view kMethod = "restore-etcd";
  using Reply = Nothing;
  Stamp stamp;
  std::int64_t revision_bump = 0;
  std::string etcdutl;  // Its digest.

  static void Fields(auto& self, auto&& field) {
    field("stamp", self.stamp), field("revisionBump", self.revision_bump), field("etcdutl", self.etcdutl);
  }
};

// Leaves a mark that a reboot removes.
struct AskReboot {
  static constexpr std::string_view kMethod = "ask-reboot";
  using Reply = Nothing;
  std::map<std::string, std::string> round;  // As in HostReport.

  static void Fields(auto& self, auto&& field) { field("round", self.round); }
};

// Shuts down in good order and boots, if the mark is still there. The reply may never come.
struct Reboot {
  static constexpr std::string_view kMethod = "reboot";
  using Reply = Nothing;
  Deadline deadline = 0;

  static void Fields(auto& self, auto&& field) { field("deadline", self.deadline); }
};

// What a node that wants to reboot by itself asks a control-plane host, again and again. It succeeds once the
// node has its turn and is drained or, with `done`, once it is Ready and uncordoned.
struct RebootTurn {
  static constexpr std::string_view kMethod = "reboot-turn";
  struct Reply {
    bool has_turn = false;
    std::string waiting_for;  // Empty once nothing is left to wait for.

    static void Fields(auto& self, auto&& field) {
      field("hasTurn", self.has_turn), field("waitingFor", self.waiting_for);
    }
  };
  bool done = false;
  std::string boot_id;
  std::string max_unavailable;

  static void Fields(auto& self, auto&& field) {
    field("done", self.done), field("bootId", self.boot_id), field("maxUnavailable", self.max_unavailable);
  }
};

}  // namespace slipway::model
