// JSON text to and from the tree.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "doc/value.h"

namespace slipway::doc {

inline constexpr size_t kMaxJsonDepth = 128;

Result<Value> ParseJson(std::string_view text);
// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string ToJson(const Value& value);
// Indented, with a final newline.
std::string ToPrettyJson(const Value& value);

}  // namespace slipway::doc
