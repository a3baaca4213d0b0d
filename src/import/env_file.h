// A file of variables, as systemd's EnvironmentFile or a shell reads it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "import/input.h"

namespace slipway::imports {

// Each assignment in its order, as text. What a shell or a template would expand is opaque. No error shows a
// line.
Result<std::vector<Input>> ReadEnvFile(std::string_view text, const std::string& file_name);

}  // namespace slipway::imports
