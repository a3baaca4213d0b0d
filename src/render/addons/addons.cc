#include "render/addons/addons.h"

#include <set>

#include "base/text.h"
#include "doc/yaml.h"
#include "model/helm.h"
#include "render/addons/catalog.h"

namespace slipway::render {
namespace {

void AddAfterItsNeeds(const Cluster& cluster, const std::string& name, std::set<std::string>& seen,
                      std::vector<model::Addon>& addons) {
  if (!seen.insert(name).second) return;
  AddonDraft draft(cluster, name);
  DeriveValues(draft);
  model::Addon addon = draft.Finish();
  for (const std::string& needed : addon.needs) AddAfterItsNeeds(cluster, needed, seen, addons);
  addons.push_back(std::move(addon));
}

// Of the add-ons with a chart, those that are on or that the file lists.
std::vector<std::string> NamingCharts(const spec::Spec& spec) {
  std::vector<std::string> names = spec::EnabledAddons(spec);
  for (const auto& listed : spec.GivenAt("addons").map()) {
    if (!Contains(names, listed.first)) names.push_back(listed.first);
  }
  std::erase_if(names, [&](const std::string& name) {
    if (!spec::AddonValue(spec, spec::kAddonChart, name).is_null()) return false;
    const spec::CatalogEntry* entry = spec::FindInCatalog(name);
    // A bare `false` does not tell what it was.
    return entry != nullptr ? entry->chart.empty()
                            : !spec::AddonValue(spec, spec::kAddonManifests, name).list().empty();
  });
  return names;
}

}  // namespace

std::vector<model::Addon> DescribeAddons(const Cluster& cluster) {
  std::vector<model::Addon> addons;
  std::set<std::string> seen;
  for (const std::string& name : spec::EnabledAddons(cluster.spec))
    AddAfterItsNeeds(cluster, name, seen, addons);
  return addons;
}

std::vector<std::string> PurgedAddons(const spec::Spec& spec) {
  std::vector<std::string> names;
  for (const auto& [name, addon] : spec.GivenAt("addons").map()) {
    if (addon["purge"].flag()) names.push_back(name);
  }
  return names;
}

bool WantsHelm(const spec::Spec& spec) { return !NamingCharts(spec).empty(); }

void DropUnusedCharts(const std::vector<model::Addon>& addons, model::Catalog& catalog) {
  std::erase_if(catalog.artifacts, [&](const model::Artifact& artifact) {
    return artifact.component == model::kChart &&
           std::ranges::none_of(addons, [&](const model::Addon& addon) { return addon.chart == artifact; });
  });
}

void DescribeHelm(Builder& builder) {
  const Cluster& cluster = builder.cluster();
  builder.AddProgram(model::kHelm, "helm", Builder::kWhileRunning);
  builder.AddKubeconfig(std::string(model::kAgentApiLeaf));
  std::vector<model::Binary>& binaries = builder.component().binaries.Edit();
  for (const std::string& name : NamingCharts(cluster.spec)) {
    const bool on = spec::IsEnabled(cluster.spec, name);
    const std::optional<model::Artifact> chart = on ? AddonDraft(cluster, name).addon().chart : std::nullopt;
    builder.Note(CauseOf(cluster.spec, name), chart ? model::ChartPath(*chart) : "");
    if (chart && std::ranges::count(binaries, model::ChartPath(*chart), &model::Binary::path) == 0)
      binaries.push_back({model::ChartPath(*chart), *chart, false});
  }
}

std::map<std::string, std::string> FilesOf(const model::Addon& addon) {
  std::map<std::string, std::string> files;
  if (const auto& chart = addon.chart) {
    files[addon.name + "/release.yaml"] = doc::ToYaml(doc::Object({{"release", addon.release},
                                                                   {"namespace", addon.space},
                                                                   {"chart", chart->name},
                                                                   {"version", chart->version},
                                                                   {"from", *chart->origin}}));
    files[addon.name + "/values.yaml"] = doc::ToYaml(addon.values);
  }
  for (const auto* objects : {&addon.before, &addon.after}) {
    for (const doc::Value& object : *objects)
      files[addon.name + "/objects.yaml"] += "---\n" + doc::ToYaml(object);
  }
  return files;
}

}  // namespace slipway::render
