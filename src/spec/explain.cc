#include "spec/explain.h"

#include <array>

#include "base/diagnostic.h"
#include "base/text.h"
#include "base/wrap.h"
#include "doc/codec.h"
#include "doc/yaml.h"
#include "doc/yaml_tree.h"
#include "spec/addon_options.h"
#include "spec/catalog.h"
#include "spec/items.h"
#include "spec/owned.h"
#include "spec/spec.h"
#include "spec/suggest.h"

namespace slipway::spec {
namespace {

using Item = Type::Item;
using Shape = Type::Shape;

// In the order of model::Impact.
constexpr std::array<std::string_view, 9> kImpactMeanings{"nothing in the cluster changes",
                                                          "only hosts that are made later get the new value",
                                                          "takes effect without a restart",
                                                          "restarts the components that use it",
                                                          "moves the pods off each node in turn",
                                                          "reboots each host in turn",
                                                          "replaces hosts, and needs `--allow replace`",
                                                          "may delete hosts, which needs `--allow delete`",
                                                          "refused once the cluster exists"};

std::string_view ImpactMeaning(model::Impact impact) {
  return kImpactMeanings.at(static_cast<size_t>(impact));
}

std::string ItemText(const Declaration& setting) {
  // In the order of Type::Item.
  constexpr std::array<std::string_view, 13> kNames{"text",
                                                    "true or false",
                                                    "whole number",
                                                    "bytes",
                                                    "duration",
                                                    "version",
                                                    "IP address",
                                                    "IP range",
                                                    "taint",
                                                    "map",
                                                    "anything",
                                                    "text, {file: PATH} or {env: NAME}",
                                                    "secret: {file: PATH} or {env: NAME}"};
  const Check& check = setting.check;
  if (!check.one_of.empty()) return Alternatives(Words(check.one_of));
  std::string text(kNames.at(static_cast<size_t>(setting.type.item)));
  if (const std::string bounds = DescribeBounds(check); !bounds.empty()) text += ", " + bounds;
  if (check.rule != nullptr) text += fmt::format(" ({})", check.rule->description);
  return text;
}

std::string TypeText(const Declaration& setting) {
  std::string item = ItemText(setting);
  const Rule* key_rule = setting.check.key_rule;
  const std::string_view key = key_rule != nullptr ? key_rule->description : "a name";
  switch (setting.type.shape) {
    case Shape::kList:
      if (setting.type.item == Item::kRecord) return "list of maps";
      return setting.check.one_per_family ? item + ", or a list of one per IP family" : "list of " + item;
    case Shape::kMap:
      return fmt::format("map from {} to {}", key, item);
    case Shape::kMapOfLists:
      return fmt::format("map from {} to {}, or to a list of those", key, item);
    default:
      return item;
  }
}

std::string FeedsText(const Feeds& feeds) {
  if (!feeds.flag.empty()) return fmt::format("{} --{}", feeds.component, feeds.flag);
  return feeds.field.empty() ? "" : fmt::format("{} in the config of {}", feeds.field, feeds.component);
}

// The flags or fields that a free-form setting refuses.
std::vector<std::string> Refusals(const Declaration& setting) {
  std::vector<Owned> owned;
  if (setting.type.shape == Shape::kMapOfLists) owned = OwnedFlags(setting.feeds.component);
  if (setting.type.item == Item::kAny) owned = OwnedFields(setting.feeds.component);
  std::vector<std::string> names;
  names.reserve(owned.size());
  for (const Owned& each : owned) names.push_back(each.name);
  return names;
}

struct Fact {
  std::string_view label;
  std::string text;
};

// `code` goes round literal text: a backtick for Markdown, and nothing for a terminal.
std::vector<Fact> Facts(const Declaration& setting, std::string_view code) {
  const auto literal = [&](std::string_view text) { return fmt::format("{}{}{}", code, text, code); };
  std::vector<Fact> facts{{"Type", TypeText(setting)}};
  if (setting.required) facts.push_back({"Default", "none: it is required"});
  if (!setting.default_value.empty()) facts.push_back({"Default", literal(setting.default_value)});
  if (!setting.when_unset.empty()) facts.push_back({"If unset", std::string(setting.when_unset)});
  if (setting.scope == Scope::kClusterOrPool)
    facts.push_back({"Per pool", literal(PoolKey(setting, kAnyName))});
  if (std::vector<std::string> needed = Words(setting.needs); !needed.empty()) {
    for (std::string& path : needed) path = literal(path);
    facts.push_back({"Needs", Alternatives(needed)});
  }
  if (const std::string feeds = FeedsText(setting.feeds); !feeds.empty())
    facts.push_back({"Sets", literal(feeds)});
  if (std::vector<std::string> refused = Refusals(setting); !refused.empty()) {
    for (std::string& name : refused) name = literal(name);
    facts.push_back({"Refuses", Join(refused, ", ")});
  }
  const std::string impact = literal(doc::NameOf(setting.impact));
  facts.push_back({"Impact", setting.why_fixed.empty()
                                 ? fmt::format("{}: {}", impact, ImpactMeaning(setting.impact))
                                 : fmt::format("{}. {}", impact, setting.why_fixed)});
  return facts;
}

// The example, under all the keys that lead to it.
std::string NestedExample(const Place& place) {
  std::string out;
  std::string indent = "  ";
  std::string dash;
  const std::vector<std::string> takers = AddonsTaking(*place.setting);
  const std::string name = takers.empty() ? "main" : takers.front();
  for (const std::string& part : Split(place.path, '.')) {
    const bool list = part.ends_with("[]");
    out += fmt::format("\n{}{}{}:", indent, dash, part == kAnyName ? name : part.substr(0, part.find('[')));
    indent += std::string(2 + dash.size(), ' ');
    dash = list ? "- " : "";
  }
  return fmt::format("{} {}\n", out, place.setting->example);
}

std::string_view FirstSentence(std::string_view text) {
  const size_t stop = text.find(". ");
  return stop == std::string_view::npos ? text : text.substr(0, stop + 1);
}

// The keys of a section. Those of a pool are listed under `pools` directly.
const std::vector<Place>& Members(const Place& place) {
  const bool named = !place.children.empty() && place.children.front().name == kAnyName;
  return named ? place.children.front().children : place.children;
}

Result<const Place*> Find(std::string_view key) {
  if (const Place* place = FindPlace(key)) return place;
  const size_t dot = key.rfind('.');
  const std::string_view parent_key = dot == std::string_view::npos ? "" : key.substr(0, dot);
  const Place* parent = FindPlace(parent_key);
  if (parent == nullptr) {
    std::vector<std::string> paths;
    for (const Place* place : AllPlaces()) paths.push_back(place->path);
    const std::optional<std::string> closest = Closest(key, paths);
    if (closest) return NotFound("unknown setting {}; did you mean '{}'?", Quoted(key), *closest);
    return Find(parent_key);
  }
  // A flag, a label or a config field is explained by the setting that holds it.
  if (parent->section == nullptr && parent->setting->type.shape != Shape::kOne) return parent;
  if (parent->section == nullptr) return NotFound("{} has no settings under it", parent->path);
  const UnknownKey unknown = DiagnoseKey(*parent, parent->path, key.substr(dot + 1));
  if (Contains(Words(parent->section->not_yet), key.substr(dot + 1)))
    return NotFound("{}", unknown.problem.message);
  if (unknown.meant.empty()) return NotFound("{}; {}", unknown.problem.message, unknown.problem.hint);
  std::vector<std::string> paths;
  paths.reserve(unknown.meant.size());
  for (const Place* meant : unknown.meant) paths.push_back("'" + meant->path + "'");
  return NotFound("unknown setting {}; did you mean {}?", Quoted(key), Alternatives(paths));
}

constexpr std::string_view kReferenceIntroduction = R"(# Settings

<!-- Generated from src/spec/settings/. Run the tests with SLIPWAY_UPDATE_GOLDEN=1 to rewrite it. -->

Every key of the cluster file. `slipway explain KEY` prints the same, `slipway schema` prints a JSON Schema for
editors, and `slipway validate` checks a file without touching anything. A key that is not listed here is an error.

## Writing values

- The setting gives the type, from the text as written. `1.30`, `0640`, `no` and `007` stay that text, and `"110"` is
  a number where a number is expected. `010` is refused there, since it could be octal.
- Inside a free-form `config`, YAML 1.2 gives the types, and what YAML 1.1 would read otherwise (`no`, `0640`) is refused.
- Booleans are `true`, `false`, `yes` or `no`. Durations (`250ms`, `1h30m`) and bytes (`512Mi`, `4Gi`) are spelt as in
  Kubernetes. A version has three numbers and may start with `v`.
- Where a list is expected, one item may stand alone. A key with no value is the same as no key.
- A secret is `{{env: NAME}}` or `{{file: PATH}}`, and other contents may be given so too. A path is taken from the
  cluster file's folder. What is read that way is never shown, and must be UTF-8 text. `validate`, `render` and
  `plan --from` check those that are present and need none. A last line ending is not part of a password or a token.
- A pool's value takes the place of the cluster's, and its map is merged over the cluster's.
- `extraArgs` and `config` may set what a setting here sets, unless that setting is given too or is listed as refused.
  Their names are checked against [tables](tables.md) for the versions in use.
- Anchors, aliases and merge keys work. The file is UTF-8, or UTF-16 with a byte-order mark, with any line endings.

## Limits

| What | At most |
|---|---|
| Hosts | {} |
| Size of the file | {} MiB |
| A content or a secret | {} MiB |
| Nesting | {} levels |
| Keys and values, with aliases expanded | {} |
| Text, with aliases expanded | {} MiB |

## Impact

The impact of a setting is the most that changing it can cost a running cluster. `slipway plan` shows the cost of an edit.

| Impact | Meaning |
|---|---|
)";

}  // namespace

Result<std::string> Explain(std::string_view key) {
  TRY_ASSIGN(const Place* place, Find(key));
  std::string out = place->path.empty() ? "" : place->path + "\n\n";
  out += Wrapped(place->doc());
  if (place->path == "pools") out += Wrapped(place->children.front().doc());
  if (place->setting != nullptr) {
    out += "\n";
    for (const Fact& fact : Facts(*place->setting, "")) {
      out += Wrapped(fact.text, fmt::format("{:<10}", std::string(fact.label) + ":"));
    }
    out += "\nExample:" + NestedExample(*place);
  }
  const std::vector<Place>& members = Members(*place);
  if (members.empty()) return out;
  size_t width = 0;
  for (const Place& member : members) width = std::max(width, member.name.size());
  out += "\n";
  for (const Place& member : members) {
    out += Wrapped(FirstSentence(member.doc()),
                   "  " + member.name + std::string(width + 2 - member.name.size(), ' '));
  }
  return out + fmt::format("\nFor more, run `slipway explain {}`.\n", members.back().path);
}

Result<doc::Value> ExplainAsJson(std::string_view key) {
  TRY_ASSIGN(const Place* place, Find(key));
  doc::Value out = doc::Object({{"key", place->path}, {"doc", place->doc()}});
  for (const Place& member : Members(*place)) {
    out.Member("settings").Append(doc::Object({{"key", member.path}, {"doc", member.doc()}}));
  }
  if (place->setting == nullptr) return out;

  const Declaration& setting = *place->setting;
  const auto set_if_any = [&](std::string_view name, std::string_view text) {
    if (!text.empty()) out.Set(name, text);
  };
  out.Set("type", TypeText(setting));
  out.Set("required", setting.required);
  out.Set("impact", doc::NameOf(setting.impact));
  out.Set("perPool", setting.scope != Scope::kCluster);
  out.Set("example", *doc::ParseYaml(setting.example));
  if (!setting.default_value.empty()) out.Set("default", *doc::ParseYaml(setting.default_value));
  if (const std::vector<std::string> refused = Refusals(setting); !refused.empty())
    out.Set("refuses", refused);
  set_if_any("whenUnset", setting.when_unset);
  if (!setting.needs.empty()) out.Set("needs", Words(setting.needs));
  set_if_any("whyFixed", setting.why_fixed);
  set_if_any("sets", FeedsText(setting.feeds));
  return out;
}

std::string ReferencePage() {
  std::string page =
      fmt::format(kReferenceIntroduction, kMaxHosts, doc::kMaxYamlBytes >> 20, kMaxContentBytes >> 20,
                  doc::kMaxYamlDepth, doc::kMaxYamlNodes, doc::kMaxYamlExpandedBytes >> 20);
  for (size_t i = 0; i < kImpactMeanings.size(); ++i) {
    page += fmt::format("| `{}` | {} |\n", doc::NameOf(static_cast<model::Impact>(i)), kImpactMeanings[i]);
  }
  page += "\n## The top of the file\n";
  for (const Place* place : AllPlaces()) {
    if (place->is_override()) continue;
    const bool top_section = place->setting == nullptr && place->path == place->name;
    page += fmt::format("\n{} `{}`\n\n{}\n", top_section ? "##" : "###", place->path, place->doc());
    if (place->setting == nullptr) continue;
    page += "\n";
    for (const Fact& fact : Facts(*place->setting, "`"))
      page += fmt::format("- {}: {}\n", fact.label, fact.text);
    page += fmt::format("- Example: `{}`\n", place->setting->example);
  }
  return page;
}

}  // namespace slipway::spec
