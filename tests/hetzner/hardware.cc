#include "hetzner/hardware.h"

namespace slipway::fake {

Hardware::~Hardware() = default;
void Hardware::PowerOn(const doc::Value& /*boot*/) {}
void Hardware::PowerOff(const doc::Value& /*server*/, bool /*orderly*/) {}
void Hardware::Delete(const doc::Value& /*server*/) {}
void Hardware::Changed(const doc::Value& /*state*/) {}
bool Hardware::Busy(std::int64_t /*server*/) { return false; }

bool Hardware::Healthy(const doc::Value& /*balancer*/, const doc::Value& server, int /*listen_port*/) {
  return server["status"].text() == "running";
}

}  // namespace slipway::fake
