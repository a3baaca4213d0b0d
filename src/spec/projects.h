// Reading and checking what `projects` gives.
#pragma once

#include <vector>

#include "spec/cross_checks.h"
#include "spec/project_settings.h"

namespace slipway::spec {

// The objects in a text that Holds::kManifests has cleaned.
std::vector<doc::Value> ObjectsOfList(std::string_view cleaned);

void CheckProjects(const Draft& draft, const Census& census, const Outside& outside, Diagnostics& out);

}  // namespace slipway::spec
