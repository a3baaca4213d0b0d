// The folder of boot configs that `render --format` writes, and the keys that it keeps there.
#pragma once

#include "render/boot_configs.h"

namespace slipway::cli {

Status CheckCanBoot(const spec::Spec& spec);
// For a file that passes that. Gives the number of configs. Keys that are already there are used, so the same
// file gives the same bytes.
Result<size_t> WriteBootFolder(const spec::Spec& spec, render::BootFormat format, const std::string& folder);

}  // namespace slipway::cli
