// The text of an imported cluster file, laid out as a person would write it.
#pragma once

#include <string>
#include <string_view>

#include "import/output/entry.h"

namespace slipway::imports {

// In the order of the settings' declarations. Notes in each entry where it was written.
std::string WriteEntries(Entry& root);

// "# text", with nothing in it that could end the line or hide a part of it, and no login of a URL.
std::string Comment(std::string_view text);

}  // namespace slipway::imports
