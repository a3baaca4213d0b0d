// The programs and images that Slipway installs.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace slipway::model {

// One file of one release. Only `sha256` says what its content is.
struct Artifact {
  std::string component;  // kubernetes, etcd, containerd, runc, cni-plugins, pause, coredns, slipway, lab
  std::string version;    // Without a "v".
  std::string arch;       // amd64 or arm64
  std::string name;       // The program's name, or kImageArchive.
  std::string sha256;     // Lower-case hex; empty while unknown.
  std::int64_t size = 0;  // 0 while unknown.
  std::string image;      // For an image archive, the reference that it is loaded under.
  std::optional<std::string> origin;  // For a chart: its repository's URL, or its file or folder.

  auto operator<=>(const Artifact&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("component", self.component), field("version", self.version), field("arch", self.arch);
    field("name", self.name), field("sha256", self.sha256), field("size", self.size),
        field("image", self.image);
    field("origin", self.origin);
  }
};

inline constexpr std::string_view kImageArchive = "image.tar";
// A chart is the artifact of this component and architecture whose name is the chart's.
inline constexpr std::string_view kChart = "chart";
inline constexpr std::string_view kAnyArch = "any";

// The version of each component that a cluster runs, and the files of those versions as far as they are
// known.
struct Catalog {
  std::map<std::string, std::string> versions;
  std::vector<Artifact> artifacts;

  // nullptr if it is not listed. Only Kubernetes may be there in several versions.
  const Artifact* Find(std::string_view component, std::string_view arch, std::string_view name,
                       std::string_view version = {}) const {
    for (const Artifact& artifact : artifacts) {
      if (!version.empty() && artifact.version != version) continue;
      if (artifact.component == component && artifact.arch == arch && artifact.name == name) return &artifact;
    }
    return nullptr;
  }

  bool operator==(const Catalog&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("versions", self.versions), field("artifacts", self.artifacts);
  }
};

}  // namespace slipway::model
