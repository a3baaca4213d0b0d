// Making one backup, and putting it in the stores that are due for one.
#pragma once

#include "backup/payload.h"
#include "base/files.h"
#include "model/upkeep.h"
#include "net/proxy.h"

namespace slipway::backup {

struct Job {
  model::BackupConfig config;
  net::ProxySettings proxy;
  Manifest manifest;
  Payload payload;
  crypto::PrivateKey signer;
  bool only_if_due = false;
  // How much longer this host waits for a store that hosts share, so that one before it has filled that.
  std::int64_t stagger_seconds = 0;
  // When the host came up or was given this configuration. A store that was due already counts as due from
  // then.
  std::int64_t watching_since = 0;
  model::BackupNote note;  // As the last job left it.
};

struct JobResult {
  model::BackupNote note;
  std::int64_t next_due = 0;
  std::vector<std::string> done;  // For the log.
};

// Writes etcd's snapshot into the folder and gives its path.
using TakeSnapshot = std::function<Result<std::string>(const ScratchFolder&)>;

// A store that fails does not keep the backup from the other. Whatever goes wrong is in the note.
JobResult RunJob(const Job& job, const std::string& scratch_parent, const TakeSnapshot& take_snapshot,
                 const Context& context);

}  // namespace slipway::backup
