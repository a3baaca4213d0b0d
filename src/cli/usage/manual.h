// The manual page.
#pragma once

#include "cli/usage/syntax.h"

namespace slipway::cli {

// In roff, with the man macros. `date` may be empty.
std::string ManualPage(const Command& program, std::string_view version, std::string_view date);

}  // namespace slipway::cli
