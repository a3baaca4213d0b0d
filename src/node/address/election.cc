#include "node/address/election.h"

#include <algorithm>
#include <utility>

namespace slipway::node {
namespace {

constexpr int kPassesToBeReady = 4;
constexpr int kFailuresToBeFailing = 3;
// A longer gap between two steps is a stall.
constexpr Duration kLongestStep = 500ms;
// Well short of the timeout, since two hosts that are cut off do not give each other up at the same moment.
constexpr Duration kAbsence = 1s;

}  // namespace

void ProbeHistory::Add(bool passed) {
  run_ = passed == passing_ ? std::min(run_ + 1, std::max(kPassesToBeReady, kFailuresToBeFailing)) : 1;
  passing_ = passed;
}

ApiHealth ProbeHistory::health() const {
  if (passing_) return run_ >= kPassesToBeReady ? ApiHealth::kReady : ApiHealth::kUnsure;
  return run_ >= kFailuresToBeFailing ? ApiHealth::kFailing : ApiHealth::kUnsure;
}

void Election::Hear(const IpAddress& peer, const Heartbeat& heartbeat) {
  // A peer that comes back may have held the address while it was cut off, and let go before we heard of it.
  const auto known = peers_.find(peer);
  const bool was_away = known == peers_.end() || awake_ - known->second.at > kAbsence;
  // A rival may announce until the moment it lets go, so we do once more after that.
  if (was_away || heartbeat.holds || known->second.heartbeat.holds) contested_ = true;
  if (heartbeat.epoch > state_.epoch) Withdraw();
  peers_[peer] = {heartbeat.epoch < state_.epoch ? Heartbeat() : heartbeat, awake_};
}

bool Election::Step(Duration now, ApiHealth health) {
  const Duration gap = now - std::exchange(last_step_, now);
  const bool overslept = gap >= kSilenceTimeout - kHeartbeatInterval;
  awake_ += std::min(gap, kLongestStep);
  std::erase_if(peers_, [this](const auto& entry) { return awake_ - entry.second.at > kSilenceTimeout; });

  const bool held = state_.holds;
  state_.health = health;
  state_.stands = awake_ - listening_since_ >= kSilenceTimeout;
  state_.holds = held ? ShouldKeep(overslept) : ShouldTake();
  const bool contested = std::exchange(contested_, false);
  return state_.holds && (!held || contested || overslept);
}

void Election::Withdraw() {
  state_.stands = state_.holds = false;
  listening_since_ = awake_;
}

bool Election::Outranks(const IpAddress& peer, const Heartbeat& heartbeat) const {
  return heartbeat.health != state_.health ? heartbeat.health > state_.health : peer < own_;
}

bool Election::ShouldTake() const {
  return state_.stands && std::ranges::none_of(peers_, [this](const auto& entry) {
           const Heartbeat& other = entry.second.heartbeat;
           return other.holds || (other.stands && Outranks(entry.first, other));
         });
}

bool Election::ShouldKeep(bool overslept) const {
  return std::ranges::none_of(peers_, [&](const auto& entry) {
    const Heartbeat& other = entry.second.heartbeat;
    // Whoever took over while we slept has the clients by now.
    if (other.holds) return overslept || Outranks(entry.first, other);
    return state_.health == ApiHealth::kFailing && other.stands && other.health == ApiHealth::kReady;
  });
}

}  // namespace slipway::node
