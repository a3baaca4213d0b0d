#include "spec/catalog.h"

#include <algorithm>

#include "base/text.h"

namespace slipway::spec {
namespace {

std::string_view WithoutIndex(std::string_view name) { return name.substr(0, name.find('[')); }

Place& MakePlace(Place& top, std::string_view path) {
  Place* place = &top;
  if (path.empty()) return top;
  for (const std::string& part : Split(path, '.')) {
    const std::string name(WithoutIndex(part));
    auto found = std::find_if(place->children.begin(), place->children.end(),
                              [&](const Place& child) { return child.name == name; });
    if (found == place->children.end()) {
      const std::string parent = place->path + (place->setting != nullptr ? "[]" : "");
      found = place->children.insert(found, {.name = name, .path = JoinKey(parent, name)});
    }
    place = &*found;
  }
  return *place;
}

void AttachSections(Place& place) {
  const std::string pool_prefix = JoinKey(kPoolPath, "");
  const std::string path = place.path + (place.setting != nullptr ? "[]" : "");
  for (const Section& section : AllSections()) {
    // A pool's overrides share the cluster's section, unless they have one of their own.
    const bool shared = place.section == nullptr && path == pool_prefix + std::string(section.path);
    if (section.path == path || shared) place.section = &section;
  }
  for (Place& child : place.children) AttachSections(child);
}

Place Arrange() {
  Place top;
  for (const Declaration* setting : AllSettings()) MakePlace(top, setting->path).setting = setting;
  for (const Declaration* setting : AllSettings()) {
    if (setting->scope == Scope::kClusterOrPool)
      MakePlace(top, PoolKey(*setting, kAnyName)).setting = setting;
  }
  AttachSections(top);
  return top;
}

std::vector<const Place*> Descendants(const Place& place) {
  std::vector<const Place*> all;
  for (const Place& child : place.children) {
    all.push_back(&child);
    const std::vector<const Place*> below = Descendants(child);
    all.insert(all.end(), below.begin(), below.end());
  }
  return all;
}

}  // namespace

const Place* Place::Child(std::string_view key) const {
  for (const Place& child : children) {
    if (child.name == key || child.name == kAnyName) return &child;
  }
  return nullptr;
}

bool Place::is_override() const { return path != (setting != nullptr ? setting->path : section->path); }

const Place& TopOfFile() {
  static const Place top = Arrange();
  return top;
}

const std::vector<const Place*>& AllPlaces() {
  static const std::vector<const Place*> all = Descendants(TopOfFile());
  return all;
}

const Place* FindPlace(std::string_view key) {
  const Place* place = &TopOfFile();
  if (key.empty()) return place;
  for (const std::string& part : Split(key, '.')) {
    place = place->Child(WithoutIndex(part));
    if (place == nullptr) break;
  }
  return place;
}

const Declaration* FindSetting(std::string_view key) {
  const Place* place = FindPlace(key);
  return place != nullptr ? place->setting : nullptr;
}

std::string JoinKey(std::string_view parent, std::string_view name) {
  std::string key(parent);
  if (!key.empty()) key += '.';
  key += name;
  return key;
}

std::string PoolKey(const Declaration& setting, std::string_view pool) {
  const size_t skipped = setting.scope == Scope::kPool ? kPoolPath.size() + 1 : 0;
  return fmt::format("pools.{}.{}", pool, setting.path.substr(skipped));
}

}  // namespace slipway::spec
