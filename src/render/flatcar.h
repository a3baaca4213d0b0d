// What `os.flatcar` asks for, as files and a unit like the user's own.
#pragma once

#include "render/host_items.h"

namespace slipway::render {

// Adds to a Flatcar host's items those that the user has not given under the same name.
void AddFlatcarItems(const spec::Spec& spec, const model::Host& host, HostItems& items);

std::string ReprovisioningUnit();

}  // namespace slipway::render
