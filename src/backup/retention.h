// Naming backups, finding one cluster's in a store, and letting old ones go.
#pragma once

#include <vector>

#include "backup/archive.h"
#include "backup/store.h"

namespace slipway::backup {

// "NAME_ID_20270131T093000Z.tar.age", with "_e2" after the time in epoch 2 and so on. A store is read without
// a key, so the name says whose it is and when.
std::string NameFor(const Manifest& manifest);

struct Stored {
  std::string name;
  std::string cluster_id;
  std::int64_t made_at = 0;
  std::int64_t size = 0;
  std::int64_t epoch = 1;
};

// Those of every cluster that has had this name, the newest first.
Result<std::vector<Stored>> ListBackups(Store& store, const std::string& cluster_name,
                                        const Context& context);

// Stores the backup at `path`. Only once the store lists it whole are this cluster's others removed, but for
// the newest `keep` - 1 and any that are dated after it or of a later epoch. Those of earlier epochs go
// first. Gives the names of those that went.
Result<std::vector<std::string>> Deposit(Store& store, const std::string& path, const Manifest& manifest,
                                         size_t keep, const Context& context);

}  // namespace slipway::backup
