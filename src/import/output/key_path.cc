#include "import/output/key_path.h"

#include "base/text.h"
#include "spec/catalog.h"

namespace slipway::imports {
namespace {

bool IsMapSetting(const spec::Place* place) {
  using Shape = spec::Type::Shape;
  if (place == nullptr || place->setting == nullptr) return false;
  return place->setting->type.shape == Shape::kMap || place->setting->type.shape == Shape::kMapOfLists;
}

}  // namespace

KeyPath SplitKey(std::string_view key) {
  KeyPath path;
  const spec::Place* place = &spec::TopOfFile();
  while (!key.empty() && !IsMapSetting(place)) {
    const std::string_view part = key.substr(0, key.find('.'));
    key.remove_prefix(std::min(part.size() + 1, key.size()));
    const size_t bracket = part.ends_with(']') ? part.rfind('[') : std::string_view::npos;
    const std::string_view digits =
        bracket == std::string_view::npos ? "" : part.substr(bracket + 1, part.size() - bracket - 2);
    const std::int64_t index = ParseInteger(digits).value_or(-1);
    const bool indexed = index >= 0;
    path.push_back({.name = std::string(indexed ? part.substr(0, bracket) : part)});
    if (place != nullptr) place = place->Child(path.back().name);
    if (indexed) path.push_back({.index = static_cast<size_t>(index)});
  }
  if (!key.empty()) path.push_back({.name = std::string(key)});
  return path;
}

const doc::Value& ValueAt(const doc::Value& root, const KeyPath& path) {
  static const doc::Value nothing;
  const doc::Value* value = &root;
  for (const KeyStep& step : path) {
    if (step.index && *step.index >= value->list().size()) return nothing;
    value = step.index ? &value->list()[*step.index] : &(*value)[step.name];
  }
  return *value;
}

}  // namespace slipway::imports
