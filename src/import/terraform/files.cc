#include "import/terraform/files.h"

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "base/text.h"

namespace slipway::imports::terraform {
namespace {

namespace fs = std::filesystem;

// The order in which Terraform loads a folder's files.
enum class Stage { kConfiguration, kOverride, kValues, kAutomaticValues };

std::optional<Stage> StageOf(std::string_view name) {
  // Editors keep their locks and copies under such names.
  if (name.starts_with('.') || name.starts_with('#')) return std::nullopt;
  if (name.ends_with(".json")) name.remove_suffix(5);
  if (name == "override.tf" || name.ends_with("_override.tf")) return Stage::kOverride;
  if (name.ends_with(".tf")) return Stage::kConfiguration;
  if (name == "terraform.tfvars") return Stage::kValues;
  if (name.ends_with(".auto.tfvars")) return Stage::kAutomaticValues;
  return std::nullopt;
}

Result<hcl::Node> ParseFile(const std::string& path) {
  TRY_ASSIGN(const std::string text, ReadText(path));
  const hcl::Syntax syntax = hcl::SyntaxOf(path);
  const bool json = syntax == hcl::Syntax::kNative && Trim(text).starts_with('{');
  return hcl::Parse(text, path, json ? hcl::Syntax::kJsonValues : syntax);
}

// Terraform 0.11 wrote a map's value as a block.
bool IsValue(const hcl::Node& node) {
  return node.kind != hcl::Node::Kind::kBlock ||
         (node.words.empty() && !Contains(Words("terraform locals moved import removed"), node.name));
}

void Add(Files& files, hcl::Node parsed, const std::string& path, bool own) {
  for (const hcl::Node& node : files.parsed.emplace_back(std::move(parsed)).children) {
    const Item item{&node, {path, node.line}, own};
    if (IsValue(node)) {
      files.values.push_back(item);
    } else if (node.name == "locals") {
      for (const hcl::Node& local : node.children) files.locals.push_back({&local, {path, local.line}, own});
    } else if (node.name == "module" && node.words.size() == 1) {
      files.modules.push_back(item);
    } else if (node.name == "variable" && node.words.size() == 1) {
      files.declarations.push_back(item);
    } else {
      files.others.push_back(item);
    }
  }
}

struct Loaded {
  Stage stage;
  bool named;  // The named file wins over those of its stage.
  std::string path;
  auto operator<=>(const Loaded&) const = default;
};

Result<std::vector<Loaded>> FilesIn(const fs::path& folder, const std::string& but) {
  TRY_ASSIGN(const std::vector<std::string> names, ListDirectory(folder.empty() ? "." : folder.string()));
  std::vector<Loaded> found;
  for (const std::string& name : names) {
    std::error_code ignored;
    if (const auto stage = StageOf(name); stage && name != but && fs::is_regular_file(folder / name, ignored))
      found.push_back({*stage, false, folder / name});
  }
  if (found.size() > kMaxFiles)
    return Refused("{} has more than {} Terraform files", folder.string(), kMaxFiles);
  return found;
}

}  // namespace

Result<Files> ReadFiles(const std::string& path) {
  Files files;
  std::error_code ignored;
  const bool folder = fs::is_directory(path, ignored);
  hcl::Node named;
  std::vector<Loaded> order;
  if (folder) {
    TRY_ASSIGN(order, FilesIn(path, ""));
    if (order.empty())
      return Refused("{} has no .tf file, terraform.tfvars or .auto.tfvars file; name the file itself", path);
  } else {
    TRY_ASSIGN(named, ParseFile(path));
    const std::string name = fs::path(path).filename();
    if (!std::ranges::all_of(named.children, IsValue) && fs::is_regular_file(path, ignored)) {
      TRY_ASSIGN(order, FilesIn(fs::path(path).parent_path(), name));
    }
    order.push_back({StageOf(name).value_or(Stage::kAutomaticValues), true, path});
  }
  std::ranges::sort(order);
  for (const Loaded& file : order) {
    Result<hcl::Node> parsed = file.named ? std::exchange(named, {}) : ParseFile(file.path);
    if (parsed.ok()) {
      Add(files, std::move(*parsed), file.path, folder || file.named);
    } else if (folder) {
      return parsed.error();
    } else {
      files.broken.push_back(file.path);
    }
  }
  return files;
}

}  // namespace slipway::imports::terraform
