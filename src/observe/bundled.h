// What a bundle must hold for a cluster, and whether one does.
#pragma once

#include <set>
#include <vector>

#include "model/desired.h"
#include "model/observed.h"
#include "render/layout.h"

namespace slipway::observe {

// The images that the cluster runs and that its catalog has no archive of, each as a model::PulledImage.
Result<std::set<model::Artifact>> ImagesToPull(const spec::Spec& spec, const render::Layout& layout,
                                               const model::Desired& desired);

// The images that a bundle took from registries replace those of the bundle before it.
void AdoptPulledImages(const std::vector<model::Artifact>& index, model::Catalog& catalog);

// Fails unless the hosts can get, from the bundle with this index, all that they are to run and do not have.
Status CheckBundleSuffices(const spec::Spec& spec, const render::Layout& layout,
                           const model::Desired& desired, const model::Observed& observed,
                           const std::vector<model::Artifact>& index);

}  // namespace slipway::observe
