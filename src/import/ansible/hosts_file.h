// The two forms of a file of hosts. An error gives the file and line, and shows no value.
#pragma once

#include <string>
#include <string_view>

#include "import/ansible/inventory.h"

namespace slipway::imports::ansible {

Status ReadIniHosts(std::string_view text, const std::string& file_name, Inventory& inventory);
// `groups` is the map at the top of the file.
Status ReadYamlHosts(const Input& groups, Inventory& inventory);

}  // namespace slipway::imports::ansible
