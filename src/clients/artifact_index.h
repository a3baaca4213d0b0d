// The index.json of an artifact folder or mirror.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/units.h"
#include "model/artifact.h"

namespace slipway::clients {

// Its files are used where they lie and never hashed: one is a sparse disk image of 16 GiB.
inline constexpr std::string_view kLabComponent = "lab";

class ArtifactIndex {
 public:
  struct Entry {
    model::Artifact artifact;
    std::string path;  // Relative, and within the folder.
  };

  static Result<ArtifactIndex> Parse(std::string_view json);

  std::vector<model::Artifact> artifacts() const;
  // By component, version, architecture and name. kNotFound says which versions there are.
  Result<Entry> Find(const model::Artifact& wanted) const;
  // A file with the digest of `wanted`, under that name if there is one; else nullptr.
  const Entry* FindContent(const model::Artifact& wanted) const;
  Result<Version> Newest(std::string_view component) const;

 private:
  std::vector<Entry> entries_;
};

}  // namespace slipway::clients
