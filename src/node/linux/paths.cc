#include "node/linux/paths.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "base/files.h"
#include "base/text.h"
#include "node/linux/linux.h"

namespace slipway::node {
namespace {

// The kernel writes a space as \040.
std::string WithoutOctalEscapes(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' && i + 3 < text.size()) {
      plain += static_cast<char>((text[i + 1] - '0') * 64 + (text[i + 2] - '0') * 8 + (text[i + 3] - '0'));
      i += 3;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

}  // namespace

bool Exists(const std::string& path) {
  struct stat info{};
  return lstat(path.c_str(), &info) == 0;
}

Result<std::string> LinkTarget(const std::string& path) {
  std::array<char, PATH_MAX> target;
  const ssize_t length = readlink(path.c_str(), target.data(), target.size());
  if (length < 0) return SystemError("cannot read the link " + path);
  return std::string(target.data(), static_cast<size_t>(length));
}

std::string RealPath(const std::string& path) {
  std::array<char, PATH_MAX> resolved;
  return realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
}

bool IsBelow(std::string_view path, std::string_view folder) {
  if (folder.ends_with('/')) folder.remove_suffix(1);
  return path.size() > folder.size() + 1 && path.starts_with(folder) && path[folder.size()] == '/';
}

std::string FindProgram(const std::string& root, std::string_view name) {
  for (const std::string& folder : Split(kProgramPath, ':')) {
    std::string path = fmt::format("{}{}/{}", root, folder, name);
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

Result<std::vector<Mount>> Mounts(const std::string& root) {
  constexpr size_t kDeviceField = 2;
  constexpr size_t kMountPointField = 4;
  TRY_ASSIGN(const std::string table, ReadFile(root + "/proc/self/mountinfo"));
  std::vector<Mount> mounts;
  for (const std::string& line : Lines(table)) {
    const std::vector<std::string> fields = Split(line, ' ');
    if (fields.size() <= kMountPointField) continue;
    // After the dash come the type and the source.
    const auto dash = std::ranges::find(fields, "-");
    mounts.push_back({WithoutOctalEscapes(fields[kMountPointField]), fields[kDeviceField],
                      fields.end() - dash > 2 ? WithoutOctalEscapes(dash[2]) : ""});
  }
  return mounts;
}

Result<std::vector<std::string>> MountPoints(const std::string& root) {
  TRY_ASSIGN(const std::vector<Mount> mounts, Mounts(root));
  std::vector<std::string> points;
  points.reserve(mounts.size());
  for (const Mount& mount : mounts) points.push_back(mount.point);
  return points;
}

}  // namespace slipway::node
