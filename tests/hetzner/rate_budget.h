// A budget of requests, of which one comes back each second.
#pragma once

#include <algorithm>
#include <string>

#include "base/context.h"
#include "net/http.h"

namespace slipway::fake::cloud {

class RateBudget {
 public:
  RateBudget(const Clock& clock, int limit) : clock_(clock), limit_(limit), full_at_(clock.Monotonic()) {}

  bool Spend() {
    if (Remaining() == 0) return false;
    full_at_ = clock_.Monotonic() + UntilFull() + 1s;
    return true;
  }
  void Set(int remaining) {
    full_at_ = clock_.Monotonic() + 1s * (limit_ - std::clamp(remaining, 0, limit_));
  }

  net::HttpHeaders Headers() const {
    return {{"RateLimit-Limit", std::to_string(limit_)},
            {"RateLimit-Remaining", std::to_string(Remaining())},
            {"RateLimit-Reset", std::to_string(WholeSeconds(clock_.Wall() + UntilFull()))}};
  }

 private:
  static std::int64_t WholeSeconds(Duration time) {
    return std::chrono::ceil<std::chrono::seconds>(time).count();
  }
  Duration UntilFull() const { return std::max(full_at_ - clock_.Monotonic(), Duration::zero()); }
  std::int64_t Remaining() const { return limit_ - WholeSeconds(UntilFull()); }

  const Clock& clock_;
  const int limit_;
  Duration full_at_;
};

}  // namespace slipway::fake::cloud
