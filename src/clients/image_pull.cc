#include "clients/image_pull.h"

#include <array>
#include <filesystem>

#include "base/files.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "doc/json.h"

namespace slipway::clients {
namespace {

// The size that the distribution specification asks every registry to accept.
constexpr size_t kMaxManifest = size_t{4} << 20;
constexpr size_t kMaxConfig = size_t{16} << 20;
constexpr int kMaxNestedIndexes = 4;

constexpr std::array<std::string_view, 2> kIndexTypes{
    "application/vnd.oci.image.index.v1+json", "application/vnd.docker.distribution.manifest.list.v2+json"};
constexpr std::array<std::string_view, 2> kManifestTypes{
    "application/vnd.oci.image.manifest.v1+json", "application/vnd.docker.distribution.manifest.v2+json"};

struct Document {
  Descriptor descriptor;
  doc::Value body;
};

Result<Descriptor> ParseDescriptor(const doc::Value& value) {
  TRY_ASSIGN(std::string sha256,
             ParseImageDigest(value["digest"].text()).Within("its manifest is malformed"));
  if (!value["size"].is_integer() || value["size"].integer() < 0)
    return Refused("its manifest is malformed: sha256:{} has no size", sha256);
  return Descriptor{value["mediaType"].text(), std::move(sha256), value["size"].integer()};
}

// OCI's documents need not say what they are, and a Content-Type is not covered by the digest.
Result<std::string> MediaTypeOf(const doc::Value& body) {
  if (body["schemaVersion"].integer() == 1)
    return Refused("it is in Docker's schema 1, which containerd no longer reads; push it again");
  const std::string& type = body["mediaType"].text();
  if (Contains(kIndexTypes, type) || Contains(kManifestTypes, type)) return type;
  if (type.empty() && body["manifests"].is_list()) return std::string(kIndexTypes[0]);
  if (type.empty() && body["config"].is_map()) return std::string(kManifestTypes[0]);
  return Refused("what came is neither an image's manifest nor an index");
}

std::string PlatformName(const doc::Value& platform) {
  const std::string& variant = platform["variant"].text();
  return Printable(platform["os"].text() + "/" + platform["architecture"].text() +
                   (variant.empty() ? "" : "/" + variant));
}

// Only the baseline runs on every processor of the architecture.
bool IsBaseline(const doc::Value& platform, const std::string& arch) {
  const std::string name = PlatformName(platform);
  return name == "linux/" + arch || name == "linux/" + arch + (arch == "arm64" ? "/v8" : "/v1");
}

Result<Descriptor> ChoosePlatform(const doc::Value& index, const std::string& arch) {
  std::vector<std::string> others;
  const doc::Value* unlabelled = nullptr;
  for (const doc::Value& entry : index["manifests"].list()) {
    if (IsBaseline(entry["platform"], arch)) return ParseDescriptor(entry);
    if (entry["platform"].is_null()) {
      if (unlabelled == nullptr) unlabelled = &entry;
    } else if (entry["platform"]["os"].text() != "unknown") {  // That is an attestation.
      others.push_back(PlatformName(entry["platform"]));
    }
  }
  if (unlabelled != nullptr) return ParseDescriptor(*unlabelled);
  return NotFound("it is not built for linux/{}{}", arch,
                  others.empty() ? "" : ", only for " + Join(others, ", "));
}

Status CheckSize(const Descriptor& listed, std::int64_t size) {
  if (size == listed.size) return {};
  return Refused("sha256:{} has {} bytes, and is listed with {}", listed.sha256, size, listed.size);
}

class Pull {
 public:
  Pull(const RegistryEndpoint& endpoint, const ImageReference& reference, ArtifactCache& cache)
      : repository_(endpoint, reference.repository), reference_(reference), cache_(cache) {}

  Result<Image> Run(const std::string& arch, const Context& context) {
    TRY_ASSIGN(Document document, GetDocument(reference_.sha256, context));
    const bool pinned = !reference_.sha256.empty();
    Image image{.root = document.descriptor};
    for (int depth = 0; Contains(kIndexTypes, document.descriptor.media_type); ++depth) {
      if (depth == kMaxNestedIndexes) return Refused("its indexes are nested more than {} deep", depth);
      if (pinned) image.blobs[document.descriptor.sha256] = document.descriptor.size;
      TRY_ASSIGN(const Descriptor chosen, ChoosePlatform(document.body, arch));
      TRY_ASSIGN(document, GetDocument(chosen.sha256, context));
      TRY(CheckSize(chosen, document.descriptor.size));
    }
    if (!pinned) image.root = document.descriptor;
    image.blobs[document.descriptor.sha256] = document.descriptor.size;
    TRY_ASSIGN(const Descriptor config, GetBlob(document.body["config"], context));
    TRY(CheckPlatform(config, arch));
    image.blobs[config.sha256] = config.size;
    for (const doc::Value& listed : document.body["layers"].list()) {
      TRY_ASSIGN(const Descriptor layer, GetBlob(listed, context));
      image.blobs[layer.sha256] = layer.size;
    }
    return image;
  }

 private:
  // With no digest, that of the reference's tag.
  Result<Document> GetDocument(const std::string& sha256, const Context& context) {
    const std::string accept =
        fmt::format("{}, {}, {}, {}", kIndexTypes[0], kIndexTypes[1], kManifestTypes[0], kManifestTypes[1]);
    std::string text;
    TRY_ASSIGN(const net::HttpHeaders headers,
               repository_.Get(
                   "manifests/" + (sha256.empty() ? reference_.tag : "sha256:" + sha256), accept,
                   [&] { return SinkInto(text, kMaxManifest); }, context));
    TRY_ASSIGN(doc::Value body, doc::ParseJson(text).Within("its manifest is malformed"));
    TRY_ASSIGN(std::string media_type, MediaTypeOf(body));
    const std::string expected =
        sha256.empty() ? ParseImageDigest(net::FindHeader(headers, "Docker-Content-Digest")).ValueOr("")
                       : sha256;
    if (const std::string found = crypto::Sha256(text); !expected.empty() && found != expected)
      return Refused("its manifest does not match its checksum: its SHA-256 is {}, not {}", found, expected);
    TRY_ASSIGN(std::string stored, cache_.Store(text));
    return Document{{std::move(media_type), std::move(stored), std::ssize(text)}, std::move(body)};
  }

  Result<Descriptor> GetBlob(const doc::Value& listed, const Context& context) {
    TRY_ASSIGN(Descriptor blob, ParseDescriptor(listed));
    if (!cache_.Has(blob.sha256)) {
      const std::string path = "blobs/sha256:" + blob.sha256;
      TRY(cache_.Receive(blob.sha256, blob.size, "a blob", [&](const net::OpenSink& open_sink) -> Status {
        TRY(repository_.Get(path, "*/*", open_sink, context).Within(path));
        return {};
      }));
    }
    std::error_code ignored;
    TRY(CheckSize(
        blob, static_cast<std::int64_t>(std::filesystem::file_size(cache_.PathOf(blob.sha256), ignored))));
    return blob;
  }

  // Without an index, nothing else says what the image runs on.
  Status CheckPlatform(const Descriptor& config, const std::string& arch) const {
    TRY_ASSIGN(const std::string text, ReadFile(cache_.PathOf(config.sha256), kMaxConfig));
    const doc::Value platform = doc::ParseJson(text).ValueOr({});
    if (!platform["architecture"].is_text()) return Refused("it is not a container image");
    if (platform["os"].text() == "linux" && platform["architecture"].text() == arch) return {};
    return NotFound("it is not built for linux/{}, only for {}", arch, PlatformName(platform));
  }

  Repository repository_;
  const ImageReference& reference_;
  ArtifactCache& cache_;
};

}  // namespace

Result<Image> PullImage(const ImageReference& reference, const std::string& arch,
                        const std::vector<RegistryEndpoint>& endpoints, ArtifactCache& cache,
                        const Context& context) {
  Error failure = NotFound("cannot pull {}", reference.ToString());
  for (const RegistryEndpoint& endpoint : endpoints) {
    Result<Image> image = Pull(endpoint, reference, cache).Run(arch, context);
    if (image.ok() || image.Is(ErrorKind::kCancelled)) return image;
    failure.kind = image.error().kind;
    failure.message += fmt::format("\n  from {}: {}", endpoint.api.ToString(), image.error().message);
  }
  return failure;
}

}  // namespace slipway::clients
