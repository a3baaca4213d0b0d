// The `local` provider: machines in a lab on this computer.
#pragma once

#include "machines/provider.h"

namespace slipway::machines {

std::unique_ptr<Provider> OpenLocalProvider(const spec::Spec& spec, clients::ArtifactSource& artifacts);

}  // namespace slipway::machines
