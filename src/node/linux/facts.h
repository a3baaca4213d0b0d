// Reading a host's facts from its files and its kernel.
#pragma once

#include <string>

#include "model/facts.h"

namespace slipway::node {

// Changes nothing and starts no process. All but the architecture, the kernel's release and the addresses
// come from files under `root`.
Result<model::Facts> ReadHostFacts(const std::string& root);

}  // namespace slipway::node
