// Questions about paths that several parts of the Linux layer ask.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace slipway::node {

// A link counts, even if it leads nowhere.
bool Exists(const std::string& path);
Result<std::string> LinkTarget(const std::string& path);
// With links resolved, or as it is if it does not exist.
std::string RealPath(const std::string& path);
// Whether `path` is inside `folder`, and is not that folder.
bool IsBelow(std::string_view path, std::string_view folder);
// Where the host keeps that program, or empty.
std::string FindProgram(const std::string& root, std::string_view name);

struct Mount {
  std::string point;
  std::string device_number;  // MAJOR:MINOR
  std::string source;
};
// In the order in which they were mounted.
Result<std::vector<Mount>> Mounts(const std::string& root);
Result<std::vector<std::string>> MountPoints(const std::string& root);

}  // namespace slipway::node
