#include "base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/text.h"
#include "crypto/digest.h"
#include "model/paths.h"
#include "node/linux/linux.h"
#include "node/linux/paths.h"

namespace slipway::node {
namespace {

constexpr Duration kLockRetryInterval = 25ms;
constexpr Duration kSweepTimeout = 30s;

Status TakeLock(const Fd& fd, int kind, const Context& context) {
  while (flock(fd.get(), kind | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK && errno != EINTR) return SystemError("flock");
    TRY(context.Sleep(kLockRetryInterval));
  }
  return {};
}

// Unlike MakeDirectories, it survives a power cut.
Status MakeDurableFolder(const std::string& path, int mode = 0755) {
  struct stat info{};
  if (stat(path.c_str(), &info) == 0)
    return S_ISDIR(info.st_mode) ? Status() : Refused("{} is not a folder", path);
  const std::string parent = ParentOf(path);
  if (parent != path) TRY(MakeDurableFolder(parent));
  TRY(MakeDirectories(path, mode));
  return SyncDirectory(parent);
}

// Every writer shares a lock on the folder while it has a pending file there. So whoever can get that lock
// for itself knows that all pending files are leftovers.
Result<Fd> EnterFolderToWrite(const std::string& folder) {
  TRY(MakeDurableFolder(folder));
  Fd fd(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!fd.valid()) return SystemError("cannot open " + folder);
  if (flock(fd.get(), LOCK_EX | LOCK_NB) == 0) {
    for (const std::string& name : ListDirectory(folder).ValueOr({})) {
      if (name.starts_with(kPendingPrefix)) unlinkat(fd.get(), name.c_str(), 0);
    }
  }
  TRY(TakeLock(fd, LOCK_SH, Context().WithTimeout(kSweepTimeout)).Within("cannot lock " + folder));
  return fd;
}

class FileUpload final : public Upload {
 public:
  FileUpload(Fd folder, PendingFile file) : folder_(std::move(folder)), file_(std::move(file)) {}
  Status Append(std::string_view data) override { return file_.Append(data); }
  Status Commit() override { return file_.Commit(); }

 private:
  Fd folder_;
  PendingFile file_;
};

class FileLock final : public Guard {
 public:
  explicit FileLock(Fd fd) : fd_(std::move(fd)) {}
  // Closing alone would leave the lock with a child that is between its fork and its exec.
  ~FileLock() override { flock(fd_.get(), LOCK_UN); }

 private:
  Fd fd_;
};

class RealFiles final : public Files {
 public:
  explicit RealFiles(std::string root) : root_(std::move(root)) {}

  Result<FileInfo> Stat(const std::string& path) override {
    struct stat info{};
    if (lstat((root_ + path).c_str(), &info) != 0) {
      return SystemError("cannot find " + path, errno == ENOTDIR ? ENOENT : errno);
    }
    FileInfo file{.mode = static_cast<int>(info.st_mode & 07777),
                  .version = fmt::format("{}-{}-{}.{}-{}.{}", info.st_ino, info.st_size, info.st_mtim.tv_sec,
                                         info.st_mtim.tv_nsec, info.st_ctim.tv_sec, info.st_ctim.tv_nsec),
                  .owner = info.st_uid,
                  .group = info.st_gid};
    if (!S_ISREG(info.st_mode)) file.kind = FileInfo::Kind::kSpecial;
    if (S_ISDIR(info.st_mode)) file.kind = FileInfo::Kind::kFolder;
    if (S_ISLNK(info.st_mode)) {
      file.kind = FileInfo::Kind::kLink;
      TRY_ASSIGN(file.link_target, LinkTarget(root_ + path));
    }
    return file;
  }

  Result<std::string> Read(const std::string& path) override { return ReadFile(root_ + path); }

  Result<std::string> ReadStart(const std::string& path, size_t size) override {
    const Fd fd(open((root_ + path).c_str(), O_RDONLY | O_CLOEXEC));
    if (!fd.valid()) return SystemError("cannot read " + path);
    std::string start(size, '\0');
    size_t filled = 0;
    while (filled < size) {
      TRY_ASSIGN(const size_t count,
                 ReadSome(fd.get(), std::span(start).subspan(filled), Context()).Within(path));
      if (count == 0) break;
      filled += count;
    }
    start.resize(filled);
    return start;
  }

  Result<std::string> Sha256(const std::string& path) override { return crypto::Sha256OfFile(root_ + path); }

  Result<std::vector<std::string>> List(const std::string& folder) override {
    return ListDirectory(root_ + folder);
  }

  Status Write(const std::string& path, std::string_view content, int mode) override {
    TRY_ASSIGN(const auto upload, BeginUpload(path, mode));
    TRY(upload->Append(content));
    return upload->Commit();
  }

  Result<std::unique_ptr<Upload>> BeginUpload(const std::string& path, int mode) override {
    TRY_ASSIGN(Fd folder, EnterFolderToWrite(ParentOf(root_ + path)));
    TRY_ASSIGN(PendingFile file, PendingFile::Create(root_ + path, mode));
    return std::make_unique<FileUpload>(std::move(folder), std::move(file));
  }

  Status Link(const std::string& path, const std::string& target) override {
    const std::string folder = ParentOf(root_ + path);
    TRY_ASSIGN(const Fd entered, EnterFolderToWrite(folder));
    const std::string pending = fmt::format("{}/{}{}", folder, kPendingPrefix, Hex(crypto::RandomBytes(6)));
    if (symlink(target.c_str(), pending.c_str()) != 0 ||
        rename(pending.c_str(), (root_ + path).c_str()) != 0) {
      const Error error = SystemError("cannot make the link " + path);
      unlink(pending.c_str());
      return error;
    }
    return SyncDirectory(folder);
  }

  Status MakeFolder(const std::string& path, int mode) override {
    TRY(MakeDurableFolder(root_ + path, mode));
    if (chmod((root_ + path).c_str(), static_cast<mode_t>(mode)) != 0) {
      return SystemError("cannot set the mode of " + path);
    }
    return {};
  }

  Status SetOwner(const std::string& path, std::int64_t owner, std::int64_t group, int mode) override {
    const Fd fd(open((root_ + path).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (!fd.valid() || fchown(fd.get(), static_cast<uid_t>(owner), static_cast<gid_t>(group)) != 0 ||
        fchmod(fd.get(), static_cast<mode_t>(mode)) != 0 || fsync(fd.get()) != 0) {
      return SystemError("cannot set the owner of " + path);
    }
    return {};
  }

  Status Rename(const std::string& from, const std::string& to) override {
    TRY(Stat(from));
    TRY(MakeDurableFolder(ParentOf(root_ + to)));
    if (rename((root_ + from).c_str(), (root_ + to).c_str()) != 0) {
      return SystemError(fmt::format("cannot rename {} to {}", from, to));
    }
    TRY(SyncDirectory(ParentOf(root_ + to)));
    return ParentOf(from) == ParentOf(to) ? Status() : SyncDirectory(ParentOf(root_ + from));
  }

  Status Remove(const std::string& path) override {
    const Result<FileInfo> info = Stat(path);
    if (!info.ok()) return info.Is(ErrorKind::kNotFound) ? Status() : info.error();
    if (info->kind == FileInfo::Kind::kFolder) return RemoveFolder(RealPath(root_ + path));
    TRY(RemoveAll(root_ + path));
    return SyncDirectory(ParentOf(root_ + path));
  }

  Result<std::unique_ptr<Guard>> Lock(const std::string& name, const Context& context) override {
    std::string file = name;
    std::ranges::replace(file, '/', '%');
    const std::string folder = root_ + model::In(model::kRunFolder, "locks");
    for (;;) {
      TRY(MakeDirectories(folder, 0700));
      Fd fd(open(model::In(folder, file).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
      if (!fd.valid()) return SystemError("cannot open the lock " + name);
      TRY(TakeLock(fd, LOCK_EX, context).Within("waiting for the lock " + name));
      struct stat info{};
      if (fstat(fd.get(), &info) != 0) return SystemError("cannot check the lock " + name);
      // A file that was removed while we waited excludes nobody.
      if (info.st_nlink > 0) return std::make_unique<FileLock>(std::move(fd));
    }
  }

 private:
  // The mount table is asked, since a bind mount has the same device as what is around it.
  Status RemoveFolder(const std::string& folder) const {
    TRY_ASSIGN(const std::vector<std::string> mounts, MountPoints(root_));
    for (const std::string& mount : mounts) {
      if (IsBelow(mount, folder))
        return Refused("cannot remove {}: something is mounted on {}", folder, mount);
    }
    if (!Contains(mounts, folder)) {
      TRY(RemoveAll(folder));
      return SyncDirectory(ParentOf(folder));
    }
    TRY_ASSIGN(const std::vector<std::string> names, ListDirectory(folder));
    for (const std::string& name : names) TRY(RemoveAll(model::In(folder, name)));
    return SyncDirectory(folder);
  }

  std::string root_;
};

}  // namespace

std::unique_ptr<Files> LinuxFiles(std::string root) { return std::make_unique<RealFiles>(std::move(root)); }

}  // namespace slipway::node
