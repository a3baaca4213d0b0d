#include "import/input_keys.h"

#include <algorithm>

#include "base/text.h"
#include "import/components.h"
#include "import/secrecy.h"
#include "spec/catalog.h"

namespace slipway::imports {
namespace {

using Kind = Input::Kind;

bool IsLeaf(const Input& input) {
  if (input.kind == Kind::kMap) return input.children.empty();
  return std::ranges::none_of(input.children, [](const Input& item) { return item.kind == Kind::kMap; });
}

}  // namespace

InputKey InputKey::operator[](std::string_view path) const {
  static const Input nothing;
  const Input* found = input_;
  for (const std::string& name : Split(path, '.')) {
    found = found->Find(name);
    if (found == nullptr) found = &nothing;
  }
  return {*found, spec::JoinKey(source_.key, path)};
}

std::vector<InputKey> InputKey::Children() const {
  std::vector<InputKey> children;
  children.reserve(input_->children.size());
  for (const Input& child : input_->children) {
    children.emplace_back(child, input_->kind == Kind::kMap
                                     ? spec::JoinKey(source_.key, child.name)
                                     : fmt::format("{}[{}]", source_.key, children.size()));
  }
  return children;
}

std::vector<InputKey> InputKey::Leaves() const {
  if (!Exists()) return {};
  if (IsLeaf(*input_)) return {*this};
  std::vector<InputKey> leaves;
  for (const InputKey& child : Children()) std::ranges::move(child.Leaves(), std::back_inserter(leaves));
  return leaves;
}

bool InputKey::IsSet() const {
  const auto is_scalar = [](const Input& item) { return item.kind == Kind::kScalar; };
  return input_->kind != Kind::kMap && std::ranges::all_of(input_->children, is_scalar) && !Text().empty() &&
         !HoldsSecret(Text());
}

std::string InputKey::Text() const { return Join(Texts(), ","); }

std::vector<std::string> InputKey::Texts() const {
  std::vector<std::string> texts;
  if (input_->kind == Kind::kList) {
    for (const Input& item : input_->children) texts.push_back(item.Text());
  }
  texts.push_back(input_->Text());
  std::erase(texts, "");
  return texts;
}

bool ReportIfUnset(Conversion& conversion, const InputKey& leaf) {
  if (leaf.IsSet()) return false;
  if (!leaf.Exists()) return true;
  constexpr std::string_view kNested = "a value or a list of values belongs here, and this is nested deeper";
  if (!IsLeaf(leaf.input())) {
    ReportRest(conversion, leaf, KeyStatus::kUnsupported, kNested);
  } else if (const auto value = leaf.input().ToValue(); !value.ok()) {
    conversion.Unsupported(leaf.source(),
                           fmt::format("it is {}, which is never evaluated", value.error().message));
  } else if (HoldsSecret(leaf.Text())) {
    conversion.Unsupported(leaf.source(), std::string(kHoldsSecret));
  } else if (!leaf.input().children.empty()) {
    conversion.Unsupported(leaf.source(), std::string(kNested));
  } else {
    conversion.Obsolete(leaf.source(), "it is not set");
  }
  return true;
}

void ReportRest(Conversion& conversion, const InputKey& key, KeyStatus status, std::string_view reason) {
  if (conversion.Knows(key.source())) return;
  if (!IsLeaf(key.input())) {
    for (const InputKey& child : key.Children()) ReportRest(conversion, child, status, reason);
  } else if (key.Text().empty() && ReportIfUnset(conversion, key)) {
    return;
  } else if (status == KeyStatus::kObsolete) {
    conversion.Obsolete(key.source(), std::string(reason));
  } else {
    conversion.Unsupported(key.source(), std::string(reason));
  }
}

void ReportUsed(Conversion& conversion, const InputKey& key, std::string_view to) {
  for (const InputKey& leaf : key.Leaves()) {
    if (!conversion.Knows(leaf.source()) && !ReportIfUnset(conversion, leaf))
      conversion.Used(leaf.source(), to);
  }
}

void MapLeaf(Conversion& conversion, const InputKey& leaf, std::string_view to, std::string_view unit) {
  if (!leaf.input().ToValue().ok() || HoldsSecret(leaf.Text()))
    conversion.Fill(to, Gap(fmt::format("what {} comes to", leaf.source().key)));
  if (ReportIfUnset(conversion, leaf)) return;
  if (leaf.input().scalar.is_bool() && spec::FindSetting(to)->type.item == spec::Type::Item::kBool) {
    conversion.Map(leaf.source(), to, leaf.input().scalar);
  } else {
    MapText(conversion, leaf.source(), to, leaf.Text() + std::string(unit));
  }
}

void ApplyRules(Conversion& conversion, const InputKey& parent, std::span<const KeyRule> rules) {
  for (const KeyRule& rule : rules) {
    for (const std::string& path : Words(rule.from)) {
      if (rule.status == KeyStatus::kMapped) {
        MapLeaf(conversion, parent[path], rule.to_or_reason, rule.unit);
      } else {
        ReportRest(conversion, parent[path], rule.status, rule.to_or_reason);
      }
    }
  }
}

void MarkTemplates(Input& input) {
  for (Input& child : input.children) MarkTemplates(child);
  const std::string& text = input.scalar.text();
  const auto has = [&](const char* mark) { return text.find(mark) != std::string::npos; };
  if (!has("{{") && !has("{%") && !has("${")) return;
  input.kind = Kind::kOpaque;
  input.scalar = {};
  input.why_opaque = "a template";
}

}  // namespace slipway::imports
