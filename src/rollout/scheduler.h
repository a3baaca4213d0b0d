// Decides which step of a plan may run next. It runs nothing itself, and is not thread-safe.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "model/plan.h"

namespace slipway::rollout {

class Scheduler {
 public:
  // Steps are known by their place in the plan.
  explicit Scheduler(const std::vector<model::Step>& steps);

  // The earliest step whose dependencies have all succeeded. It now counts as running.
  std::optional<size_t> Take();
  // After a failure, nothing that depends on the step is ever handed out.
  void Finish(size_t step, bool succeeded);
  size_t running() const { return running_; }

 private:
  std::vector<size_t> unmet_;
  std::vector<std::vector<size_t>> dependents_;
  std::set<size_t> ready_;
  size_t running_ = 0;
};

}  // namespace slipway::rollout
