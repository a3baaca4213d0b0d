#include "rollout/scheduler.h"

#include <map>

namespace slipway::rollout {

Scheduler::Scheduler(const std::vector<model::Step>& steps)
    : unmet_(steps.size()), dependents_(steps.size()) {
  std::map<std::string_view, size_t> earlier;
  for (size_t i = 0; i < steps.size(); ++i) {
    // A dependency that is not an earlier step is never met, so such a step is left undone.
    unmet_[i] = steps[i].after.size();
    for (const std::string& id : steps[i].after) {
      if (earlier.contains(id)) dependents_[earlier.at(id)].push_back(i);
    }
    if (unmet_[i] == 0) ready_.insert(i);
    earlier.emplace(steps[i].id, i);
  }
}

std::optional<size_t> Scheduler::Take() {
  if (ready_.empty()) return std::nullopt;
  ++running_;
  return ready_.extract(ready_.begin()).value();
}

void Scheduler::Finish(size_t step, bool succeeded) {
  --running_;
  if (!succeeded) return;
  for (const size_t dependent : dependents_[step]) {
    if (--unmet_[dependent] == 0) ready_.insert(dependent);
  }
}

}  // namespace slipway::rollout
