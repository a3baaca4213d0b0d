// The table of leaf certificates: one identity for each component.
#pragma once

#include <string_view>

#include "render/builder.h"

namespace slipway::render {

// Groups that the cluster's own RBAC objects give rights to.
inline constexpr std::string_view kKubeletClientGroup = "slipway:kubelet-clients";
inline constexpr std::string_view kNetworkGroup = "slipway:network";
inline constexpr std::string_view kFrontProxyUser = "front-proxy-client";

// The leaf of that name for the builder's host. The name must be in the table.
model::Leaf DescribeLeaf(std::string_view name, Builder& builder);

}  // namespace slipway::render
