#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

namespace slipway {

Status ReadInPieces(const std::string& path, const std::function<Status(std::string_view)>& consume) {
  const Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd.valid()) return SystemError("cannot read " + path);
  // Most files are small, so the buffer grows only when it is filled.
  std::string buffer(size_t{8} << 10, '\0');
  for (;;) {
    const ssize_t count = read(fd.get(), buffer.data(), buffer.size());
    if (count == 0) return {};
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return SystemError("cannot read " + path);
    TRY(consume({buffer.data(), static_cast<size_t>(count)}));
    if (static_cast<size_t>(count) == buffer.size()) buffer.resize(size_t{1} << 20);
  }
}

Result<std::string> ReadFile(const std::string& path, size_t limit) {
  std::string content;
  TRY(ReadInPieces(path, [&](std::string_view piece) -> Status {
    if (content.size() + piece.size() > limit) return Refused("{} is larger than {} bytes", path, limit);
    content += piece;
    return {};
  }));
  return content;
}

Result<PendingFile> PendingFile::Create(const std::string& path, int mode) {
  const std::string folder = ParentOf(path);
  TRY(MakeDirectories(folder));
  std::string temporary = fmt::format("{}/{}XXXXXX", folder, kPendingPrefix);
  Fd fd(mkostemp(temporary.data(), O_CLOEXEC));
  if (!fd.valid()) return SystemError("cannot write " + path);
  PendingFile file(path, temporary, std::move(fd));
  if (fchmod(file.fd_.get(), static_cast<mode_t>(mode)) != 0) return SystemError("cannot write " + path);
  return file;
}

PendingFile::~PendingFile() {
  if (fd_.valid()) unlink(temporary_.c_str());
}

Status PendingFile::Append(std::string_view data) {
  // An etcd on the same disk waits behind each flush, and loses its leadership behind a long one.
  constexpr off_t kFlushEvery = off_t{4} << 20;
  const off_t before = lseek(fd_.get(), 0, SEEK_CUR);
  TRY(WriteAll(fd_.get(), data, Context()).Within(path_));
  const bool due = (before + std::ssize(data)) / kFlushEvery > before / kFlushEvery;
  return due && fdatasync(fd_.get()) != 0 ? SystemError("cannot write " + path_) : Status();
}

Status PendingFile::Commit() {
  if (fsync(fd_.get()) != 0) return SystemError("cannot write " + path_);
  // Closed before it has its name: a program that is open for writing cannot be run.
  fd_.Close();
  if (rename(temporary_.c_str(), path_.c_str()) != 0) {
    const Error error = SystemError("cannot write " + path_);
    unlink(temporary_.c_str());
    return error;
  }
  return SyncDirectory(ParentOf(path_));
}

Status WriteFileAtomically(const std::string& path, std::string_view content, int mode) {
  TRY_ASSIGN(PendingFile file, PendingFile::Create(path, mode));
  TRY(file.Append(content));
  return file.Commit();
}

Status MakeDirectories(const std::string& path, int mode) {
  struct stat info{};
  if (stat(path.c_str(), &info) == 0) {
    return S_ISDIR(info.st_mode) ? Status() : Refused("{} is not a folder", path);
  }
  const std::string parent = ParentOf(path);
  if (parent != path) TRY(MakeDirectories(parent));
  if (mkdir(path.c_str(), static_cast<mode_t>(mode)) != 0 && errno != EEXIST) {
    return SystemError("cannot make " + path);
  }
  return {};
}

Status SyncDirectory(const std::string& path) {
  const Fd fd(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!fd.valid() || fsync(fd.get()) != 0) return SystemError("cannot flush " + path);
  return {};
}

Result<std::vector<std::string>> ListDirectory(const std::string& path) {
  std::error_code code;
  std::vector<std::string> names;
  for (std::filesystem::directory_iterator it(path, code), end; !code && it != end; it.increment(code)) {
    names.push_back(it->path().filename());
  }
  if (code) return SystemError("cannot list " + path, code.value());
  std::sort(names.begin(), names.end());
  return names;
}

Status RemoveAll(const std::string& path) {
  std::error_code code;
  std::filesystem::remove_all(path, code);
  return code ? SystemError("cannot remove " + path, code.value()) : Status();
}

Result<ScratchFolder> ScratchFolder::Make(std::string parent) {
  if (parent.empty()) parent = EnvironmentVariable("TMPDIR").value_or("/var/tmp");
  TRY(MakeDirectories(parent, 0700));
  std::string path = parent + "/slipway-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) return SystemError("cannot make a folder in " + parent);
  return ScratchFolder(std::move(path));
}

ScratchFolder::~ScratchFolder() {
  if (!path_.empty()) std::ignore = RemoveAll(path_);
}

std::string ParentOf(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(slash == 0 ? "/" : path.substr(0, slash));
}

std::optional<std::string> EnvironmentVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace slipway
