#include "rollout/shared_permit.h"

#include <gmock/gmock.h>

#include <atomic>

#include "base/parallel.h"

namespace slipway::rollout {
namespace {

class Permit : public ::testing::Test {
 protected:
  Status Set(bool value) {
    taken = value;
    return {};
  }
  Status Join() {
    return shared.Join("cp-1", [&] { return Set(true); });
  }
  Status Leave() {
    return shared.Leave("cp-1", [&] { return Set(false); });
  }

  SharedPermit shared;
  std::atomic<bool> taken = false;
};

TEST_F(Permit, IsGivenBackByTheLastToLeave) {
  ASSERT_TRUE(Join().ok());
  ASSERT_TRUE(Join().ok());
  ASSERT_TRUE(Leave().ok());
  EXPECT_TRUE(taken);
  ASSERT_TRUE(Leave().ok());
  EXPECT_FALSE(taken);
}

TEST_F(Permit, DoesNotWaitForAStepThatCouldNotTakeIt) {
  ASSERT_TRUE(Join().ok());
  EXPECT_TRUE(
      shared.Join("cp-1", []() -> Status { return Unavailable("no majority"); }).Is(ErrorKind::kUnavailable));
  ASSERT_TRUE(Leave().ok());
  EXPECT_FALSE(taken);
}

TEST_F(Permit, IsTakenForAsLongAsAnyStepIsAtWork) {
  std::atomic<int> uncovered = 0;
  ForEachParallel(2000, 8, [&](size_t) {
    if (!Join().ok() || !taken || !Leave().ok()) ++uncovered;
  });
  EXPECT_EQ(uncovered, 0);
  EXPECT_FALSE(taken);
}

}  // namespace
}  // namespace slipway::rollout
