// Dex, the login server, as `auth` describes it.
#pragma once

#include "render/addons/draft.h"

namespace slipway::render {

// Does nothing without auth.providers: the user's `values` are then all there is.
void DeriveDex(AddonDraft& draft);

}  // namespace slipway::render
