// The typed keys that only some add-ons of the catalogue take.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spec/setting.h"

namespace slipway::spec {

#define SLIPWAY_SECTION(...)
#define SLIPWAY_SETTING(T, name, ...) extern const Setting<T> name;
#include "spec/settings/addon_options.inc"
#undef SLIPWAY_SETTING
#undef SLIPWAY_SECTION

extern const Rule kEmailAddress;
extern const Rule kCephName;

// Empty for any other setting.
std::vector<std::string> AddonsTaking(const Declaration& setting);
// The same by the name of a member of addons.NAME.
std::vector<std::string> AddonsTaking(std::string_view member);

// Where nodeLocalDns also answers on each node.
inline std::string_view LocalDnsAddress(IpFamily family) {
  return family == IpFamily::kV6 ? "fd00:a9fe::140a" : "169.254.20.10";
}

}  // namespace slipway::spec
