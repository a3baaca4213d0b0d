// Changing one node of a tree. A change of bytes seldom leaves JSON or YAML that parses.
#pragma once

#include <functional>
#include <string>

#include "doc/value.h"

namespace slipway::fuzz {

// `donor` is another input, whose parts may be grafted on. The same seed makes the same change.
void MutateTree(doc::Value& tree, doc::Value donor, unsigned seed,
                const std::function<void(std::string&)>& mutate_bytes);

}  // namespace slipway::fuzz
