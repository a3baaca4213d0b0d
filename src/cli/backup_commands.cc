// backup and restore.
#include <sys/utsname.h>

#include "apply/effects.h"
#include "backup/inventory.h"
#include "backup/payload.h"
#include "base/text.h"
#include "cli/backups.h"
#include "cli/belonging.h"
#include "cli/change.h"
#include "cli/commands.h"
#include "clients/frames.h"
#include "doc/codec.h"
#include "plan/chores.h"

namespace slipway::cli {
namespace {

constexpr Duration kVerifyTimeout = 2h;

Result<int> List(const Options& options, const spec::Spec& spec, const Cluster& cluster,
                 const Context& context) {
  TRY_ASSIGN(const BackupListing listing, FindBackups(spec, cluster, context));
  doc::Value backups = doc::Array();
  std::vector<std::vector<std::string>> rows{{"NAME", "MADE", "SIZE", "WHERE"}};
  for (const auto& [stored, in_bucket, hosts] : listing.backups) {
    backups.Append(doc::Object({{"name", stored.name},
                                {"clusterId", stored.cluster_id},
                                {"madeAt", FormatTime(stored.made_at)},
                                {"size", stored.size},
                                {"inBucket", in_bucket},
                                {"hosts", hosts}}));
    std::vector<std::string> places = hosts;
    if (in_bucket) places.insert(places.begin(), "the bucket");
    rows.push_back({stored.name, FormatTime(stored.made_at), DescribeBytes(stored.size), Join(places, ", ")});
  }
  if (options.json()) {
    PrintJson(doc::Object({{"backups", backups}, {"problems", listing.problems}}));
  } else {
    Print(listing.backups.empty() ? "No backup was found.\n" : Table(rows));
  }
  if (listing.problems.empty()) return 0;
  return Unavailable("not every store could be listed:\n  {}", Join(listing.problems, "\n  "));
}

// A copy, since neither a folder of artifacts nor the cache need let its files be run.
Result<std::string> FetchProgram(const std::string& name, const std::string& version,
                                 clients::ArtifactSource& artifacts, const ScratchFolder& scratch,
                                 const Context& context) {
  utsname system{};
  uname(&system);
  TRY_ASSIGN(const model::Artifact artifact,
             artifacts.Describe({"etcd", version, clients::ArchOfMachine(system.machine), name}, context));
  TRY_ASSIGN(const std::string path, artifacts.Fetch(artifact, context));
  TRY_ASSIGN(PendingFile copy, PendingFile::Create(scratch.PathOf(name), 0700));
  TRY(ReadInPieces(path, [&](std::string_view piece) { return copy.Append(piece); }));
  TRY(copy.Commit());
  return scratch.PathOf(name);
}

Result<backup::Inventory> TryOut(backup::Opened& opened, const std::string& snapshot, const Cluster& cluster,
                                 const ScratchFolder& scratch, const Context& context) {
  const std::string& version = opened.manifest.versions["etcd"];
  backup::Unpacking how{.snapshot = snapshot, .folder = scratch.PathOf("data")};
  TRY_ASSIGN(how.etcdutl, FetchProgram("etcdutl", version, cluster.world().artifacts, scratch, context));
  TRY_ASSIGN(const std::string program,
             FetchProgram("etcd", version, cluster.world().artifacts, scratch, context));
  TRY(backup::UnpackSnapshot(how, context));
  TRY_ASSIGN(const auto etcd, backup::ScratchEtcd::Start(program, how.folder, scratch, context));
  const std::string& prefix = opened.payload.record.fixed[std::string(spec::kApiServerEtcdPrefix.path)];
  return TakeInventory(etcd, apply::EtcdKeyFolder(doc::ParseJson(prefix).ValueOr({}).text()),
                       opened.payload.values, context);
}

void ShowVerified(const doc::Value& report) {
  Print(fmt::format(
      "{} is whole.\nIt is of the cluster {} ({}), with Kubernetes {} and {}, and {} made it at {}.\n"
      "It has the cluster file, the record and every key.\n",
      report["name"].text(), report["cluster"].text(), report["clusterId"].text(),
      report["versions"]["kubernetes"].text(), Counted(report["hosts"].list().size(), "host"),
      report["madeBy"].text(), report["madeAt"].text()));
  if (report["objects"].is_null())
    return Print("It has no snapshot, since the cluster's etcd is not Slipway's.\n");
  std::vector<std::vector<std::string>> rows{{"RESOURCE", "OBJECTS"}};
  for (const auto& [resource, count] : report["objects"].map())
    rows.push_back({resource, std::to_string(count.integer())});
  Print(fmt::format("A scratch etcd has started from its snapshot, at revision {}.\n\n{}\n",
                    report["revision"].integer(), Table(rows)));
  Print(report["decrypted"].is_null()
            ? "There is no Secret that its keys could be tried on.\n"
            : "The Secret " + report["decrypted"].text() + " decrypts with its key.\n");
}

Result<int> Verify(const Options& options, const spec::Spec& spec, const Cluster& cluster,
                   const Context& context) {
  // Programs may run from there, which they may not from many a folder for temporary files.
  TRY_ASSIGN(const ScratchFolder scratch, ScratchFolder::Make(clients::DefaultCacheFolder()));
  TRY_ASSIGN(const apply::BackupFile file, ObtainBackup(options, spec, cluster, scratch, context));
  const std::string path = scratch.PathOf(backup::kSnapshotFile);
  TRY_ASSIGN(PendingFile snapshot, PendingFile::Create(path, 0600));
  TRY_ASSIGN(backup::Opened opened,
             backup::OpenBackup(
                 file.path, file.keys, {spec.Get(spec::kName), spec.Get(spec::kId).value_or("")},
                 [&](std::string_view piece) { return snapshot.Append(piece); }, context));
  TRY(snapshot.Commit());
  const backup::Manifest& manifest = opened.manifest;
  doc::Value report = doc::Object({{"name", backup::NameFor(manifest)},
                                   {"cluster", manifest.cluster_name},
                                   {"clusterId", manifest.cluster_id},
                                   {"madeAt", FormatTime(manifest.made_at)},
                                   {"madeBy", manifest.made_by},
                                   {"versions", doc::Encode(manifest.versions)}});
  for (const auto& entry : opened.payload.record.hosts) report.Member("hosts").Append(entry.first);
  if (manifest.files.contains(std::string(backup::kSnapshotFile))) {
    TRY_ASSIGN(const backup::Inventory inventory,
               TryOut(opened, path, cluster, scratch, context.WithTimeout(kVerifyTimeout)));
    report.Set("revision", inventory.revision);
    report.Set("objects", doc::Encode(inventory.objects));
    if (!inventory.decrypted.empty()) report.Set("decrypted", inventory.decrypted);
  }
  (options.json() ? PrintJson : ShowVerified)(report);
  return 0;
}

}  // namespace

Result<int> Backup(const Options& options, const Context& context) {
  if (options.subject != "verify" && !(options.backup + options.key).empty())
    return Refused("only `backup verify` takes a backup or a key");
  TRY_ASSIGN(const spec::Spec spec, LoadPlacedSpec(options.file, context));
  const Cluster cluster(spec);
  if (options.subject == "list") return List(options, spec, cluster, context);
  if (options.subject == "verify") return Verify(options, spec, cluster, context);
  Options unasked = options;
  unasked.yes = true;
  return Change(
      unasked, cluster, "",
      [&] { return apply::PrepareChore(spec, plan::MakeBackupPlan, cluster.world(), context); }, context);
}

Result<int> Restore(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadPlacedSpec(options.file, context));
  TRY_ASSIGN(auto artifacts, OpenArtifacts(spec, options.bundle, context));
  const Cluster cluster(spec, std::move(artifacts));
  if (!options.member.empty()) {
    TRY(CheckListed(spec, options.member));
    return Change(
        options, cluster, "",
        [&] { return apply::PrepareRebuild(spec, options.member, cluster.world(), context); }, context);
  }
  TRY_ASSIGN(const ScratchFolder scratch, ScratchFolder::Make());
  TRY_ASSIGN(const apply::BackupFile file, ObtainBackup(options, spec, cluster, scratch, context));
  return Change(
      options, cluster, "", [&] { return apply::PrepareRestore(spec, file, cluster.world(), context); },
      context);
}

}  // namespace slipway::cli
