// A simulated host as the real agent sees it.
#pragma once

#include <memory>

#include "sim/world.h"

namespace slipway::sim {

// It lasts until the host loses power or the agent dies. Then every call fails as cancelled and changes
// nothing.
class HostSystem {
 public:
  virtual ~HostSystem() = default;
  virtual node::System system() = 0;
  virtual bool alive() const = 0;
};

std::unique_ptr<HostSystem> OpenHostSystem(World& world, Host& host);

}  // namespace slipway::sim
