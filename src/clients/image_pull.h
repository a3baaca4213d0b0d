// Pulling one platform of an image into the cache.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "clients/artifact_cache.h"
#include "clients/image_reference.h"
#include "clients/registry.h"

namespace slipway::clients {

struct Descriptor {
  std::string media_type;
  std::string sha256;
  std::int64_t size = 0;
};

struct Image {
  // What its name stands for: the platform's manifest or, if the reference pins an index, that index.
  Descriptor root;
  // The size of the root and of all that the platform needs below it, by digest. They are in the cache.
  std::map<std::string, std::int64_t> blobs;
};

// Takes it for linux/`arch` from the first of `endpoints` that has it, and verifies every digest.
Result<Image> PullImage(const ImageReference& reference, const std::string& arch,
                        const std::vector<RegistryEndpoint>& endpoints, ArtifactCache& cache,
                        const Context& context);

}  // namespace slipway::clients
