#include "import/hcl/scope.h"

#include <ranges>

#include "base/text.h"

namespace slipway::imports::hcl {
namespace {

using Kind = Node::Kind;

Input Opaque(const Place& place, std::string why) {
  return {.kind = Input::Kind::kOpaque, .place = place, .why_opaque = std::move(why)};
}

// A word alone may be a secret that lacks its quotes, so only what Terraform's own names lead to is shown.
std::string Describe(const std::vector<std::string>& words) {
  if (words.size() == 1) return "a word without quotes";
  if (words[0] == "var" || words[0] == "local") return fmt::format("a part of {}.{}", words[0], words[1]);
  if (words[0] == "module") return "an output of module." + words[1];
  if (words[0] == "data") return "a value of a data source";
  if (words[0] == "each" || words[0] == "count") return "a value that differs for each instance";
  return "a value that only Terraform knows";
}

}  // namespace

void Scope::Define(const std::string& name, const Node& value) {
  definitions_.insert_or_assign(name, &value);
}

void Scope::Hide(const std::string& name, std::string why) { hidden_.emplace(name, std::move(why)); }

Result<Input> Scope::Evaluate(const Node& node, const std::string& file) {
  looked_up_.clear();
  under_way_.clear();
  TRY_ASSIGN(Input value, ValueOf(node, {file, node.line}, 0));
  value.name = node.name;
  return value;
}

Result<Input> Scope::ValueOf(const Node& node, const Place& place, size_t depth) {
  bytes_ += node.literal.text().size() + node.name.size();
  if (++nodes_ > kMaxNodes || bytes_ > kMaxExpandedBytes) {
    return Refused("{}: the values expand to more than {} items or {} MiB", place.ToString(), kMaxNodes,
                   kMaxExpandedBytes >> 20);
  }
  if (depth > kMaxInputDepth)
    return Refused("{}: values and references are nested more than {} deep", place.ToString(),
                   kMaxInputDepth);
  switch (node.kind) {
    case Kind::kLiteral:
      return Input{.place = place, .scalar = node.literal};
    case Kind::kOpaque:
      return Opaque(place, node.what);
    case Kind::kReference:
      return LookUp(node, place, depth + 1);
    case Kind::kTemplate:
      return Concatenate(node, place, depth + 1);
    default:
      return Collect(node, place, depth + 1 + node.words.size());
  }
}

Result<Input> Scope::Collect(const Node& node, const Place& place, size_t depth) {
  Input whole{.kind = node.kind == Kind::kList ? Input::Kind::kList : Input::Kind::kMap, .place = place};
  std::map<std::string_view, size_t> blocks;
  for (const Node& child : node.children) {
    // What a reference stands for is reported where it is used.
    TRY_ASSIGN(Input value,
               ValueOf(child, under_way_.empty() ? Place{place.file, child.line} : place, depth));
    if (child.kind == Kind::kBlock) {
      const auto [position, added] = blocks.emplace(child.name, whole.children.size());
      if (!added) {
        Input& earlier = whole.children[position->second];
        if (earlier.kind != Input::Kind::kList) {
          Input list{
              .kind = Input::Kind::kList, .name = std::exchange(earlier.name, ""), .place = earlier.place};
          list.children.push_back(std::move(earlier));
          earlier = std::move(list);
        }
        earlier.children.push_back(std::move(value));
        continue;
      }
    }
    value.name = child.name;
    whole.children.push_back(std::move(value));
  }
  for (const std::string& label : node.words | std::views::reverse) {
    Input outer{.kind = Input::Kind::kMap, .place = place};
    whole.name = label;
    outer.children.push_back(std::move(whole));
    whole = std::move(outer);
  }
  return whole;
}

Result<Input> Scope::Concatenate(const Node& node, const Place& place, size_t depth) {
  std::string text;
  for (const Node& child : node.children) {
    TRY_ASSIGN(Input piece, ValueOf(child, place, depth));
    if (piece.kind == Input::Kind::kOpaque) return piece;
    if (piece.kind != Input::Kind::kScalar || piece.scalar.is_null()) return Opaque(place, "a template");
    text += TextOf(piece.scalar);
  }
  return Input{.place = place, .scalar = std::move(text)};
}

Result<Input> Scope::LookUp(const Node& node, const Place& place, size_t depth) {
  if (node.words.size() != 2 || (node.words[0] != "var" && node.words[0] != "local"))
    return Opaque(place, Describe(node.words));
  const std::string name = Join(node.words, ".");
  looked_up_.insert(name);
  if (const auto hidden = hidden_.find(name); hidden != hidden_.end())
    return Opaque(place, fmt::format("{}, {}", name, hidden->second));
  const auto definition = definitions_.find(name);
  if (definition == definitions_.end()) return Opaque(place, name + ", which has no value in these files");
  if (Contains(under_way_, name)) return Opaque(place, name + ", which refers to itself");
  under_way_.push_back(name);
  Result<Input> value = ValueOf(*definition->second, place, depth);
  under_way_.pop_back();
  return value;
}

}  // namespace slipway::imports::hcl
