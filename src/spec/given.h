// What the file says, typed and with its positions, mistakes included.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "doc/value.h"

namespace slipway::spec {

struct Given {
  enum class Shape { kLeaf, kList, kSet, kMap };

  std::string name;  // Its key, in a map.
  SourceRange key;
  SourceRange where;
  Shape shape = Shape::kLeaf;
  // A mistake in it has been reported. A section or a list of records stays usable when one of its members
  // is bad, so that the others can still be checked.
  bool bad = false;
  bool has_unknown_keys = false;
  bool lost_entries = false;
  doc::Value leaf;
  std::vector<Given> children;  // In the order of the file. What is unset has none.

  // Linear in the number of children.
  const Given* Child(std::string_view child) const;
  doc::Value Canonical() const;
};

}  // namespace slipway::spec
