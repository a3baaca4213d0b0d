// Machine's packages, through apt-get, dnf or zypper. The programs are those under `root`.
#pragma once

#include <string>
#include <vector>

#include "base/context.h"

namespace slipway::node {

Result<std::vector<std::string>> MissingHostPackages(const std::string& root,
                                                     const std::vector<std::string>& names,
                                                     const Context& context);
Status InstallHostPackages(const std::string& root, const std::vector<std::string>& names,
                           const Context& context);
Status RemoveHostPackages(const std::string& root, const std::vector<std::string>& names,
                          const Context& context);

}  // namespace slipway::node
