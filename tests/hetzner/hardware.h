// What stands behind the stand-in for the Hetzner Cloud API.
#pragma once

#include <cstdint>

#include "doc/value.h"

namespace slipway::fake {

// All defaults do nothing. Called when an action takes effect, under the stand-in's lock: never call back.
struct Hardware {
  virtual ~Hardware();

  // `boot` = {"server": as the API shows it, "user_data": text, "ssh_keys": [public key texts],
  //           "networks": [as the API shows them], "volumes": [as the API shows them]}
  virtual void PowerOn(const doc::Value& boot);
  virtual void PowerOff(const doc::Value& server, bool orderly);
  // The server may be running, or may never have been.
  virtual void Delete(const doc::Value& server);
  // State() after any change took effect. Only called if `wants_changes` is set.
  virtual void Changed(const doc::Value& state);
  // By default, whether the server is running. The balancer's own health states read "unknown" here.
  virtual bool Healthy(const doc::Value& balancer, const doc::Value& server, int listen_port);
  // While true, a server that was stopped does not read "off", and one that was deleted does not vanish.
  virtual bool Busy(std::int64_t server);

  bool wants_changes = false;
};

}  // namespace slipway::fake
