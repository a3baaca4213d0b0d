// A chart that the cluster file gives by its path.
#pragma once

#include <string>

#include "base/context.h"

namespace slipway::bundle {

// An archive as it is. A folder is packed without what its .helmignore names, and the result depends only on
// its files' names and contents.
Result<std::string> ReadLocalChart(const std::string& path, const Context& context);

}  // namespace slipway::bundle
