// The steps that apply and delete Slipway's own objects in Kubernetes.
#pragma once

#include "plan/draft.h"

namespace slipway::plan {

Ids PlanObjects(Draft& draft);

}  // namespace slipway::plan
