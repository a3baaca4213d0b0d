#include "node/reset.h"

#include "base/text.h"
#include "model/kernel_files.h"
#include "node/edits.h"
#include "node/host_store.h"

namespace slipway::node {
namespace {

// What each component writes by itself while it runs.
const std::map<std::string_view, std::vector<std::string_view>>& DataFolders() {
  static const std::map<std::string_view, std::vector<std::string_view>> folders{
      {model::kEtcd, {model::kEtcdDataFolder}},
      {model::kContainerd, {model::kContainerdDataFolder, "/run/containerd"}},
      {model::kPodNetwork, {model::kPodAddressFolder}},
      {model::kKubelet, {"/var/lib/kubelet", "/var/log/pods", "/var/log/containers"}},
  };
  return folders;
}

// What a component puts outside Slipway's own folders, for when its note is too damaged to say.
model::Component OutlineOf(const std::string& name) {
  model::Component outline{.name = name};
  if (name == model::kBase) {
    outline.files = {{std::string(model::kSysctlFile)}, {std::string(model::kModulesFile)}};
  } else if (name != model::kCni) {
    outline.files = {{model::In(model::kUnitFolder, outline.unit())}};
    outline.service.emplace();
  }
  return outline;
}

Status RemoveComponents(const System& system, HostStore& store, const Context& context) {
  TRY_ASSIGN(const auto names, store.ComponentNames());
  if (names.empty()) return {};
  std::vector<std::string> units;
  std::vector<std::string> paths;
  for (const std::string& name : names) {
    TRY_ASSIGN(const StoredComponent stored, store.LoadComponent(name));
    for (const auto* state : {&stored.good, &stored.pending}) {
      if (!*state) continue;
      for (const auto& owned : OwnedPaths(**state)) paths.push_back(owned.first);
    }
    const model::Component outline = OutlineOf(name);
    for (const auto& owned : OwnedPaths(outline)) paths.push_back(owned.first);
    if (outline.service) units.push_back(outline.unit());
    if (DataFolders().contains(name))
      paths.insert(paths.end(), DataFolders().at(name).begin(), DataFolders().at(name).end());
  }
  // The API server would otherwise wait for an etcd that has already stopped.
  if (Contains(names, model::kApiServer))
    TRY(system.services.Stop({model::UnitOf(model::kApiServer)}, context));
  TRY(system.services.Stop(units, context));
  if (Contains(names, model::kContainerd)) TRY(system.machine.RemovePods(context));
  for (const std::string& path : paths) TRY(system.files.Remove(path));
  return system.services.Reload(context);
}

}  // namespace

Status Reset(const System& system, const model::Reset& request, const Context& context) {
  HostStore store(system.files);
  TRY_ASSIGN(const auto enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
  TRY_ASSIGN(const auto record, store.Load<model::Record>(HostStore::kRecord));
  if (enrolment) TRY(CheckCluster(enrolment->stamp, request.cluster_id));
  if (record) TRY(CheckCluster(record->stamp, request.cluster_id));
  TRY(RemoveComponents(system, store, context));
  TRY(system.files.Remove(std::string(model::kConfigFolder)));
  TRY(system.files.Remove(std::string(model::kInstallFolder)));
  TRY_ASSIGN(const auto stored, ListOrNothing(system.files, model::kStateFolder));
  for (const std::string& name : stored) {
    if (name != HostStore::kEnrolment && name != HostStore::kRecord)
      TRY(system.files.Remove(HostStore::PathOf(name)));
  }
  return system.files.Remove(std::string(model::kStateFolder));
}

}  // namespace slipway::node
