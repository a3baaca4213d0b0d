#include "render/versions.h"

#include <algorithm>
#include <array>
#include <set>

#include "model/pulled_image.h"
#include "render/addons/addons.h"
#include "spec/addon_settings.h"

namespace slipway::render {
namespace {

constexpr std::string_view kBetaAuthentication = "apiserver.config.k8s.io/v1beta1";
constexpr std::string_view kAuthentication = "apiserver.config.k8s.io/v1";
constexpr std::string_view kPinnedRunc = "1.4.3";
constexpr std::string_view kPinnedCniPlugins = "1.9.1";
constexpr std::string_view kPinnedHelm = "4.2.4";
constexpr std::string_view kPinnedNodeExporter = "1.11.1";

// clang-format off
constexpr std::array<Release, 5> kReleases{{
    {{1, 32, 3},  "3.5.33", "2.2.7", "registry.k8s.io/pause:3.10",   "registry.k8s.io/coredns/coredns:v1.11.3", kBetaAuthentication},
    {{1, 33, 4},  "3.5.33", "2.2.7", "registry.k8s.io/pause:3.10",   "registry.k8s.io/coredns/coredns:v1.12.0", kBetaAuthentication},
    {{1, 34, 11}, "3.6.14", "2.2.7", "registry.k8s.io/pause:3.10.1", "registry.k8s.io/coredns/coredns:v1.12.1", kAuthentication},
    {{1, 35, 8},  "3.6.14", "2.2.7", "registry.k8s.io/pause:3.10.1", "registry.k8s.io/coredns/coredns:v1.13.1", kAuthentication},
    {{1, 36, 4},  "3.6.14", "2.3.4", "registry.k8s.io/pause:3.10.2", "registry.k8s.io/coredns/coredns:v1.13.1", kAuthentication},
}};
// clang-format on

struct Versioned {
  std::string_view component;
  const spec::Setting<std::optional<Version>>* setting;
};

// Kubernetes first: the others' pinned versions follow from it.
constexpr std::array<Versioned, 7> kVersioned{{{"kubernetes", &spec::kKubernetesVersion},
                                               {"etcd", &spec::kEtcdVersion},
                                               {"containerd", &spec::kContainerdVersion},
                                               {"runc", &spec::kContainerdRuncVersion},
                                               {"cni-plugins", &spec::kNetworkCniPluginsVersion},
                                               {model::kNodeExporter, &spec::kOsNodeExporterVersion},
                                               {model::kHelm, &spec::kArtifactsHelmVersion}}};

// Empty if the index does not have the component.
std::string NewestIn(const std::vector<model::Artifact>& index, std::string_view component) {
  const model::Artifact* newest = nullptr;
  const auto number = [](const model::Artifact& artifact) {
    return Version::Parse(artifact.version).ValueOr({});
  };
  for (const model::Artifact& artifact : index) {
    if (artifact.component == component && (newest == nullptr || number(*newest) < number(artifact)))
      newest = &artifact;
  }
  return newest != nullptr ? newest->version : "";
}

std::string Pinned(std::string_view component, const model::Catalog& chosen) {
  if (component == "kubernetes") return PinnedKubernetes().ToString();
  const Release& release = ReleaseFor(Version::Parse(chosen.versions.at("kubernetes")).ValueOr({}));
  const std::map<std::string_view, std::string_view> pinned{{"etcd", release.etcd},
                                                            {"containerd", release.containerd},
                                                            {"runc", kPinnedRunc},
                                                            {"cni-plugins", kPinnedCniPlugins},
                                                            {model::kNodeExporter, kPinnedNodeExporter},
                                                            {model::kHelm, kPinnedHelm}};
  return std::string(pinned.at(component));
}

}  // namespace

const Release& ReleaseFor(const Version& kubernetes) {
  for (const Release& release : kReleases) {
    if (kubernetes.minor <= release.kubernetes.minor) return release;
  }
  return kReleases.back();
}

Version PinnedKubernetes() { return kReleases.back().kubernetes; }

Version WaypointFor(int minor, const std::vector<model::Artifact>& index) {
  std::vector<model::Artifact> fitting = index;
  std::erase_if(fitting, [&](const model::Artifact& artifact) {
    return Version::Parse(artifact.version).ValueOr({}).minor != minor;
  });
  return Version::Parse(NewestIn(fitting, "kubernetes")).ValueOr(ReleaseFor({1, minor}).kubernetes);
}

std::string_view EndOfSupport(const Version& kubernetes) {
  const std::map<int, std::string_view> days{{32, "2026-02-28"}, {33, "2026-06-28"}, {34, "2026-10-27"},
                                             {35, "2027-02-28"}, {36, "2027-06-28"}, {37, "2027-10-28"}};
  return days.contains(kubernetes.minor) ? days.at(kubernetes.minor) : "";
}

void DropOtherVersions(const spec::Spec& spec, model::Catalog& catalog) {
  std::set<std::string> held;
  for (const spec::Pool& pool : spec.pools()) {
    if (const auto version = spec.Get(spec::kPoolKubernetesVersion, pool.name))
      held.insert(version->ToString());
  }
  std::erase_if(catalog.artifacts, [&](const model::Artifact& artifact) {
    return catalog.versions.contains(artifact.component) &&
           catalog.versions.at(artifact.component) != artifact.version &&
           !(artifact.component == "kubernetes" && held.contains(artifact.version));
  });
}

bool WantsNodeExporter(const spec::Spec& spec) {
  return std::ranges::any_of(spec.pools(), [&](const spec::Pool& pool) {
    return spec.Get(spec::kOsNodeExporterEnabled, pool.name);
  });
}

model::Catalog ChooseVersions(const spec::Spec& spec, const std::optional<model::Catalog>& running,
                              const std::vector<model::Artifact>& index) {
  model::Catalog catalog = running.value_or(model::Catalog());
  for (const auto& [component, setting] : kVersioned) {
    if (component == model::kNodeExporter && !WantsNodeExporter(spec)) continue;
    if (component == model::kHelm && !WantsHelm(spec)) continue;
    std::string version = catalog.versions[std::string(component)];
    if (const auto given = spec.Get(*setting)) version = given->ToString();
    if (version.empty()) version = NewestIn(index, component);
    if (version.empty()) version = Pinned(component, catalog);
    catalog.versions[std::string(component)] = version;
  }
  // A source that has images is one for hosts without a registry, so they get them all.
  for (const model::Artifact& artifact : index) {
    if (artifact.image.empty() || model::IsPulled(artifact)) continue;
    if (catalog.Find(artifact.component, artifact.arch, artifact.name) != nullptr) continue;
    const auto chosen =
        catalog.versions.emplace(artifact.component, NewestIn(index, artifact.component)).first;
    if (chosen->second == artifact.version) catalog.artifacts.push_back(artifact);
  }
  DropOtherVersions(spec, catalog);
  std::ranges::sort(catalog.artifacts);
  return catalog;
}

std::string_view VersionKey(std::string_view component) {
  for (const Versioned& versioned : kVersioned) {
    if (versioned.component == component) return versioned.setting->path;
  }
  return {};
}

}  // namespace slipway::render
