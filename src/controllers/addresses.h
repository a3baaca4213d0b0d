// Which LoadBalancer Service gets which address.
#pragma once

#include "controllers/mirror.h"

namespace slipway::controllers {

// The new `status`, as a merge patch, of each Service whose own is not as it should be. By key.
std::map<std::string, doc::Value> AssignAddresses(const Objects& services, const std::vector<IpRange>& ranges,
                                                  std::int64_t now);

}  // namespace slipway::controllers
