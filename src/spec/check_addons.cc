// What any add-on must satisfy, whether or not it is in the catalogue.
#include <set>

#include "base/text.h"
#include "spec/addons.h"
#include "spec/cross_checks.h"
#include "spec/suggest.h"

namespace slipway::spec {
namespace {

class AddonChecker {
 public:
  AddonChecker(const Draft& draft, const Given& addons, Diagnostics& out)
      : draft_(draft), addons_(addons), out_(out), enabled_(EnabledAddons(given_)) {}

  void Check(const Given& addon) {
    const auto is_bad = [](const Given& member) { return member.bad; };
    if (addon.bad || addon.has_unknown_keys || addon.lost_entries ||
        std::ranges::any_of(addon.children, is_bad))
      return;
    const bool off = addon.Canonical()["enabled"] == doc::Value(false);
    if (const std::string cause = TurnedOnBy(addon.name, given_); off && !cause.empty())
      Report(addon, addon, "it cannot be off, since " + cause + " needs it", "remove this, or change that");
    if (const Given* purge = addon.Child("purge"); purge != nullptr && purge->leaf.flag() && !off)
      Report(addon, *purge, "purge is only for an add-on that is off", "add `enabled: false`, or remove it");
    if (off) return;
    CheckSource(addon);
    CheckRelease(addon);
    CheckNeeds(addon);
    CheckSecretValues(addon);
  }

 private:
  void Report(const Given& addon, const Given& at, const std::string& message, const std::string& hint) {
    out_.AddError(at.key, fmt::format("addons.{}: {}", addon.name, message), hint);
  }

  void Refuse(const Given& addon, std::string_view members, const std::string& why) {
    for (const std::string& name : Words(members)) {
      if (const Given* member = addon.Child(name))
        Report(addon, *member, name + " has no effect " + why, "remove it");
    }
  }

  void CheckSource(const Given& addon) {
    const CatalogEntry* entry = FindInCatalog(addon.name);
    const Given* chart = addon.Child("chart");
    const bool listed_chart = entry != nullptr && !entry->chart.empty();
    if (chart == nullptr && entry == nullptr && addon.Child("manifests") == nullptr) {
      std::vector<std::string> names;
      for (const CatalogEntry& each : AddonCatalog()) names.emplace_back(each.name);
      const auto closest = Closest(addon.name, names);
      Report(
          addon, addon, "it is not in the catalogue, and has no `chart` or `manifests`",
          closest ? fmt::format("did you mean '{}'?", *closest) : "the catalogue has " + Join(names, ", "));
    } else if (chart == nullptr && !listed_chart) {
      Refuse(addon, "repository version values secretValues", "without a chart");
    } else if (chart != nullptr && IsChartPath(chart->leaf.text())) {
      Refuse(addon, "repository version", "on a chart that is given by its path");
      if (given_("machines.provider").text() == "boot") {
        Report(addon, *chart, "with provider boot the signers install charts, and cannot read this path",
               "put the chart in a repository");
      }
    } else if (!listed_chart) {
      for (const char* name : {"repository", "version"}) {
        if (addon.Child(name) == nullptr)
          Report(addon, *chart, fmt::format("a chart needs its {}", name), "add it");
      }
    }
  }

  void CheckRelease(const Given& addon) {
    const std::string release = ReleaseName(addon.name);
    for (const std::string& other : enabled_) {
      const bool reported_there = addons_.Child(other) != nullptr && other > addon.name;
      if (other != addon.name && !reported_there && ReleaseName(other) == release)
        Report(addon, addon, fmt::format("its release, {}, is that of {}", release, other), "rename one");
    }
  }

  std::vector<std::string> NeedsOf(const std::string& name) const {
    std::vector<std::string> needs = given_(AddonKey(kAddonNeeds, name)).texts();
    if (const CatalogEntry* entry = FindInCatalog(name)) {
      std::ranges::copy_if(Words(entry->needs), std::back_inserter(needs),
                           [&](const std::string& needed) { return Contains(enabled_, needed); });
    }
    return needs;
  }

  bool LeadsTo(const std::string& from, const std::string& to, std::set<std::string>& seen) const {
    return from == to ||
           (seen.insert(from).second &&
            std::ranges::any_of(NeedsOf(from), [&](const auto& next) { return LeadsTo(next, to, seen); }));
  }

  void CheckNeeds(const Given& addon) {
    const Given* needs = addon.Child("needs");
    if (needs == nullptr) return;
    for (const Given& item : needs->children) {
      const std::string& needed = item.leaf.text();
      const CatalogEntry* own = FindInCatalog(addon.name);
      std::set<std::string> seen;
      if (!Contains(enabled_, needed)) {
        const auto closest = Closest(needed, enabled_);
        Report(addon, *needs, fmt::format("it needs {}, which is not on", needed),
               closest ? fmt::format("did you mean '{}'?", *closest) : "turn that on, or remove it here");
      } else if (LeadsTo(needed, addon.name, seen)) {
        Report(addon, *needs, fmt::format("it needs {}, which cannot come before it", needed),
               "add-ons cannot need each other");
      } else if (own != nullptr && own->readies_nodes) {
        Report(addon, *needs, "no node is ready without it, so it can wait for no other", "remove `needs`");
      }
    }
  }

  void CheckSecretValues(const Given& addon) {
    const Given* list = addon.Child("secretValues");
    if (list == nullptr) return;
    std::set<std::string> keys;
    for (const Given& record : list->children) {
      const Given* key = record.Child("key");
      if (key != nullptr && !key->bad && !keys.insert(key->leaf.text()).second)
        Report(addon, *key, Quoted(key->leaf.text()) + " is given twice", "keep one of them");
    }
  }

  const Draft& draft_;
  const Given& addons_;
  Diagnostics& out_;
  const GivenAt given_ = GivenIn(draft_);
  const std::vector<std::string> enabled_;
};

}  // namespace

GivenAt GivenIn(const Draft& draft) {
  return [&draft](std::string_view key) {
    const Given* given = draft.Find(key);
    return given == nullptr || given->bad ? doc::Value() : given->Canonical();
  };
}

void CheckAddons(const Draft& draft, Diagnostics& out) {
  const Given* addons = draft.Find("addons");
  if (addons == nullptr || addons->bad) return;
  AddonChecker checker(draft, *addons, out);
  for (const Given& addon : addons->children) checker.Check(addon);
}

}  // namespace slipway::spec
