// A key of the cluster file, as the steps that lead to it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "doc/value.h"

namespace slipway::imports {

// Into a map by name, or else into a list.
struct KeyStep {
  std::string name;
  std::optional<size_t> index;
  auto operator<=>(const KeyStep&) const = default;
};
using KeyPath = std::vector<KeyStep>;

// As conversion.h describes keys.
KeyPath SplitKey(std::string_view key);
// Null if there is nothing.
const doc::Value& ValueAt(const doc::Value& root, const KeyPath& path);

}  // namespace slipway::imports
