#include "bundle/source.h"

#include <mutex>

#include "base/text.h"
#include "bundle/read.h"
#include "clients/artifact_cache.h"

namespace slipway::bundle {
namespace {

using model::Artifact;

class Source final : public clients::ArtifactSource {
 public:
  Source(std::string path, Reader reader, const std::string& cache_folder)
      : path_(std::move(path)), reader_(std::move(reader)), cache_(cache_folder) {}

  Result<std::vector<Artifact>> Index(const Context& /*context*/) override { return index().artifacts(); }

  Result<Version> NewestKubernetes(const Context& /*context*/) override {
    return index().Newest("kubernetes").Within("the bundle " + path_);
  }

  Result<Artifact> Describe(const Artifact& wanted, const Context& /*context*/) override {
    TRY_ASSIGN(const clients::ArtifactIndex::Entry entry, index().Find(wanted).Within(Lacking(wanted)));
    return entry.artifact;
  }

  Result<std::string> Fetch(const Artifact& artifact, const Context& context) override {
    const clients::ArtifactIndex::Entry* entry = index().FindContent(artifact);
    if (entry == nullptr) return NotFound("{} with SHA-256 {}", Lacking(artifact), artifact.sha256);
    // All hosts ask for the same file at once, and one copy serves them.
    const std::lock_guard lock(copying_);
    if (!cache_.Has(artifact.sha256)) {
      const auto copy = [&](const net::OpenSink& open_sink) -> Status {
        TRY_ASSIGN(const net::BodySink sink, open_sink());
        return reader_.Copy(entry->path, sink, context);
      };
      TRY(cache_.Receive(artifact.sha256, entry->artifact.size, entry->path, copy)
              .Within("the bundle " + path_));
    }
    return cache_.PathOf(artifact.sha256);
  }

  bool IsBundle() const override { return true; }

 private:
  const clients::ArtifactIndex& index() const { return reader_.manifest().index; }

  std::string Lacking(const Artifact& artifact) const {
    return Printable(fmt::format("the bundle {} lacks {} of {} {} for {}", path_, artifact.name,
                                 artifact.component, artifact.version, artifact.arch));
  }

  const std::string path_;
  const Reader reader_;
  clients::ArtifactCache cache_;
  std::mutex copying_;
};

}  // namespace

Result<std::unique_ptr<clients::ArtifactSource>> OpenBundle(const std::string& path,
                                                            const std::string& cache_folder,
                                                            const Context& context) {
  TRY_ASSIGN(Reader reader, Reader::Verify(path, context).Within("cannot use the bundle " + path));
  return std::make_unique<Source>(path, std::move(reader), cache_folder);
}

}  // namespace slipway::bundle
