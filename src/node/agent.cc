#include "node/agent.h"

#include <algorithm>
#include <mutex>

#include "backup/store.h"
#include "crypto/digest.h"
#include "model/helm.h"
#include "node/adoption/keys.h"
#include "node/adoption/programs.h"
#include "node/adoption/survey.h"
#include "node/adoption/takeover.h"
#include "node/epoch.h"
#include "node/etcd_data.h"
#include "node/health.h"
#include "node/holder.h"
#include "node/host_store.h"
#include "node/inspect.h"
#include "node/pki/identity.h"
#include "node/pki/leaves.h"
#include "node/pki/signer.h"
#include "node/reconciler.h"
#include "node/reset.h"
#include "node/uninstall.h"
#include "node/upkeep/upkeep.h"

namespace slipway::node {

class Agent::Handlers {
 public:
  explicit Handlers(System system) : system_(system) {}

  Result<doc::Value> Handle(std::string_view method, const doc::Value& arguments, std::string_view body,
                            const Context& context) {
    using namespace model;
    return Dispatch<ReadClock, model::Inspect, model::Identify, model::DropKeys, Lock, Unlock, WriteRecord,
                    WritePermit, ReadValues, Enrol, PutArtifact, Sign, model::RequestLeaves,
                    model::InstallLeaves, SignUser, model::Converge, model::Uninstall, model::Stop,
                    model::SetEtcdDataAside, model::CheckHealth, Http, ReadLogs, model::Reset,
                    model::MakeBackup, ListBackupFolder, model::ReadBackupPiece, model::SalvageEtcd,
                    model::EndEpoch, model::RestoreEtcd, AskReboot, Reboot, RunHelm, model::SurveyHost,
                    model::SurveyCluster, model::ReadInheritedKeys, model::TakeOver, model::GiveBack,
                    model::ConvergeUnderDetour>(method, arguments, {body, context});
  }

  void Disconnect(const Context& context) {
    const std::scoped_lock held(mutex_);
    disconnected_ = true;
    // A lock that cannot be released lapses by itself.
    for (const std::string& owner : lock_owners_) std::ignore = ReleaseLock(system_.files, owner, context);
  }

 private:
  struct Call {
    std::string_view body;
    const Context& context;
  };
  struct Incoming {
    std::unique_ptr<Upload> upload;
    crypto::Hasher hasher;
    std::int64_t size = 0;
  };

  template <class Request, class... Others>
  Result<doc::Value> Dispatch(std::string_view method, const doc::Value& arguments, const Call& call) {
    if (method == Request::kMethod) {
      TRY_ASSIGN(const Request request, doc::Decode<Request>(arguments).Within(method));
      const auto reply = Answer(request, call);
      TRY(reply);
      if constexpr (std::is_same_v<typename Request::Reply, model::Nothing>) {
        return doc::Object();
      } else {
        return doc::Encode<typename Request::Reply>(*reply);
      }
    }
    if constexpr (sizeof...(Others) > 0) {
      return Dispatch<Others...>(method, arguments, call);
    } else {
      return Refused("the agent does not know the request '{}'", method);
    }
  }

  static Status CheckInTime(model::Deadline deadline, const Context& context) {
    if (deadline == 0 || context.clock().Wall().count() < deadline) return {};
    return Unavailable("the order came so late that its sender may have lost the cluster's lock");
  }

  static Result<std::int64_t> Answer(const model::ReadClock& /*request*/, const Call& call) {
    return call.context.clock().Wall().count();
  }
  Result<model::HostReport> Answer(const model::Inspect& request, const Call& call) {
    return Inspect(system_, request, call.context);
  }
  Result<std::string> Answer(const model::Identify& request, const Call& call) {
    return Identify(system_.files, request, call.context);
  }
  Status Answer(const model::DropKeys& request, const Call& call) {
    return DropKeys(system_.files, request, call.context);
  }
  Result<model::Lock::Reply> Answer(const model::Lock& request, const Call& call) {
    const std::scoped_lock held(mutex_);
    if (disconnected_) return Unavailable("the session has ended");
    lock_owners_.insert(request.owner);
    return TakeLock(system_.files, request, call.context);
  }
  Status Answer(const model::Unlock& request, const Call& call) {
    return ReleaseLock(system_.files, request.owner, call.context);
  }
  Status Answer(const model::WriteRecord& request, const Call& call) {
    return StoreRecord(system_, request, call.context);
  }
  Status Answer(const model::WritePermit& request, const Call& call) {
    return StorePermit(system_.files, request, call.context);
  }
  Result<model::Sign::Reply> Answer(const model::Sign& request, const Call& call) {
    TRY_ASSIGN(const model::Record record, LoadRecord(system_.files));
    return SignForHost(system_, record, request, call.context);
  }
  Result<model::Sign> Answer(const model::RequestLeaves& request, const Call& call) {
    return RequestLeaves(system_.files, request, call.context);
  }
  Status Answer(const model::InstallLeaves& request, const Call& call) {
    return InstallLeaves(system_.files, request, call.context);
  }
  Result<model::SignUser::Reply> Answer(const model::SignUser& request, const Call& call) {
    return SignForUser(system_, request, call.context);
  }
  Status Answer(const model::Converge& request, const Call& call) {
    return Converge(system_, request, call.context);
  }
  Status Answer(const model::Uninstall& request, const Call& call) {
    return Uninstall(system_, request, call.context);
  }
  Status Answer(const model::Stop& request, const Call& call) { return Stop(system_, request, call.context); }
  Status Answer(const model::CheckHealth& request, const Call& call) {
    return CheckHealth(system_, request, call.context);
  }
  Result<model::ReadLogs::Reply> Answer(const model::ReadLogs& request, const Call& call) {
    return system_.services.Logs(request, call.context);
  }
  Status Answer(const model::Reset& request, const Call& call) {
    TRY(CheckInTime(request.deadline, call.context));
    return Reset(system_, request, call.context);
  }
  Result<model::BackupNote> Answer(const model::MakeBackup& request, const Call& call) {
    return MakeBackup(system_, request, call.context);
  }
  static Result<model::ListBackupFolder::Reply> Answer(const model::ListBackupFolder& request,
                                                       const Call& call) {
    return backup::FolderStore(request.folder)->List(call.context);
  }
  static Result<std::string> Answer(const model::ReadBackupPiece& request, const Call& /*call*/) {
    return ReadBackupPiece(request);
  }
  Status Answer(const model::SalvageEtcd& request, const Call& call) {
    return SalvageEtcd(system_, request, call.context);
  }
  Status Answer(const model::EndEpoch& request, const Call& call) {
    return EndEpoch(system_, request, call.context);
  }
  Status Answer(const model::RestoreEtcd& request, const Call& call) {
    return RestoreEtcd(system_, request, call.context);
  }
  Status Answer(const model::AskReboot& request, const Call& /*call*/) {
    return system_.files.Write(std::string(model::kRebootMarkFile), doc::ToJson(doc::Encode(request.round)),
                               0644);
  }
  Status Answer(const model::Reboot& request, const Call& call) {
    TRY(CheckInTime(request.deadline, call.context));
    if (!system_.files.Stat(std::string(model::kRebootMarkFile)).ok()) return {};
    return OrderReboot(system_, call.context.Detached().WithTimeout(1min));
  }

  Result<model::InheritedHost> Answer(const model::SurveyHost& /*request*/, const Call& /*call*/) {
    return SurveyHost(system_.files);
  }
  Result<model::InheritedCluster> Answer(const model::SurveyCluster& /*request*/, const Call& call) {
    return SurveyCluster(system_, call.context);
  }
  Result<model::Values> Answer(const model::ReadInheritedKeys& /*request*/, const Call& /*call*/) {
    TRY_ASSIGN(const model::InheritedHost host, FindPrograms(system_.files));
    return ReadInheritedKeys(system_.files, host);
  }
  Status Answer(const model::TakeOver& request, const Call& call) {
    return TakeOver(system_, request, call.context);
  }
  Status Answer(const model::GiveBack& request, const Call& call) {
    return GiveBack(system_, request, call.context);
  }
  Status Answer(const model::ConvergeUnderDetour& request, const Call& call) {
    return ConvergeUnderDetour(system_, request, call.context);
  }

  Result<std::string> Answer(const model::RunHelm& request, const Call& call) {
    TRY(HostStore(system_.files).Admit(request.stamp, call.context));
    return system_.machine.RunHelm(request.arguments, request.input, call.context);
  }

  Result<model::Values> Answer(const model::ReadValues& request, const Call& /*call*/) {
    TRY_ASSIGN(model::Values values, HostStore(system_.files).StoredValues());
    std::erase_if(values,
                  [&](const auto& value) { return std::ranges::count(request.names, value.first) == 0; });
    return values;
  }

  Status Answer(const model::Enrol& request, const Call& call) {
    HostStore store(system_.files);
    TRY_ASSIGN(const auto guard, store.Exclusive(call.context));
    TRY_ASSIGN(const auto known, store.Load<model::Enrolment>(HostStore::kEnrolment));
    if (known) {
      TRY(CheckStamp(known->stamp, request.enrolment.stamp));
      if (known->host != request.enrolment.host)
        return Refused("the host is already enrolled as {}", known->host);
    }
    TRY(store.Save(HostStore::kEnrolment, request.enrolment));
    TRY(FollowPin(system_.files, request.identity));
    return store.AddValues(request.values);
  }

  Result<std::string> Answer(const model::SetEtcdDataAside& request, const Call& call) {
    TRY_ASSIGN(const auto guard, LockComponent(system_.files, model::kEtcd, call.context));
    TRY_ASSIGN(const auto enrolment, HostStore(system_.files).Admit(request.stamp, call.context));
    return SetEtcdDataAside(system_, EtcdFolderOf(enrolment), call.context);
  }

  Result<model::Http::Reply> Answer(model::Http request, const Call& call) {
    HostStore store(system_.files);
    TRY_ASSIGN(const model::Values values, store.Values());
    if (request.endpoint.leaf == model::kAgentApiLeaf) {
      // The API server may be bound to the host's own address alone.
      TRY_ASSIGN(const StoredComponent stored, store.LoadComponent(std::string(model::kApiServer)));
      const model::Component* server = stored.restart_owed && stored.good ? &*stored.good : stored.current();
      if (server != nullptr && server->service && server->service->health.endpoint)
        request.endpoint.address = server->service->health.endpoint->address;
      // One of kubeadm's has no certificate for loopback.
      TRY_ASSIGN(const auto enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
      if (server == nullptr && enrolment) request.endpoint.address.host = enrolment->address.ToString();
    }
    return SendAsHost(system_, values, request, call.context);
  }

  Status Answer(const model::PutArtifact& request, const Call& call) {
    if (!crypto::IsSha256(request.sha256)) return Refused("'{}' is not a digest", request.sha256);
    // Taken out while it is written to, so that a failure drops it and other uploads go on meanwhile.
    Incoming incoming;
    {
      const std::scoped_lock held(mutex_);
      auto entry = incoming_.extract(request.sha256);
      if (entry && request.offset > 0) incoming = std::move(entry.mapped());
    }
    if (request.offset != incoming.size) return Unavailable("the upload was interrupted");
    if (!incoming.upload) {
      TRY_ASSIGN(incoming.upload, BeginUpload(request));
    }
    TRY(incoming.upload->Append(call.body));
    incoming.hasher.Add(call.body);
    incoming.size += static_cast<std::int64_t>(call.body.size());
    if (!request.last) {
      const std::scoped_lock held(mutex_);
      incoming_.insert_or_assign(request.sha256, std::move(incoming));
      return {};
    }
    if (incoming.hasher.Finish() != request.sha256)
      return Refused("what arrived does not have the expected digest");
    TRY(incoming.upload->Commit());
    return request.snapshot_for != 0 ? Status()
                                     : HostStore(system_.files).NoteIntact(request.sha256, call.context);
  }

  Result<std::unique_ptr<Upload>> BeginUpload(const model::PutArtifact& request) {
    if (request.snapshot_for == 0)
      return system_.files.BeginUpload(model::In(model::kStoreFolder, request.sha256), 0755);
    TRY(system_.files.MakeFolder(std::string(model::kStateFolder), 0700));
    return system_.files.BeginUpload(model::StagedSnapshotPath(request.snapshot_for), 0600);
  }

  System system_;
  std::mutex mutex_;
  bool disconnected_ = false;
  std::set<std::string> lock_owners_;
  std::map<std::string, Incoming> incoming_;
};

Agent::Agent(System system) : handlers_(std::make_unique<Handlers>(system)) {}
Agent::~Agent() = default;

Result<doc::Value> Agent::Handle(std::string_view method, const doc::Value& arguments, std::string_view body,
                                 const Context& context) {
  return handlers_->Handle(method, arguments, body, context);
}

void Agent::Disconnect(const Context& context) { handlers_->Disconnect(context); }

}  // namespace slipway::node
