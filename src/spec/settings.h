// One typed key for each declaration in settings/, named after its path: kubelet.maxPods is kKubeletMaxPods.
#pragma once

#include "spec/setting.h"

namespace slipway::spec {

#define SLIPWAY_SECTION(...)
#define SLIPWAY_SETTING(T, name, ...) extern const Setting<T> name;
#include "spec/settings/core.inc"
#undef SLIPWAY_SETTING
#undef SLIPWAY_SECTION

}  // namespace slipway::spec
