// The values of an INI inventory.
#pragma once

#include <string_view>

#include "import/input.h"

namespace slipway::imports::ansible {

// A number, a string, True, False, None, or a list, tuple or dict of those, as Python writes them. Anything
// else is the text itself.
Input ReadPythonLiteral(std::string_view text, const Place& place);

}  // namespace slipway::imports::ansible
