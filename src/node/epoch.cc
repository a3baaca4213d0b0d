#include "node/epoch.h"

#include "backup/etcd_tools.h"
#include "crypto/digest.h"
#include "node/etcd_data.h"
#include "node/host_store.h"
#include "node/reconciler.h"

namespace slipway::node {
namespace {

// Unlike HostStore::Admit, it leaves the host in its epoch.
Result<model::Enrolment> EnrolmentFor(Files& files, const model::Stamp& stamp) {
  TRY_ASSIGN(const auto enrolment, HostStore(files).Load<model::Enrolment>(HostStore::kEnrolment));
  if (!enrolment) return NotFound("the host is not enrolled in any cluster");
  TRY(CheckCluster(enrolment->stamp, stamp.cluster_id));
  return *enrolment;
}

}  // namespace

Status SalvageEtcd(const System& system, const model::SalvageEtcd& request, const Context& context) {
  TRY_ASSIGN(const auto guard, LockComponent(system.files, model::kEtcd, context));
  TRY_ASSIGN(const model::Enrolment enrolment, EnrolmentFor(system.files, request.stamp));
  TRY(CheckStamp(enrolment.stamp, request.stamp));
  TRY(system.services.Stop({model::UnitOf(model::kEtcd)}, context));
  TRY_ASSIGN(const auto scratch, system.files.Lock("scratch", context));
  return system.machine.SalvageSnapshot(model::In(EtcdFolderOf(enrolment), "member"),
                                        model::StagedSnapshotPath(request.stamp.epoch), context);
}

Status EndEpoch(const System& system, const model::EndEpoch& request, const Context& context) {
  for (const auto name : {model::kApiServer, model::kControllerManager, model::kScheduler, model::kEtcd}) {
    // An apply may take the host into the new epoch between any two.
    TRY_ASSIGN(const auto guard, LockComponent(system.files, name, context));
    const Result<model::Enrolment> enrolment = EnrolmentFor(system.files, request.stamp);
    if (enrolment.Is(ErrorKind::kNotFound)) return {};
    TRY(enrolment);
    if (enrolment->stamp.epoch >= request.stamp.epoch) return {};
    TRY_ASSIGN(const StoredComponent stored, HostStore(system.files).LoadComponent(std::string(name)));
    TRY_ASSIGN(const std::string run, system.services.Invocation(model::UnitOf(name), context));
    if (stored.current() == nullptr) continue;
    if (name == model::kEtcd) {
      TRY(SetEtcdDataAside(system, EtcdFolderOf(*enrolment), context));
    } else {
      // In good order, an API server would serve the old data for a while longer.
      TRY(run.empty() ? system.services.Stop({model::UnitOf(name)}, context)
                      : system.services.Kill(model::UnitOf(name), context));
    }
  }
  return system.files.Remove(HostStore::PathOf(HostStore::kPermit));
}

Status RestoreEtcd(const System& system, const model::RestoreEtcd& request, const Context& context) {
  Files& files = system.files;
  if (!crypto::IsSha256(request.etcdutl)) return Refused("'{}' is not a digest", request.etcdutl);
  TRY_ASSIGN(const auto guard, LockComponent(files, model::kEtcd, context));
  TRY_ASSIGN(const model::Enrolment enrolment, HostStore(files).Admit(request.stamp, context));
  TRY_ASSIGN(model::Values values, HostStore(files).StoredValues());
  // Each restore has a CA of its own, while the number of an epoch can come again once every host is lost.
  const std::string token = crypto::Sha256(values[TrustValue(model::Ca::kEtcd)]).substr(0, 32);
  const std::string folder = EtcdFolderOf(enrolment);
  const backup::Unpacking how{.etcdutl = model::In(model::kStoreFolder, request.etcdutl),
                              .snapshot = model::StagedSnapshotPath(request.stamp.epoch),
                              .folder = model::In(folder, "restoring"),
                              .name = enrolment.host,
                              .peer_url = HostPort{enrolment.address.ToString(), model::kEtcdPeerPort}.Url(),
                              .token = token,
                              .revision_bump = request.revision_bump};
  constexpr const char* kMark = "/member/slipway-restored";
  if (files.Read(folder + kMark).ValueOr("") != token) {
    if (!files.Stat(how.snapshot).ok())
      return Refused("the snapshot is no longer on this host; run `slipway restore` again");
    TRY(SetEtcdDataAside(system, folder, context));
    TRY(files.MakeFolder(folder, 0700));
    TRY(files.Remove(how.folder));
    TRY(system.machine.UnpackSnapshot(how, context));
    TRY(files.Write(how.folder + kMark, token, 0600));
    TRY(files.Rename(how.folder + "/member", folder + "/member"));
  }
  TRY(files.Remove(how.folder));
  return files.Remove(std::string(model::kRestoreFolder));
}

}  // namespace slipway::node
