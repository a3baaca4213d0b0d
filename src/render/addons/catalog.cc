#include "render/addons/catalog.h"

namespace slipway::render {

void DeriveValues(AddonDraft& /*draft*/) {}

}  // namespace slipway::render
