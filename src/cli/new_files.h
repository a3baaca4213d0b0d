// The files that a cluster starts with, which `init` and `adopt` write.
#pragma once

#include <string>

#include "base/result.h"

namespace slipway::cli {

// A link that leads nowhere counts.
bool Exists(const std::string& path);
Status CheckIsNew(const std::string& cluster_file);
// Gives its public half. One that is there is used, since it may be all that opens some backup.
Result<std::string> MakeBackupKey(const std::string& path);

}  // namespace slipway::cli
