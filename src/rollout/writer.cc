#include "rollout/writer.h"

#include <limits>
#include <set>

#include "base/parallel.h"
#include "base/text.h"
#include "crypto/digest.h"

namespace slipway::rollout {
namespace {

constexpr Duration kHeartbeat = 5s;
constexpr Duration kLockTimeout = 20s;
constexpr Duration kLockLifetime = std::chrono::seconds(model::kLockLifetimeSeconds);
constexpr Duration kLongestLockWait = kLockLifetime + 10s;
constexpr Duration kHealthTimeout = 2min;
constexpr Duration kShutdownNotice = 20s;

const model::Lock::Reply* HeldByOther(const std::vector<model::Lock::Reply>& replies) {
  const auto held = std::ranges::find(replies, false, &model::Lock::Reply::granted);
  return held == replies.end() ? nullptr : &*held;
}

size_t Votes(const std::vector<std::string>& hosts, const std::vector<std::string>& voters) {
  return std::ranges::count_if(hosts, [&](const std::string& host) { return Contains(voters, host); });
}

}  // namespace

Writer::Writer(clients::Fleet& fleet, Quorum quorum, std::string description, Context run)
    : fleet_(fleet),
      lock_{Hex(crypto::RandomBytes(16)), std::move(description)},
      run_(std::move(run)),
      beating_(run_.Child()),
      quorum_(std::move(quorum)) {}

Writer::~Writer() {
  beating_.Cancel();
  if (heartbeat_.joinable()) heartbeat_.join();
  UnlockAll();
}

Writer::Round Writer::LockAll(const Context& context) {
  std::unique_lock held(mutex_);
  const std::vector<std::string> hosts = quorum_.hosts;

  held.unlock();
  std::vector<Result<model::Lock::Reply>> replies(hosts.size(), Error());
  ForEachParallel(replies.size(), fleet_.width(), [&](size_t i) {
    replies[i] = fleet_.Call(hosts[i], lock_, context.WithTimeout(kLockTimeout));
  });
  Round round;
  held.lock();
  for (size_t i = 0; i < replies.size(); ++i) {
    const std::string& host = hosts[i];
    // Who had it last matters only where this run had it before them.
    if (replies[i].ok() && replies[i]->granted && ever_granted_.insert(host).second)
      replies[i]->held_by.clear();
    if (replies[i].ok()) round.replies.push_back(*replies[i]);
    if (replies[i].ok() && replies[i]->granted) {
      round.granted.push_back(host);
    } else {
      round.problems.push_back(
          host + ": " + (replies[i].ok() ? "held by " + replies[i]->held_by : replies[i].error().message));
    }
  }
  if (!context.Cancelled()) answering_ = round.granted;
  return round;
}

void Writer::UnlockAll() { Unlock(std::exchange(answering_, {})); }

void Writer::Unlock(const std::vector<std::string>& hosts) {
  // A lock that this misses ends with the session, or lapses.
  ForEachParallel(hosts.size(), fleet_.width(), [&](size_t i) {
    std::ignore = fleet_.Call(hosts[i], model::Unlock{lock_.owner}, run_.Detached().WithTimeout(5s));
  });
}

void Writer::Include(const std::string& host) {
  const std::scoped_lock held(mutex_);
  if (!Contains(quorum_.hosts, host)) quorum_.hosts.push_back(host);
}

Status Writer::Acquire(const std::optional<model::Stamp>& basis,
                       const std::function<void(const std::string&)>& note, const Context& context) {
  newest_ = basis;
  std::optional<model::Lock::Reply> first_seen;
  TRY(WaitUntil(context.WithTimeout(kLongestLockWait), 1s, [&]() -> Status {
    const Round round = LockAll(context);
    const model::Lock::Reply* other = HeldByOther(round.replies);
    if (other == nullptr) return {};
    // Holding a part while waiting would let two that started together block each other.
    UnlockAll();
    if (first_seen && first_seen->held_by == other->held_by && first_seen->expires_ms != other->expires_ms) {
      return Refused("the cluster is being changed by {}", other->held_by);
    }
    if (!first_seen) note("waiting for the lock of " + other->held_by);
    first_seen = *other;
    return Unavailable("the cluster is locked by {}", other->held_by);
  }));
  TRY_ASSIGN(const Round round, Confirm(context));
  if (fleet_.width() > 1) heartbeat_ = std::jthread([this] { KeepAlive(); });
  for (const model::Lock::Reply& reply : round.replies) {
    if (!reply.permit || reply.permit->component != kPowerCycle) continue;
    // Until the order arrives, the host looks healthy.
    note(fmt::format("waiting in case {} has been told to shut down", reply.permit->host));
    return context.Sleep(kShutdownNotice);
  }
  return {};
}

Status Writer::AcquireAsHost(model::Stamp stamp, const Context& context) {
  stamp.generation = std::numeric_limits<std::int64_t>::max();
  return Acquire(stamp, [](const std::string&) {}, context);
}

Result<Writer::Round> Writer::Confirm(const Context& context) {
  const Duration asked = context.clock().Wall();
  Round round = LockAll(context);
  TRY(context.Check());
  const std::scoped_lock held(mutex_);
  for (const model::Lock::Reply& reply : round.replies) {
    if (reply.stamp &&
        (!newest_ || !newest_->SameCluster(*reply.stamp) || newest_->OlderThan(*reply.stamp))) {
      return Refused("another apply has changed the cluster since this one was planned; plan again");
    }
  }
  // A chore, such as a reboot, leaves the record as it is.
  for (const model::Lock::Reply& reply : round.replies) {
    if (!reply.granted || reply.held_by.empty() || context.clock().Wall() - confirmed_ < kLockLifetime)
      continue;
    run_.Cancel();
    return Refused("{} has worked on the cluster while this run was silent; plan again", reply.held_by);
  }
  if (Votes(round.granted, quorum_.voters) >= quorum_.needed) {
    confirmed_ = asked;
    return round;
  }
  return Error{HeldByOther(round.replies) != nullptr ? ErrorKind::kRefused : ErrorKind::kUnavailable,
               fmt::format("the cluster's lock takes {} of its control-plane hosts: {}", quorum_.needed,
                           Join(round.problems, "; "))};
}

Status Writer::CheckStillHeld(const Context& context) {
  const auto has_lapsed = [&] {
    const std::scoped_lock held(mutex_);
    return context.clock().Wall() - confirmed_ >= kLockLifetime;
  };
  // This computer may also sleep between two hosts' answers.
  for (int round = 0; round < 2 && has_lapsed(); ++round) {
    TRY(WaitUntil(context.WithTimeout(kHealthTimeout), 1s, [&]() -> Status {
      TRY(Confirm(context));
      return {};
    }));
  }
  return {};
}

Result<model::Deadline> Writer::HeldUntil(const std::string& host, const Context& context) {
  // In this order, a pause anywhere only brings the deadline nearer.
  TRY_ASSIGN(const std::int64_t now, fleet_.Call(host, model::ReadClock(), context, kLockTimeout));
  TRY(Confirm(context));
  return now + kLockLifetime.count();
}

void Writer::KeepAlive() {
  // Silence alone ends nothing: every write confirms the locks, and hosts refuse an overtaken run.
  while (beating_.Sleep(kHeartbeat).ok()) {
    if (Confirm(beating_).Is(ErrorKind::kRefused)) run_.Cancel();
  }
}

template <class Request>
Status Writer::WriteTo(const std::vector<std::string>& hosts,
                       const std::function<Request(const std::string&)>& request_for,
                       const Context& context) {
  std::vector<Result<model::Nothing>> results(hosts.size(), Error());
  ForEachParallel(hosts.size(), fleet_.width(),
                  [&](size_t i) { results[i] = fleet_.Call(hosts[i], request_for(hosts[i]), context); });
  std::vector<std::string> problems;
  for (size_t i = 0; i < results.size(); ++i) {
    if (!results[i].ok()) problems.push_back(hosts[i] + ": " + results[i].error().message);
  }
  // A host that granted the lock and then failed is a fault to report, even if a majority is left.
  return problems.empty() ? Status() : OutcomeUnknown("{}", Join(problems, "; "));
}

Status Writer::WritePermit(const std::optional<model::Permit>& permit, const Round& round,
                           const Context& context) {
  const auto request = [&](const std::string&) { return model::WritePermit{lock_.owner, permit}; };
  return WriteTo<model::WritePermit>(round.granted, request, context);
}

Status Writer::WriteRecord(const model::Record& record, const model::Values& values, bool moves_keys,
                           const Context& context) {
  TRY_ASSIGN(const Round round, Confirm(context));
  const std::vector<std::string> holders = record.Holders();
  if (Votes(round.granted, holders) < model::MajorityOf(holders.size())) {
    return Unavailable("the record must reach a majority of {}, and only {} can be written to",
                       Join(holders, ", "), Join(round.granted, ", "));
  }
  std::unique_lock held(mutex_);
  for (const std::string& name : holders) {
    if (moves_keys && record.hosts.at(name).host.signs && Contains(quorum_.hosts, name) &&
        !Contains(round.granted, name))
      return Unavailable("the signer {} must get this record and its keys: {}", name,
                         Join(round.problems, "; "));
  }
  newest_ = record.stamp;
  held.unlock();
  const auto host_named = [&](const std::string& name) {
    return record.hosts.contains(name) ? record.hosts.at(name).host : model::Host();
  };
  const auto request = [&](const std::string& name) {
    model::Values kept = values;
    std::erase_if(kept, [host = host_named(name)](const auto& value) { return !host.Keeps(value.first); });
    return model::WriteRecord{lock_.owner, record, std::move(kept)};
  };
  // Signers first, so that no record ever names a key that is nowhere.
  for (const bool signers : {true, false}) {
    std::vector<std::string> hosts = round.granted;
    std::erase_if(hosts, [&](const std::string& name) { return host_named(name).signs != signers; });
    TRY(WriteTo<model::WriteRecord>(hosts, request, context));
  }
  held.lock();
  quorum_.voters = record.Holders();
  const size_t voters = quorum_.voters.size();
  quorum_.needed = record.stamp.phase == model::Phase::kFounding ? voters : model::MajorityOf(voters);
  const auto retired = [&](const std::string& host) { return !Contains(quorum_.voters, host); };
  std::vector<std::string> let_go;
  std::ranges::copy_if(answering_, std::back_inserter(let_go), retired);
  std::erase_if(quorum_.hosts, retired);
  std::erase_if(answering_, retired);
  held.unlock();
  Unlock(let_go);
  return {};
}

Status Writer::AwaitHealthy(const std::string& host, const Context& context) {
  if (!Contains(quorum_.staying, host)) return {};
  return WaitUntil(context.WithTimeout(kHealthTimeout), 1s, [&]() -> Status {
    const auto checked = fleet_.Call(host, model::CheckHealth{quorum_.vital}, context);
    if (checked.ok()) return {};
    return checked.Is(ErrorKind::kCancelled) ? checked.error() : Unavailable("{}", checked.error().message);
  });
}

Status Writer::TakePermit(const std::string& host, const std::string& component, const Context& context) {
  TRY_ASSIGN(const Round round, Confirm(context));
  for (const model::Lock::Reply& reply : round.replies) {
    if (!reply.permit || reply.permit->host == host) continue;
    TRY(AwaitHealthy(reply.permit->host, context)
            .Within(fmt::format("{} was disrupted earlier, and must be healthy before another host is",
                                reply.permit->host)));
  }
  TRY_ASSIGN(const Round confirmed, Confirm(context));
  return WritePermit(model::Permit{.host = host, .component = component, .taken_by = lock_.description},
                     confirmed, context);
}

Status Writer::ReleasePermit(const std::string& host, const Context& context) {
  TRY(AwaitHealthy(host, context).Within("the host is not healthy"));
  TRY_ASSIGN(const Round round, Confirm(context));
  std::set<std::string> takers;
  for (const model::Lock::Reply& reply : round.replies) {
    if (reply.permit) takers.insert(reply.permit->host);
  }
  return takers.empty() || takers.contains(host) ? WritePermit(std::nullopt, round, context) : Status();
}

}  // namespace slipway::rollout
