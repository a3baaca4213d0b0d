// bundle: all that a cluster file needs, in one archive.
#include <filesystem>

#include "base/text.h"
#include "bundle/gather.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "clients/image_reference.h"
#include "clients/own_agent.h"
#include "doc/codec.h"
#include "model/pulled_image.h"
#include "observe/desire.h"

namespace slipway::cli {
namespace {

constexpr Duration kDescribeTimeout = 1h;

Result<std::set<model::Artifact>> UsersImages(const Options& options, const std::set<std::string>& arches) {
  std::set<model::Artifact> images;
  for (const std::string& given : options.images) {
    TRY_ASSIGN(const auto reference, clients::ImageReference::Parse(given).Within("--image"));
    for (const std::string& arch : arches)
      images.insert(model::PulledImage(model::kUsersImage, reference.ToString(), arch));
  }
  return images;
}

// Found out before the downloads, not after them.
Status CheckOut(const Options& options) {
  std::error_code ignored;
  if (std::filesystem::equivalent(options.out, options.file, ignored))
    return Refused("--out names the cluster file");
  const auto status = std::filesystem::status(options.out, ignored);
  if (options.out.ends_with('/') || (exists(status) && !is_regular_file(status)))
    return Refused("--out needs the name of a regular file, and {} is not one", options.out);
  return {};
}

void SayStarting(const model::Artifact& artifact) {
  Say(fmt::format("{} {} for {}\n", model::IsPulled(artifact) ? "pulling" : "fetching",
                  artifact.image.empty() ? artifact.name + " " + artifact.version : artifact.image,
                  artifact.arch));
}

void Report(const Options& options, const std::vector<bundle::Item>& items,
            const backup::Manifest::File& file) {
  doc::Value report = doc::Object({{"file", options.out}, {"size", file.size}, {"sha256", file.sha256}});
  size_t images = 0;
  size_t charts = 0;
  for (const bundle::Item& item : items) {
    report.Member("artifacts").Append(doc::Encode(item.artifact));
    if (!item.artifact.image.empty()) ++images;
    if (item.artifact.component == model::kChart) ++charts;
  }
  if (charts > 0)
    Say("warning: of the images that add-ons use, the bundle has only those given with --image\n",
        Colour::kYellow);
  if (options.json()) {
    PrintJson(report);
    return;
  }
  Print(fmt::format("Wrote {} and {} to {} ({} MiB)\nSHA-256 {}\n",
                    Counted(items.size() - images - charts, "program") +
                        (charts > 0 ? ", " + Counted(charts, "chart") : ""),
                    Counted(images, "image"), options.out, (file.size + (1 << 20) - 1) >> 20, file.sha256));
}

}  // namespace

Result<int> Bundle(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  TRY(CheckOut(options));
  std::set<std::string> arches(options.arches.begin(), options.arches.end());
  if (arches.empty()) arches.insert("amd64");
  TRY_ASSIGN(const std::set<model::Artifact> users_images, UsersImages(options, arches));
  TRY_ASSIGN(auto opened, OpenArtifacts(spec, "", context));
  const auto source = clients::WithOwnAgent(std::move(opened));
  TRY_ASSIGN(
      const std::vector<model::Artifact> wanted,
      observe::ArtifactsToBundle(spec, arches, users_images, *source, context.WithTimeout(kDescribeTimeout)));
  clients::ArtifactCache cache(clients::DefaultCacheFolder());
  TRY_ASSIGN(const std::vector<bundle::Item> items,
             bundle::Gather(spec, wanted, *source, cache, SayStarting, context));
  TRY_ASSIGN(const backup::Manifest::File file,
             bundle::WriteBundle(options.out, items, context).Within("cannot write " + options.out));
  Report(options, items, file);
  return 0;
}

}  // namespace slipway::cli
