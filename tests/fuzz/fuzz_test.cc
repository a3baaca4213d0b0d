#include <gtest/gtest.h>

#include "base/text.h"
#include "fuzz/target.h"

namespace slipway::fuzz {
namespace {

class EveryTarget : public ::testing::TestWithParam<size_t> {};

// A target whose seeds were turned away at a checksum or a frame would go on passing, and test nothing.
TEST_P(EveryTarget, GetsItsSeedsThroughTheProduct) {
  const Target target = AllTargets()[GetParam()];
  const std::vector<std::string> seeds = target.seeds();
  ASSERT_FALSE(seeds.empty());
  for (const std::string& seed : seeds)
    EXPECT_EQ(target.run(seed), !seed.starts_with("# refused\n"))
        << target.name << ": " << Printable(seed.substr(0, 400));
}

INSTANTIATE_TEST_SUITE_P(, EveryTarget, ::testing::Range(size_t{0}, AllTargets().size()));

}  // namespace
}  // namespace slipway::fuzz
