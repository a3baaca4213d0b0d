#include "spec/addons.h"

#include <set>

#include "base/text.h"
#include "spec/parse_setting.h"

namespace slipway::spec {

const CatalogEntry* FindInCatalog(std::string_view name) {
  const auto catalog = AddonCatalog();
  const auto found = std::ranges::find(catalog, name, &CatalogEntry::name);
  return found == catalog.end() ? nullptr : &*found;
}

std::string ReleaseName(std::string_view addon) {
  if (const CatalogEntry* entry = FindInCatalog(addon); entry != nullptr && !entry->release.empty())
    return std::string(entry->release);
  std::string name;
  for (const char c : addon) name += c >= 'A' && c <= 'Z' ? "-" + Lower({&c, 1}) : std::string(1, c);
  return name;
}

std::vector<std::string> EnabledAddons(const GivenAt& given) {
  std::set<std::string> names;
  const doc::Value listed = given("addons");
  for (const auto& [name, addon] : listed.map()) {
    if (addon["enabled"] != doc::Value(false)) names.insert(name);
  }
  for (const CatalogEntry& entry : AddonCatalog()) {
    if (!TurnedOnBy(entry.name, given).empty()) names.emplace(entry.name);
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> EnabledAddons(const Spec& spec) {
  return EnabledAddons([&](std::string_view key) { return spec.GivenAt(key); });
}

bool IsEnabled(const Spec& spec, std::string_view addon) { return Contains(EnabledAddons(spec), addon); }

std::string AddonKey(const Declaration& setting, std::string_view addon) {
  return fmt::format("addons.{}{}", addon, setting.path.substr(std::string_view("addons.NAME").size()));
}

const doc::Value& AddonValue(const Spec& spec, const Declaration& setting, std::string_view addon) {
  const doc::Value& given = spec.GivenAt(AddonKey(setting, addon));
  return given.is_null() ? DefaultValue(setting) : given;
}

std::string NamespaceOf(const Spec& spec, std::string_view addon) {
  if (const doc::Value& given = AddonValue(spec, kAddonNamespace, addon); given.is_text())
    return given.text();
  const CatalogEntry* entry = FindInCatalog(addon);
  if (entry != nullptr && !entry->space.empty()) return std::string(entry->space);
  const bool has_chart =
      (entry != nullptr && !entry->chart.empty()) || !AddonValue(spec, kAddonChart, addon).is_null();
  return has_chart ? ReleaseName(addon) : "default";
}

}  // namespace slipway::spec
