#include "clients/chart_repository.h"

#include "base/diagnostic.h"
#include "base/percent.h"
#include "base/text.h"
#include "clients/image_reference.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "doc/yaml_skim.h"

namespace slipway::clients {
namespace {

constexpr size_t kMaxIndexBytes = size_t{256} << 20;
constexpr size_t kMaxManifestBytes = size_t{4} << 20;
constexpr size_t kVersionsNamed = 5;
constexpr std::string_view kChartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";

std::string_view Bare(std::string_view version) { return version.substr(version.starts_with('v') ? 1 : 0); }

Result<std::string> Verified(std::string archive, const std::string& sha256) {
  const std::string found = crypto::Sha256(archive);
  if (!sha256.empty() && found != sha256)
    return Refused("it does not match its checksum: its SHA-256 is {}, not {}", found, Printable(sha256));
  if (!archive.starts_with("\x1f\x8b")) return Refused("what was sent is not a chart's archive");
  return archive;
}

Result<std::string> Get(const net::Url& url, size_t limit, const RegistryEndpoint& repository,
                        const Context& context) {
  const bool own = url.origin == repository.api.origin && url.https == repository.api.https;
  const std::string& login = repository.login;
  const size_t colon = login.find(':');
  const std::string credentials =
      own && colon != std::string::npos
          ? PercentEncode(login.substr(0, colon)) + ":" + PercentEncode(login.substr(colon + 1)) + "@"
          : "";
  return net::DownloadText(
      fmt::format("{}://{}{}{}", url.https ? "https" : "http", credentials, url.Authority(), url.target),
      limit, own ? repository.options : net::DownloadOptions(), context);
}

Result<std::string> PullFrom(const RegistryEndpoint& endpoint, const std::string& name, std::string tag,
                             const Context& context) {
  Repository repository(endpoint, name);
  // A tag cannot hold a plus.
  std::ranges::replace(tag, '+', '_');
  std::string text;
  TRY(repository.Get(
      "manifests/" + tag, "application/vnd.oci.image.manifest.v1+json",
      [&] { return SinkInto(text, kMaxManifestBytes); }, context));
  TRY_ASSIGN(const doc::Value manifest, doc::ParseJson(text).Within("its manifest is malformed"));
  for (const doc::Value& layer : manifest["layers"].list()) {
    if (layer["mediaType"].text() != kChartLayer) continue;
    TRY_ASSIGN(const std::string sha256, ParseImageDigest(layer["digest"].text()));
    TRY(repository.Get(
        "blobs/sha256:" + sha256, "*/*", [&] { return SinkInto(text, kMaxChartBytes); }, context));
    return Verified(std::move(text), sha256);
  }
  return Refused("it is an image or the like, and no chart");
}

}  // namespace

Result<ChartEntry> FindInChartIndex(std::string_view index, const std::string& chart,
                                    const std::string& version) {
  const auto wanted = [&](const doc::YamlPath& path) {
    return path[0] == "entries" && (path.size() < 2 || path[1] == chart) &&
           (path.size() < 4 || path[3] == "version" || path[3] == "urls" || path[3] == "digest");
  };
  TRY_ASSIGN(const doc::Value root, doc::SkimYaml(index, wanted).Within("its index.yaml"));
  if (root["entries"].is_null()) return Refused("its index.yaml is not that of a chart repository");
  std::vector<std::string> others;
  for (const doc::Value& entry : root["entries"][chart].list()) {
    if (Bare(entry["version"].text()) != Bare(version)) {
      others.push_back(Printable(entry["version"].text()));
      continue;
    }
    const std::vector<std::string> urls = entry["urls"].texts();
    if (urls.empty()) return Refused("its index.yaml does not say where that version is");
    const std::string digest = Lower(entry["digest"].text());
    return ChartEntry{urls[0], digest.substr(digest.find(':') + 1)};
  }
  if (others.empty()) return NotFound("it has no chart named {}", Quoted(chart));
  const size_t more = others.size() - std::min(others.size(), kVersionsNamed);
  others.resize(others.size() - more);
  return NotFound("it has {}{}, and not that version", Join(others, ", "),
                  more == 0 ? "" : fmt::format(" and {} more", more));
}

Result<std::string> DownloadChart(const RegistryEndpoint& repository, const std::string& chart,
                                  const std::string& version, const Context& context) {
  net::Url index = repository.api;
  index.target += "/index.yaml";
  TRY_ASSIGN(const std::string text, Get(index, kMaxIndexBytes, repository, context));
  TRY_ASSIGN(const ChartEntry entry, FindInChartIndex(text, chart, version));
  if (entry.url.starts_with("oci://")) {
    return Refused("it has moved to a registry\nhint: set `repository` to {}",
                   Printable(entry.url.substr(0, entry.url.rfind('/'))));
  }
  TRY_ASSIGN(const net::Url url, index.Follow(entry.url).Within("its index.yaml"));
  if (index.https && !url.https) return Refused("will not go from https to {}", url.ToString());
  TRY_ASSIGN(std::string archive, Get(url, kMaxChartBytes, repository, context));
  return Verified(std::move(archive), entry.sha256);
}

Result<std::string> PullChart(const std::vector<RegistryEndpoint>& endpoints, const std::string& name,
                              const std::string& version, const Context& context) {
  Result<std::string> archive = Error();
  for (const RegistryEndpoint& endpoint : endpoints) {
    archive = PullFrom(endpoint, name, std::string(Bare(version)), context);
    if (archive.Is(ErrorKind::kNotFound))
      archive = PullFrom(endpoint, name, "v" + std::string(Bare(version)), context);
    if (archive.ok() || archive.Is(ErrorKind::kCancelled)) break;
  }
  return archive;
}

}  // namespace slipway::clients
