// The signers make the backups, since only they have every key.
#include <fcntl.h>
#include <unistd.h>

#include "backup/job.h"
#include "base/text.h"
#include "model/traits.h"
#include "node/host_store.h"
#include "node/pki/identity.h"
#include "node/pki/signer.h"
#include "node/upkeep/upkeep.h"

namespace slipway::node {
namespace {

constexpr Duration kLongestBackup = 2h;
constexpr std::int64_t kLongestStaggerSeconds = 600;
constexpr size_t kPieceSize = size_t{3} << 20;

net::ProxySettings ProxyOf(Files& files) {
  std::map<std::string, std::string> variables;
  for (const std::string& line : Lines(files.Read(std::string(model::kUpkeepProxyFile)).ValueOr("")))
    variables[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  return {variables["HTTPS_PROXY"], variables["HTTP_PROXY"], variables["NO_PROXY"]};
}

// The record and the keys are read together, so that no rotation comes between.
Result<backup::Job> DescribeJob(const System& system, const model::BackupConfig& config,
                                const Context& context) {
  HostStore store(system.files);
  TRY_ASSIGN(const auto guard, store.Exclusive(context));
  backup::Job job{.config = config, .proxy = ProxyOf(system.files)};
  TRY_ASSIGN(job.payload.record, LoadRecord(system.files));
  TRY_ASSIGN(job.payload.values, store.StoredValues());
  TRY_ASSIGN(job.signer, ReadIdentityKey(system.files));
  TRY_ASSIGN(job.note, LoadBackupNote(system.files));
  const model::Record& record = job.payload.record;
  if (record.stamp.phase != model::Phase::kFounded || record.restore)
    return Unavailable("the cluster is still being created or restored");
  job.manifest = {.cluster_name = record.stamp.cluster_name,
                  .cluster_id = record.stamp.cluster_id,
                  .made_at = context.clock().UnixSeconds(),
                  .versions = record.catalog.versions,
                  .epoch = record.stamp.epoch};
  // During an upgrade the record already has newer ones.
  for (const auto& [release, component] : model::kDataWriters) {
    TRY_ASSIGN(const StoredComponent stored, store.LoadComponent(std::string(component)));
    if (const auto version = stored.good ? VersionOf(*stored.good) : std::nullopt)
      job.manifest.versions[std::string(release)] = version->ToString();
  }
  const std::string identity = job.signer.public_key().ToPem();
  for (const model::Peer& peer : record.Peers()) {
    if (peer.identity == identity) job.manifest.made_by = peer.name;
    if (peer.signs && job.manifest.made_by.empty())
      job.stagger_seconds += std::min(kLongestStaggerSeconds, config.interval_seconds / 2);
  }
  if (job.manifest.made_by.empty()) return Refused("the record does not have this host's identity key");
  return job;
}

// The host's own first.
std::vector<HostPort> MembersFor(const backup::Job& job) {
  std::vector<HostPort> members;
  for (const auto& [name, recorded] : job.payload.record.hosts) {
    if (!recorded.host.Has(model::Role::kEtcd) || recorded.retired) continue;
    members.insert(name == job.manifest.made_by ? members.begin() : members.end(),
                   recorded.host.At(model::kEtcdClientPort));
  }
  return members;
}

Result<backup::JobResult> BackUp(const System& system, const model::BackupConfig& config,
                                 const std::optional<model::MakeBackup>& asked, std::int64_t watching_since,
                                 const Context& outer) {
  const Context context = outer.WithTimeout(kLongestBackup);
  TRY_ASSIGN(const auto guard, system.files.Lock("scratch", context));
  TRY_ASSIGN(backup::Job job, DescribeJob(system, config, context));
  job.only_if_due = !asked;
  job.watching_since = watching_since;
  for (const auto& [component, version] : asked.value_or(model::MakeBackup()).versions)
    job.manifest.versions[component] = version;
  backup::JobResult result = system.machine.RunBackup(job, MembersFor(job), context);
  TRY(outer.Check());
  for (const std::string& line : result.done) system.machine.Log(model::kRenewer, line);
  if (result.note != job.note) TRY(HostStore(system.files).Save(model::BackupNote::kFile, result.note));
  const bool is_off_hosts = asked && !result.done.empty() && result.note.off_hosts_at == job.manifest.made_at;
  if (!result.note.problem.empty() && !is_off_hosts) return Refused("{}", result.note.problem);
  return result;
}

}  // namespace

Result<model::BackupNote> LoadBackupNote(Files& files) {
  TRY_ASSIGN(const auto note, HostStore(files).Load<model::BackupNote>(model::BackupNote::kFile));
  return note.value_or(model::BackupNote());
}

Result<model::BackupNote> MakeBackup(const System& system, const model::MakeBackup& request,
                                     const Context& context) {
  TRY_ASSIGN(const model::UpkeepConfig config, LoadUpkeep(system.files));
  if (!config.backup) return Refused("it has not been set up for backups; run `slipway apply`");
  TRY_ASSIGN(const backup::JobResult result, BackUp(system, *config.backup, request, 0, context));
  return result.note;
}

Result<std::int64_t> BackUpIfDue(const System& system, std::int64_t watching_since, const Context& context) {
  TRY_ASSIGN(const model::UpkeepConfig config, LoadUpkeep(system.files));
  if (!config.backup || config.backup->interval_seconds == 0) return std::numeric_limits<std::int64_t>::max();
  TRY_ASSIGN(const backup::JobResult result,
             BackUp(system, *config.backup, std::nullopt, watching_since, context));
  return result.next_due;
}

Result<std::string> ReadBackupPiece(const model::ReadBackupPiece& request) {
  if (!request.path.ends_with(".tar.age")) return Refused("{} is not a backup", request.path);
  const Fd file(open(request.path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string piece(kPieceSize, '\0');
  const ssize_t count = file.valid() ? pread(file.get(), piece.data(), piece.size(), request.offset) : -1;
  if (count < 0) return SystemError("cannot read " + request.path);
  return Base64(std::string_view(piece).substr(0, static_cast<size_t>(count)));
}

}  // namespace slipway::node
