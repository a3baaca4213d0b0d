// Whole files. A write either happens completely and durably or leaves the old content.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/fd.h"
#include "base/result.h"

namespace slipway {

inline constexpr size_t kDefaultReadLimit = size_t{256} << 20;

// kNotFound if there is no such file; kRefused as soon as it proves longer than `limit`.
Result<std::string> ReadFile(const std::string& path, size_t limit = kDefaultReadLimit);
// Hands the file to `consume` piece by piece, in constant memory.
Status ReadInPieces(const std::string& path, const std::function<Status(std::string_view)>& consume);

// Writes under another name, flushes, renames and flushes the folder. Makes missing folders with mode 0755.
Status WriteFileAtomically(const std::string& path, std::string_view content, int mode);
// The same for content that arrives in pieces. Dropped without Commit, it leaves nothing behind.
class PendingFile {
 public:
  static Result<PendingFile> Create(const std::string& path, int mode);
  PendingFile(PendingFile&&) = default;
  PendingFile& operator=(PendingFile&&) = delete;
  ~PendingFile();

  Status Append(std::string_view data);
  Status Commit();

 private:
  PendingFile(std::string path, std::string temporary, Fd fd)
      : path_(std::move(path)), temporary_(std::move(temporary)), fd_(std::move(fd)) {}
  std::string path_;
  std::string temporary_;
  Fd fd_;
};
// What the names of a PendingFile's leftovers start with, after a kill or a power cut.
inline constexpr std::string_view kPendingPrefix = ".slipway-pending-";

// Missing parents get mode 0755; a missing last folder gets `mode`.
Status MakeDirectories(const std::string& path, int mode = 0755);
Status SyncDirectory(const std::string& path);
// Names, sorted. kNotFound if there is no such folder.
Result<std::vector<std::string>> ListDirectory(const std::string& path);
// Removes a file, link or tree. Absent is success.
Status RemoveAll(const std::string& path);
// A folder for this user alone, which is removed with all that is in it when this goes.
class ScratchFolder {
 public:
  // By default in $TMPDIR, or else in /var/tmp, which is seldom memory.
  static Result<ScratchFolder> Make(std::string parent = "");
  ScratchFolder(ScratchFolder&& other) noexcept : path_(std::exchange(other.path_, "")) {}
  ScratchFolder& operator=(ScratchFolder&&) = delete;
  ~ScratchFolder();

  std::string PathOf(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  explicit ScratchFolder(std::string path) : path_(std::move(path)) {}
  std::string path_;
};
// "/a/b" gives "/a", and "b" gives ".".
std::string ParentOf(std::string_view path);

// nullopt when unset or empty.
std::optional<std::string> EnvironmentVariable(const std::string& name);

}  // namespace slipway
