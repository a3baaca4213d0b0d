#include "cli/new_files.h"

#include <filesystem>

#include "base/files.h"
#include "cli/backups.h"

namespace slipway::cli {

bool Exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
}

Status CheckIsNew(const std::string& cluster_file) {
  if (!Exists(cluster_file)) return {};
  return Refused("{} exists already, and is left as it is\nhint: name another with -f", cluster_file);
}

Result<std::string> MakeBackupKey(const std::string& path) {
  if (!Exists(path)) {
    TRY_ASSIGN(const auto key, crypto::AgeIdentity::Generate());
    TRY(WriteFileAtomically(path, key.ToFile(), 0600));
  }
  TRY_ASSIGN(const auto keys, ReadKeyFile(path));
  return keys.front().recipient().ToString();
}

}  // namespace slipway::cli
