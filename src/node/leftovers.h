// What a component put on the host and no longer wants, and taking it away.
#pragma once

#include <set>

#include "node/edits.h"
#include "node/host_store.h"

namespace slipway::node {

struct Leftovers {
  std::map<std::string, OwnedPath> paths;
  std::set<std::string> sysctls;
  std::set<std::string> packages;

  bool empty() const { return paths.empty() && sysctls.empty() && packages.empty(); }
};

// What `earlier` states have, and neither `wanted` nor another component does. Changes nothing.
Result<Leftovers> FindLeftovers(Files& files, const std::vector<const model::Component*>& earlier,
                                const model::Component& wanted);
// Removes them or puts their originals back, except what a component other than `name` has taken meanwhile.
Status ClearLeftovers(const System& system, const std::string& name, Leftovers leftovers,
                      const Context& context);

// Removes from the store those that no stored state uses.
Status DropUnusedArtifacts(Files& files, const std::vector<model::Artifact>& artifacts);

// What a component puts outside Slipway's own folders, for when its note is too damaged to say.
model::Component OutlineOf(const std::string& name);
bool HasUnit(const StoredComponent& stored);

// What a component other than etcd writes by itself while it runs.
std::vector<std::string_view> DataFoldersOf(std::string_view name);
// With `spare_mounts`, one that is a mount is left as it is: it may be a data disk.
Status RemoveDataFolders(const System& system, const std::vector<std::string_view>& folders,
                         bool spare_mounts);

}  // namespace slipway::node
