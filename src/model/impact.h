// What a change costs, in rising order.
#pragma once

#include <array>
#include <string_view>

namespace slipway::model {

enum class Impact { kNone, kNewHostsOnly, kLive, kRestart, kDrain, kReboot, kReplace, kDelete, kForbidden };

constexpr std::array<std::string_view, 9> EnumNames(Impact /*tag*/) {
  return {"none", "new-hosts-only", "live", "restart", "drain", "reboot", "replace", "delete", "forbidden"};
}

}  // namespace slipway::model
