// What the writer and the reader of a backup agree on.
#pragma once

#include <string>
#include <string_view>

namespace slipway::backup {

// The first file, so that a later format is refused before gigabytes are read. It holds the number and a
// newline.
inline constexpr std::string_view kFormatFile = "slipway-backup-format";
inline constexpr std::string_view kManifestFile = "manifest.json";
inline constexpr std::string_view kSignatureFile = "manifest.sig";
inline constexpr size_t kMostFiles = 1000;

inline bool IsOwnFile(std::string_view name) {
  return name == kFormatFile || name == kManifestFile || name == kSignatureFile;
}

// No name that passes can lead out of a folder.
inline bool IsFileName(std::string_view name) {
  return !name.empty() && name.size() < 100 && name[0] != '.' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string_view::npos;
}

}  // namespace slipway::backup
