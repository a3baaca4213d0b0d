// Kubernetes objects in YAML or JSON, read as kubectl reads them.
#pragma once

#include <string_view>
#include <vector>

#include "base/result.h"
#include "doc/value.h"

namespace slipway::spec {

// Any number of documents, with a List giving its items. No error quotes a value, which may be a Secret's.
Result<std::vector<doc::Value>> ReadManifests(std::string_view bytes);

}  // namespace slipway::spec
