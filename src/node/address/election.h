// Choosing the host that holds the virtual address. Nothing here touches a clock, a socket or the kernel.
#pragma once

#include <map>
#include <optional>

#include "base/address.h"
#include "base/context.h"

namespace slipway::node {

inline constexpr Duration kHeartbeatInterval = 250ms;
// A host that has been silent for this long is taken to be gone.
inline constexpr Duration kSilenceTimeout = 3s;

// Of a host's API server, worst first. The numbers are sent in heartbeats.
enum class ApiHealth { kFailing = 0, kUnsure = 1, kReady = 2 };

// Either verdict takes a run of probes, so servers that flap together do not pass the address around.
class ProbeHistory {
 public:
  void Add(bool passed);
  ApiHealth health() const;

 private:
  bool passing_ = false;
  int run_ = 0;
};

struct Heartbeat {
  ApiHealth health = ApiHealth::kUnsure;
  bool stands = false;  // Whether it would take the address: not while it is starting or leaving.
  bool holds = false;
  std::uint16_t epoch = 1;  // The cluster's. A host of an earlier one must not be given clients.
  bool operator==(const Heartbeat&) const = default;
};

class Election {
 public:
  Election(const IpAddress& own, Duration now) : own_(own), last_step_(now) {}

  void EnterEpoch(std::int64_t epoch) { state_.epoch = static_cast<std::uint16_t>(epoch); }
  void Hear(const IpAddress& peer, const Heartbeat& heartbeat);
  // Call it several times a second, after hearing all that has arrived. True if this host holds the address
  // and the link's other hosts may think that somebody else does.
  bool Step(Duration now, ApiHealth health);
  // Gives the address up, and only listens for a full timeout.
  void Withdraw();

  // What to do, and to tell the others.
  const Heartbeat& state() const { return state_; }

 private:
  struct Heard {
    Heartbeat heartbeat;
    Duration at{};
  };
  bool Outranks(const IpAddress& peer, const Heartbeat& heartbeat) const;
  bool ShouldTake() const;
  bool ShouldKeep(bool overslept) const;

  IpAddress own_;
  Heartbeat state_;
  std::map<IpAddress, Heard> peers_;
  Duration last_step_;
  // Time that this process was running for. Silence is measured in it, so our own stall counts against
  // nobody.
  Duration awake_{};
  Duration listening_since_{};
  bool contested_ = false;
};

}  // namespace slipway::node
