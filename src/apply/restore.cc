// Preparing a restore, and the steps that only a restore has.
#include "plan/restore.h"

#include "apply/effects.h"
#include "backup/payload.h"
#include "base/text.h"
#include "base/units.h"
#include "crypto/digest.h"
#include "model/keys.h"
#include "model/recovery_protocol.h"
#include "observe/observe.h"
#include "plan/plan.h"
#include "plan/skew.h"
#include "render/layout.h"
#include "render/versions.h"

namespace slipway::apply {
namespace {

constexpr Duration kSnapshotTimeout = 60min;
constexpr Duration kStopTimeout = 10min;

// Anyone can encrypt to a public key, so only a host that is left can vouch for a backup.
Status CheckSigner(const backup::Manifest& manifest, const model::Observed& observed,
                   std::vector<std::string>& warnings) {
  std::vector<std::string> known =
      observed.record ? observed.record->revoked_identities : std::vector<std::string>();
  for (const auto& entry : observed.hosts) {
    const model::HostReport& report = entry.second.report;
    for (const model::Peer& peer : report.enrolment ? report.enrolment->peers : std::vector<model::Peer>())
      known.push_back(peer.identity);
  }
  for (const model::Peer& peer : observed.record ? observed.record->Peers() : std::vector<model::Peer>())
    known.push_back(peer.identity);
  if (Contains(known, manifest.signer)) return {};
  // A restore forgets the hosts that came after its backup.
  if (observed.record && observed.record->stamp.epoch == 1)
    return Refused("the backup is signed by a key that no host of this cluster has had");
  warnings.emplace_back(
      "no host that is left knows the key that has signed this backup. It is as trustworthy as the place "
      "that it comes from");
  return {};
}

Status CheckSameCluster(const model::Stamp& stamp, const model::Observed& observed) {
  for (const auto& [name, host] : observed.hosts) {
    const std::optional<model::Stamp> claim = host.report.Claim();
    if (!claim || claim->SameCluster(stamp)) continue;
    return Refused("the backup is of another cluster than the one that {} belongs to, {} ({})", name,
                   claim->cluster_name, claim->cluster_id);
  }
  return {};
}

// An API server reads what its own minor version wrote, and etcd what its own or the one before did.
Status CheckVersionsFit(const std::map<std::string, std::string>& source, const model::Catalog& wanted) {
  for (const auto& [release, newer] : {std::pair("kubernetes", 0), std::pair("etcd", 1)}) {
    const std::string& was = source.at(release);
    const int ahead =
        Version::Parse(wanted.versions.at(release)).ValueOr({}).minor - Version::Parse(was).ValueOr({}).minor;
    if (ahead >= 0 && ahead <= newer) continue;
    return Refused(
        "the data is from {} {}, and the file gives {}\nhint: set {} to {}, restore, and then upgrade",
        release, was, wanted.versions.at(release), render::VersionKey(release), was);
  }
  return {};
}

// The data that is moved aside keeps its room. What is free on a disk of etcd's own is not known.
Status CheckRoom(std::int64_t snapshot_size, const model::Observed& observed) {
  for (const auto& [name, recorded] : observed.record->hosts) {
    const model::Host& host = recorded.host;
    if (!host.Has(model::Role::kEtcd) || recorded.retired) continue;
    const model::ObservedHost& seen = observed.hosts.at(name);
    const int copies = (observed.record->restore->seed == name ? 1 : 0) +
                       (host.etcd_folder.empty() && host.etcd_disk.empty() ? 1 : 0);
    const std::int64_t free = seen.report.facts.data_free_bytes;
    if (seen.presence != model::Presence::kPresent || free >= copies * snapshot_size) continue;
    return Refused("{}: the disk of /var/lib has {} free, and the restore takes {}", name,
                   DescribeBytes(free), DescribeBytes(copies * snapshot_size));
  }
  return {};
}

Result<Prepared> PlanEpoch(const spec::Spec& spec, backup::Payload payload, const std::string& member,
                           model::Restoring how, Prepared prepared, const observe::World& world,
                           const Context& context) {
  model::Record& record = payload.record;
  const std::map<std::string, std::string> versions = record.catalog.versions;
  const auto kubelets = plan::SpanOf(prepared.observed, model::kKubelet);
  if (kubelets && kubelets->newest.minor > Version::Parse(versions.at("kubernetes")).ValueOr({}).minor)
    how.warnings.push_back(fmt::format("kubelets go back from {} with no drain, so their pods may restart",
                                       kubelets->newest.ToString()));
  TRY(model::ReplaceEtcdCa(record.stamp.cluster_name, prepared.observed.now, record.pki, payload.values));
  record.values.clear();
  for (const auto& [name, value] : payload.values) record.values[name] = crypto::Sha256(value);
  prepared.values = std::move(payload.values);
  TRY(plan::AssumeRestored(std::move(record), render::ListedHosts(spec), member, std::move(how),
                           prepared.observed));
  TRY(CheckVersionsFit(versions, render::ChooseVersions(spec, prepared.observed.record->catalog, {})));
  TRY(Desire(spec, world, prepared, context));
  prepared.plan = plan::MakePlan(prepared.desired, prepared.observed);
  return prepared;
}

}  // namespace

Result<Prepared> PrepareRestore(const spec::Spec& spec, const BackupFile& backup, const observe::World& world,
                                const Context& context) {
  const backup::Expected expected{spec.Get(spec::kName), spec.Get(spec::kId).value_or("")};
  TRY_ASSIGN(backup::Opened opened, backup::OpenBackup(backup.path, backup.keys, expected, nullptr, context));
  const backup::Manifest& manifest = opened.manifest;
  Prepared prepared{.backup = backup};
  const backup::Manifest::File snapshot = opened.manifest.files[std::string(backup::kSnapshotFile)];
  prepared.snapshot_sha256 = snapshot.sha256;
  model::Observed& observed = prepared.observed;
  world.provider.ExpectNewSystem("");
  TRY_ASSIGN(observed, Observe(spec, world, observe::Depth::kHosts, context));
  model::Record& record = opened.payload.record;
  observe::ObserveHostsOf(record, world, observed, context);
  TRY(CheckSameCluster(record.stamp, observed));
  model::Restoring how{.source = "the backup of " + FormatTime(manifest.made_at),
                       .warnings = plan::WarnOfRevivedKeys(record, observed)};
  TRY(CheckSigner(manifest, observed, how.warnings));
  for (const auto& [release, version] : manifest.versions) record.catalog.versions[release] = version;
  TRY_ASSIGN(Prepared planned, PlanEpoch(spec, std::move(opened.payload), "", std::move(how),
                                         std::move(prepared), world, context));
  TRY(CheckRoom(snapshot.size, planned.observed));
  return planned;
}

Result<Prepared> PrepareRebuild(const spec::Spec& spec, const std::string& member,
                                const observe::World& world, const Context& context) {
  Prepared prepared;
  model::Observed& observed = prepared.observed;
  world.provider.ExpectNewSystem("");
  TRY_ASSIGN(observed, Observe(spec, world, observe::Depth::kCluster, context));
  if (!observed.record)
    return NotFound(
        "no host that answers holds the cluster's record and keys\nhint: `slipway restore` takes them from a "
        "backup");
  if (observed.record->restore && observed.record->restore->seed == member) {
    TRY(Desire(spec, world, prepared, context));
    prepared.plan = plan::MakePlan(prepared.desired, observed);
    return prepared;
  }
  if (observed.etcd)
    return Refused(
        "etcd has a quorum, so nothing need be given up\nhint: `slipway apply` mends its other members");
  const model::ObservedHost& seen = observed.hosts.at(member);
  if (seen.unknown()) return Unavailable("{}: {}", member, seen.problem);
  const std::optional<model::EtcdData>& data = seen.report.etcd_data;
  if (!data || data->cluster_id != observed.record->etcd_cluster_id)
    return Refused("{} has no data of this cluster's etcd", member);

  backup::Payload payload{*observed.record};
  for (const auto& [release, version] : plan::VersionsOfData(observed))
    payload.record.catalog.versions[release] = version;
  std::vector<std::string> holders = payload.record.Holders();
  std::erase_if(holders, [&](const std::string& name) { return !observed.hosts.at(name).report.record; });
  const std::string problem =
      ReadClusterValues(world.fleet, holders, payload.record, payload.values, context);
  if (payload.values.size() < payload.record.values.size())
    return Unavailable(
        "cannot read all of the cluster's keys: {}\nhint: `slipway restore` takes them from a backup",
        problem);
  model::Restoring how{
      .source = fmt::format("what etcd on {} has", member),
      .from_member = true,
      .warnings = {
          member +
          ": it may lag, so writes that it has not seen committed are lost, even acknowledged ones"}};
  return PlanEpoch(spec, std::move(payload), member, std::move(how), std::move(prepared), world, context);
}

Status SendSnapshot(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  const auto produce = [&](const backup::Sink& sink) -> Status {
    TRY(backup::OpenBackup(run.basis.backup.path, run.basis.backup.keys, {run.desired.name}, sink, context));
    return {};
  };
  return Upload(run, *step.host, {.sha256 = run.basis.snapshot_sha256, .snapshot_for = run.stamp().epoch},
                produce, context);
}

Status SalvageEtcd(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  TRY(run.fleet.Call(*step.host, model::SalvageEtcd{run.stamp()}, context, kSnapshotTimeout));
  return {};
}

Status EndEpoch(Run& run, const model::Step& step, const Context& context) {
  TRY(run.fleet.Call(*step.host, model::EndEpoch{run.stamp()}, context, kStopTimeout));
  return {};
}

Status RestoreEtcd(Run& run, const model::Step& step, const Context& context) {
  model::RestoreEtcd request{run.stamp(), run.plan.record.restore->revision_bump};
  for (const model::Binary& binary : run.HostOf(step).Find(model::kEtcd)->binaries) {
    if (binary.artifact.name == "etcdutl") request.etcdutl = binary.artifact.sha256;
  }
  TRY(run.fleet.Call(*step.host, request, context, kSnapshotTimeout));
  return SendConverge(run, step, model::kEtcd, {.may_restart = true}, context);
}

}  // namespace slipway::apply
