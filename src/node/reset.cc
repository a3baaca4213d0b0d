#include "node/reset.h"

#include "base/text.h"
#include "node/etcd_data.h"
#include "node/holder.h"
#include "node/host_store.h"
#include "node/leftovers.h"
#include "node/originals.h"
#include "node/uninstall.h"

namespace slipway::node {
namespace {

using Components = std::map<std::string, StoredComponent>;

bool Has(const Components& components, std::string_view name) {
  return components.contains(std::string(name));
}

std::vector<std::string> UnitsToStop(const Components& components, bool disks) {
  std::vector<std::string> units;
  for (const auto& [name, stored] : components) {
    if (name.starts_with(model::kDiskPrefix) == disks && HasUnit(stored) && !stored.was_running)
      units.push_back(model::UnitOf(name));
  }
  return units;
}

Status StopAllButDisks(const System& system, const Components& components, const Context& context) {
  // If this is cut short, nothing may come up at the next boot with its data gone.
  for (const auto& [name, stored] : components) {
    if (!name.starts_with(model::kDiskPrefix)) TRY(Disable(system.files, stored));
  }
  // The API server would otherwise wait for an etcd that has already stopped.
  if (Has(components, model::kApiServer))
    TRY(system.services.Stop({model::UnitOf(model::kApiServer)}, context));
  TRY(system.services.Stop(UnitsToStop(components, false), context));
  return Has(components, model::kContainerd) ? system.machine.RemovePods(context) : Status();
}

Status RemoveFiles(const System& system, const Components& components, const Context& context) {
  TRY_ASSIGN(const Originals originals, LoadOriginals(system.files));
  for (const auto& [name, stored] : components) {
    const model::Component outline = OutlineOf(name);
    for (const model::Component* state : stored.damaged ? std::vector{&outline} : stored.States()) {
      for (const auto& [path, owned] : OwnedPaths(*state)) {
        if (!owned.foreign && !originals.files.contains(path)) TRY(system.files.Remove(path));
      }
    }
  }
  for (const auto& [path, original] : originals.files) TRY(PutBack(system.files, path, original));
  for (const auto& [name, value] : originals.sysctls) {
    // Whatever else has come to route through this host would be cut off.
    const bool routes = name == "net.ipv4.ip_forward" || name == "net.ipv6.conf.all.forwarding" ||
                        name.starts_with("net.bridge.bridge-nf-call-");
    if (!routes) TRY(PutBackSysctl(system.machine, name, value));
  }
  return system.services.Reload(context);
}

Status RemoveComponents(const System& system, const model::Reset& request, const std::string& etcd_folder,
                        const Context& context) {
  TRY_ASSIGN(const Components components, HostStore(system.files).LoadComponents());
  if (components.empty()) return {};
  TRY(StopAllButDisks(system, components, context));
  const bool has_etcd = Has(components, model::kEtcd);
  if (has_etcd && request.keep_etcd_data) TRY(SetEtcdDataAside(system, etcd_folder, context));
  if (has_etcd && !request.keep_etcd_data) TRY(RemoveEtcdData(system.files, etcd_folder));
  TRY(system.files.Remove(std::string(model::kSignerKeysFile)));
  const std::vector<std::string> disks = UnitsToStop(components, true);
  if (!disks.empty()) TRY(system.services.Stop(disks, context));

  std::vector<std::string_view> folders;
  if (has_etcd && !request.keep_etcd_data && etcd_folder == model::kEtcdDataFolder)
    folders.push_back(model::kEtcdDataFolder);
  for (const auto& entry : components)
    std::ranges::copy(DataFoldersOf(entry.first), std::back_inserter(folders));
  TRY(RemoveDataFolders(system, folders, !disks.empty()));
  TRY(RemoveFiles(system, components, context));
  for (const auto& [name, stored] : components) {
    if (stored.was_running) TRY(ResumeOriginalUnit(system.services, name, context));
  }
  return {};
}

}  // namespace

Status Reset(const System& system, const model::Reset& request, const Context& context) {
  HostStore store(system.files);
  TRY_ASSIGN(const auto enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
  TRY_ASSIGN(const auto record, store.Load<model::Record>(HostStore::kRecord));
  if (enrolment) TRY(CheckCluster(enrolment->stamp, request.cluster_id));
  if (record) TRY(CheckCluster(record->stamp, request.cluster_id));
  if (enrolment && !request.host.empty() && enrolment->host != request.host)
    return Refused("the host is enrolled as {}, not as {}", enrolment->host, request.host);
  TRY(RemoveComponents(system, request, EtcdFolderOf(enrolment), context));
  TRY(system.files.Remove(std::string(model::kSignerKeysFile)));
  // Keys that were set aside, and a mount that no component knows of, are left.
  const std::string signers(model::kSignerFolder);
  if (system.files.List(signers).ValueOr({signers}).empty()) TRY(system.files.Remove(signers));
  TRY(ForgetReleasedLock(system.files, context));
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
