// What each add-on of the catalogue takes from the cluster file.
#pragma once

#include "render/addons/draft.h"

namespace slipway::render {

// Does nothing for an add-on of the user's own.
void DeriveValues(AddonDraft& draft);

}  // namespace slipway::render
