#include "node/leftovers.h"

#include "base/text.h"
#include "model/kernel_files.h"
#include "node/originals.h"

namespace slipway::node {
namespace {

void Spare(Leftovers& leftovers, const model::Component& owner) {
  for (const auto& owned : OwnedPaths(owner)) leftovers.paths.erase(owned.first);
  for (const auto& sysctl : owner.sysctls) leftovers.sysctls.erase(sysctl.first);
  for (const std::string& package : owner.packages) leftovers.packages.erase(package);
}

Status SpareOthers(Files& files, Leftovers& leftovers, const std::string& name) {
  TRY_ASSIGN(const auto components, HostStore(files).LoadComponents());
  for (const auto& [other, stored] : components) {
    if (other != name && stored.current() != nullptr) Spare(leftovers, *stored.current());
  }
  return {};
}

}  // namespace

Result<Leftovers> FindLeftovers(Files& files, const std::vector<const model::Component*>& earlier,
                                const model::Component& wanted) {
  Leftovers leftovers;
  for (const model::Component* state : earlier) {
    leftovers.paths.merge(OwnedPaths(*state));
    for (const auto& sysctl : state->sysctls) leftovers.sysctls.insert(sysctl.first);
    leftovers.packages.insert(state->packages.begin(), state->packages.end());
  }
  Spare(leftovers, wanted);
  // Services need one of these, whatever the file lists.
  for (const char* package : {"nftables", "iptables"}) leftovers.packages.erase(package);
  if (leftovers.empty()) return leftovers;
  TRY(SpareOthers(files, leftovers, wanted.name));
  TRY_ASSIGN(const Originals originals, LoadOriginals(files));
  std::erase_if(leftovers.paths, [&](const auto& entry) {
    return !originals.files.contains(entry.first) && (entry.second.foreign || !files.Stat(entry.first).ok());
  });
  return leftovers;
}

Status ClearLeftovers(const System& system, const std::string& name, Leftovers leftovers,
                      const Context& context) {
  if (leftovers.empty()) return {};
  TRY_ASSIGN(const auto guard, LockOriginals(system.files, context));
  TRY(SpareOthers(system.files, leftovers, name));
  TRY_ASSIGN(Originals originals, LoadOriginals(system.files));

  std::vector<std::string> packages = originals.absent_packages;
  std::erase_if(packages, [&](const std::string& package) { return !leftovers.packages.contains(package); });
  if (!packages.empty()) TRY(system.machine.RemovePackages(packages, context));
  size_t forgotten = 0;
  for (const std::string& package : packages) forgotten += std::erase(originals.absent_packages, package);
  for (const auto& [path, owned] : leftovers.paths) {
    if (originals.files.contains(path)) {
      TRY(PutBack(system.files, path, originals.files.at(path)));
      forgotten += originals.files.erase(path);
    } else if (!owned.foreign) {
      TRY(system.files.Remove(path));
    }
  }
  for (const std::string& sysctl : leftovers.sysctls) {
    if (!originals.sysctls.contains(sysctl)) continue;
    TRY(PutBackSysctl(system.machine, sysctl, originals.sysctls.at(sysctl)));
    forgotten += originals.sysctls.erase(sysctl);
  }
  return forgotten > 0 ? SaveOriginals(system.files, originals) : Status();
}

Status DropUnusedArtifacts(Files& files, const std::vector<model::Artifact>& artifacts) {
  if (artifacts.empty()) return {};
  std::set<std::string> unused;
  for (const model::Artifact& artifact : artifacts) unused.insert(artifact.sha256);
  TRY_ASSIGN(const auto components, HostStore(files).LoadComponents());
  for (const auto& [name, stored] : components) {
    for (const model::Component* state : stored.States()) {
      for (const model::Artifact& artifact : state->Artifacts()) unused.erase(artifact.sha256);
    }
  }
  for (const std::string& sha256 : unused) TRY(files.Remove(model::In(model::kStoreFolder, sha256)));
  return {};
}

model::Component OutlineOf(const std::string& name) {
  model::Component outline{.name = name};
  if (name == model::kBase) {
    outline.files = {{std::string(model::kSysctlFile)}, {std::string(model::kModulesFile)}};
  } else if (name != model::kCni && name != model::kAccess) {
    outline.files = {
        {.path = model::In(model::kUnitFolder, outline.unit()), .foreign = model::IsUsersUnit(name)}};
    outline.service.emplace();
  }
  return outline;
}

bool HasUnit(const StoredComponent& stored) {
  // A user's unit may have been started by a timer or a socket. A template is no unit that could be stopped.
  if (stored.current() != nullptr && model::IsUsersUnit(stored.current()->name)) {
    return stored.current()->name.find("@.") == std::string::npos;
  }
  if (stored.damaged) return OutlineOf(stored.current()->name).service.has_value();
  return std::ranges::any_of(stored.States(),
                             [](const model::Component* state) { return state->service.has_value(); });
}

std::vector<std::string_view> DataFoldersOf(std::string_view name) {
  if (name == model::kContainerd) return {model::kContainerdDataFolder, "/run/containerd"};
  if (name == model::kPodNetwork) return {model::kPodAddressFolder};
  if (name == model::kKubelet)
    return {"/var/lib/kubelet", "/var/log/pods", "/var/log/containers", model::kStaticPodFolder};
  return {};
}

Status RemoveDataFolders(const System& system, const std::vector<std::string_view>& folders,
                         bool spare_mounts) {
  for (const std::string_view name : folders) {
    const std::string folder(name);
    TRY_ASSIGN(const std::string source, system.machine.MountedOn(folder, ""));
    if (source.empty() || !spare_mounts) TRY(system.files.Remove(folder));
  }
  return {};
}

}  // namespace slipway::node
