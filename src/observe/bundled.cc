#include "observe/bundled.h"

#include "base/text.h"
#include "clients/image_reference.h"
#include "clients/own_agent.h"
#include "model/helm.h"
#include "model/pulled_image.h"
#include "plan/preflight.h"
#include "render/images.h"

namespace slipway::observe {
namespace {

// One that was pulled for another component may go to other hosts.
bool Serves(const model::Artifact& archive, const model::Artifact& used) {
  const std::string_view name = model::ImageNameOf(archive);
  const bool reaches_host =
      name == model::ImageNameOf(used) || name == model::kUsersImage || !model::IsPulled(archive);
  return archive.arch == used.arch && reaches_host && clients::SameImage(archive.image, used.image);
}

std::string Title(const model::Artifact& artifact) {
  if (!artifact.image.empty()) return fmt::format("the image {} for {}", artifact.image, artifact.arch);
  return fmt::format("{} of {} {} for {}", artifact.name, artifact.component, artifact.version,
                     artifact.arch);
}

}  // namespace

Result<std::set<model::Artifact>> ImagesToPull(const spec::Spec& spec, const render::Layout& layout,
                                               const model::Desired& desired) {
  std::set<model::Artifact> images;
  for (const model::Artifact& used : render::ImagesInUse(spec, layout, desired)) {
    const auto serves = [&](const model::Artifact& archive) { return Serves(archive, used); };
    if (std::ranges::any_of(layout.catalog.artifacts, serves)) continue;
    TRY_ASSIGN(const clients::ImageReference reference, clients::ImageReference::Parse(used.image));
    images.insert(model::PulledImage(model::ImageNameOf(used), reference.ToString(), used.arch));
  }
  return images;
}

void AdoptPulledImages(const std::vector<model::Artifact>& index, model::Catalog& catalog) {
  std::erase_if(catalog.artifacts, model::IsPulled);
  std::ranges::copy_if(index, std::back_inserter(catalog.artifacts), model::IsPulled);
  std::ranges::sort(catalog.artifacts);
}

Status CheckBundleSuffices(const spec::Spec& spec, const render::Layout& layout,
                           const model::Desired& desired, const model::Observed& observed,
                           const std::vector<model::Artifact>& index) {
  std::set<std::string> lacking;
  TRY_ASSIGN(const std::set<model::Artifact> images, ImagesToPull(spec, layout, desired));
  for (const model::Artifact& image : images) lacking.insert(Title(image));
  const model::ObservedHost unseen;
  for (const auto& [name, host] : desired.hosts) {
    const bool seen = observed.hosts.contains(name);
    // It is left as it is, and may well have everything.
    if (seen && observed.hosts.at(name).unknown()) continue;
    for (const model::Artifact& artifact :
         plan::MissingArtifacts(host, (seen ? observed.hosts.at(name) : unseen).report)) {
      const bool held = std::ranges::count(index, artifact.sha256, &model::Artifact::sha256) > 0;
      if (held || artifact.component == clients::kAgent || model::IsLocalChart(artifact)) continue;
      lacking.insert(fmt::format("{}, as the cluster has it (SHA-256 {})", Title(artifact), artifact.sha256));
    }
  }
  if (lacking.empty()) return {};
  return NotFound(
      "the bundle lacks what {} needs:\n  {}\nhint: make it again from this file, with `slipway bundle`",
      spec.file_name(), Join({lacking.begin(), lacking.end()}, "\n  "));
}

}  // namespace slipway::observe
