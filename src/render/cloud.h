// The resources that the file asks of Hetzner Cloud.
#pragma once

#include "render/layout.h"

namespace slipway::render {

// Gives an address to each host that has none, and an architecture to each that has no server.
Status AddressCloudHosts(const spec::Spec& spec, const model::Observed& observed, Layout& layout);
// For hosts that have their addresses and pod ranges. What exists keeps its ID, address and group.
Result<model::Cloud> DescribeCloud(const spec::Spec& spec, const model::Observed& observed,
                                   const Layout& layout);

// The one that hosts in that location use, of a cluster that has any.
const model::LoadBalancer& ApiBalancerFor(const spec::Spec& spec, const model::Cloud& cloud,
                                          const std::string& location);
// The labels that a cloud controller would give the server's Node.
spec::Labels TopologyLabels(const model::Server& server);

}  // namespace slipway::render
