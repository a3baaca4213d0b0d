// How long to wait after failures, and where to report them.
#pragma once

#include <algorithm>
#include <functional>
#include <random>

#include "base/context.h"

namespace slipway::controllers {

// Thread-safe.
using Log = std::function<void(std::string_view line)>;

// After that many failures in a row: from a quarter of a second to half a minute, each cut by up to a half so
// that hosts do not come back all at once.
inline Duration Backoff(int failures) {
  thread_local std::minstd_rand random(std::random_device{}());
  const Duration longest = std::min<Duration>(250ms * (1 << std::clamp(failures - 1, 0, 7)), 30s);
  return Duration(std::uniform_int_distribution(longest.count() / 2, longest.count())(random));
}

}  // namespace slipway::controllers
