#include "rollout/scheduler.h"

#include <gtest/gtest.h>

namespace slipway::rollout {
namespace {

// Two steps wait for a first, a last waits for both, and one stands apart.
std::vector<model::Step> Diamond() {
  return {{.id = "first"},
          {.id = "left", .after = {"first"}},
          {.id = "right", .after = {"first"}},
          {.id = "last", .after = {"left", "right"}},
          {.id = "apart"}};
}

std::vector<size_t> TakeAll(Scheduler& scheduler) {
  std::vector<size_t> taken;
  while (const auto step = scheduler.Take()) taken.push_back(*step);
  return taken;
}

using Steps = std::vector<size_t>;

TEST(Scheduler, HandsOutAStepOnceAllThatItWaitsForHasSucceeded) {
  Scheduler scheduler(Diamond());
  EXPECT_EQ(TakeAll(scheduler), (Steps{0, 4}));
  scheduler.Finish(0, true);
  EXPECT_EQ(TakeAll(scheduler), (Steps{1, 2}));
  EXPECT_EQ(scheduler.running(), 3);
  scheduler.Finish(2, true);
  EXPECT_EQ(TakeAll(scheduler), Steps{});
  scheduler.Finish(1, true);
  EXPECT_EQ(TakeAll(scheduler), Steps{3});
}

TEST(Scheduler, AFailureStopsWhatDependsOnItAndNothingElse) {
  Scheduler scheduler(Diamond());
  scheduler.Finish(*scheduler.Take(), true);
  scheduler.Finish(*scheduler.Take(), false);
  EXPECT_EQ(TakeAll(scheduler), (Steps{2, 4}));
  scheduler.Finish(2, true);
  scheduler.Finish(4, true);
  EXPECT_EQ(TakeAll(scheduler), Steps{});
  EXPECT_EQ(scheduler.running(), 0);
}

TEST(Scheduler, NeverRunsAStepWhoseDependencyIsUnknownOrLater) {
  Scheduler scheduler(
      {{.id = "lost", .after = {"nothing"}}, {.id = "early", .after = {"late"}}, {.id = "late"}});
  EXPECT_EQ(TakeAll(scheduler), Steps{2});
  scheduler.Finish(2, true);
  EXPECT_EQ(TakeAll(scheduler), Steps{});
}

}  // namespace
}  // namespace slipway::rollout
