// YAML text to and from the tree. To keep positions and scalars as written, see yaml_tree.h.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "doc/value.h"

namespace slipway::doc {

// One document, typed by YAML 1.2's core schema, under the limits of yaml_tree.h. The error gives the line
// and column of the first mistake.
Result<Value> ParseYaml(std::string_view text);

// Block style, with a final newline. Every string that YAML 1.1 or 1.2 could read as anything else is quoted.
// Bytes that are not UTF-8 become U+FFFD.
std::string ToYaml(const Value& value);

}  // namespace slipway::doc
