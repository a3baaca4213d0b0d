// What the webhook fills in. It refuses nothing: that is for the admission policies, which also work without
// it.
#pragma once

#include "doc/value.h"
#include "model/projects.h"

namespace slipway::controllers {

// For the `request` of an AdmissionReview, a JSON patch, or null if nothing is left out. `space` is the
// Namespace of a pod.
doc::Value DefaultsFor(const doc::Value& request, const doc::Value& space,
                       const model::ProjectsConfig& config);

}  // namespace slipway::controllers
