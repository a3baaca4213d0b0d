// Lists of Ignition's units and files, each item as the JSON that Terraform's provider renders.
#pragma once

#include <string_view>

#include "import/terraform/arguments.h"

namespace slipway::imports::terraform {

// A unit's text can only be written out, so one that may hold a secret is reported instead.
void MapIgnitionUnits(const Argument& list, std::string_view pool);
// Any file may be a secret, so its content is left to a variable.
void MapIgnitionFiles(const Argument& list, std::string_view pool);

}  // namespace slipway::imports::terraform
