// Tar archives for the targets that read them.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace slipway::fuzz {

using Members = std::vector<std::pair<std::string, std::string>>;

// Empty if a name cannot be written.
std::string TarOf(const Members& members);
// Mends the checksum of each header, so that a change to one is not simply refused.
std::string WithChecksums(std::string tar);

}  // namespace slipway::fuzz
