#include "model/projects.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "support/testing.h"

namespace slipway::model {
namespace {

using testing::Must;

TEST(UidRange, RefusesWhatKubernetesOrTheHostCannotTake) {
  EXPECT_EQ(Must(UidRange::Parse("65536-2147483647/1")).last, 2147483647);
  for (const char* text : {"", "/", "100000-200000", "100000/10", "0-99999/10", "100000-2147483648/10",
                           "100000-100009/11", "200000-100000/1", "100000-200000/0", "100000-200000/-1"}) {
    EXPECT_FALSE(UidRange::Parse(text).ok()) << text;
  }
}

TEST(McsRange, NumbersItsLevelsFromTheLowestCategories) {
  const McsRange range = Must(McsRange::Parse("s0:/2"));
  EXPECT_EQ(range.size(), 1024 * 1023 / 2);
  EXPECT_EQ(range.Level(0), "s0:c1,c0");
  EXPECT_EQ(range.Level(5), "s0:c3,c2");
  EXPECT_EQ(range.Level(range.size() - 1), "s0:c1023,c1022");
  for (const char* level : {"s1:c1,c0", "s0:c1", "s0:c1,c1", "s0:c1,c1024", "s0:", ""})
    EXPECT_EQ(range.NumberOf(level), std::nullopt) << level;
  for (const char* text : {"", "s0", "s0:", "s0:/0", "s0:/6", "s16:/2", "s0:/2,1", "s0:/2,1025", "s0:c1/2"})
    EXPECT_FALSE(McsRange::Parse(text).ok()) << text;
}

RC_GTEST_PROP(McsRange, EachNumberHasALevelOfItsOwn, ()) {
  const McsRange range{*rc::gen::inRange(0, 16), *rc::gen::inRange(1, 6), *rc::gen::inRange(5, 1025)};
  const std::int64_t number = *rc::gen::inRange<std::int64_t>(0, range.size());
  RC_ASSERT(range.NumberOf(range.Level(number)).value_or(-1) == number);
  RC_ASSERT(Must(McsRange::Parse(range.ToString())).Level(number) == range.Level(number));
}

RC_GTEST_PROP(ProjectRanges, WhateverIsAcceptedHoldsSomething, ()) {
  const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("s0129:/,-")));
  if (const auto uids = UidRange::Parse(text); uids.ok())
    RC_ASSERT(uids->first + uids->block - 1 <= uids->last);
  if (const auto levels = McsRange::Parse(text); levels.ok()) RC_ASSERT(levels->size() > 0);
}

}  // namespace
}  // namespace slipway::model
