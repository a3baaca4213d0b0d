// A bundle is a plain tar archive: the manifest, the manifest's checksum, and then the members that it lists.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "backup/archive.h"
#include "clients/artifact_index.h"

namespace slipway::bundle {

inline constexpr int kFormat = 1;
inline constexpr const char* kManifestName = "slipway-bundle.json";
inline constexpr const char* kChecksumName = "slipway-bundle.json.sha256";

struct Manifest {
  // By name. Other kinds of content, such as charts, can be members that no artifact refers to.
  std::map<std::string, backup::Manifest::File> members;
  clients::ArtifactIndex index;

  static Result<Manifest> Parse(std::string_view text);
};

// The artifacts have their sizes and digests.
std::string ManifestText(const std::vector<model::Artifact>& artifacts);
// As sha256sum writes it.
std::string ChecksumText(std::string_view manifest_text);

std::string MemberNameOf(const model::Artifact& artifact);
// Slipway never makes a file of a member's name, but whoever unpacks a bundle with tar does.
Status CheckMemberName(const std::string& name);

}  // namespace slipway::bundle
