// Copies bytes both ways between two sockets without ever blocking.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "base/fd.h"

namespace slipway::net {

// Made for edge-triggered epoll. A side is not read while the other has not taken what was read before, so
// memory stays bounded and a slow reader slows the writer.
class Relay {
 public:
  enum Side { kClient, kBackend };
  enum class Progress { kWaiting, kMoreToDo, kFinished };

  Relay(Fd client, Fd backend);

  // Takes epoll's events for one side; Pump must follow.
  void Notice(Side side, std::uint32_t events);
  // Moves what it can, up to a limit that leaves other connections their turn.
  Progress Pump(std::span<char> scratch);
  // Resets both sides.
  void Cut();
  // Whether the backend has sent anything since this was last asked.
  bool TakeHeardFromBackend() { return std::exchange(ends_[kBackend].heard, false); }
  // Whether the backend spoke last, and all of that has been passed on.
  bool answered() const { return backend_spoke_last_ && ends_[kBackend].unsent.empty(); }

 private:
  struct End {
    Fd socket;
    std::string unsent;     // Read from this end, and not yet taken by the other.
    bool readable = true;   // Until a read says otherwise.
    bool finished = false;  // Nothing more will pass from this end to the other.
    bool was_reset = false;
    bool heard = false;
  };

  Progress Forward(End& from, End& to, std::span<char> scratch);
  static void Deliver(End& from, End& to, std::string_view data);

  std::array<End, 2> ends_;
  bool backend_spoke_last_ = false;
};

}  // namespace slipway::net
