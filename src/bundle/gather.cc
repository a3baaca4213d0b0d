#include "bundle/gather.h"

#include <filesystem>

#include "base/files.h"
#include "bundle/image_archive.h"
#include "bundle/registries.h"
#include "crypto/digest.h"
#include "model/pulled_image.h"

namespace slipway::bundle {
namespace {

// For one artifact. A transfer that stalls ends much sooner.
constexpr Duration kTimeout = 4h;

Result<Item> Take(model::Artifact artifact, clients::ArtifactSource& source, const Context& context) {
  TRY_ASSIGN(const std::string path, source.Fetch(artifact, context.WithTimeout(kTimeout)));
  // Upstream does not publish sizes.
  std::error_code error;
  artifact.size = static_cast<std::int64_t>(std::filesystem::file_size(path, error));
  if (error) return SystemError("cannot read " + path, error.value());
  return Item{std::move(artifact), [path](const backup::Sink& sink) { return ReadInPieces(path, sink); }};
}

Result<Item> Pull(const spec::Spec& spec, model::Artifact artifact, clients::ArtifactCache& cache,
                  const Context& context) {
  TRY_ASSIGN(const clients::ImageReference reference, clients::ImageReference::Parse(artifact.image));
  TRY_ASSIGN(const auto endpoints, EndpointsOf(spec, reference.registry));
  TRY_ASSIGN(const clients::Image image,
             clients::PullImage(reference, artifact.arch, endpoints, cache, context.WithTimeout(kTimeout)));
  const auto write = [reference, image, &cache, context](const backup::Sink& sink) {
    return WriteImageArchive(reference, image, cache, sink, context);
  };
  // The manifest comes first and needs the digest. Making the archive twice saves storing it.
  crypto::Hasher hasher;
  TRY(write([&](std::string_view piece) {
    hasher.Add(piece);
    artifact.size += std::ssize(piece);
    return Status();
  }));
  artifact.sha256 = hasher.Finish();
  return Item{std::move(artifact), write};
}

}  // namespace

Result<std::vector<Item>> Gather(const spec::Spec& spec, const std::vector<model::Artifact>& wanted,
                                 clients::ArtifactSource& source, clients::ArtifactCache& cache,
                                 const std::function<void(const model::Artifact&)>& starting,
                                 const Context& context) {
  std::vector<Item> items;
  for (const model::Artifact& artifact : wanted) {
    starting(artifact);
    TRY_ASSIGN(Item item, model::IsPulled(artifact) ? Pull(spec, artifact, cache, context)
                                                    : Take(artifact, source, context));
    items.push_back(std::move(item));
  }
  return items;
}

}  // namespace slipway::bundle
