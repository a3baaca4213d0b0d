#include "clients/artifact_cache.h"

#include <sys/stat.h>

#include "base/files.h"
#include "crypto/digest.h"
#include "doc/json.h"

namespace slipway::clients {
namespace {

// Executable, so that kubectl and the like can be run from the cache.
constexpr int kFileMode = 0755;
// Keeps a server that never stops sending from filling the disk.
constexpr std::int64_t kMaxUnknownSize = std::int64_t{4} << 30;
constexpr std::int64_t kAbandonedAfterSeconds = 86400;

// Changes whenever the file does. Empty if there is no file.
std::string StampOf(const std::string& path) {
  struct stat info{};
  if (stat(path.c_str(), &info) != 0) return {};
  return fmt::format("{} {} {} {}.{}", info.st_dev, info.st_ino, info.st_size, info.st_ctim.tv_sec,
                     info.st_ctim.tv_nsec);
}

Error Mismatch(const std::string& what, const std::string& found, const std::string& expected) {
  return Refused("{} does not match its checksum: its SHA-256 is {}, not {}", what, found, expected);
}

}  // namespace

Status ArtifactCache::Verify(const std::string& path, const std::string& sha256) {
  const std::string stamp = StampOf(path);
  {
    const std::lock_guard lock(mutex_);
    const auto known = verified_.find(path);
    if (known != verified_.end() && known->second.stamp == stamp && known->second.sha256 == sha256) return {};
  }
  TRY_ASSIGN(const std::string found, crypto::Sha256OfFile(path));
  if (found != sha256) return Mismatch(path, found, sha256);
  MarkVerified(path, {stamp, sha256});
  return {};
}

Status ArtifactCache::Receive(const std::string& sha256, std::int64_t size, const std::string& origin,
                              const std::function<Status(const net::OpenSink&)>& transfer) {
  RemoveAbandonedFiles();
  const std::string path = PathOf(sha256);
  const std::int64_t limit = size > 0 ? size : kMaxUnknownSize;
  std::optional<PendingFile> file;
  crypto::Hasher hasher;
  std::int64_t received = 0;
  const net::BodySink append = [&](std::string_view piece) -> Status {
    received += std::ssize(piece);
    if (received > limit) return Refused("it is larger than the {} bytes expected", limit);
    hasher.Add(piece);
    return file->Append(piece);
  };
  TRY(transfer([&]() -> Result<net::BodySink> {
    TRY_ASSIGN(PendingFile fresh, PendingFile::Create(path, kFileMode));
    file.emplace(std::move(fresh));
    hasher = {};
    received = 0;
    return append;
  }));
  if (const std::string found = hasher.Finish(); found != sha256) return Mismatch(origin, found, sha256);
  TRY(file->Commit());
  MarkVerified(path, {StampOf(path), sha256});
  return {};
}

Result<std::string> ArtifactCache::Store(std::string_view content) {
  std::string sha256 = crypto::Sha256(content);
  if (Has(sha256)) return sha256;
  const std::string path = PathOf(sha256);
  TRY(WriteFileAtomically(path, content, kFileMode));
  MarkVerified(path, {StampOf(path), sha256});
  return sha256;
}

doc::Value ArtifactCache::Recall(const std::string& key) const {
  return doc::ParseJson(ReadFile(NotePath(key)).ValueOr("")).ValueOr({});
}

void ArtifactCache::Remember(const std::string& key, const doc::Value& note) const {
  if (Recall(key) != note) std::ignore = WriteFileAtomically(NotePath(key), doc::ToPrettyJson(note), 0644);
}

std::string ArtifactCache::NotePath(const std::string& key) const {
  return folder_ + "/notes/" + crypto::Sha256(key) + ".json";
}

void ArtifactCache::MarkVerified(const std::string& path, Verified verified) {
  const std::lock_guard lock(mutex_);
  verified_[path] = std::move(verified);
}

// A killed process leaves its download behind. A recent one may belong to a process that is still running.
void ArtifactCache::RemoveAbandonedFiles() const {
  for (const std::string& name : ListDirectory(PathOf("")).ValueOr({})) {
    struct stat info{};
    if (name.starts_with(kPendingPrefix) && stat(PathOf(name).c_str(), &info) == 0 &&
        Clock::Real().UnixSeconds() - info.st_mtime > kAbandonedAfterSeconds) {
      std::ignore = RemoveAll(PathOf(name));
    }
  }
}

}  // namespace slipway::clients
