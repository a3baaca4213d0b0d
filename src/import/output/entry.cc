#include "import/output/entry.h"

#include <algorithm>

#include "base/text.h"
#include "spec/gaps.h"
#include "spec/items.h"

namespace slipway::imports {
namespace {

using Item = spec::Type::Item;

doc::Value WithUnit(std::int64_t bytes) {
  int shift = 40;
  for (const char* unit : {"Ti", "Gi", "Mi", "Ki"}) {
    if (bytes > 0 && bytes % (std::int64_t{1} << shift) == 0)
      return fmt::format("{}{}", bytes >> shift, unit);
    shift -= 10;
  }
  return bytes;
}

doc::Value Spelt(const spec::Declaration* setting, const doc::Value& scalar) {
  if (setting == nullptr || scalar.is_null() || setting->type.is_content()) return scalar;
  const Item item = setting->type.item;
  if (item == Item::kAny || item == Item::kRecord || item == Item::kTaint) return scalar;
  const std::string text = TextOf(scalar);
  if (item == Item::kText) {
    // The file reads each as text anyway, and a flag looks more like itself without quotes.
    if (setting->type.shape != spec::Type::Shape::kMapOfLists) return text;
    if (text == "true" || text == "false") return text == "true";
    const std::optional<std::int64_t> number = ParseInteger(text);
    return number && std::to_string(*number) == text ? doc::Value(*number) : doc::Value(text);
  }
  const spec::Reading reading = spec::ReadItem(*setting, text);
  const auto* canonical = std::get_if<doc::Value>(&reading);
  if (canonical == nullptr) return scalar;
  return item == Item::kBytes ? WithUnit(canonical->integer()) : *canonical;
}

void Take(Entry& entry, const doc::Value& value) {
  entry.shape = value.is_list()  ? Entry::Shape::kList
                : value.is_map() ? Entry::Shape::kMap
                                 : Entry::Shape::kScalar;
  entry.scalar = entry.shape == Entry::Shape::kScalar ? Spelt(entry.setting, value) : doc::Value();
  for (const doc::Value& item : value.list()) entry.Add("", item);
  for (const auto& [name, member] : value.map()) entry.Add(name, member);
}

}  // namespace

std::unique_ptr<Entry> Entry::Root(const doc::Value& file) {
  auto root = std::make_unique<Entry>();
  root->place = &spec::TopOfFile();
  Take(*root, file);
  return root;
}

Entry& Entry::Add(std::string member, const doc::Value& value) {
  const bool item = shape == Shape::kList;
  Entry& child = *children.emplace_back(std::make_unique<Entry>());
  child.parent = this;
  child.key = item ? fmt::format("{}[{}]", key, children.size() - 1) : spec::JoinKey(key, member);
  child.name = std::move(member);
  if (setting != nullptr && setting->type.item != Item::kRecord) {
    child.setting = setting;
  } else if (item) {
    child.place = place;
  } else if (place != nullptr) {
    child.place = place->Child(child.name);
    if (child.place != nullptr) child.setting = child.place->setting;
  }
  Take(child, value);
  return child;
}

void Entry::Replace(const doc::Value& value) {
  for (const auto& child : children) child->left_out = true;
  left_out = false;
  Take(*this, value);
}

Entry* Entry::Child(std::string_view member) const {
  if (shape != Shape::kMap) return nullptr;
  const auto found = std::ranges::find_if(children, [&](const auto& child) { return child->name == member; });
  return found == children.end() ? nullptr : found->get();
}

Entry* Entry::Find(const KeyPath& path) {
  Entry* entry = this;
  for (const KeyStep& step : path) {
    if (step.index && *step.index >= entry->children.size()) return nullptr;
    entry = step.index ? entry->children[*step.index].get() : entry->Child(step.name);
    if (entry == nullptr) break;
  }
  return entry;
}

bool Entry::IsWritten() const {
  if (left_out) return false;
  // The bare name of an add-on turns it on.
  if (shape == Shape::kScalar || children.empty() || (place != nullptr && place->name == spec::kAnyName))
    return true;
  return std::ranges::any_of(children, [](const auto& child) { return child->IsWritten(); });
}

std::vector<Entry*> Entry::Written() const {
  std::vector<Entry*> written;
  for (const auto& child : children) {
    if (child->IsWritten()) written.push_back(child.get());
  }
  return written;
}

doc::Value Entry::ToValue() const {
  if (shape == Shape::kScalar) return scalar;
  doc::Value value = shape == Shape::kList ? doc::Array() : doc::Object();
  for (const Entry* child : Written()) {
    if (shape == Shape::kList) {
      value.Append(child->ToValue());
    } else {
      value.Set(child->name, child->ToValue());
    }
  }
  return value;
}

bool Entry::IsGap() const { return spec::WantedByGap(scalar.text()).has_value(); }

}  // namespace slipway::imports
