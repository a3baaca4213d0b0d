// Picking a few texts out of YAML that a program wrote, and that may be far too large for a tree.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "doc/value.h"

namespace slipway::doc {

// The keys on the way to a node. An item of a list has an empty one.
using YamlPath = std::vector<std::string>;

// One document, without the nodes that `wanted` turns down or what is inside them. Every scalar is text, a
// repeated key is no mistake, and an alias of anything but a scalar is null.
Result<Value> SkimYaml(std::string_view bytes, const std::function<bool(const YamlPath&)>& wanted);

}  // namespace slipway::doc
