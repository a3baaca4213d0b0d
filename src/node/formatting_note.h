// What a host remembers of a format that it has begun.
#pragma once

#include <string>

namespace slipway::node {

// Stored while a device that was found blank is being formatted.
struct Formatting {
  static constexpr int kFormat = 1;

  int format = kFormat;
  std::string device;
  std::string identity;
  std::string uuid;

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("device", self.device), field("identity", self.identity);
    field("uuid", self.uuid);
  }
};

}  // namespace slipway::node
