// The balancer's event loop.
#include "net/balancer.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cerrno>

#include "base/text.h"
#include "net/backend_set.h"
#include "net/relay.h"
#include "net/socket.h"

namespace slipway::net {
namespace {

using Route = BackendSet::Route;
// Never used twice, unlike a descriptor, so an event for a connection that has gone finds nothing.
using Id = std::uint64_t;

// An event's key is twice the connection's ID plus the side. The ID 0 is left for these two.
constexpr std::uint64_t kListenerKey = 0;
constexpr std::uint64_t kWakeKey = 1;
constexpr std::uint32_t kEveryEdge = EPOLLIN | EPOLLOUT | EPOLLET;
// How long a connect may take when there is no other backend to turn to.
constexpr Duration kLastResortTimeout = 10s;
// For that many refreshes, a connection through a former load balancer may wait for its answer.
constexpr int kRefreshesToAnswer = 8;
constexpr Duration kAcceptPause = 200ms;

// A client that has no backend yet.
struct Waiting {
  Fd client;
  Duration hold_until{};
  std::set<Route> tried;
  // The connect under way, if there is one.
  std::optional<Route> route;
  Fd attempt;
  Duration attempt_start{};
};

struct Joined {
  HostPort backend;
  Relay relay;
  int refreshes_unlisted = 0;
};

class Balancer {
 public:
  Balancer(Fd listener, BalancerOptions options)
      : options_(std::move(options)), listener_(std::move(listener)) {}
  ~Balancer() {
    for (auto& [backend, checker] : checkers_) checker.Stop();
  }

  Status Run(const Context& context) {
    if (!epoll_.valid() || !wake_.valid()) return SystemError("cannot start the proxy");
    TRY(SetNonBlocking(listener_.get()));
    TRY(Watch(listener_, kListenerKey, EPOLLIN | EPOLLET));
    TRY(Watch(wake_, kWakeKey, EPOLLIN | EPOLLET));
    std::array<epoll_event, 64> events{};
    while (context.Check().ok()) {
      next_timer_ = Duration::max();
      if (Due(next_refresh_)) Refresh();
      if (accept_again_at_ && Due(*accept_again_at_)) AcceptAll();
      for (auto it = waiting_.begin(); it != waiting_.end();) {
        it = Advance(it->first, it->second) ? std::next(it) : waiting_.erase(it);
      }
      for (const Id id : std::exchange(unfinished_, {})) Pump(id);

      const Duration until_timer = std::min(next_timer_, next_refresh_) - Now();
      const Duration sleep = unfinished_.empty() ? std::clamp(until_timer, 0ms, context.Remaining()) : 0ms;
      const int count =
          epoll_wait(epoll_.get(), events.data(), events.size(), static_cast<int>(sleep.count()));
      if (count < 0 && errno != EINTR) return SystemError("epoll_wait");
      for (int i = 0; i < count; ++i) Handle(events[i].data.u64, events[i].events);
    }
    return {};
  }

 private:
  static Duration Now() { return Clock::Real().Monotonic(); }

  // Whether `time` has come. If not, the loop will wake for it.
  bool Due(Duration time) {
    if (Now() >= time) return true;
    next_timer_ = std::min(next_timer_, time);
    return false;
  }

  void Log(std::string_view line) const {
    if (options_.log) options_.log(line);
  }

  Status Watch(const Fd& fd, std::uint64_t key, std::uint32_t events) const {
    epoll_event event{.events = events, .data = {.u64 = key}};
    return epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd.get(), &event) == 0 ? Status()
                                                                         : SystemError("epoll_ctl");
  }

  void Handle(std::uint64_t key, std::uint32_t events) {
    const Id id = key / 2;
    if (key == kListenerKey) {
      AcceptAll();
    } else if (key == kWakeKey) {
      TakeReports();
    } else if (const auto joined = joined_.find(id); joined != joined_.end()) {
      joined->second.relay.Notice(static_cast<Relay::Side>(key % 2), events);
      Pump(id);
    } else if (const auto waiting = waiting_.find(id); waiting != waiting_.end()) {
      if (FinishAttempt(id, waiting->second)) waiting_.erase(waiting);
    }
  }

  void Refresh() {
    const std::vector<HostPort> listed = options_.backends();
    if (options_.lists_balancers && options_.lists_balancers())
      balancers_.insert(listed.begin(), listed.end());
    LeaveFormerBalancers(listed);
    backends_.SetListed(listed);
    std::erase_if(checkers_, [this](const auto& entry) { return !backends_.Knows(entry.first); });
    for (const HostPort& backend : listed) {
      checkers_.try_emplace(backend, backend, options_, [this] { eventfd_write(wake_.get(), 1); });
    }
    PaceChecks();
    next_refresh_ = Now() + options_.refresh_interval;
  }

  void LeaveFormerBalancers(const std::vector<HostPort>& listed) {
    for (auto it = joined_.begin(); it != joined_.end() && !balancers_.empty();) {
      const auto current = it++;
      Joined& joined = current->second;
      if (!balancers_.contains(joined.backend) || Contains(listed, joined.backend)) continue;
      // The first time, the new backends have yet to be checked.
      if (++joined.refreshes_unlisted == 1 || !backends_.AnyReady()) continue;
      if (!joined.relay.answered() && joined.refreshes_unlisted <= kRefreshesToAnswer) continue;
      backends_.Closed(joined.backend);
      joined_.erase(current);
    }
  }

  void PaceChecks() {
    // Servers that are too busy to answer must not be asked more often for it.
    const bool eager = !backends_.AnyReady() && !backends_.AnySilent();
    const Duration interval = eager ? options_.eager_check_interval : options_.check_interval;
    for (auto& [backend, checker] : checkers_) checker.SetInterval(interval);
  }

  void TakeReports() {
    eventfd_t ignored = 0;
    eventfd_read(wake_.get(), &ignored);
    for (auto& [backend, checker] : checkers_) {
      for (const CheckReport& report : checker.TakeReports()) Record(backend, report);
    }
    for (const auto& [backend, checker] : checkers_) {
      if (backends_.IsLost(backend)) CutConnectionsTo(backend);
    }
    PaceChecks();
  }

  void Record(const HostPort& backend, const CheckReport& report) {
    bool heard = false;
    for (auto& [id, joined] : joined_) {
      if (joined.backend == backend) heard |= joined.relay.TakeHeardFromBackend();
    }
    backends_.Record(backend, report, heard);
    if (report.verdict != CheckReport::Verdict::kReady) return;
    // It may have restarted since it turned a waiting client away.
    for (auto& [id, waiting] : waiting_) {
      if (waiting.route || Now() >= waiting.hold_until) continue;
      std::erase_if(waiting.tried, [&backend](const Route& route) { return route.backend == backend; });
    }
  }

  void CutConnectionsTo(const HostPort& backend) {
    size_t count = 0;
    for (auto it = joined_.begin(); it != joined_.end();) {
      const auto current = it++;
      if (current->second.backend != backend) continue;
      current->second.relay.Cut();
      backends_.Closed(backend);
      joined_.erase(current);
      ++count;
    }
    if (count > 0) Log(fmt::format("cut {} to {}", Counted(count, "connection"), backend.ToString()));
  }

  void AcceptAll() {
    for (;;) {
      Result<Fd> client = AcceptWaiting(listener_.get());
      if (!client.ok()) {
        // Out of descriptors, most likely. The clients stay in the kernel's queue until some are free.
        if (!accept_again_at_) Log(client.error().message);
        accept_again_at_ = Now() + kAcceptPause;
        Due(*accept_again_at_);
        return;
      }
      if (!client->valid()) break;
      waiting_.emplace(next_id_++,
                       Waiting{.client = std::move(*client), .hold_until = Now() + options_.hold_time});
    }
    accept_again_at_.reset();
  }

  // Starts a connect for a client that has none, or has a slow one. False if the client was turned away.
  bool Advance(Id id, Waiting& waiting) {
    if (waiting.route && !Due(waiting.attempt_start + options_.connect_timeout)) return true;
    const bool desperate = Due(waiting.hold_until);
    while (const std::optional<Route> route = backends_.Choose(waiting.tried, desperate)) {
      DropAttempt(waiting);
      waiting.tried.insert(*route);
      Result<Fd> attempt = BeginConnect(route->address, route->backend.port);
      if (!attempt.ok() || !Watch(*attempt, 2 * id + Relay::kBackend, kEveryEdge).ok()) continue;
      backends_.Opened(route->backend);
      waiting.route = route;
      waiting.attempt = std::move(*attempt);
      waiting.attempt_start = Now();
      Due(waiting.attempt_start + options_.connect_timeout);
      return true;
    }
    if (waiting.route && !Due(waiting.attempt_start + kLastResortTimeout)) return true;
    DropAttempt(waiting);
    if (desperate) Reset(waiting.client);
    return !desperate;
  }

  void DropAttempt(Waiting& waiting) {
    if (waiting.route) backends_.Closed(waiting.route->backend);
    waiting.route.reset();
    waiting.attempt.Close();
  }

  // True if the client now has its backend.
  bool FinishAttempt(Id id, Waiting& waiting) {
    if (!waiting.route) return false;
    if (!FinishConnect(waiting.attempt.get()).ok() ||
        !Watch(waiting.client, 2 * id + Relay::kClient, kEveryEdge).ok()) {
      DropAttempt(waiting);
      return false;
    }
    joined_.emplace(
        id, Joined{waiting.route->backend, Relay(std::move(waiting.client), std::move(waiting.attempt))});
    unfinished_.insert(id);
    return true;
  }

  void Pump(Id id) {
    const auto joined = joined_.find(id);
    if (joined == joined_.end()) return;
    const Relay::Progress progress = joined->second.relay.Pump(scratch_);
    if (progress == Relay::Progress::kMoreToDo) unfinished_.insert(id);
    if (progress != Relay::Progress::kFinished) return;
    backends_.Closed(joined->second.backend);
    joined_.erase(joined);
  }

  const BalancerOptions options_;
  const Fd listener_;
  const Fd epoll_{epoll_create1(EPOLL_CLOEXEC)};
  const Fd wake_{eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)};
  BackendSet backends_{options_};
  std::map<HostPort, BackendChecker> checkers_;
  std::set<HostPort> balancers_;

  Id next_id_ = 1;
  std::map<Id, Waiting> waiting_;
  std::map<Id, Joined> joined_;
  std::set<Id> unfinished_;  // Relays that can go on without a new event.
  std::vector<char> scratch_ = std::vector<char>(size_t{64} << 10);

  Duration next_timer_{};
  Duration next_refresh_{};
  std::optional<Duration> accept_again_at_;
};

}  // namespace

Status RunBalancer(Fd listener, BalancerOptions options, const Context& context) {
  if (!options.backends || !options.check) return Refused("the proxy needs backends and a check");
  return Balancer(std::move(listener), std::move(options)).Run(context);
}

}  // namespace slipway::net
