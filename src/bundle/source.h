// A bundle in the place of the artifact source.
#pragma once

#include <memory>
#include <string>

#include "clients/artifact_source.h"

namespace slipway::bundle {

// Verifies the whole bundle first. A file that is fetched is copied into the cache, and verified again.
Result<std::unique_ptr<clients::ArtifactSource>> OpenBundle(const std::string& path,
                                                            const std::string& cache_folder,
                                                            const Context& context);

}  // namespace slipway::bundle
