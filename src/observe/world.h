// Everything outside that the operator's side can touch. Tests fill it with a simulation.
#pragma once

#include "clients/artifact_source.h"
#include "clients/fleet.h"
#include "machines/provider.h"

namespace slipway::observe {

struct World {
  machines::Provider& provider;
  clients::Fleet& fleet;
  clients::ArtifactSource& artifacts;
};

}  // namespace slipway::observe
