// The Kubernetes objects that every cluster gets: Slipway's RBAC, and CoreDNS.
#pragma once

#include <vector>

#include "render/builder.h"

namespace slipway::render {

std::vector<model::Object> DescribeObjects(const Cluster& cluster);

}  // namespace slipway::render
