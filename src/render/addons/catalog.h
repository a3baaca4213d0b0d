// What each add-on of the catalogue takes from the cluster file.
#pragma once

#include <optional>

#include "render/addons/draft.h"

namespace slipway::render {

// Does nothing for an add-on of the user's own.
void DeriveValues(AddonDraft& draft);

struct OwnRegistry {
  HostPort name;     // As images have it.
  HostPort address;  // Of its Service.
};
// nullopt unless the add-on `registry` is on.
std::optional<OwnRegistry> OwnRegistryOf(const spec::Spec& spec);

}  // namespace slipway::render
