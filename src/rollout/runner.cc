#include "rollout/runner.h"

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "rollout/scheduler.h"

namespace slipway::rollout {
namespace {

// Carries results from the effects' threads to the one that schedules.
class Results {
 public:
  void Put(size_t step, Status status) {
    const std::scoped_lock held(mutex_);
    queue_.emplace_back(step, std::move(status));
    arrived_.notify_one();
  }
  // Bounded, because every effect is.
  std::pair<size_t, Status> Take() {
    std::unique_lock held(mutex_);
    arrived_.wait(held, [&] { return !queue_.empty(); });
    auto result = std::move(queue_.front());
    queue_.pop_front();
    return result;
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::pair<size_t, Status>> queue_;
};

}  // namespace

Outcome RunSteps(const std::vector<model::Step>& steps, size_t width, const Effect& effect,
                 Progress& progress, const Context& context) {
  Scheduler scheduler(steps);
  Results results;
  std::map<size_t, std::jthread> threads;
  Outcome outcome;
  for (;;) {
    while (scheduler.running() < width && context.Check().ok()) {
      const std::optional<size_t> next = scheduler.Take();
      if (!next) break;
      progress.Started(steps[*next]);
      const auto run = [&, index = *next] { results.Put(index, effect(steps[index])); };
      if (width == 1) {
        run();
      } else {
        threads.emplace(*next, run);
      }
    }
    if (scheduler.running() == 0) break;
    const auto [index, status] = results.Take();
    threads.erase(index);
    scheduler.Finish(index, status.ok());
    progress.Finished(steps[index], status);
    if (status.ok()) {
      ++outcome.done;
    } else {
      outcome.failures.push_back({steps[index], status.error()});
    }
  }
  outcome.not_run = steps.size() - outcome.done - outcome.failures.size();
  return outcome;
}

}  // namespace slipway::rollout
