// Getting hold of all that goes into a bundle.
#pragma once

#include <functional>
#include <vector>

#include "bundle/write.h"
#include "clients/artifact_cache.h"
#include "clients/artifact_source.h"
#include "spec/spec.h"

namespace slipway::bundle {

// Pulls those of `wanted` that are a model::PulledImage from their registries, and takes the rest from
// `source`. `starting` hears of each in turn. The items read from `cache` and `source`, and must not outlive
// them.
Result<std::vector<Item>> Gather(const spec::Spec& spec, const std::vector<model::Artifact>& wanted,
                                 clients::ArtifactSource& source, clients::ArtifactCache& cache,
                                 const std::function<void(const model::Artifact&)>& starting,
                                 const Context& context);

}  // namespace slipway::bundle
