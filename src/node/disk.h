// Making a data disk fit to be mounted, without ever overwriting or hiding data.
#pragma once

#include "node/system.h"

namespace slipway::node {

// Formats the device if it is blank, or if our own format of it was cut short, and makes the folder. A
// refusal has changed nothing.
Status PrepareDisk(const System& system, const std::string& component, const model::Disk& disk,
                   const Context& context);

}  // namespace slipway::node
