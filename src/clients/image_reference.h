// The name of an image, completed as Docker and containerd complete it.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace slipway::clients {

inline constexpr std::string_view kDockerHub = "docker.io";

struct ImageReference {
  std::string registry;    // With its port, if it has one.
  std::string repository;  // "library/busybox"
  std::string tag;         // Empty with a digest, which makes a runtime ignore the tag.
  std::string sha256;

  static Result<ImageReference> Parse(std::string_view text);
  // The name under which the kubelet's runtime looks it up.
  std::string ToString() const;
};

// Whether the two are spellings of one reference.
bool SameImage(std::string_view one, std::string_view other);

// The hex of "sha256:HEX".
Result<std::string> ParseImageDigest(std::string_view digest);

}  // namespace slipway::clients
