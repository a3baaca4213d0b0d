// Laying one tree over another, for a later merge.
#pragma once

#include "doc/value.h"

namespace slipway::doc {

// Unlike Merge this keeps nulls, which have yet to take a default away, in a component's config or in Helm.
inline void Overlay(Value& base, const Value& top) {
  if (!base.is_map() || !top.is_map()) {
    base = top;
    return;
  }
  for (const auto& [key, value] : top.map()) Overlay(base.Member(key), value);
}

}  // namespace slipway::doc
