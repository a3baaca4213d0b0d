#include "plan/turns.h"

#include <algorithm>

namespace slipway::plan {
namespace {

constexpr size_t kWorkersPerLane = 10;

}  // namespace

Turns::Turns(const model::Desired& desired, Ids start)
    : width_(std::max<size_t>(1, desired.HostsWith(model::Role::kWorker).size() / kWorkersPerLane)),
      alone_(std::move(start)),
      lanes_(width_) {}

Ids Turns::Before(const model::Host& host) {
  const bool same_host = host_ != nullptr && host_->name == host.name;
  host_ = &host;
  if (!OnlyWorks(host)) return alone_;
  if (same_host) return lanes_[lane_];
  lane_ = (lane_ + 1) % width_;
  pioneer_ = !tried_.contains(host.pool);
  return lanes_[lane_] + (pioneer_ ? alone_ : tried_.at(host.pool));
}

void Turns::Done(const Ids& steps) {
  if (!OnlyWorks(*host_) || pioneer_) alone_ = steps;
  if (!OnlyWorks(*host_)) return;
  lanes_[lane_] = steps;
  if (pioneer_) tried_[host_->pool] = steps;
}

}  // namespace slipway::plan
