// What Kubespray's roles set where an inventory does not.
#pragma once

#include "import/input.h"

namespace slipway::imports::kubespray {

// A map of those that the import needs, or that inventories often refer to.
const Input& Defaults();

}  // namespace slipway::imports::kubespray
