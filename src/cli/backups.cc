#include "cli/backups.h"

#include <filesystem>

#include "base/parallel.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "model/paths.h"
#include "model/recovery_protocol.h"
#include "observe/observe.h"
#include "render/layout.h"
#include "render/upkeep.h"

namespace slipway::cli {
namespace {

constexpr Duration kDownloadTimeout = 6h;
constexpr size_t kLongestKeyFile = size_t{1} << 20;

// A host's folder, as far as reading goes.
class HostFolder final : public backup::Store {
 public:
  HostFolder(clients::Fleet& fleet, std::string host, std::string folder)
      : fleet_(fleet), host_(std::move(host)), folder_(std::move(folder)) {}

  Status Get(const std::string& name, const std::string& path, const Context& context) override {
    TRY_ASSIGN(PendingFile file, PendingFile::Create(path, 0600));
    for (model::ReadBackupPiece request{model::In(folder_, name)};;) {
      TRY_ASSIGN(const std::string text, fleet_.Call(host_, request, context, 5min));
      if (text.empty()) return file.Commit();
      const std::optional<std::string> piece = DecodeBase64(text);
      if (!piece) return Refused("the host's answer is damaged");
      TRY(file.Append(*piece));
      request.offset += std::ssize(*piece);
    }
  }
  Result<std::map<std::string, std::int64_t>> List(const Context& context) override {
    return fleet_.Call(host_, model::ListBackupFolder{folder_}, context);
  }
  Status Put(const std::string& /*name*/, const std::string& /*path*/, const Context& /*context*/) override {
    return ReadOnly();
  }
  Status Remove(const std::string& /*name*/, const Context& /*context*/) override { return ReadOnly(); }

 private:
  Error ReadOnly() const { return Refused("only {} itself writes to its folder", host_); }

  clients::Fleet& fleet_;
  std::string host_;
  std::string folder_;
};

// By host, and the bucket under the empty name.
using Stores = std::map<std::string, std::unique_ptr<backup::Store>>;

Result<Stores> OpenStores(const spec::Spec& spec, const Cluster& cluster, const Context& context) {
  Stores stores;
  TRY_ASSIGN(const auto bucket, render::BackupBucket(spec));
  if (bucket) {
    TRY_ASSIGN(stores[""], backup::BucketStore(*bucket, net::ProxySettings::FromEnvironment()));
  }
  spec::Reader reader(spec);
  const std::string folder = render::BackupFolder(reader);
  if (folder.empty()) return stores;
  TRY_ASSIGN(const auto machines, observe::FindHosts(spec, cluster.world(), context));
  for (const auto& [name, host] : render::ListedHosts(spec)) {
    if (host.holds_record() && (!machines || machines->contains(name)))
      stores[name] = std::make_unique<HostFolder>(cluster.world().fleet, name, folder);
  }
  return stores;
}

std::string Label(const std::string& store) { return store.empty() ? "the bucket" : store; }

Result<std::vector<crypto::AgeIdentity>> ReadKeys(const Options& options, const spec::Spec& spec) {
  constexpr const char* kVariable = "SLIPWAY_BACKUP_KEY";
  if (!options.key.empty()) return ReadKeyFile(options.key);
  if (const auto text = EnvironmentVariable(kVariable))
    return crypto::AgeIdentity::FromFile(*text).Within(kVariable);
  auto keys = ReadKeyFile(UsualKeyPath(options.file, spec.Get(spec::kName)));
  if (!keys.Is(ErrorKind::kNotFound)) return keys;
  return NotFound("{}\nhint: name the backups' secret key with --key FILE, or put it in {}",
                  keys.error().message, kVariable);
}

Result<FoundBackup> Choose(const BackupListing& listing, const std::string& name) {
  const std::string problems = Join(listing.problems, "\n  ");
  const auto found = std::ranges::find_if(
      listing.backups, [&](const FoundBackup& one) { return name.empty() || one.stored.name == name; });
  if (found == listing.backups.end()) {
    return NotFound(
        "{}{}\nhint: see `slipway backup list`",
        name.empty() ? "no backup of this cluster was found" : "there is no file or backup named " + name,
        problems.empty() ? "" : "\n  " + problems);
  }
  if (!name.empty()) return *found;
  if (listing.bucket_failed)
    return Unavailable("{}\nhint: it may have the newest. To use another, name that, as in {}", problems,
                       found->stored.name);
  if (std::ranges::any_of(listing.backups, [&](const FoundBackup& one) {
        return one.stored.cluster_id != found->stored.cluster_id;
      }))
    return Refused(
        "several clusters of this name have backups\nhint: name one from `slipway backup list`, or put the "
        "`id` in the file");
  const backup::Stored& latest = std::ranges::max_element(listing.backups, {}, [](const FoundBackup& one) {
                                   return one.stored.epoch;
                                 })->stored;
  if (latest.epoch > found->stored.epoch)
    return Refused(
        "the newest backup, {}, may be from hosts that missed the restore before {}\nhint: name the one that "
        "you want",
        found->stored.name, latest.name);
  for (const std::string& problem : listing.problems)
    Say("warning: a newer backup may be on " + problem + "\n", Colour::kYellow);
  return *found;
}

}  // namespace

Result<BackupListing> FindBackups(const spec::Spec& spec, const Cluster& cluster, const Context& context) {
  TRY_ASSIGN(const Stores stores, OpenStores(spec, cluster, context));
  std::vector<std::pair<std::string, Result<std::vector<backup::Stored>>>> lists;
  for (const auto& entry : stores) lists.emplace_back(entry.first, Error());
  ForEachParallel(lists.size(), cluster.world().fleet.width(), [&](size_t i) {
    lists[i].second =
        backup::ListBackups(*stores.at(lists[i].first), spec.Get(spec::kName), context.WithTimeout(5min));
  });
  TRY(context.Check());
  BackupListing listing;
  std::map<std::string, FoundBackup> by_name;
  for (auto& [store, list] : lists) {
    if (!list.ok()) listing.problems.push_back(Label(store) + ": " + list.error().message);
    listing.bucket_failed |= !list.ok() && store.empty();
    for (const backup::Stored& stored : std::move(list).ValueOr({})) {
      if (stored.cluster_id != spec.Get(spec::kId).value_or(stored.cluster_id)) continue;
      FoundBackup& found = by_name.try_emplace(stored.name, FoundBackup{stored}).first->second;
      found.in_bucket |= store.empty();
      if (!store.empty()) found.hosts.push_back(store);
    }
  }
  for (auto& entry : by_name) listing.backups.push_back(std::move(entry.second));
  std::ranges::stable_sort(listing.backups, std::greater(),
                           [](const FoundBackup& one) { return one.stored.made_at; });
  return listing;
}

Result<apply::BackupFile> ObtainBackup(const Options& options, const spec::Spec& spec, const Cluster& cluster,
                                       const ScratchFolder& scratch, const Context& context) {
  apply::BackupFile file{options.backup};
  TRY_ASSIGN(file.keys, ReadKeys(options, spec));
  std::error_code ignored;
  if (Contains(file.path, '/') || std::filesystem::exists(file.path, ignored)) return file;
  TRY_ASSIGN(const BackupListing listing, FindBackups(spec, cluster, context));
  TRY_ASSIGN(FoundBackup chosen, Choose(listing, options.backup));
  TRY_ASSIGN(const Stores stores, OpenStores(spec, cluster, context));
  if (chosen.in_bucket) chosen.hosts.insert(chosen.hosts.begin(), "");
  file.path = scratch.PathOf(chosen.stored.name);
  std::vector<std::string> problems;
  for (const std::string& store : chosen.hosts) {
    Say(fmt::format("Fetching {} ({}) from {}\n", chosen.stored.name, DescribeBytes(chosen.stored.size),
                    Label(store)));
    const Status fetched =
        stores.at(store)->Get(chosen.stored.name, file.path, context.WithTimeout(kDownloadTimeout));
    if (fetched.ok()) return file;
    TRY(context.Check());
    problems.push_back(Label(store) + ": " + fetched.error().message);
  }
  return Unavailable("cannot fetch it: {}", Join(problems, "; "));
}

std::string UsualKeyPath(const std::string& cluster_file, const std::string& cluster_name) {
  return spec::PathBeside(cluster_file, cluster_name + "-backup.key");
}

Result<std::vector<crypto::AgeIdentity>> ReadKeyFile(const std::string& path) {
  TRY_ASSIGN(const std::string text, ReadFile(path, kLongestKeyFile));
  return crypto::AgeIdentity::FromFile(text).Within(path);
}

}  // namespace slipway::cli
