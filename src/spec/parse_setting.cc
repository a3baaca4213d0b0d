#include "spec/parse_setting.h"

#include <array>
#include <cmath>
#include <map>

#include "base/text.h"
#include "doc/json.h"
#include "spec/catalog.h"
#include "spec/host_rules.h"
#include "spec/items.h"
#include "spec/owned.h"
#include "spec/rules.h"
#include "spec/suggest.h"

namespace slipway::spec {
namespace {

using doc::YamlNode;
using Item = Type::Item;
using Shape = Type::Shape;

// What YAML 1.1, which Kubernetes reads, and YAML 1.2 disagree about, and what JSON cannot hold.
std::optional<Problem> Ambiguity(const YamlNode& scalar) {
  constexpr std::array<std::string_view, 4> kOldBooleans{"yes", "no", "on", "off"};
  if (!scalar.plain) return std::nullopt;
  if (Contains(kOldBooleans, Lower(scalar.text))) {
    return Problem{Quoted(scalar.text) + " could be text or a boolean",
                   "write true or false, or put it in quotes"};
  }
  const doc::Value value = doc::ToValue(scalar);
  const std::string_view digits = std::string_view(scalar.text).substr(scalar.text.starts_with('-') ? 1 : 0);
  if (value.is_integer() && digits.size() > 1 && digits[0] == '0' && digits[1] != 'x' && digits[1] != 'o') {
    return Problem{Quoted(scalar.text) + " could be octal, decimal or text",
                   "leave out the leading zero, or put it in quotes"};
  }
  if (!std::isfinite(value.real())) {
    return Problem{Quoted(scalar.text) + " is not a finite number", "if it is text, put it in quotes"};
  }
  return std::nullopt;
}

class SettingParser {
 public:
  SettingParser(const Declaration& setting, std::string_view key, Mistakes& mistakes)
      : setting_(setting), key_(key), mistakes_(mistakes) {}

  Given Parse(const YamlNode& node) {
    const Shape shape = setting_.type.shape;
    Given given = shape == Shape::kOne ? One(node) : shape == Shape::kList ? List(node) : Map(node);
    given.bad = bad_;
    return given;
  }

 private:
  void Report(SourceRange where, const Problem& problem) {
    mistakes_.Report(key_, where, problem);
    bad_ = true;
  }

  void ReportShape(const YamlNode& node, std::string_view expected) {
    mistakes_.ReportShape(key_, node, expected, "for example, " + ExampleLine(setting_));
    bad_ = true;
  }

  Given One(const YamlNode& node) {
    Given given{.where = node.where};
    if (setting_.type.is_content()) {
      ReadContent(node, given);
    } else if (node.is_map() && setting_.type.item == Item::kTaint) {
      if (const std::optional<std::string> text = TaintText(node)) Read(*text, given);
    } else if (!node.is_scalar()) {
      ReportShape(node, "a single value");
    } else {
      Read(node.text, given);
    }
    return given;
  }

  void Read(std::string_view text, Given& given) {
    Reading reading = ReadItem(setting_, text);
    auto* problem = std::get_if<Problem>(&reading);
    if (problem == nullptr) {
      given.leaf = std::get<doc::Value>(std::move(reading));
      return;
    }
    if (setting_.type.shape == Shape::kList && Contains(text, ',')) {
      problem->hint = "to give several, put the list in brackets, as in [a, b]";
    } else if (problem->hint.empty()) {
      problem->hint = "for example, " + ExampleLine(setting_);
    }
    Report(given.where, *problem);
  }

  // No message quotes the text, which may be a secret in the wrong place.
  void ReadContent(const YamlNode& node, Given& given) {
    const std::string_view forms = "write {env: NAME} or {file: PATH}";
    if (node.is_scalar()) {
      if (setting_.type.item == Item::kContent) {
        given.leaf = doc::Object({{"text", node.text}});
      } else {
        Report(node.where, {"a secret is never typed into the file", std::string(forms)});
      }
      return;
    }
    const YamlNode::Entry* entry = node.entries.size() == 1 ? &node.entries.front() : nullptr;
    if (entry == nullptr || (entry->key->text != "env" && entry->key->text != "file") ||
        !entry->value->is_scalar() || entry->value->text.empty()) {
      if ((entry != nullptr ? entry->value : &node)->kind != YamlNode::Kind::kInvalid)
        Report(node.where, {"it names no variable or file", std::string(forms)});
      bad_ = true;
      return;
    }
    const Rule& rule = entry->key->text == "env" ? kVariableName : kLocalPath;
    if (const auto problem = rule.apply(entry->value->text)) Report(entry->value->where, *problem);
    given.leaf = doc::Object({{entry->key->text, entry->value->text}});
  }

  // The map form of a taint, in its text form.
  std::optional<std::string> TaintText(const YamlNode& map) {
    Taint taint;
    const std::map<std::string_view, std::string*> parts{
        {"key", &taint.key}, {"value", &taint.value}, {"effect", &taint.effect}};
    for (const auto& [key, value] : map.entries) {
      const auto part = parts.find(key->text);
      if (part == parts.end()) {
        Report(key->where, {"a taint has no " + Quoted(key->text),
                            "write key=value:Effect with no space, or a map of key, value and effect"});
        return std::nullopt;
      }
      if (!value->is_scalar()) {
        ReportShape(*value, "a single value");
        return std::nullopt;
      }
      *part->second = value->text;
    }
    if (taint.key.empty() || taint.effect.empty() || Contains(taint.key, '=')) {
      Report(map.where,
             {"a taint needs a key and an effect", "write {key: dedicated, value: gpu, effect: NoSchedule}"});
      return std::nullopt;
    }
    return taint.ToString();
  }

  Given List(const YamlNode& node) {
    Given list{.where = node.where, .shape = setting_.unordered ? Given::Shape::kSet : Given::Shape::kList};
    std::set<std::string> seen;
    for (const YamlNode* item : node.is_list() ? node.items : std::vector{&node}) {
      if (item->is_scalar() && item->plain && item->text.empty()) {
        Report(item->where, {"a value is missing", "give one, or write \"\" for empty text"});
        continue;
      }
      const Given& given = list.children.emplace_back(One(*item));
      if (given.leaf.is_null()) continue;
      if (const auto identity = Identity(given.leaf); identity && !seen.insert(*identity).second) {
        Report(item->where,
               {*identity + " is given twice",
                setting_.check.one_per_family ? "give at most one for each IP family" : "keep one of them"});
      }
    }
    return list;
  }

  // What no two items of the list may share, in words.
  std::optional<std::string> Identity(const doc::Value& item) const {
    if (setting_.check.one_per_family) return Contains(item.text(), ':') ? "IPv6" : "IPv4";
    if (setting_.type.item == Item::kTaint) {
      const Taint taint = *Taint::Parse(item.text());
      return fmt::format("the taint '{}:{}'", taint.key, taint.effect);
    }
    if (!setting_.unordered) return std::nullopt;
    return fmt::format("'{}'", item.is_text() ? item.text() : doc::ToJson(item));
  }

  Given Map(const YamlNode& node) {
    Given map{.where = node.where, .shape = Given::Shape::kMap};
    if (!node.is_map()) {
      ReportShape(node, "a map");
      return map;
    }
    if (setting_.type.item == Item::kAny) {
      CheckFreeForm(node);
      for (const Owned& field : OwnedFields(setting_.feeds.component)) CheckField(node, field);
      return {.where = node.where, .leaf = doc::ToValue(node)};
    }
    const bool lists = setting_.type.shape == Shape::kMapOfLists;
    const std::vector<Owned> flags = lists ? OwnedFlags(setting_.feeds.component) : std::vector<Owned>();
    for (const auto& [key, value] : node.entries) {
      if (const std::optional<Problem> problem = CheckKey(key->text, flags)) {
        Report(key->where, *problem);
      } else if (lists && value->is_null() && !value->text.empty()) {
        Report(value->where, {"a null removes no flag", "give it a value, in quotes if this text is meant"});
      } else if (lists && value->is_list() && value->items.empty()) {
        Report(value->where, {Quoted(key->text) + " has no values", "give one, or remove it"});
      } else {
        Given& member = map.children.emplace_back(lists ? List(*value) : One(*value));
        member.name = key->text;
        member.key = key->where;
      }
    }
    return map;
  }

  std::optional<Problem> CheckKey(std::string_view key, const std::vector<Owned>& flags) const {
    if (setting_.check.key_rule != nullptr) {
      if (auto problem = setting_.check.key_rule->apply(key)) return problem;
    }
    for (const Owned& flag : flags) {
      if (MatchesFlag(flag, key)) return Problem{Quoted(key) + " cannot be set here", flag.Hint()};
    }
    return std::nullopt;
  }

  void CheckFreeForm(const YamlNode& node) {
    if (node.kind == YamlNode::Kind::kInvalid) bad_ = true;
    if (node.is_scalar()) {
      if (const std::optional<Problem> problem = Ambiguity(node)) Report(node.where, *problem);
    }
    for (const YamlNode* item : node.items) CheckFreeForm(*item);
    for (const YamlNode::Entry& entry : node.entries) CheckFreeForm(*entry.value);
  }

  // Replacing or removing a map that holds an owned field changes that field too.
  void CheckField(const YamlNode& config, const Owned& field) {
    const std::vector<std::string> parts = Split(field.name, '.');
    const YamlNode* node = &config;
    for (size_t i = 0; i < parts.size(); ++i) {
      const auto entry =
          std::find_if(node->entries.begin(), node->entries.end(),
                       [&](const YamlNode::Entry& e) { return Lower(e.key->text) == Lower(parts[i]); });
      if (entry == node->entries.end()) return;
      node = entry->value;
      if (i + 1 == parts.size() || !node->is_map()) {
        const std::string_view change = i + 1 == parts.size() ? "set" : "removed";
        Report(entry->key->where, {fmt::format("'{}' cannot be {} here", field.name, change), field.Hint()});
        return;
      }
    }
  }

  const Declaration& setting_;
  std::string_view key_;
  Mistakes& mistakes_;
  bool bad_ = false;
};

doc::Value ParseDefault(const Declaration& setting) {
  if (setting.default_value.empty()) {
    if (setting.type.shape == Shape::kOne) return {};
    return setting.type.shape == Shape::kList ? doc::Array() : doc::Object();
  }
  doc::YamlFile file = doc::ReadYaml(setting.default_value, "");
  Mistakes mistakes(file.diagnostics);
  return ParseSetting(setting, *file.root, setting.path, mistakes).Canonical();
}

}  // namespace

void Mistakes::Report(std::string_view key, SourceRange where, const Problem& problem) {
  if (!seen_.emplace(where.begin, problem.message).second) return;
  out_.AddError(where, key.empty() ? problem.message : fmt::format("{}: {}", key, problem.message),
                problem.hint);
}

void Mistakes::ReportShape(std::string_view key, const YamlNode& node, std::string_view expected,
                           std::string hint) {
  if (node.kind == YamlNode::Kind::kInvalid || (node.lost_entries && node.entries.empty())) return;
  const std::string found = node.is_list() ? "a list" : node.is_map() ? "a map" : Quoted(node.text);
  Report(key, node.where, {fmt::format("expected {}, not {}", expected, found), std::move(hint)});
}

Given ParseSetting(const Declaration& setting, const YamlNode& node, std::string_view key,
                   Mistakes& mistakes) {
  return SettingParser(setting, key, mistakes).Parse(node);
}

const doc::Value& DefaultValue(const Declaration& setting) {
  static const std::map<std::string_view, doc::Value> defaults = [] {
    std::map<std::string_view, doc::Value> all;
    for (const Declaration* each : AllSettings()) all.emplace(each->path, ParseDefault(*each));
    return all;
  }();
  return defaults.at(setting.path);
}

std::string ExampleLine(const Declaration& setting) {
  return fmt::format("{}: {}", setting.path.substr(setting.path.rfind('.') + 1), setting.example);
}

}  // namespace slipway::spec
