// A host as an inventory writes it, such as "node[01:20].example.com:2222".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace slipway::imports::ansible {

inline constexpr size_t kMaxHosts = 10000;

struct HostPattern {
  std::vector<std::string> names;  // At most kMaxHosts.
  std::optional<int> port;
};

// An error quotes none of the text: in a file that is no inventory, it could be a secret.
Result<HostPattern> ExpandHostPattern(std::string_view text);

}  // namespace slipway::imports::ansible
