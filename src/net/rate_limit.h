// How often each of many callers may do something.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "base/context.h"

namespace slipway::net {

// `burst` times at once, and once more for every `interval` that passes. Thread-safe.
class RateLimit {
 public:
  RateLimit(int burst, Duration interval) : burst_(burst), interval_(interval) {}

  // `now` is monotonic.
  bool Allows(const std::string& caller, Duration now) {
    const std::scoped_lock held(mutex_);
    if (now >= next_sweep_) {
      std::erase_if(rested_at_, [&](const auto& entry) { return entry.second <= now; });
      next_sweep_ = now + interval_ * burst_;
    }
    Duration& rested_at = rested_at_[caller];
    const Duration after = std::max(rested_at, now) + interval_;
    if (after - now > interval_ * burst_) return false;
    rested_at = after;
    return true;
  }

 private:
  int burst_;
  Duration interval_;
  std::mutex mutex_;
  std::map<std::string, Duration> rested_at_;  // When each has its whole burst again.
  Duration next_sweep_{};
};

}  // namespace slipway::net
