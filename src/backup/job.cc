#include "backup/job.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <array>

#include "backup/retention.h"
#include "base/text.h"

namespace slipway::backup {
namespace {

struct Destination {
  std::string label;
  std::unique_ptr<Store> store;
  bool off_hosts = false;
};

bool IsNetworkMount(const std::string& folder) {
  constexpr std::array<std::uint32_t, 5> kKinds{NFS_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC,
                                                CEPH_SUPER_MAGIC, FUSE_SUPER_MAGIC};
  struct statfs system{};
  if (statfs(folder.c_str(), &system) != 0)
    return folder != ParentOf(folder) && IsNetworkMount(ParentOf(folder));
  return Contains(kKinds, static_cast<std::uint32_t>(system.f_type));
}

class Round {
 public:
  Round(const Job& job, const Context& context)
      : job_(job), context_(context), result_{job.note, job.manifest.made_at + job.config.interval_seconds} {}

  JobResult Run(const std::string& scratch_parent, const TakeSnapshot& take_snapshot) && {
    const model::BackupConfig& config = job_.config;
    if (!config.folder.empty())
      Consider({config.folder, FolderStore(config.folder), IsNetworkMount(config.folder)});
    if (config.bucket) {
      const std::string label = "the bucket " + config.bucket->bucket;
      auto store = BucketStore(*config.bucket, job_.proxy);
      store.ok() ? Consider({label, std::move(*store), true}) : Complain(store.error().Within(label));
    }
    if (const Status made = due_.empty() ? Status() : Make(scratch_parent, take_snapshot); !made.ok())
      Complain(made.error());
    result_.note.problem = Join(problems_, "; ");
    return std::move(result_);
  }

 private:
  void Complain(const Error& error) { problems_.push_back(error.message); }

  void Note(const Destination& where, const std::string& name, std::int64_t made_at) {
    model::BackupNote& note = result_.note;
    if (made_at >= note.made_at) note.name = name;
    note.made_at = std::max(note.made_at, made_at);
    if (where.off_hosts) note.off_hosts_at = std::max(note.off_hosts_at, made_at);
  }

  void Consider(Destination where) {
    const auto stored = ListBackups(*where.store, job_.manifest.cluster_name, context_);
    if (!stored.ok()) return Complain(stored.error().Within(where.label));
    const std::int64_t now = job_.manifest.made_at;
    // One from a clock that was ahead must not put off all others.
    const auto newest = std::ranges::find_if(*stored, [&](const Stored& one) {
      return one.cluster_id == job_.manifest.cluster_id && one.epoch == job_.manifest.epoch && one.size > 0 &&
             one.made_at <= now + model::kBackdateSeconds;
    });
    std::int64_t due = std::min(job_.watching_since, now);
    if (newest != stored->end()) {
      Note(where, newest->name, newest->made_at);
      due = std::max(due, newest->made_at + job_.config.interval_seconds);
    }
    if (where.off_hosts) due += job_.stagger_seconds;
    if (job_.only_if_due && now < due) {
      result_.next_due = std::min(result_.next_due, due);
    } else {
      due_.push_back(std::move(where));
    }
  }

  Status Make(const std::string& scratch_parent, const TakeSnapshot& take_snapshot) {
    std::vector<crypto::AgeRecipient> recipients;
    for (const std::string& text : job_.config.recipients) {
      TRY_ASSIGN(recipients.emplace_back(), crypto::AgeRecipient::Parse(text));
    }
    TRY_ASSIGN(const ScratchFolder scratch, ScratchFolder::Make(scratch_parent));
    TRY_ASSIGN(const std::string snapshot,
               job_.config.etcdctl.empty() ? std::string() : take_snapshot(scratch));
    TRY_ASSIGN(const auto contents, ContentsOf(job_.payload, snapshot));
    const std::string path = scratch.PathOf("backup");
    TRY_ASSIGN(const Manifest manifest,
               WriteBackup(path, job_.manifest, contents, job_.signer, recipients, context_));
    if (!snapshot.empty()) TRY(RemoveAll(snapshot));
    for (const Destination& where : due_) {
      const auto removed =
          Deposit(*where.store, path, manifest, static_cast<size_t>(job_.config.keep), context_);
      if (!removed.ok()) {
        Complain(removed.error().Within(where.label));
        continue;
      }
      Note(where, NameFor(manifest), manifest.made_at);
      result_.done.push_back(fmt::format("stored {} in {}", NameFor(manifest), where.label));
      for (const std::string& name : *removed)
        result_.done.push_back(fmt::format("removed {} from {}", name, where.label));
    }
    return {};
  }

  const Job& job_;
  const Context& context_;
  JobResult result_;
  std::vector<Destination> due_;
  std::vector<std::string> problems_;
};

}  // namespace

JobResult RunJob(const Job& job, const std::string& scratch_parent, const TakeSnapshot& take_snapshot,
                 const Context& context) {
  return Round(job, context).Run(scratch_parent, take_snapshot);
}

}  // namespace slipway::backup
