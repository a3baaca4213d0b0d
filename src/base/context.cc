#include "base/context.h"

#include <algorithm>
#include <ctime>
#include <thread>

namespace slipway {
namespace {

class RealClock final : public Clock {
 public:
  Duration Monotonic() const override { return Read(CLOCK_BOOTTIME); }
  Duration Wall() const override { return Read(CLOCK_REALTIME); }
  void Sleep(Duration duration) override { std::this_thread::sleep_for(duration); }

 private:
  static Duration Read(clockid_t id) {
    timespec now{};
    clock_gettime(id, &now);
    return Duration(now.tv_sec * 1000 + now.tv_nsec / 1000000);
  }
};

}  // namespace

Clock& Clock::Real() {
  static RealClock clock;
  return clock;
}

Context::Context(Clock& clock) : clock_(&clock), flag_(std::make_shared<Flag>()) {}

Context Context::WithTimeout(Duration timeout) const {
  Context narrowed = *this;
  if (timeout < Remaining()) narrowed.deadline_ = clock_->Monotonic() + std::max(timeout, Duration::zero());
  return narrowed;
}

Context Context::Child() const {
  Context child = *this;
  child.flag_ = std::make_shared<Flag>();
  child.flag_->parent = flag_;
  return child;
}

bool Context::Cancelled() const {
  for (const Flag* flag = flag_.get(); flag != nullptr; flag = flag->parent.get()) {
    if (flag->set.load()) return true;
  }
  return false;
}

Duration Context::Remaining() const { return std::max(Duration::zero(), deadline_ - clock_->Monotonic()); }

Status Context::Check() const {
  if (Cancelled()) return Error{ErrorKind::kCancelled, "cancelled"};
  if (Remaining() == Duration::zero()) return Unavailable("timed out");
  return {};
}

Status Context::Sleep(Duration duration) const {
  const Duration start = clock_->Monotonic();
  for (;;) {
    TRY(Check());
    const Duration left = duration - (clock_->Monotonic() - start);
    if (left <= Duration::zero()) return {};
    clock_->Sleep(std::min({left, Remaining(), kCheckInterval}));
  }
}

Status WaitUntil(const Context& context, Duration interval, const std::function<Status()>& attempt) {
  std::optional<Error> last;
  for (;;) {
    Status status = attempt();
    if (!status.Is(ErrorKind::kUnavailable)) return status;
    // An attempt that the deadline cut short knows less than the one before it.
    if (!last || context.Remaining() > Duration::zero()) last = status.error();
    const Status slept = context.Sleep(interval);
    if (slept.Is(ErrorKind::kCancelled)) return slept.error();
    if (!slept.ok()) return last->Within("timed out");
  }
}

}  // namespace slipway
