// Hosts of the cluster file, from the little that a component's own config says of them.
#pragma once

#include <string>
#include <string_view>

#include "import/conversion.h"

namespace slipway::imports {

// In lower case, with a dash for each character that a DNS label cannot have, and none at either end.
std::string AsDnsLabel(std::string_view name);

// `server` is an address or a DNS name. Where it is no address that others can reach, that is left a gap.
doc::Value HostAt(const std::string& name, const std::string& server);

// Gives the file a pool for workers, unless some pool has that role.
void AddEmptyWorkers(Conversion& conversion);

}  // namespace slipway::imports
