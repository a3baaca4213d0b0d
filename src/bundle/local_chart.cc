#include "bundle/local_chart.h"

#include <fnmatch.h>

#include <filesystem>

#include "backup/tar_writer.h"
#include "base/files.h"
#include "base/text.h"
#include "clients/chart_repository.h"
#include "clients/gzip.h"
#include "doc/yaml_events.h"

namespace slipway::bundle {
namespace {

// Links are followed, as Helm follows them, and this ends a loop of them.
constexpr int kMaxDepth = 20;

bool Matches(std::string pattern, const std::string& path, bool is_folder) {
  if (pattern.ends_with('/')) {
    if (!is_folder) return false;
    pattern.pop_back();
  }
  const std::string subject = Contains(pattern, '/') ? path : path.substr(path.rfind('/') + 1);
  if (pattern.starts_with('/')) pattern.erase(0, 1);
  return fnmatch(pattern.c_str(), subject.c_str(), FNM_PATHNAME) == 0;
}

class Packer {
 public:
  Packer(std::string folder, Context context) : folder_(std::move(folder)), context_(std::move(context)) {}

  Result<std::string> Pack() {
    const Result<std::string> rules = ReadFile(folder_ + "/.helmignore", clients::kMaxChartBytes);
    if (!rules.Is(ErrorKind::kNotFound)) TRY(rules);
    for (const std::string& line : Lines(doc::DecodeYamlText(rules.ok() ? *rules : ""))) {
      if (!Trim(line).empty() && !Trim(line).starts_with('#')) ignored_.emplace_back(Trim(line));
    }
    TRY(writer_.Start());
    TRY(AddFolder("", 0));
    TRY(writer_.Finish());
    return clients::Gzip(tar_);
  }

 private:
  // To Helm, a rule with "!" leaves out all that it does not match.
  bool IsIgnored(const std::string& path, bool is_folder) const {
    return std::ranges::any_of(ignored_, [&](const std::string& rule) {
      return rule.starts_with('!') ? !Matches(rule.substr(1), path, is_folder)
                                   : Matches(rule, path, is_folder);
    });
  }

  Status AddFolder(const std::string& prefix, int depth) {
    if (depth > kMaxDepth) return Refused("its folders are nested more than {} deep", kMaxDepth);
    TRY_ASSIGN(const std::vector<std::string> names, ListDirectory(folder_ + "/" + prefix));
    for (const std::string& name : names) {
      const std::string path = prefix + name;
      std::error_code unseen;
      const std::filesystem::file_status status = std::filesystem::status(folder_ + "/" + path, unseen);
      if (IsIgnored(path, is_directory(status))) continue;
      if (is_directory(status)) {
        TRY(AddFolder(path + "/", depth + 1));
        continue;
      }
      if (!is_regular_file(status)) return Refused("{} is not a file", Printable(path));
      TRY_ASSIGN(std::string content, ReadFile(folder_ + "/" + path, clients::kMaxChartBytes));
      TRY(writer_.Add(backup::Content::OfText("chart/" + path, std::move(content)), context_));
    }
    return {};
  }

  const std::string folder_;
  const Context context_;
  std::vector<std::string> ignored_{"templates/.?*", ".git/"};
  std::string tar_;
  backup::TarWriter writer_{clients::SinkInto(tar_, clients::kMaxChartBytes), 0};
};

}  // namespace

Result<std::string> ReadLocalChart(const std::string& path, const Context& context) {
  std::error_code unseen;
  if (std::filesystem::is_directory(path, unseen)) {
    if (!std::filesystem::exists(path + "/Chart.yaml", unseen)) return NotFound("it has no Chart.yaml");
    return Packer(path, context).Pack();
  }
  TRY_ASSIGN(std::string archive, ReadFile(path, clients::kMaxChartBytes));
  if (!archive.starts_with("\x1f\x8b"))
    return Refused("it is neither a chart's folder nor an archive from `helm package`");
  return archive;
}

}  // namespace slipway::bundle
