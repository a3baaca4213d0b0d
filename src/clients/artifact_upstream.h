// Where upstream publishes each component, and how it states checksums.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/artifact.h"

namespace slipway::clients {

// Paths are "HOST/PATH": a URL without its "https://", which is also the file's place in a mirror.
inline constexpr std::string_view kStableKubernetesPath = "dl.k8s.io/release/stable.txt";

struct UpstreamFile {
  std::string path;
  std::string checksum_path;
  // For an archive, the members that Slipway uses and the one that was asked for. Empty for a bare program.
  std::vector<std::string> members;
  std::string member;
};

// The file that holds `wanted`. kNotFound for what upstream does not publish.
Result<UpstreamFile> FindUpstream(const model::Artifact& wanted);

// The digest for the file at `path`, from a bare digest or from "digest  name" lines, which may be wrapped in
// a PGP message.
Result<std::string> FindChecksum(std::string_view checksums, std::string_view path);

}  // namespace slipway::clients
