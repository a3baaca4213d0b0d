#include "node/linux/snapshots.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/text.h"
#include "base/units.h"
#include "model/paths.h"

namespace slipway::node {
namespace {

// etcd and the kubelet may share the disk.
constexpr std::int64_t kSpareBytes = std::int64_t{1} << 30;

Status CheckRoom(const std::string& folder, std::int64_t bytes) {
  struct statvfs disk{};
  if (statvfs(folder.c_str(), &disk) != 0) return SystemError("cannot measure the disk of " + folder);
  const auto free = static_cast<std::int64_t>(disk.f_bavail * disk.f_frsize);
  if (free >= bytes + kSpareBytes) return {};
  return Refused("the disk of {} has {} free, and this takes {} and leaves {} spare", folder,
                 DescribeBytes(free), DescribeBytes(bytes), DescribeBytes(kSpareBytes));
}

// A kill may have left something in it.
std::string EmptyScratch(const std::string& root) {
  std::string folder = root + std::string(model::kScratchFolder);
  std::ignore = RemoveAll(folder);
  return folder;
}

}  // namespace

backup::JobResult RunBackupOnHost(const std::string& root, const backup::Job& job,
                                  const std::vector<HostPort>& members, const Context& context) {
  const std::string parent = EmptyScratch(root);
  const auto take_snapshot = [&](const ScratchFolder& scratch) -> Result<std::string> {
    const backup::EtcdLogin login{root + job.config.etcdctl, scratch.PathOf("ca.crt"),
                                  root + model::CertificatePath(model::kBackupEtcdLeaf),
                                  root + model::KeyPath(model::kBackupEtcdLeaf)};
    TRY(WriteFileAtomically(login.trust, job.payload.values.at(TrustValue(model::Ca::kEtcd)), 0600));
    std::vector<std::string> problems;
    for (const HostPort& member : members) {
      const std::string path = scratch.PathOf("etcd.db");
      const Result<std::int64_t> size = backup::DatabaseSize(login, member.Url(), context);
      // The snapshot and the archive, and then the archive and its copy in a folder.
      if (size.ok()) TRY(CheckRoom(parent, 2 * *size));
      const Status saved =
          size.ok() ? backup::SaveSnapshot(login, member.Url(), path, context) : size.error();
      if (saved.ok()) return path;
      TRY(context.Check());
      problems.push_back(member.host + ": " + saved.error().message);
    }
    return Unavailable("no etcd member gives a snapshot: {}", Join(problems, "; "));
  };
  return backup::RunJob(job, parent, take_snapshot, context);
}

Status SalvageOnHost(const std::string& root, const std::string& member_folder, const std::string& path,
                     const Context& context) {
  const std::string parent = EmptyScratch(root);
  TRY_ASSIGN(const ScratchFolder scratch, ScratchFolder::Make(parent));
  struct stat database{};
  if (stat((root + member_folder + "/snap/db").c_str(), &database) != 0)
    return SystemError("cannot read " + member_folder + "/snap/db");
  TRY(CheckRoom(parent, 2 * database.st_size));
  const std::string copy = scratch.PathOf("data");
  TRY(MakeDirectories(copy, 0700));
  TRY(RunChecked({"cp", "-a", "--", root + member_folder, copy + "/member"}, context));
  const std::string programs = root + std::string(model::kBinFolder);
  TRY_ASSIGN(const auto etcd, backup::ScratchEtcd::Start(programs + "/etcd", copy, scratch, context));
  TRY(MakeDirectories(ParentOf(root + path), 0700));
  TRY(etcd.Save(programs + "/etcdctl", root + path, context));
  return SyncDirectory(ParentOf(root + path));
}

}  // namespace slipway::node
