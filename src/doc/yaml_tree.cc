#include "doc/yaml_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <map>
#include <utility>

#include "base/text.h"
#include "doc/yaml_events.h"

namespace slipway::doc {
namespace {

using Kind = YamlNode::Kind;
constexpr std::string_view kCoreTags = "tag:yaml.org,2002:";

bool IsAnyOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return Contains(words, text);
}

// Turns events into nodes. An alias shares its anchor's children, but is charged for all of them, so that
// whoever walks the tree does a bounded amount of work.
class TreeBuilder {
 public:
  explicit TreeBuilder(YamlFile& file)
      : out_(file.diagnostics), nodes_(*file.nodes), events_(file.diagnostics) {}

  const YamlNode* Stream() {
    const YamlNode* root = nullptr;
    while (std::optional<YamlEvent> event = events_.Next()) {
      if (event->kind == YamlEvent::Kind::kStreamEnd) {
        return root != nullptr ? root : &nodes_.emplace_back(YamlNode{.plain = true});
      }
      const YamlNode* document = Node(std::move(*event), 0);
      if (document == nullptr) break;
      if (document->is_null()) continue;
      if (root != nullptr) {
        out_.AddError(SourceRange{document->where.begin, document->where.begin},
                      "a second YAML document starts here",
                      "a file holds one document: remove the '---' above, or move the rest to another file");
        return nullptr;
      }
      root = document;
    }
    return nullptr;
  }

 private:
  struct Size {
    size_t nodes = 0;
    size_t bytes = 0;
  };
  struct Anchor {
    const YamlNode* node = nullptr;  // Null while it is still being read.
    Size size;
    size_t height = 0;
  };

  // Null when reading cannot go on.
  const YamlNode* Node(YamlEvent event, size_t depth) {
    if (event.kind == YamlEvent::Kind::kAlias) return Alias(event, depth);
    const Size before = used_;
    const size_t deepest_before = std::exchange(deepest_, depth);
    const bool scalar = event.kind == YamlEvent::Kind::kScalar;
    if (!Charge({1, event.text.size()}, scalar ? depth : depth + 1, event.where)) return nullptr;
    if (!event.anchor.empty()) anchors_[event.anchor] = {};

    YamlNode& node = nodes_.emplace_back(
        YamlNode{.where = event.where, .text = std::move(event.text), .plain = event.plain});
    if (!scalar) {
      node.kind = event.kind == YamlEvent::Kind::kListStart ? Kind::kList : Kind::kMap;
      if (!ReadChildren(node, depth + 1)) return nullptr;
      if (node.is_map()) PairUp(node);
    }
    if (!event.tag.empty()) ApplyTag(node, event.tag);

    if (!event.anchor.empty()) {
      anchors_[event.anchor] = {
          &node, {used_.nodes - before.nodes, used_.bytes - before.bytes}, deepest_ - depth};
    }
    deepest_ = std::max(deepest_, deepest_before);
    return &node;
  }

  bool ReadChildren(YamlNode& node, size_t depth) {
    while (std::optional<YamlEvent> event = events_.Next()) {
      if (event->kind == YamlEvent::Kind::kEnd) {
        // The end of a block has no text of its own, and lies after any comments that follow.
        if (event->where.end > event->where.begin) node.where.end = event->where.end;
        return true;
      }
      const YamlNode* child = Node(std::move(*event), depth);
      if (child == nullptr) break;
      node.items.push_back(child);
      node.where.end = child->where.end;
    }
    return false;
  }

  const YamlNode* Alias(const YamlEvent& event, size_t depth) {
    const auto found = anchors_.find(event.anchor);
    if (found == anchors_.end() || found->second.node == nullptr) {
      if (!Charge({1, 0}, depth, event.where)) return nullptr;
      if (found == anchors_.end()) {
        out_.AddError(event.where,
                      fmt::format("no anchor {} comes before this alias", Quoted("&" + event.anchor)),
                      "define the anchor first, or quote a value that starts with '*'");
      } else {
        out_.AddError(event.where,
                      fmt::format("the alias {} is inside its own anchor", Quoted("*" + event.anchor)),
                      "a value cannot contain itself");
      }
      return &nodes_.emplace_back(YamlNode{.kind = Kind::kInvalid, .where = event.where});
    }
    const Anchor& anchor = found->second;
    if (!Charge(anchor.size, depth + anchor.height, event.where)) return nullptr;
    YamlNode& copy = nodes_.emplace_back(*anchor.node);
    copy.where = event.where;
    return &copy;
  }

  bool Charge(Size size, size_t depth, SourceRange where) {
    used_.nodes += size.nodes;
    used_.bytes += size.bytes;
    deepest_ = std::max(deepest_, depth);
    constexpr const char* kAliasHint = "each alias counts as all that it stands for";
    if (depth > kMaxYamlDepth) {
      out_.AddError(where, fmt::format("nested more than {} deep", kMaxYamlDepth),
                    "look for unclosed brackets");
    } else if (used_.nodes > kMaxYamlNodes) {
      out_.AddError(where, fmt::format("the file holds more than {} keys and values", kMaxYamlNodes),
                    kAliasHint);
    } else if (used_.bytes > kMaxYamlExpandedBytes) {
      out_.AddError(where, fmt::format("the file expands to more than {} MiB", kMaxYamlExpandedBytes >> 20),
                    kAliasHint);
    } else {
      return true;
    }
    return false;
  }

  // Turns a map's alternating keys and values into entries.
  void PairUp(YamlNode& map) {
    const std::vector<const YamlNode*> children = std::exchange(map.items, {});
    std::map<std::string_view, const YamlNode*> seen;
    const YamlNode* merged = nullptr;
    map.entries.reserve(children.size() / 2);
    for (size_t i = 0; i + 1 < children.size(); i += 2) {
      const YamlNode& key = *children[i];
      if (!key.is_scalar()) {
        if (key.kind != Kind::kInvalid) {
          out_.AddError(key.where, "a key must be text, not a list or a map",
                        "fill in any {{ template }} first, and quote a value that starts with a bracket");
        }
        map.lost_entries = true;
      } else if (const auto [first, added] = seen.emplace(key.text, &key); !added) {
        out_.AddError(
            key.where, fmt::format("{} is given twice", Quoted(key.text)),
            fmt::format("the first is on line {}; keep one of them", out_.LineOf(first->second->where)));
        map.lost_entries = true;
        // A doubled heading has its content under the second.
        if (!map.entries.empty() && map.entries.back().key == first->second &&
            map.entries.back().value->is_null()) {
          map.entries.back().value = children[i + 1];
        }
      } else if (key.plain && key.text == "<<") {
        merged = children[i + 1];
      } else {
        map.entries.push_back({&key, children[i + 1]});
      }
    }
    if (merged == nullptr) return;

    // The map's own keys win, and then the earlier of the merged maps.
    for (const YamlNode* source : merged->is_list() ? merged->items : std::vector{merged}) {
      if (!source->is_map() && source->kind != Kind::kInvalid) {
        out_.AddError(source->where, "only maps can be merged with '<<'",
                      "write '<<: *name' or '<<: [*a, *b]'");
      }
      map.lost_entries = map.lost_entries || source->lost_entries || !source->is_map();
      for (const YamlNode::Entry& entry : source->entries) {
        if (seen.emplace(entry.key->text, entry.key).second) map.entries.push_back(entry);
      }
    }
  }

  void ApplyTag(YamlNode& node, std::string_view tag) {
    const std::string_view core = tag.starts_with(kCoreTags) ? tag.substr(kCoreTags.size()) : "";
    if (tag == "!" || (core == "str" && node.is_scalar())) {
      node.plain = false;
    } else if (node.is_scalar() && IsAnyOf(core, {"int", "float", "bool", "null", "merge"})) {
      node.plain = true;
    } else if (!(core == "map" && node.is_map()) && !(core == "seq" && node.is_list())) {
      const std::string written = core.empty() ? std::string(tag) : "!!" + std::string(core);
      out_.AddError(node.where, fmt::format("the tag {} is not supported here", Quoted(written)),
                    "remove it, or quote a value that starts with '!'");
      node = {.kind = Kind::kInvalid, .where = node.where};
    }
  }

  Diagnostics& out_;
  std::deque<YamlNode>& nodes_;
  YamlEvents events_;
  std::map<std::string, Anchor> anchors_;
  Size used_;
  size_t deepest_ = 0;  // Within the node that is being read.
};

// Takes decimal digits off the front, and says whether there were any.
bool TakeDigits(std::string_view& text) {
  const size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(count);
  return count > 0;
}

bool TakeOneOf(std::string_view& text, std::string_view characters) {
  if (text.empty() || characters.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<Value> WholeNumber(std::string_view digits, int base) {
  std::int64_t number = 0;
  const auto [end, code] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  if (code != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return number;
}

std::optional<Value> Number(const std::string& text) {
  std::string_view rest = text;
  if (rest.starts_with("0x") || rest.starts_with("0o")) {
    if (rest.substr(2).starts_with('-')) return std::nullopt;
    return WholeNumber(rest.substr(2), rest[1] == 'x' ? 16 : 8);
  }
  if (IsAnyOf(rest, {".nan", ".NaN", ".NAN"})) return std::numeric_limits<double>::quiet_NaN();
  TakeOneOf(rest, "+-");
  if (IsAnyOf(rest, {".inf", ".Inf", ".INF"})) {
    return std::numeric_limits<double>::infinity() * (text.front() == '-' ? -1 : 1);
  }
  bool digits = TakeDigits(rest);
  if (digits && rest.empty()) {
    if (auto whole = WholeNumber(std::string_view(text).substr(text.front() == '+' ? 1 : 0), 10))
      return whole;
  }
  if (TakeOneOf(rest, ".") && TakeDigits(rest)) digits = true;
  if (TakeOneOf(rest, "eE")) {
    TakeOneOf(rest, "+-");
    if (!TakeDigits(rest)) return std::nullopt;
  }
  if (!digits || !rest.empty()) return std::nullopt;
  return std::strtod(text.c_str(), nullptr);
}

}  // namespace

bool YamlNode::is_null() const {
  return is_scalar() && plain && IsAnyOf(text, {"", "~", "null", "Null", "NULL"});
}

YamlFile ReadYaml(std::string_view bytes, std::string file_name) {
  const bool too_large = bytes.size() > kMaxYamlBytes;
  YamlFile file{.diagnostics = Diagnostics(std::move(file_name), too_large ? "" : DecodeYamlText(bytes)),
                .nodes = std::make_unique<std::deque<YamlNode>>()};
  if (too_large) {
    file.diagnostics.AddError(std::nullopt,
                              fmt::format("the file is larger than {} MiB", kMaxYamlBytes >> 20));
  } else {
    file.root = TreeBuilder(file).Stream();
  }
  return file;
}

Value ToValue(const YamlNode& node) {
  if (node.is_list() || node.is_map()) {
    Value container = node.is_list() ? Array() : Object();
    for (const YamlNode* item : node.items) container.Append(ToValue(*item));
    for (const auto& [key, value] : node.entries) container.Set(key->text, ToValue(*value));
    return container;
  }
  if (!node.is_scalar() || node.is_null()) return {};
  if (!node.plain) return node.text;
  if (IsAnyOf(node.text, {"true", "True", "TRUE"})) return true;
  if (IsAnyOf(node.text, {"false", "False", "FALSE"})) return false;
  return Number(node.text).value_or(node.text);
}

}  // namespace slipway::doc
