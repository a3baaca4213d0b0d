#include "clients/artifact_site.h"

#include <filesystem>

#include "base/files.h"
#include "base/percent.h"
#include "doc/yaml_events.h"

namespace slipway::clients {
namespace {

constexpr size_t kMaxText = size_t{16} << 20;

std::string WithFinalSlash(const std::string& text) { return text.ends_with('/') ? text : text + "/"; }

}  // namespace

ArtifactSite::ArtifactSite(const std::string& location) {
  if (location.find("://") != std::string::npos) {
    kind_ = Kind::kMirror;
    prefix_ = WithFinalSlash(location);
    const Result<net::Url> url = net::Url::Parse(prefix_);
    shown_prefix_ = url.ok() ? url->ToString() : "";
  } else if (!location.empty()) {
    kind_ = Kind::kFolder;
    std::error_code ignored;
    shown_prefix_ = prefix_ = WithFinalSlash(std::filesystem::absolute(location, ignored));
  }
}

std::string ArtifactSite::name() const {
  if (is_upstream()) return "upstream's sites";
  return (is_folder() ? "the folder " : "the mirror ") + shown_prefix_.substr(0, shown_prefix_.size() - 1);
}

Status ArtifactSite::Check() const {
  std::error_code ignored;
  if (is_folder() && !std::filesystem::is_directory(prefix_, ignored))
    return Refused("there is no artifact folder {}, which artifacts.source or SLIPWAY_ARTIFACTS names",
                   prefix_);
  if (kind_ != Kind::kMirror) return {};
  TRY(net::Url::Parse(prefix_).Within("the artifact mirror"));
  if (prefix_.find_first_of("?#") != std::string::npos)
    return Refused("the artifact mirror: the URL must not have a '?' or '#'");
  return {};
}

Status ArtifactSite::Download(const std::string& path, const net::OpenSink& open_sink,
                              const Context& context) const {
  return net::Download(UrlOf(path), open_sink, {}, context);
}

Result<std::string> ArtifactSite::ReadText(const std::string& path, const Context& context) const {
  TRY_ASSIGN(const std::string bytes, is_folder() ? ReadFile(Locate(path), kMaxText)
                                                  : net::DownloadText(UrlOf(path), kMaxText, {}, context));
  return doc::DecodeYamlText(bytes);
}

std::string ArtifactSite::UrlOf(const std::string& path) const { return prefix_ + PercentEncode(path, "/"); }

}  // namespace slipway::clients
