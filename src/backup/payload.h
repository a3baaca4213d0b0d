// What a cluster's backup holds.
#pragma once

#include "backup/archive.h"
#include "model/record.h"

namespace slipway::backup {

inline constexpr std::string_view kSnapshotFile = "etcd.db";

// All but etcd's snapshot. The record has the cluster file.
struct Payload {
  model::Record record;
  model::Values values;
};

// `snapshot` is a path, or empty for none. Writing fails unless it has the checksum that etcd put at its end.
Result<std::vector<Content>> ContentsOf(const Payload& payload, const std::string& snapshot);

struct Opened {
  Manifest manifest;
  Payload payload;
};

// As ReadBackup, and it must hold every key that its record names. `snapshot` may be nullptr.
Result<Opened> OpenBackup(const std::string& path, const std::vector<crypto::AgeIdentity>& identities,
                          const Expected& expected, const Sink& snapshot, const Context& context);

}  // namespace slipway::backup
