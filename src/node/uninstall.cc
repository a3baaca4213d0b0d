#include "node/uninstall.h"

#include "base/text.h"
#include "node/access.h"
#include "node/given.h"
#include "node/leftovers.h"
#include "node/originals.h"
#include "node/pki/leaves.h"
#include "node/reconciler.h"

namespace slipway::node {
namespace {

// A unit whose unmount failed is inactive all the same, and only a new start lets it try again.
Status Unmount(const System& system, const model::Component& component, const Context& context) {
  const model::Disk& disk = *component.disk;
  const auto mounted = [&]() -> Result<bool> {
    TRY_ASSIGN(const std::string source, system.machine.MountedOn(disk.folder, disk.device));
    return source == disk.device;
  };
  if (mounted().ValueOr(false)) {
    TRY(system.services.Restart(component.unit(), context));
    TRY(system.services.Stop({component.unit()}, context));
  }
  TRY_ASSIGN(const bool still, mounted());
  return still ? Refused("{} is still mounted on {}; stop what uses it, and apply again", disk.device,
                         disk.folder)
               : Status();
}

// Pods outlive both the kubelet and containerd, so they go with the last of the two.
Status RemovePodsIfLast(const System& system, const std::string& name, const Context& context) {
  if (name != model::kKubelet && name != model::kContainerd) return {};
  TRY_ASSIGN(const auto names, HostStore(system.files).ComponentNames());
  if (Contains(names, model::kKubelet) && Contains(names, model::kContainerd)) return {};
  TRY(system.machine.RemovePods(context));
  TRY(RemoveDataFolders(system, DataFoldersOf(model::kKubelet), true));
  return RemoveDataFolders(system, DataFoldersOf(model::kContainerd), true);
}

Status RemoveLeaves(Files& files, const model::Component& component, const Context& context) {
  if (component.leaves.empty()) return {};
  TRY_ASSIGN(const auto guard, files.Lock("leaves", context));
  std::set<std::string> unused;
  for (const model::Leaf& leaf : component.leaves) unused.insert(leaf.name);
  TRY_ASSIGN(const auto components, HostStore(files).LoadComponents());
  for (const auto& [name, stored] : components) {
    if (name == component.name) continue;
    // What that one needs is not known.
    if (stored.damaged) return {};
    for (const model::Component* state : stored.States()) {
      for (const model::Leaf& leaf : state->leaves) unused.erase(leaf.name);
    }
  }
  for (const std::string& leaf : unused) TRY(RemoveLeaf(files, leaf));
  return {};
}

}  // namespace

Status Uninstall(const System& system, const model::Uninstall& request, const Context& context) {
  const std::string& name = request.component;
  // Of the two, each must know whether the other is gone.
  std::unique_ptr<Guard> pods;
  if (name == model::kKubelet || name == model::kContainerd) {
    TRY_ASSIGN(pods, system.files.Lock("pods", context));
  }
  TRY_ASSIGN(const auto guard, LockComponent(system.files, name, context));
  TRY(HostStore(system.files).Admit(request.stamp, context));
  return RemoveComponent(system, name, context);
}

Status RemoveComponent(const System& system, const std::string& name, const Context& context) {
  HostStore store(system.files);
  TRY_ASSIGN(const StoredComponent stored, store.LoadComponent(name));
  if (stored.current() == nullptr) return DropUnusedGiven(system.files, context);
  const model::Component outline = OutlineOf(name);
  const auto states = stored.damaged ? std::vector{&outline} : stored.States();

  if (HasUnit(stored) && !stored.was_running) TRY(system.services.Stop({model::UnitOf(name)}, context));
  bool reloads = false;
  std::vector<model::Artifact> artifacts;
  for (const model::Component* state : states) {
    if (state->disk) TRY(Unmount(system, *state, context));
    for (const auto& owned : OwnedPaths(*state)) reloads |= IsSystemds(owned.first);
    std::ranges::copy(state->Artifacts(), std::back_inserter(artifacts));
  }
  TRY_ASSIGN(Leftovers leftovers, FindLeftovers(system.files, states, {.name = name}));
  TRY(ClearLeftovers(system, name, std::move(leftovers), context));
  TRY(GrantAccess(system.files, states, {.name = name}));
  if (reloads) TRY(system.services.Reload(context));
  if (stored.was_running) TRY(ResumeOriginalUnit(system.services, name, context));
  if (name == model::kEtcd) TRY(system.files.Remove(std::string(model::kEtcdFirstStartFile)));
  TRY(RemovePodsIfLast(system, name, context));
  for (const model::Component* state : states) TRY(RemoveLeaves(system.files, *state, context));
  TRY(store.RemoveComponent(name));
  TRY(DropUnusedGiven(system.files, context));
  return DropUnusedArtifacts(system.files, artifacts);
}

Status Disable(Files& files, const StoredComponent& stored) {
  for (const model::Component* state : stored.States()) {
    if (model::IsUsersUnit(state->name)) continue;
    for (const std::string& link : EnablingLinks(*state)) TRY(files.Remove(link));
  }
  return {};
}

Status Stop(const System& system, const model::Stop& request, const Context& context) {
  HostStore store(system.files);
  for (const std::string& name : request.components) {
    TRY_ASSIGN(const auto guard, LockComponent(system.files, name, context));
    TRY(store.Admit(request.stamp, context));
    TRY_ASSIGN(const StoredComponent stored, store.LoadComponent(name));
    // The cluster goes on without it, and by the next boot may be too new for it.
    TRY(Disable(system.files, stored));
    if (HasUnit(stored)) TRY(system.services.Stop({model::UnitOf(name)}, context));
  }
  return {};
}

}  // namespace slipway::node
