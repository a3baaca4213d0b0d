// Whether the file would put something of the system's into a project that someone has requested.
#pragma once

#include "clients/fleet.h"
#include "model/observed.h"
#include "spec/spec.h"

namespace slipway::observe {

// Its admin would become the admin of that. An observer's key cannot tell, and passes.
Status CheckNoProjectIsTrusted(const spec::Spec& spec, const model::Observed& observed, clients::Fleet& fleet,
                               const Context& context);

}  // namespace slipway::observe
