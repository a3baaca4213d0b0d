// The lifetimes of certificates, and the keys that a cluster is founded with.
#pragma once

#include <cstdint>
#include <string>

#include "base/result.h"
#include "model/values.h"

namespace slipway::model {

inline constexpr std::int64_t kDaySeconds = 86400;
inline constexpr std::int64_t kCaLifetimeSeconds = 3650 * kDaySeconds;
inline constexpr std::int64_t kLeafLifetimeSeconds = 365 * kDaySeconds;
// An apply renews a leaf that has less than this left.
inline constexpr std::int64_t kRenewBeforeSeconds = kLeafLifetimeSeconds / 3;
// Validity starts this early, so clocks may differ by as much.
inline constexpr std::int64_t kBackdateSeconds = 300;

// New CAs, a service-account key and an encryption key.
Result<Values> MakeClusterValues(const std::string& cluster_name, std::int64_t now);
std::string MakeClusterId();

}  // namespace slipway::model
