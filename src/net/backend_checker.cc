#include "net/backend_checker.h"

#include "net/socket.h"

namespace slipway::net {

BackendChecker::BackendChecker(HostPort backend, const BalancerOptions& options, std::function<void()> wake)
    : backend_(std::move(backend)),
      options_(options),
      wake_(std::move(wake)),
      interval_(options.eager_check_interval),
      thread_([this] { Run(); }) {}

BackendChecker::~BackendChecker() {
  Stop();
  thread_.join();
}

std::vector<CheckReport> BackendChecker::TakeReports() {
  const std::lock_guard lock(mutex_);
  return std::exchange(reports_, {});
}

void BackendChecker::SetInterval(Duration interval) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(interval_, interval) != interval) changed_.notify_one();
}

void BackendChecker::Stop() {
  const std::lock_guard lock(mutex_);
  running_.Cancel();
  changed_.notify_one();
}

void BackendChecker::Run() {
  using Steady = std::chrono::steady_clock;
  int silent = 0;
  while (!running_.Cancelled()) {
    const Steady::time_point start = Steady::now();
    // A check that times out loses its connection, and an overloaded server may never finish the next
    // handshake within the usual time. So once a backend counts as lost, every other check is a patient one.
    const bool patient = silent >= options_.timeouts_before_cut && silent % 2 == 1;
    CheckReport report =
        Check(options_.check_timeout * (patient ? 3 : 1), silent + 1 >= options_.timeouts_before_cut);
    silent = report.verdict == CheckReport::Verdict::kSilent ? silent + 1 : 0;

    std::unique_lock lock(mutex_);
    reports_.push_back(std::move(report));
    wake_();
    while (!running_.Cancelled() && Steady::now() < start + interval_)
      changed_.wait_until(lock, start + interval_);
  }
}

CheckReport BackendChecker::Check(Duration timeout, bool decisive) const {
  const Context context = running_.WithTimeout(timeout);
  CheckReport report{.addresses = Resolve(backend_.host, context).ValueOr({})};
  const Status status = options_.check(backend_, context);
  if (status.ok()) {
    report.verdict = CheckReport::Verdict::kReady;
    return report;
  }
  // A refused connection is an answer: a draining server closes its port before it ends its last requests.
  const bool silent = context.Remaining() == Duration::zero() || IsUnreachable(status.error());
  report.verdict = silent ? CheckReport::Verdict::kSilent : CheckReport::Verdict::kNotReady;
  report.reason = status.error().message;
  if (decisive && context.Remaining() == Duration::zero())
    report.accepts = Connect(backend_, running_.WithTimeout(options_.connect_timeout)).ok();
  return report;
}

}  // namespace slipway::net
