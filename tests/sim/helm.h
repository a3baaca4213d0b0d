// Helm as far as Slipway relies on it. Every chart is the same: it makes the value `objects`, its workloads
// fail if the value `broken` is set, and its crds folder holds the kind Gadget.
#pragma once

#include "sim/world.h"

namespace slipway::sim {

inline constexpr const char* kGadgetCrd =
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/gadgets.slipway.test";

// `wait` is where it can be killed.
Result<std::string> RunHelm(World& world, const Host& host, const std::vector<std::string>& arguments,
                            const std::string& input, const std::function<Status()>& wait);

}  // namespace slipway::sim
