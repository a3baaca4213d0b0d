#include "base/window.h"

#include <array>

#include "base/text.h"

namespace slipway {
namespace {

constexpr int kDayMinutes = 24 * 60;
constexpr std::array<std::string_view, 7> kDays{"monday", "tuesday",  "wednesday", "thursday",
                                                "friday", "saturday", "sunday"};

Result<int> ParseDay(std::string_view text) {
  const std::string name = Lower(Trim(text));
  for (int day = 0; day < 7; ++day) {
    if (name.size() >= 3 && kDays.at(day).starts_with(name)) return day;
  }
  return Refused("'{}' is not a day of the week", Printable(Trim(text)));
}

Result<unsigned> ParseDays(std::string_view text) {
  if (text.empty()) return 0x7fU;
  unsigned days = 0;
  for (const std::string& range : Split(text, ',')) {
    const size_t dash = range.find('-');
    TRY_ASSIGN(int day, ParseDay(range.substr(0, dash)));
    TRY_ASSIGN(const int last, ParseDay(range.substr(dash + 1)));
    for (; day != last; day = (day + 1) % 7) days |= 1U << day;
    days |= 1U << last;
  }
  return days;
}

Result<int> ParseClock(std::string_view text) {
  const std::vector<std::string> parts = Split(Trim(text), ':');
  const std::int64_t hour = ParseInteger(parts.front()).value_or(-1);
  const std::int64_t minute = ParseInteger(parts.back()).value_or(-1);
  if (parts.size() != 2 || parts[1].size() != 2 || hour < 0 || hour > 24 || minute < 0 || minute > 59 ||
      hour * 60 + minute > kDayMinutes) {
    return Refused("'{}' is not a time of day", Printable(Trim(text)));
  }
  return static_cast<int>(hour * 60 + minute);
}

}  // namespace

Result<Window> Window::Parse(std::string_view text) {
  const size_t digit = std::min(text.find_first_of("0123456789"), text.size());
  const std::vector<std::string> times = Split(text.substr(digit), '-');
  if (times.size() != 2) return Refused("it needs a time at which it opens and one at which it closes");
  Window window;
  TRY_ASSIGN(window.days_, ParseDays(Trim(text.substr(0, digit))));
  TRY_ASSIGN(window.opens_, ParseClock(times[0]));
  TRY_ASSIGN(const int closes, ParseClock(times[1]));
  window.minutes_ = closes - window.opens_ + (closes < window.opens_ ? kDayMinutes : 0);
  if (window.minutes_ == 0) return Refused("it closes as soon as it opens");
  return window;
}

bool Window::Contains(std::int64_t unix_seconds) const {
  // 1970 began on a Thursday.
  const std::int64_t since_an_opening = unix_seconds / 60 + 3 * kDayMinutes - opens_;
  return since_an_opening % kDayMinutes < minutes_ &&
         (days_ >> (since_an_opening / kDayMinutes % 7) & 1U) != 0;
}

bool IsInWindow(std::string_view text, std::int64_t unix_seconds) {
  return text.empty() || Window::Parse(text).ValueOr({}).Contains(unix_seconds);
}

}  // namespace slipway
