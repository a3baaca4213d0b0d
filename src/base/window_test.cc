#include "base/window.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <ctime>

#include "support/testing.h"

namespace slipway {
namespace {

using ::testing::HasSubstr;

constexpr std::int64_t kSaturday = 1'798'243'200;  // 2026-12-26T00:00:00Z
constexpr std::int64_t kHour = 3600;

TEST(Window, OpensOnItsDaysAndMayRunPastMidnight) {
  EXPECT_TRUE(IsInWindow("Sat 02:00-05:00", kSaturday + 2 * kHour));
  EXPECT_FALSE(IsInWindow("Sat 02:00-05:00", kSaturday + 2 * kHour - 1));
  EXPECT_FALSE(IsInWindow("Sat 02:00-05:00", kSaturday + 5 * kHour));
  EXPECT_FALSE(IsInWindow("Sat 02:00-05:00", kSaturday + 27 * kHour));
  EXPECT_TRUE(IsInWindow("Mon-Fri 22:00-02:00", kSaturday + kHour));
  EXPECT_FALSE(IsInWindow("Mon-Fri 22:00-02:00", kSaturday + 23 * kHour));
  EXPECT_TRUE(IsInWindow("friday - mon, Wed 0:00 - 24:00", kSaturday + 47 * kHour));
  EXPECT_TRUE(IsInWindow("", kSaturday));
}

TEST(Window, NamesWhatIsWrong) {
  const auto why = [](const char* text) { return testing::MessageOf(Window::Parse(text)); };
  EXPECT_THAT(why("Sa 02:00-03:00"), HasSubstr("'Sa' is not a day"));
  EXPECT_THAT(why("02:60-03:00"), HasSubstr("'02:60' is not a time"));
  EXPECT_THAT(why("02:00-03:00 CET"), HasSubstr("'03:00 CET' is not a time"));
  EXPECT_THAT(why("Sun"), HasSubstr("needs a time"));
  EXPECT_THAT(why("02:00-02:00"), HasSubstr("as soon as it opens"));
}

RC_GTEST_PROP(Window, AgreesWithTheCalendar, ()) {
  const std::time_t now = *rc::gen::inRange<std::int64_t>(0, 1000'000) * 4001;
  std::tm parts{};
  gmtime_r(&now, &parts);
  const std::string day =
      std::string("SunMonTueWedThuFriSat").substr(static_cast<size_t>(parts.tm_wday) * 3, 3);
  const std::string window = fmt::format("{} {}:00-{}:00", day, parts.tm_hour, parts.tm_hour + 1);
  RC_ASSERT(IsInWindow(window, now));
  RC_ASSERT(!IsInWindow(window, now + kHour) && !IsInWindow(window, now + 24 * kHour));
}

}  // namespace
}  // namespace slipway
