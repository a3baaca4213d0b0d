// Paths as text.
#pragma once

#include <string_view>

namespace slipway {

// Whether `path` is that folder or lies below it.
inline bool IsWithin(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

}  // namespace slipway
