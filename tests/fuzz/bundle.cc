// Bundles. An input is the tar archive, or the JSON of a manifest and its members, which is then given its
// checksum and packed.

#include <filesystem>

#include "base/path.h"
#include "base/text.h"
#include "bundle/read.h"
#include "bundle/source.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "fuzz/files.h"
#include "fuzz/tar.h"
#include "fuzz/target.h"

namespace slipway::fuzz {
namespace {

std::string Packed(const doc::Value& parts) {
  const std::string manifest = doc::ToJson(parts["manifest"]);
  Members members{{bundle::kManifestName, manifest}, {bundle::kChecksumName, bundle::ChecksumText(manifest)}};
  for (const auto& [name, content] : parts["members"].map()) members.emplace_back(name, content.text());
  return TarOf(members);
}

std::vector<std::string> Seeds() {
  std::vector<model::Artifact> artifacts{
      {.component = "kubernetes", .version = "1.34.3", .arch = "amd64", .name = "kubelet"},
      {.component = "pause",
       .version = "3.10",
       .arch = "arm64",
       .name = "image.tar",
       .image = "images.test/pause:3.10"},
      {.component = "chart",
       .version = "1.0.0",
       .arch = "any",
       .name = "web",
       .origin = "https://charts.test"}};
  doc::Value parts;
  for (model::Artifact& artifact : artifacts) {
    artifact.sha256 = crypto::Sha256(artifact.name);
    artifact.size = std::ssize(artifact.name);
    parts.Member("members").Set(bundle::MemberNameOf(artifact), artifact.name);
  }
  parts.Set("manifest", Must(doc::ParseJson(bundle::ManifestText(artifacts))));
  return {doc::ToJson(parts), Packed(parts)};
}

void CheckMembers(const bundle::Reader& reader) {
  for (const auto& [name, listed] : reader.manifest().members) {
    Require(!name.starts_with('/') && !Contains(Split(name, '/'), ".."), "no member leads out of a folder",
            name);
    crypto::Hasher hasher;
    const backup::Sink hash = [&](std::string_view piece) {
      hasher.Add(piece);
      return Status();
    };
    Must(reader.Copy(name, hash, Context()));
    Require(hasher.Finish() == listed.sha256, "a member is what the manifest lists", name);
  }
}

void CheckArtifacts(const std::string& path) {
  const std::string cache = ScratchPath("cache");
  const auto source = Must(bundle::OpenBundle(path, cache, Context()));
  std::ignore = source->NewestKubernetes(Context());
  for (const model::Artifact& artifact : Must(source->Index(Context()))) {
    const std::string fetched = Must(source->Fetch(artifact, Context()));
    Require(IsWithin(std::filesystem::path(fetched).lexically_normal().string(), cache),
            "nothing is written outside the cache", fetched);
    Require(crypto::Sha256(TextAt(fetched)) == artifact.sha256, "an artifact has its digest", artifact.name);
  }
}

bool Run(std::string_view input) {
  const doc::Value parts = input.starts_with('{') ? doc::ParseJson(input).ValueOr({}) : doc::Value();
  const std::string path =
      WriteScratch("bundle.tar", parts.is_map() ? Packed(parts) : WithChecksums(std::string(input)));
  const Result<bundle::Reader> reader = bundle::Reader::Verify(path, Context());
  if (!reader.ok()) {
    const std::string& said = reader.error().message;
    Require(Printable(said) == said, "an error is safe to show", Printable(said));
    return false;
  }
  CheckMembers(*reader);
  CheckArtifacts(path);
  return true;
}

}  // namespace

const Target kBundle{.name = "bundle", .seeds = Seeds, .run = Run, .tree_share = 90};

}  // namespace slipway::fuzz
