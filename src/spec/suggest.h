// Working out what the user meant by a key or a word that does not exist.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spec/catalog.h"

namespace slipway::spec {

// The candidate that `text` is most likely a misspelling of, if any is near. Case, '-' and '_' are free.
std::optional<std::string> Closest(std::string_view text, const std::vector<std::string>& candidates);

// "a, b or c".
std::string Alternatives(const std::vector<std::string>& words);

struct UnknownKey {
  Problem problem;
  std::vector<const Place*> meant;  // Where it may have been meant to go.
};

// For a key that `parent` does not have. `parent_key` is the parent's path as the user wrote it.
UnknownKey DiagnoseKey(const Place& parent, std::string_view parent_key, std::string_view key);

}  // namespace slipway::spec
