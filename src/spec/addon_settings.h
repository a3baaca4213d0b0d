// The typed keys of `addons`.
#pragma once

#include "spec/setting.h"

namespace slipway::spec {

#define SLIPWAY_SECTION(...)
#define SLIPWAY_SETTING(T, name, ...) extern const Setting<T> name;
#include "spec/settings/addons.inc"
#undef SLIPWAY_SETTING
#undef SLIPWAY_SECTION

}  // namespace slipway::spec
