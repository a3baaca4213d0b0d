#include "base/context.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>
#include <thread>

namespace slipway {
namespace {

// poll does not count the time for which the machine is suspended.
constexpr Duration kLongestPoll = 30s;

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

struct Context::Flag {
  ~Flag() {
    if (bell >= 0) close(bell);
  }

  // A descriptor that Cancel makes readable, or -1 if there is none to be had. Look at `set` after this.
  int Bell() {
    if (bell >= 0) return bell;
    const int made = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (int none = -1; made >= 0 && !bell.compare_exchange_strong(none, made)) close(made);
    return bell;
  }

  std::atomic<bool> set = false;
  std::atomic<int> bell = -1;
  std::shared_ptr<Flag> parent;
};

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

void Context::Cancel() const {
  const int interrupted_errno = errno;
  flag_->set = true;
  if (const int bell = flag_->bell; bell >= 0) std::ignore = eventfd_write(bell, 1);
  errno = interrupted_errno;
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
    if (clock_ == &Clock::Real()) {
      TRY(Poll(-1, 0, left));
    } else {
      clock_->Sleep(std::min({left, Remaining(), kCheckInterval}));
    }
  }
}

Result<bool> Context::Poll(int fd, short events, Duration most) const {
  most = std::clamp(std::min(most, Remaining()), 0ms, kLongestPoll);
  // A daemon idles in its first context, and must not wake just to look at it. Children are many and
  // short-lived, so they look, and cost no descriptor.
  const bool idles = most > kCheckInterval && !flag_->parent && clock_ == &Clock::Real();
  const int bell = idles ? flag_->Bell() : -1;
  if (Cancelled()) return false;
  std::array<pollfd, 2> watched{{{.fd = fd, .events = events}, {.fd = bell, .events = POLLIN}}};
  const Duration slice = bell >= 0 ? most : std::min(most, kCheckInterval);
  if (poll(watched.data(), watched.size(), static_cast<int>(slice.count())) < 0 && errno != EINTR)
    return SystemError("poll");
  return watched[0].revents != 0;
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
