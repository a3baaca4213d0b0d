// gzip, in memory.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace slipway::clients {

// It holds no time, so the same bytes give the same result.
Result<std::string> Gzip(std::string_view bytes);
// kRefused if it is damaged, or stands for more than `limit`.
Result<std::string> Gunzip(std::string_view bytes, size_t limit);

}  // namespace slipway::clients
