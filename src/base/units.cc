#include "base/units.h"

#include <array>
#include <ctime>
#include <limits>
#include <span>

#include "base/text.h"

namespace slipway {
namespace {

struct Unit {
  std::string_view suffix;
  std::int64_t size;
};

constexpr std::array<Unit, 4> kTimeUnits{{{"h", 3600000}, {"m", 60000}, {"s", 1000}, {"ms", 1}}};
constexpr std::array<Unit, 9> kByteUnits{{{"Ti", 1LL << 40},
                                          {"Gi", 1LL << 30},
                                          {"Mi", 1LL << 20},
                                          {"Ki", 1LL << 10},
                                          {"T", 1000000000000},
                                          {"G", 1000000000},
                                          {"M", 1000000},
                                          {"k", 1000},
                                          {"", 1}}};
constexpr std::string_view kNumberCharacters = "0123456789.";

// Takes a number and its unit off the front of `text`. The product must be whole and fit.
std::optional<std::int64_t> TakeAmount(std::string_view& text, std::span<const Unit> units) {
  const std::string_view number = text.substr(0, text.find_first_not_of(kNumberCharacters));
  text.remove_prefix(number.size());
  const std::string_view suffix = text.substr(0, text.find_first_of(kNumberCharacters));
  text.remove_prefix(suffix.size());

  const auto unit =
      std::find_if(units.begin(), units.end(), [&](const Unit& u) { return u.suffix == suffix; });
  const std::vector<std::string> parts = Split(number, '.');
  if (unit == units.end() || parts.size() > 2) return std::nullopt;
  const std::string fraction = parts.size() == 2 ? parts[1] : "";
  const auto digits = ParseInteger(parts[0] + fraction);
  if (!digits || fraction.size() > 9) return std::nullopt;
  std::int64_t scale = 1;
  for (size_t i = 0; i < fraction.size(); ++i) scale *= 10;
  std::int64_t scaled = 0;
  if (__builtin_mul_overflow(*digits, unit->size, &scaled) || scaled % scale != 0) return std::nullopt;
  return scaled / scale;
}

}  // namespace

Result<Duration> ParseDuration(std::string_view text) {
  constexpr Duration kLongest = 200 * 8760h;
  if (text == "0") return Duration::zero();
  Duration total{};
  std::string_view rest = text;
  do {
    const auto amount = TakeAmount(rest, kTimeUnits);
    if (!amount) {
      return Refused(
          "'{}' is not a duration such as 250ms, 90s or 1h30m{}", text,
          text.ends_with('d') || text.ends_with('w') ? "\nhint: count in hours: a week is 168h" : "");
    }
    if (Duration(*amount) > kLongest - total) return Refused("'{}' is longer than 200 years", text);
    total += Duration(*amount);
  } while (!rest.empty());
  return total;
}

std::string FormatDuration(Duration duration) {
  std::string text;
  std::int64_t left = duration.count();
  for (const Unit& unit : kTimeUnits) {
    if (left >= unit.size) text += fmt::format("{}{}", left / unit.size, unit.suffix);
    left %= unit.size;
  }
  return text.empty() ? "0s" : text;
}

Result<std::int64_t> ParseBytes(std::string_view text) {
  std::string_view rest = text;
  const auto amount = TakeAmount(rest, kByteUnits);
  if (!amount || !rest.empty())
    return Refused("'{}' is not a whole number of bytes such as 512Mi or 4Gi", text);
  return *amount;
}

std::string DescribeBytes(std::int64_t bytes) {
  for (const Unit& unit : std::span(kByteUnits).first(4)) {
    if (bytes >= unit.size) {
      return fmt::format("{:.1f} {}B", static_cast<double>(bytes) / static_cast<double>(unit.size),
                         unit.suffix);
    }
  }
  return fmt::format("{} B", bytes);
}

std::string FormatTime(std::int64_t unix_seconds) {
  const std::time_t time = unix_seconds;
  std::tm parts{};
  gmtime_r(&time, &parts);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", parts.tm_year + 1900, parts.tm_mon + 1,
                     parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
}

Result<Version> Version::Parse(std::string_view text) {
  const std::vector<std::string> parts = Split(text.starts_with('v') ? text.substr(1) : text, '.');
  std::array<int, 3> numbers{};
  bool valid = parts.size() == numbers.size();
  for (size_t i = 0; valid && i < numbers.size(); ++i) {
    const std::int64_t number = ParseInteger(parts[i]).value_or(-1);
    valid = number >= 0 && number <= std::numeric_limits<int>::max() && std::to_string(number) == parts[i];
    numbers[i] = static_cast<int>(number);
  }
  if (!valid) return Refused("'{}' is not a version with three numbers, such as 1.34.3", text);
  return Version{numbers[0], numbers[1], numbers[2]};
}

std::string Version::ToString() const { return fmt::format("{}.{}.{}", major, minor, patch); }

}  // namespace slipway
