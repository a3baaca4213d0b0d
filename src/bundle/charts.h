// Charts as artifacts.
#pragma once

#include <memory>
#include <string>

#include "clients/artifact_source.h"
#include "spec/spec.h"

namespace slipway::bundle {

// A chart comes from its path, or from the index of `source` if that lists it, or else from its repository.
// All else is left to `source`.
std::unique_ptr<clients::ArtifactSource> WithCharts(const spec::Spec& spec,
                                                    std::unique_ptr<clients::ArtifactSource> source,
                                                    const std::string& cache_folder);

}  // namespace slipway::bundle
