// Text that fits a terminal.
#pragma once

#include <string>
#include <string_view>

namespace slipway {

// Whole lines. The first starts with `lead`, and the others with as many spaces.
std::string Wrapped(std::string_view text, const std::string& lead = "");

}  // namespace slipway
