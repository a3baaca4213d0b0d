// The repository's files as seeds, and inputs as files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace slipway::fuzz {

// What the first release wrote, with throwaway keys.
inline const std::string kKeptSet = "tests/compatibility/sets/0.1.0";

std::string TextAt(const std::string& path);
// Of the files below the folder whose names end so. There must be one.
std::vector<std::string> TextsBelow(const std::string& folder, std::string_view ending);

// In this process's temporary folder.
std::string ScratchPath(const std::string& name);
// Gives its path. Nothing is flushed, which would take longer than the run.
std::string WriteScratch(const std::string& name, std::string_view content);

}  // namespace slipway::fuzz
