// What a host remembers of a reboot that it wants.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace slipway::node {

// Kept from before the host first asks for its turn until it has given that back.
struct RebootNote {
  static constexpr int kFormat = 1;
  static constexpr std::string_view kFile = "reboot.json";

  int format = kFormat;
  std::string boot_id;
  std::int64_t turn_since = 0;
  std::int64_t gave_up_at = 0;

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("bootId", self.boot_id), field("turnSince", self.turn_since);
    field("gaveUpAt", self.gave_up_at);
  }
};

}  // namespace slipway::node
