// Durations, byte quantities, versions and dates, spelt as Kubernetes spells them.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/context.h"
#include "base/result.h"

namespace slipway {

// "250ms", "90s", "1h30m", "1.5h", "0". Never negative, and at most 200 years.
Result<Duration> ParseDuration(std::string_view text);
// The shortest form that ParseDuration and Go both read back exactly.
std::string FormatDuration(Duration duration);

// "4Gi", "1.5G", "500k", "1024". Refuses a fraction of a byte.
Result<std::int64_t> ParseBytes(std::string_view text);
// Rounded, for people: "1.5 GiB".
std::string DescribeBytes(std::int64_t bytes);

// "2027-01-31T09:30:00Z".
std::string FormatTime(std::int64_t unix_seconds);

struct Version {
  int major = 0;
  int minor = 0;
  int patch = 0;

  // "1.34.3" or "v1.34.3".
  static Result<Version> Parse(std::string_view text);
  // Without a "v".
  std::string ToString() const;
  auto operator<=>(const Version&) const = default;
};

}  // namespace slipway
