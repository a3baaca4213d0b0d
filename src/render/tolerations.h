// Where the pods that a cluster cannot do without may run.
#pragma once

#include <set>
#include <string>

#include "render/cluster.h"

namespace slipway::render {

// The keys of the taints that a pod must tolerate to run at all: on a worker if there is one.
std::set<std::string> UnavoidableTaints(const Cluster& cluster, spec::Reader& reader);
// A pod's `tolerations`.
doc::Value Tolerating(const std::set<std::string>& keys);

}  // namespace slipway::render
