// Hours of the week in which something may happen, in UTC.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"

namespace slipway {

class Window {
 public:
  // "02:00-05:00", "Sat,Sun 02:00-05:00" or "Mon-Fri 22:00-02:00". The days are those on which it opens.
  static Result<Window> Parse(std::string_view text);
  bool Contains(std::int64_t unix_seconds) const;

 private:
  unsigned days_ = 0;  // A bit for each, from Monday.
  int opens_ = 0;      // Minutes after midnight.
  int minutes_ = 0;
};

// An empty text stands for any time.
bool IsInWindow(std::string_view text, std::int64_t unix_seconds);

}  // namespace slipway
