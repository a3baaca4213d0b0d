#include "spec/given.h"

#include <algorithm>

namespace slipway::spec {

const Given* Given::Child(std::string_view child) const {
  const auto found =
      std::find_if(children.begin(), children.end(), [&](const Given& given) { return given.name == child; });
  return found == children.end() ? nullptr : &*found;
}

doc::Value Given::Canonical() const {
  if (shape == Shape::kLeaf) return leaf;
  if (shape == Shape::kMap) {
    doc::Value map = doc::Object();
    for (const Given& child : children) map.Set(child.name, child.Canonical());
    return map;
  }
  doc::Value::List list;
  list.reserve(children.size());
  for (const Given& child : children) list.push_back(child.Canonical());
  if (shape == Shape::kSet) {
    std::sort(list.begin(), list.end(), [](const doc::Value& a, const doc::Value& b) {
      return a.is_text() ? a.text() < b.text() : a.integer() < b.integer();
    });
  }
  return list;
}

}  // namespace slipway::spec
