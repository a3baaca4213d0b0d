// Finding a cluster's backups, fetching one, and the key that opens it.
#pragma once

#include "apply/apply.h"
#include "backup/retention.h"
#include "base/files.h"
#include "cli/cluster.h"
#include "cli/options.h"

namespace slipway::cli {

struct FoundBackup {
  backup::Stored stored;
  bool in_bucket = false;
  std::vector<std::string> hosts;  // Those that have it in their folder.
};

struct BackupListing {
  std::vector<FoundBackup> backups;   // The newest first.
  std::vector<std::string> problems;  // Of the stores that could not be listed.
  bool bucket_failed = false;
};

// The bucket is read from this computer, and the folders over SSH.
Result<BackupListing> FindBackups(const spec::Spec& spec, const Cluster& cluster, const Context& context);

// The one that the options name, or else the newest, with its keys. Unless it is a file on this computer
// already, it is fetched into `scratch`, still encrypted.
Result<apply::BackupFile> ObtainBackup(const Options& options, const spec::Spec& spec, const Cluster& cluster,
                                       const ScratchFolder& scratch, const Context& context);

// Where `init` puts the secret key, and where it is looked for.
std::string UsualKeyPath(const std::string& cluster_file, const std::string& cluster_name);
Result<std::vector<crypto::AgeIdentity>> ReadKeyFile(const std::string& path);

}  // namespace slipway::cli
