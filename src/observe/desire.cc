#include "observe/desire.h"

#include <set>

#include "base/text.h"
#include "clients/own_agent.h"
#include "plan/refusals.h"
#include "render/render.h"
#include "render/versions.h"

namespace slipway::observe {
namespace {

Result<render::Layout> LayOut(const spec::Spec& spec, const model::Observed& observed,
                              const std::vector<model::Artifact>& index) {
  const auto running = observed.record ? std::optional(observed.record->catalog) : std::nullopt;
  return render::Resolve(spec, observed, render::ChooseVersions(spec, running, index));
}

bool HasNewArchitecture(const model::Observed& observed) {
  return std::ranges::any_of(observed.hosts, [&](const auto& host) {
    const std::string& arch = host.second.report.facts.arch;
    return !arch.empty() &&
           std::ranges::count(observed.record->catalog.artifacts, arch, &model::Artifact::arch) == 0;
  });
}

// Adds to the catalog whichever of `wanted` it lacks, and reports all that cannot be had together.
Status Describe(const std::set<model::Artifact>& wanted, clients::ArtifactSource& artifacts,
                model::Catalog& catalog, const Context& context) {
  std::vector<std::string> problems;
  std::set<std::string> failed;
  for (const model::Artifact& artifact : wanted) {
    if (failed.contains(artifact.component)) continue;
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

}  // namespace

Status CheckDigests(const spec::Spec& spec, const model::Catalog& catalog) {
  const spec::Labels pins = spec.Get(spec::kArtifactsDigests);
  std::set<std::string> installed;
  for (const model::Artifact& artifact : catalog.artifacts) {
    const std::string& name = artifact.image.empty() ? artifact.name : artifact.component;
    installed.insert(name);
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

Result<model::Desired> Desire(const spec::Spec& spec, const model::Observed& observed,
                              clients::ArtifactSource& artifacts, const Context& context) {
  if (!spec.absent().empty() && !observed.masked()) return NotFound("{}", Join(spec.absent(), "\n"));
  std::vector<model::Artifact> index;
  if (!observed.record || HasNewArchitecture(observed) ||
      (render::WantsNodeExporter(spec) &&
       !observed.record->catalog.versions.contains(std::string(model::kNodeExporter)))) {
    TRY_ASSIGN(index, artifacts.Index(context));
  }
  TRY_ASSIGN(render::Layout layout, LayOut(spec, observed, index));
  TRY(CheckNames(spec, layout.catalog));

  // The agent is always this Slipway's own, whatever the cluster had before.
  std::set<model::Artifact> wanted;
  for (const auto& [name, host] : layout.hosts) wanted.insert(clients::AgentFor(host.arch));
  std::erase_if(layout.catalog.artifacts,
                [](const model::Artifact& a) { return a.component == clients::kAgent; });
  TRY(Describe(wanted, artifacts, layout.catalog, context));

  model::Desired desired = render::Render(spec, layout);
  wanted.clear();
  for (const auto& [name, host] : desired.hosts) {
    for (const model::Component& component : host.components) {
      for (const model::Artifact& artifact : component.Artifacts()) {
        if (artifact.sha256.empty()) wanted.insert(artifact);
      }
    }
  }
  // Nothing is fetched for a plan that will be refused, or that only starts machines.
  const bool moot = (observed.record && !plan::CheckEdits(desired, *observed.record).empty()) ||
                    !plan::CheckIdentity(desired, observed).empty();
  if (moot) return desired;
  TRY(Describe(wanted, artifacts, layout.catalog, context));
  TRY(CheckDigests(spec, layout.catalog));
  if (wanted.empty()) return desired;
  return render::Render(spec, layout);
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
      for (auto& [key, digest] : found.settings) {
        if (digest.empty() && wanted.settings.contains(key)) digest = wanted.settings.at(key);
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

Result<model::Desired> DesireOffline(const spec::Spec& spec, const model::Observed& observed,
                                     const std::vector<model::Artifact>& index) {
  TRY_ASSIGN(const render::Layout layout, LayOut(spec, observed, index));
  model::Desired desired = render::Render(spec, layout);
  // Only a warning, since the cluster may run other versions than those assumed here.
  if (const Status known = CheckNames(spec, layout.catalog); !known.ok())
    desired.warnings.push_back(known.error().message);
  return desired;
}

}  // namespace slipway::observe
