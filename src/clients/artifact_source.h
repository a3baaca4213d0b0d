// Where programs and images come from: upstream's download sites, a mirror, or a folder.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/context.h"
#include "base/units.h"
#include "model/artifact.h"

namespace slipway::clients {

// Thread-safe. Nothing is read or fetched before the first call.
class ArtifactSource {
 public:
  virtual ~ArtifactSource() = default;

  // What the source's index lists. Empty for a source with upstream's layout, which has no index.
  virtual Result<std::vector<model::Artifact>> Index(const Context& context) = 0;
  // The newest Kubernetes on offer.
  virtual Result<Version> NewestKubernetes(const Context& context) = 0;
  // `wanted` (component, version, arch, name) with its digest. For a program inside an archive that takes
  // downloading the archive, once. kNotFound names the source and, from an index, the versions that it has.
  virtual Result<model::Artifact> Describe(const model::Artifact& wanted, const Context& context) = 0;
  // The path of a local file with exactly the content that `artifact.sha256` names: in the folder itself, or
  // in the cache. A cached file needs no network.
  virtual Result<std::string> Fetch(const model::Artifact& artifact, const Context& context) = 0;
  // A bundle stands in for the registries too, so what its index lacks cannot be had at all.
  virtual bool IsBundle() const { return false; }
};

// `location` is empty for upstream's sites, an http or https URL for a mirror, or else a folder.
std::unique_ptr<ArtifactSource> OpenArtifactSource(const std::string& location,
                                                   const std::string& cache_folder);

// $XDG_CACHE_HOME/slipway, or ~/.cache/slipway.
std::string DefaultCacheFolder();

}  // namespace slipway::clients
