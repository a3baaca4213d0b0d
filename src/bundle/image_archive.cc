#include "bundle/image_archive.h"

#include "backup/tar_writer.h"
#include "base/files.h"
#include "doc/json.h"

namespace slipway::bundle {
namespace {

std::string IndexOf(const clients::ImageReference& reference, const clients::Descriptor& root) {
  // containerd reads the first of these, and other tools the second.
  const doc::Value names = doc::Object({{"io.containerd.image.name", reference.ToString()},
                                        {"org.opencontainers.image.ref.name", reference.ToString()}});
  const doc::Value entry = doc::Object({{"mediaType", root.media_type},
                                        {"digest", "sha256:" + root.sha256},
                                        {"size", root.size},
                                        {"annotations", names}});
  return doc::ToJson(doc::Object({{"schemaVersion", 2}, {"manifests", doc::Array({entry})}}));
}

}  // namespace

Status WriteImageArchive(const clients::ImageReference& reference, const clients::Image& image,
                         const clients::ArtifactCache& cache, const backup::Sink& sink,
                         const Context& context) {
  backup::TarWriter tar(sink, 0);
  TRY(tar.Start());
  TRY(tar.Add(backup::Content::OfText("oci-layout", R"({"imageLayoutVersion":"1.0.0"})"), context));
  TRY(tar.Add(backup::Content::OfText("index.json", IndexOf(reference, image.root)), context));
  for (const auto& [sha256, size] : image.blobs) {
    const std::string path = cache.PathOf(sha256);
    const auto copy = [&](const backup::Sink& into) { return ReadInPieces(path, into); };
    TRY_ASSIGN(const backup::Manifest::File written,
               tar.Add({"blobs/sha256/" + sha256, size, copy}, context));
    if (written.sha256 != sha256) return Refused("{} changed while it was in use", path);
  }
  return tar.Finish();
}

}  // namespace slipway::bundle
