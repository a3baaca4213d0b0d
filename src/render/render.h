// From the file and the layout to the desired state. Pure: the same input gives the same bytes.
#pragma once

#include "model/desired.h"
#include "render/layout.h"
#include "spec/spec.h"

namespace slipway::render {

// An artifact that the layout's catalog lacks has no digest in the result.
model::Desired Render(const spec::Spec& spec, const Layout& layout);

// What `slipway render` writes, by path below its folder: every host's files, and the objects under addons/.
std::map<std::string, std::string> RenderedFiles(const model::Desired& desired);

}  // namespace slipway::render
