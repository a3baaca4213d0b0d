#include "observe/desire.h"

#include <set>

#include "base/text.h"
#include "clients/image_reference.h"
#include "clients/own_agent.h"
#include "model/helm.h"
#include "observe/bundled.h"
#include "plan/cloud.h"
#include "plan/preflight.h"
#include "plan/refusals.h"
#include "plan/skew.h"
#include "render/addons/addons.h"
#include "render/placement.h"
#include "render/render.h"
#include "render/versions.h"
#include "spec/upkeep_rules.h"

namespace slipway::observe {
namespace {

Result<render::Layout> LayOut(const spec::Spec& spec, const model::Observed& observed,
                              const std::vector<model::Artifact>& index) {
  const auto running = observed.record ? std::optional(observed.record->catalog) : std::nullopt;
  return render::Resolve(spec, observed, render::ChooseVersions(spec, running, index));
}

bool MayHaveNewArchitecture(const model::Observed& observed) {
  return std::ranges::any_of(observed.hosts, [&](const auto& host) {
    if (observed.cloud && host.second.presence == model::Presence::kAbsent) return true;
    const std::string& arch = host.second.report.facts.arch;
    return !arch.empty() &&
           std::ranges::count(observed.record->catalog.artifacts, arch, &model::Artifact::arch) == 0;
  });
}

bool HasVersionOf(const model::Record& record, std::string_view component) {
  return record.catalog.versions.contains(std::string(component));
}

// Adds to the catalog whichever of `wanted` it lacks, and reports all that cannot be had together.
Status Describe(const std::set<model::Artifact>& wanted, clients::ArtifactSource& artifacts,
                model::Catalog& catalog, const Context& context) {
  std::vector<std::string> problems;
  std::set<std::string> failed;
  for (const model::Artifact& artifact : wanted) {
    if (failed.contains(artifact.component) && artifact.component != model::kChart) continue;
    auto described = artifacts.Describe(artifact, context);
    if (described.ok()) {
      catalog.artifacts.push_back(std::move(*described));
      continue;
    }
    if (!described.Is(ErrorKind::kNotFound)) return described.error();
    failed.insert(artifact.component);
    problems.push_back(described.error().message);
  }
  std::ranges::sort(catalog.artifacts);
  return problems.empty() ? Status() : NotFound("{}", Join(problems, "\n"));
}

// Validation could not do this for a version that the file leaves open.
Status CheckNames(const spec::Spec& spec, const model::Catalog& catalog) {
  const auto version = [&](const std::string& component) {
    return Version::Parse(catalog.versions.at(component)).ValueOr({});
  };
  std::vector<std::string> problems;
  for (const spec::NameUse& name : spec.names()) {
    if (const auto problem = name.Check(version("kubernetes"), version("etcd"))) {
      problems.push_back(fmt::format("{}: {}; {}", name.key, problem->message, problem->hint));
    }
  }
  return problems.empty() ? Status() : Refused("{}", Join(problems, "\n"));
}

// The file's settings go with each version that a component runs, if only on its way or in a held pool.
Status CheckOtherVersions(const spec::Spec& spec, const render::Layout& layout) {
  const Version target = Version::Parse(layout.catalog.versions.at("kubernetes")).ValueOr({});
  std::set<std::string> problems;
  const auto check = [&](const Version& version, std::string_view component, const std::string& pool) {
    for (const spec::NameUse& name : spec.names()) {
      const bool applies = !name.key.starts_with("pools.") || name.key.starts_with("pools." + pool + ".");
      if (!applies || name.components != std::vector{component}) continue;
      if (const auto problem = name.Check(version, std::nullopt)) {
        problems.insert(
            fmt::format("{}: {}, and {} is to run {} with it. Add it once that runs the file's version",
                        name.key, problem->message, component, version.ToString()));
      }
    }
  };
  for (const spec::Pool& pool : spec.pools()) {
    const std::optional<Version> held = spec.Get(spec::kPoolKubernetesVersion, pool.name);
    if (!held) continue;
    if (const auto problem = spec::CheckHeldVersion(*held, target))
      problems.insert(
          fmt::format("pools.{}.kubernetes.version: {}; {}", pool.name, problem->message, problem->hint));
    for (const auto component : {model::kKubelet, model::kKubeProxy}) check(*held, component, pool.name);
  }
  for (const auto& [host, versions] : layout.route) {
    for (const auto& [version, components] : versions) {
      for (const std::string& component : components)
        check(*Version::Parse(version), component, layout.hosts.at(host).pool);
    }
  }
  return problems.empty() ? Status() : Refused("{}", Join({problems.begin(), problems.end()}, "\n"));
}

// What an upgrade has brought so far need not be asked for again.
void AddProgramsOnTheWay(const model::Observed& observed, render::Layout& layout) {
  std::set<model::Artifact> artifacts(layout.catalog.artifacts.begin(), layout.catalog.artifacts.end());
  for (const auto& entry : observed.hosts) {
    for (const auto& component : entry.second.report.components) {
      for (const model::Binary& binary : component.second.current.binaries) {
        const model::Artifact& found = binary.artifact;
        if (found.component == "kubernetes" && found.version != layout.catalog.versions.at("kubernetes") &&
            layout.catalog.Find(found.component, found.arch, found.name, found.version) == nullptr) {
          artifacts.insert(found);
        }
      }
    }
  }
  layout.catalog.artifacts.assign(artifacts.begin(), artifacts.end());
}

std::set<model::Artifact> Undescribed(const model::Desired& desired) {
  std::set<model::Artifact> wanted;
  for (const auto& entry : desired.hosts) {
    for (const model::Artifact& artifact : plan::MissingArtifacts(entry.second, {})) {
      if (artifact.sha256.empty()) wanted.insert(artifact);
    }
  }
  return wanted;
}

// The record keeps only what lasts.
model::Desired RenderLasting(const spec::Spec& spec, const render::Layout& layout) {
  model::Desired desired = render::Render(spec, layout);
  render::DropOtherVersions(spec, desired.catalog);
  return desired;
}

}  // namespace

Status CheckDigests(const spec::Spec& spec, const model::Catalog& catalog) {
  const spec::Labels pins = spec.Get(spec::kArtifactsDigests);
  std::set<std::string> installed;
  for (const model::Artifact& artifact : catalog.artifacts) {
    const std::string name = artifact.component == model::kChart ? artifact.name + ".tgz"
                             : artifact.image.empty()            ? artifact.name
                                                                 : artifact.component;
    installed.insert(name);
    // A pin is for the version that the file names.
    if (artifact.component == "kubernetes" && catalog.versions.contains("kubernetes") &&
        artifact.version != catalog.versions.at("kubernetes")) {
      continue;
    }
    auto pin = pins.find(name + "/" + artifact.arch);
    if (pin == pins.end()) pin = pins.find(name);
    if (pin == pins.end() || Lower(pin->second) == artifact.sha256) continue;
    return Refused("artifacts.digests pins {} to {}, but {} {} for {} has the digest {}", pin->first,
                   pin->second, name, artifact.version, artifact.arch, artifact.sha256);
  }
  for (const auto& pin : pins) {
    if (installed.contains(pin.first.substr(0, pin.first.find('/')))) continue;
    return Refused(
        "artifacts.digests pins {}, which Slipway does not install here. An image from a registry is pinned "
        "in artifacts.images, with @sha256:",
        pin.first);
  }
  return {};
}

Result<model::Desired> Desire(const spec::Spec& file, const model::Observed& observed,
                              clients::ArtifactSource& artifacts, const Context& context) {
  const spec::Spec spec = render::WithHostsOfRecord(render::WithPlacedNames(file, observed.cloud), observed);
  if (!spec.absent().empty() && !observed.masked()) return NotFound("{}", Join(spec.absent(), "\n"));
  std::vector<model::Artifact> index;
  if (artifacts.IsBundle() || !observed.record || MayHaveNewArchitecture(observed) ||
      (render::WantsNodeExporter(spec) && !HasVersionOf(*observed.record, model::kNodeExporter)) ||
      (render::WantsHelm(spec) && !HasVersionOf(*observed.record, model::kHelm))) {
    TRY_ASSIGN(index, artifacts.Index(context));
  }
  TRY_ASSIGN(render::Layout layout, LayOut(spec, observed, index));
  TRY(CheckNames(spec, layout.catalog));
  if (artifacts.IsBundle()) AdoptPulledImages(index, layout.catalog);

  // The agent is always this Slipway's own, whatever the cluster had before.
  std::set<model::Artifact> wanted;
  for (const auto& [name, host] : layout.hosts) wanted.insert(clients::AgentFor(host.arch));
  std::erase_if(layout.catalog.artifacts,
                [](const model::Artifact& a) { return a.component == clients::kAgent; });
  TRY(Describe(wanted, artifacts, layout.catalog, context));
  // Likewise a chart at a path is whatever is there now.
  std::erase_if(layout.catalog.artifacts, model::IsLocalChart);

  model::Desired desired = render::Render(spec, layout);
  // Nothing is fetched for a plan that will be refused.
  if (observed.record && !plan::CheckEdits(desired, *observed.record).empty()) return desired;
  if (!plan::CheckVersions(desired, observed).empty() || !plan::CheckIdentity(desired, observed).empty() ||
      !plan::CheckCloud(desired, observed).empty())
    return desired;
  if (index.empty() && !plan::MinorsOnTheWay(desired, observed).empty()) {
    TRY_ASSIGN(index, artifacts.Index(context));
  }
  layout.route = plan::FindRoute(desired, observed, index);
  TRY(CheckOtherVersions(spec, layout));
  if (!layout.route.empty()) {
    AddProgramsOnTheWay(observed, layout);
    desired = RenderLasting(spec, layout);
  }
  wanted = Undescribed(desired);
  TRY(Describe(wanted, artifacts, layout.catalog, context));
  if (!wanted.empty()) desired = RenderLasting(spec, layout);
  render::DropUnusedCharts(desired.addons, layout.catalog);
  TRY(CheckDigests(spec, layout.catalog));
  if (!artifacts.IsBundle()) return desired;
  TRY(CheckBundleSuffices(spec, layout, desired, observed, index));
  if (spec.Get(spec::kArtifactsImagePullPolicy) == "Always") {
    desired.warnings.emplace_back(
        "artifacts.imagePullPolicy is Always, so hosts need their registries in spite of the bundle");
  }
  return desired;
}

Result<std::vector<model::Artifact>> ArtifactsToBundle(const spec::Spec& spec,
                                                       const std::set<std::string>& arches,
                                                       const std::set<model::Artifact>& users_images,
                                                       clients::ArtifactSource& artifacts,
                                                       const Context& context) {
  TRY_ASSIGN(const std::vector<model::Artifact> index, artifacts.Index(context));
  TRY_ASSIGN(render::Layout layout, LayOut(spec, {}, index));
  TRY(CheckNames(spec, layout.catalog));
  TRY(CheckOtherVersions(spec, layout));
  std::set<model::Artifact> programs;
  std::set<model::Artifact> images = users_images;
  for (const std::string& arch : arches) {
    for (auto& entry : layout.hosts) entry.second.arch = arch;
    const model::Desired desired = render::Render(spec, layout);
    programs.insert(clients::AgentFor(arch));
    for (const model::Artifact& program : Undescribed(desired)) {
      if (program.component != clients::kAgent && !model::IsLocalChart(program)) programs.insert(program);
    }
    TRY_ASSIGN(std::set<model::Artifact> to_pull, ImagesToPull(spec, layout, desired));
    images.merge(to_pull);
  }
  model::Catalog& catalog = layout.catalog;
  std::erase_if(catalog.artifacts,
                [&](const model::Artifact& image) { return !arches.contains(image.arch); });
  for (const model::Artifact& archive : catalog.artifacts) {
    std::erase_if(images, [&](const model::Artifact& image) {
      return image.arch == archive.arch && clients::SameImage(image.image, archive.image);
    });
  }
  TRY(Describe(programs, artifacts, catalog, context));
  TRY(CheckDigests(spec, catalog));
  catalog.artifacts.insert(catalog.artifacts.end(), images.begin(), images.end());
  return catalog.artifacts;
}

void AssumeSecretsAreUnchanged(model::Desired& desired, model::Observed& observed) {
  bool any = false;
  for (const auto& [name, host] : desired.hosts) {
    model::HostReport& report = observed.hosts.at(name).report;
    for (const model::Component& wanted : host.components) {
      if (!report.masked || !report.components.contains(wanted.name)) continue;
      model::Component& found = report.components.at(wanted.name).current;
      // Only what was masked is empty.
      for (auto& [reference, digest] : found.given) {
        if (wanted.given.contains(reference)) digest = wanted.given.at(reference);
      }
      for (auto& [key, digest] : found.settings.Edit()) {
        if (digest.empty() && wanted.settings->contains(key)) digest = wanted.settings->at(key);
      }
      any |= !found.given.empty();
    }
  }
  if (any) {
    desired.warnings.emplace_back(
        "with an observer's key, what the file gives as {file: PATH} or {env: NAME} is taken to be "
        "unchanged");
  }
}

Result<model::Desired> DesireOffline(const spec::Spec& file, const model::Observed& observed,
                                     const std::vector<model::Artifact>& index) {
  const spec::Spec spec = render::WithHostsOfRecord(render::WithPlacedNames(file, observed.cloud), observed);
  TRY_ASSIGN(render::Layout layout, LayOut(spec, observed, index));
  model::Desired desired = render::Render(spec, layout);
  layout.route = plan::FindRoute(desired, observed, index);
  if (!layout.route.empty()) desired = render::Render(spec, layout);
  // Only a warning, since the cluster may run other versions than those assumed here.
  for (const Status& known : {CheckNames(spec, layout.catalog), CheckOtherVersions(spec, layout)}) {
    if (!known.ok()) desired.warnings.push_back(known.error().message);
  }
  return desired;
}

}  // namespace slipway::observe
