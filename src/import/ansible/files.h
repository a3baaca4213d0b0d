// Finds and reads the files of an inventory. Nothing is run or decrypted.
#pragma once

#include <string>
#include <vector>

#include "import/ansible/inventory.h"

namespace slipway::imports::ansible {

// One file of hosts, or all in a folder but those whose names hold one of `ignored`.
Result<Inventory> ReadHosts(const std::string& path, const std::vector<std::string>& ignored = {});
// Adds group_vars and host_vars, for the groups and hosts that the inventory has by then.
Status ReadVariableFiles(Inventory& inventory);

}  // namespace slipway::imports::ansible
