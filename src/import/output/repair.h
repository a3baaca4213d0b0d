// Making an imported cluster file short and free of secrets, and valid but for its gaps.
#pragma once

#include <string>
#include <vector>

#include "import/output/entry.h"

namespace slipway::imports {

// As Conversion::Finish describes it. Gives the errors that only the user can mend, such as a pool's name.
std::vector<std::string> Repair(Entry& root);

}  // namespace slipway::imports
