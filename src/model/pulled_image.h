// An image that `slipway bundle` took from its registry, as an artifact.
#pragma once

#include <string>
#include <string_view>

#include "model/artifact.h"

namespace slipway::model {

// Unlike an image of the artifact source, it never decides which image a component runs. So its component is
// not `pause` but `image/pause`, and has no version in the catalog: its version is its reference.
inline constexpr std::string_view kPulledPrefix = "image/";
// In place of a component's name, for one that the user asked for.
inline constexpr std::string_view kUsersImage = "own";

inline Artifact PulledImage(std::string_view name, const std::string& reference, const std::string& arch) {
  return {.component = std::string(kPulledPrefix).append(name),
          .version = reference,
          .arch = arch,
          .name = std::string(kImageArchive),
          .image = reference};
}

inline bool IsPulled(const Artifact& artifact) { return artifact.component.starts_with(kPulledPrefix); }

// `pause`, `coredns` and so on, wherever the image came from.
inline std::string_view ImageNameOf(const Artifact& image) {
  return std::string_view(image.component).substr(IsPulled(image) ? kPulledPrefix.size() : 0);
}

}  // namespace slipway::model
