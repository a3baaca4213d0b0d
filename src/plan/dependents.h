// Who has no other server to turn to while one host is out, because an apply that added some was cut short.
#pragma once

#include <string>

#include "model/desired.h"
#include "model/observed.h"

namespace slipway::plan {

// Empty unless another host knows this one's API server or etcd member, and none of the other healthy ones.
std::string WhyOthersDependOn(const model::Host& host, const model::Desired& desired,
                              const model::Observed& observed);

}  // namespace slipway::plan
