// Time, deadlines and cancellation. Every blocking call takes a Context.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

#include "base/result.h"

namespace slipway {

using Duration = std::chrono::milliseconds;
using std::chrono_literals::operator""ms;   // NOLINT(misc-unused-using-decls): for every includer
using std::chrono_literals::operator""s;    // NOLINT(misc-unused-using-decls)
using std::chrono_literals::operator""min;  // NOLINT(misc-unused-using-decls)
using std::chrono_literals::operator""h;    // NOLINT(misc-unused-using-decls)

// Thread-safe.
class Clock {
 public:
  virtual ~Clock() = default;
  // Time since this machine booted: never jumps, and is the same in all of its processes.
  virtual Duration Monotonic() const = 0;
  // Time since 1970.
  virtual Duration Wall() const = 0;
  virtual void Sleep(Duration duration) = 0;

  std::int64_t UnixSeconds() const { return Wall().count() / 1000; }
  static Clock& Real();
};

// A deadline and a chain of cancellation flags. Cheap to copy; a derived context never outlasts its parent.
class Context {
 public:
  // No deadline: narrow it with WithTimeout before blocking.
  explicit Context(Clock& clock = Clock::Real());

  Context WithTimeout(Duration timeout) const;
  // A child that can be cancelled without cancelling this one.
  Context Child() const;
  // The same clock, but neither deadline nor cancellation: for cleaning up after either.
  Context Detached() const { return Context(*clock_); }

  // Cancels this context, its copies and everything derived from it. Safe in a signal handler.
  void Cancel() const;
  bool Cancelled() const;
  // Zero once the deadline has passed.
  Duration Remaining() const;
  // kCancelled, kUnavailable ("timed out") or success.
  Status Check() const;
  // Sleeps, but wakes and fails as Check does.
  Status Sleep(Duration duration) const;
  // Waits in real time until `fd` has one of poll's `events`, and says whether it has. It gives up after
  // `most`, and may sooner: look at the context, and call again. With a negative `fd` it only waits.
  Result<bool> Poll(int fd, short events, Duration most) const;
  Clock& clock() const { return *clock_; }

  // The longest that a blocking call may take to notice that its context has ended.
  static constexpr Duration kCheckInterval = 100ms;

 private:
  struct Flag;
  Clock* clock_;
  Duration deadline_ = Duration::max();
  std::shared_ptr<Flag> flag_;
};

// Calls `attempt` every `interval` while it fails with kUnavailable. At the deadline the result is its last
// error, which says more than "timed out".
Status WaitUntil(const Context& context, Duration interval, const std::function<Status()>& attempt);

}  // namespace slipway
