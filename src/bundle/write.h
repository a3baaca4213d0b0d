// Writing a bundle.
#pragma once

#include <string>
#include <vector>

#include "backup/archive.h"
#include "model/artifact.h"

namespace slipway::bundle {

struct Item {
  model::Artifact artifact;  // With its size and digest.
  std::function<Status(const backup::Sink&)> write;
};

// The file appears whole or not at all, and the same items, in any order, give the same bytes. Gives its size
// and digest.
Result<backup::Manifest::File> WriteBundle(const std::string& path, std::vector<Item> items,
                                           const Context& context);

}  // namespace slipway::bundle
