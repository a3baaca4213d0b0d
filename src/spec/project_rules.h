// The conditions on text that the settings of `projects` name.
#pragma once

#include "spec/setting.h"

namespace slipway::spec {

extern const Rule kUidBlocks;
extern const Rule kMcsLevels;
extern const Rule kRegistryOrPath;
extern const Rule kSelectorKey;

}  // namespace slipway::spec
