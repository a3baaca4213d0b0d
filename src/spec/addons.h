// The catalogue of add-ons, and which add-ons a file turns on.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spec/addon_rules.h"
#include "spec/addon_settings.h"
#include "spec/spec.h"

namespace slipway::spec {

struct CatalogEntry {
  std::string_view name;  // As the file spells it.
  std::string_view doc;
  std::string_view repository, chart, version;  // Empty for one that has no chart.
  std::string_view space;
  std::string_view release;  // Where its chart expects another than ReleaseName gives.
  std::string_view needs;    // Add-ons that come first if they are on, separated by spaces.
  bool readies_nodes = false;
  std::string_view warning;  // For every file that turns it on.
};

std::span<const CatalogEntry> AddonCatalog();
// nullptr for an add-on of the user's own.
const CatalogEntry* FindInCatalog(std::string_view name);
// "cert-manager" for "certManager".
std::string ReleaseName(std::string_view addon);

// Reads a file, valid or not, as Spec::GivenAt does.
using GivenAt = std::function<doc::Value(std::string_view key)>;
class Draft;
GivenAt GivenIn(const Draft& draft);

// The key of another setting that turns the add-on on, such as network.plugin. Empty if none does.
std::string TurnedOnBy(std::string_view addon, const GivenAt& given);
// Those that the file lists and does not turn off, and those that other settings turn on. Sorted.
std::vector<std::string> EnabledAddons(const GivenAt& given);
std::vector<std::string> EnabledAddons(const Spec& spec);
bool IsEnabled(const Spec& spec, std::string_view addon);

std::string NamespaceOf(const Spec& spec, std::string_view addon);

// "addons.dex.values" for kAddonValues.
std::string AddonKey(const Declaration& setting, std::string_view addon);
// With the default applied.
const doc::Value& AddonValue(const Spec& spec, const Declaration& setting, std::string_view addon);

}  // namespace slipway::spec
