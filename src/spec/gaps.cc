#include "spec/gaps.h"

#include <algorithm>
#include <map>

#include "spec/catalog.h"
#include "spec/parse_setting.h"
#include "spec/rules.h"

namespace slipway::spec {
namespace {

using doc::YamlNode;
using KeysOfGaps = std::map<const YamlNode*, std::string>;

bool IsGap(const YamlNode& node) { return node.is_scalar() && WantedByGap(node.text); }

void FindGaps(const YamlNode& node, const std::string& key, KeysOfGaps& gaps) {
  if (IsGap(node)) gaps.emplace(&node, key);
  for (size_t i = 0; i < node.items.size(); ++i)
    FindGaps(*node.items[i], fmt::format("{}[{}]", key, i), gaps);
  for (const auto& [name, value] : node.entries)
    FindGaps(*value, JoinKey(key, std::string_view(name->text).substr(0, kMaxHostNameLength)), gaps);
}

std::string HintFor(std::string_view key) {
  const Declaration* setting = FindSetting(key);
  return setting == nullptr ? "replace this text" : "replace this text, as in " + ExampleLine(*setting);
}

}  // namespace

std::optional<std::string_view> WantedByGap(std::string_view text) {
  if (!text.starts_with(kGapMark)) return std::nullopt;
  return text.substr(kGapMark.size());
}

std::vector<Diagnostic> TakeGaps(doc::YamlFile& file) {
  std::vector<Diagnostic> errors;
  if (file.root == nullptr || std::ranges::none_of(*file.nodes, IsGap)) return errors;
  KeysOfGaps gaps;
  FindGaps(*file.root, "", gaps);
  for (YamlNode& node : *file.nodes) {
    const auto gap = gaps.find(&node);
    if (gap == gaps.end()) continue;
    errors.push_back({.where = node.where,
                      .message = fmt::format("{}: fill in {}", gap->second, *WantedByGap(node.text)),
                      .hint = HintFor(gap->second)});
    node = {.kind = YamlNode::Kind::kInvalid, .where = node.where};
  }
  return errors;
}

}  // namespace slipway::spec
