// Where a node's kernel settings are kept for the next boot. The system fixes the folders.
#pragma once

#include <string_view>

namespace slipway::model {

inline constexpr std::string_view kSysctlFile = "/etc/sysctl.d/99-zz-slipway.conf";
inline constexpr std::string_view kModulesFile = "/etc/modules-load.d/slipway.conf";

}  // namespace slipway::model
