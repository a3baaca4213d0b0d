#include "fuzz/files.h"

#include <filesystem>
#include <fstream>
#include <set>

#include "base/files.h"
#include "fuzz/target.h"

namespace slipway::fuzz {

std::string TextAt(const std::string& path) { return Must(ReadFile(path)); }

std::vector<std::string> TextsBelow(const std::string& folder, std::string_view ending) {
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.path().string().ends_with(ending)) paths.insert(entry.path());
  }
  Require(!paths.empty(), "there are seeds", folder);
  std::vector<std::string> texts;
  texts.reserve(paths.size());
  for (const std::string& path : paths) texts.push_back(TextAt(path));
  return texts;
}

std::string ScratchPath(const std::string& name) {
  static const ScratchFolder folder = Must(ScratchFolder::Make());
  return folder.PathOf(name);
}

std::string WriteScratch(const std::string& name, std::string_view content) {
  std::string path = ScratchPath(name);
  std::filesystem::create_directories(ParentOf(path));
  // ext4 flushes a file that is truncated and written again.
  std::filesystem::remove(path);
  Require((std::ofstream(path) << content).flush().good(), "the input can be written", path);
  return path;
}

}  // namespace slipway::fuzz
