#include "model/upkeep.h"

#include "base/text.h"

namespace slipway::model {

size_t HostsAtOnce(std::string_view max_unavailable, size_t pool_size) {
  const bool share = max_unavailable.ends_with('%');
  max_unavailable.remove_suffix(share ? 1 : 0);
  const auto number =
      static_cast<size_t>(std::clamp<std::int64_t>(ParseInteger(max_unavailable).value_or(1), 1, 10000));
  return std::max<size_t>(1, share ? number * pool_size / 100 : number);
}

}  // namespace slipway::model
