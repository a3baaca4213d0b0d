// What validation and rendering both know of Hetzner Cloud without asking it.
#pragma once

#include <array>

#include "model/cloud.h"
#include "spec/settings.h"

namespace slipway::spec {

extern const Rule kPrivateRange;
extern const Rule kPortOrRange;

inline constexpr size_t kMostNetworkMembers = 100;  // Servers and load balancers.
inline constexpr size_t kMostRoutes = 100;
inline constexpr size_t kMostSubnets = 50;
inline constexpr size_t kMostInPlacementGroup = 10;
inline constexpr size_t kMostPlacementGroups = 50;
inline constexpr size_t kMostVolumes = 16;  // Of one server.
inline constexpr size_t kLongestCloudName = 63;

using SubnetSetting = Setting<std::optional<IpRange>>;
inline constexpr std::array kSubnetSettings{&kHetznerApiSubnet, &kHetznerIngressSubnet,
                                            &kHetznerControlSubnet, &kHetznerWorkerSubnet};
// nullopt if the network's range is too small to have it.
std::optional<IpRange> DefaultSubnet(const SubnetSetting& setting, const IpRange& network);
// With only what its key is made of. Both lists of load balancers have the same members.
model::LoadBalancer BalancerNamedBy(const doc::Value& record, bool for_api);

}  // namespace slipway::spec
