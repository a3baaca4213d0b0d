#include "spec/draft.h"

#include <algorithm>

#include "base/text.h"
#include "spec/addon_rules.h"
#include "spec/catalog.h"
#include "spec/parse_setting.h"
#include "spec/rules.h"
#include "spec/suggest.h"

namespace slipway::spec {
namespace {

using doc::YamlNode;

bool IsRecords(const Place& place) {
  return place.setting != nullptr && place.setting->type.item == Type::Item::kRecord;
}

// An empty list of records is a statement: the pool has no hosts. Other emptiness says nothing.
bool IsUnset(const YamlNode& node, const Place& place) {
  if (node.is_scalar()) return node.is_null() || node.text.empty();
  if (node.is_list())
    return node.items.empty() && !IsRecords(place) &&
           (place.setting == nullptr || !place.setting->may_be_empty);
  return node.is_map() && node.entries.empty() && !node.lost_entries;
}

const Declaration& FirstSettingIn(const Place& place) {
  return place.setting != nullptr ? *place.setting : FirstSettingIn(place.children.front());
}

std::string AddHint(const Place& place) {
  if (place.setting != nullptr) return "add it, as in " + ExampleLine(*place.setting);
  return fmt::format("see `slipway explain {}`, or start from `slipway init`", place.path);
}

}  // namespace

class Draft::Parser {
 public:
  Parser(Draft& draft, Diagnostics& out) : draft_(draft), mistakes_(out) {}

  void Parse(const YamlNode& root) {
    draft_.root_ =
        std::make_unique<Given>(Section(TopOfFile(), root, "", {root.where.begin, root.where.begin}));
    // Only now is it known whether one of these turned up in the wrong place.
    for (const Missing& missing : missing_) {
      if (draft_.InDoubt(missing.place->path)) continue;
      mistakes_.Report(missing.parent_key, missing.where,
                       {fmt::format("'{}' is missing", missing.place->name), AddHint(*missing.place)});
    }
  }

 private:
  struct Missing {
    const Place* place;
    std::string parent_key;
    SourceRange where;
  };

  // `heading` is where to say that something is missing.
  Given Section(const Place& place, const YamlNode& node, const std::string& key, SourceRange heading) {
    Given section{.where = node.where, .shape = Given::Shape::kMap, .lost_entries = node.lost_entries};
    if (place.section->is_switch && node.is_scalar()) {
      Given& enabled =
          section.children.emplace_back(ParseSetting(*place.Child("enabled")->setting, node, key, mistakes_));
      enabled.name = "enabled";
      enabled.key = heading;
      return section;
    }
    if (!node.is_map() && !IsUnset(node, place)) {
      const bool named = place.children.front().name == kAnyName;
      mistakes_.ReportShape(key, node, named ? "a map of names" : "a map of settings",
                            named ? "write each name as a key, with its settings indented under it"
                                  : "for example, " + ExampleLine(FirstSettingIn(place.children.front())));
      section.bad = true;
      return section;
    }
    section.children.reserve(node.entries.size());
    for (const YamlNode::Entry& entry : node.entries) Entry(place, entry, key, section);

    for (const Place& child : place.children) {
      if (!child.required() || section.Child(child.name) != nullptr) continue;
      if (!section.has_unknown_keys && !section.lost_entries) {
        missing_.push_back({&child, key, KeyRange(node, child.name).value_or(heading)});
      }
      section.children.push_back({.name = child.name, .bad = true});
    }
    return section;
  }

  static std::optional<SourceRange> KeyRange(const YamlNode& map, std::string_view name) {
    for (const YamlNode::Entry& entry : map.entries) {
      if (entry.key->text == name) return entry.key->where;
    }
    return std::nullopt;
  }

  // A setting that is indented wrongly can look like another pool.
  static bool IsMisplaced(const Place& named, std::string_view name, const YamlNode& value) {
    if (named.Child(name) != nullptr) return !KeyRange(value, named.children.front().name);
    return value.is_scalar() && !value.is_null() &&
           std::any_of(AllPlaces().begin(), AllPlaces().end(),
                       [&](const Place* place) { return place->name == name && place->setting != nullptr; });
  }

  void Entry(const Place& parent, const YamlNode::Entry& entry, const std::string& parent_key,
             Given& section) {
    const std::string& name = entry.key->text;
    const YamlNode& value = *entry.value;
    const Place* place = parent.Child(name);
    const bool named = place != nullptr && place->name == kAnyName;
    const bool pool = named && place->path == kPoolPath;
    if (place == nullptr || (pool && IsMisplaced(*place, name, value))) {
      Unknown(parent, *entry.key, parent_key, section);
      return;
    }
    if (named) {
      if (const auto problem = (pool ? kDnsLabel : kAddonName).apply(name))
        mistakes_.Report(parent_key, entry.key->where, *problem);
    } else if (IsUnset(value, *place)) {
      return;
    }

    // A name of any length would be copied into every message about what is under it.
    const std::string key = JoinKey(parent_key, std::string_view(name).substr(0, kMaxHostNameLength));
    Given given = IsRecords(*place)           ? RecordList(*place, value, key)
                  : place->setting != nullptr ? ParseSetting(*place->setting, value, key, mistakes_)
                                              : Section(*place, value, key, entry.key->where);
    given.name = name;
    given.key = entry.key->where;
    // A section with nothing but unset keys is unset itself.
    const bool hollow = !named && place->setting == nullptr && given.children.empty() && !given.bad &&
                        !given.has_unknown_keys && !given.lost_entries;
    if (!hollow) section.children.push_back(std::move(given));
  }

  void Unknown(const Place& parent, const YamlNode& key, const std::string& parent_key, Given& section) {
    section.has_unknown_keys = true;
    // Suggestions take time, and past this many errors nobody sees them.
    if (++unknown_keys_ > Diagnostics::kMaxKept) {
      mistakes_.Report(parent_key, key.where, {"unknown setting"});
      return;
    }
    if (!reported_keys_.insert(key.where.begin).second) return;
    const UnknownKey unknown = DiagnoseKey(parent, parent_key, key.text);
    mistakes_.Report("", key.where, unknown.problem);
    for (const Place* meant : unknown.meant) {
      // A slip in one pool or host casts no doubt on the others.
      const bool own_member = parent.Child(meant->name) == meant && parent.path.starts_with(kPoolPath);
      if (!own_member) draft_.doubted_.insert(meant->path);
    }
  }

  Given RecordList(const Place& place, const YamlNode& node, const std::string& key) {
    Given list{.where = node.where, .shape = Given::Shape::kList};
    if (!node.is_list()) {
      mistakes_.ReportShape(key, node, "a list", "for example, " + ExampleLine(*place.setting));
      list.bad = true;
    }
    list.children.reserve(node.items.size());
    for (const YamlNode* item : node.items) {
      const std::string item_key = fmt::format("{}[{}]", key, list.children.size());
      if (item->is_map()) {
        list.children.push_back(Section(place, *item, item_key, item->where));
      } else {
        mistakes_.ReportShape(item_key, *item, "a map of settings",
                              "for example, " + ExampleLine(*place.setting));
        list.children.push_back({.where = item->where, .bad = true});
      }
    }
    return list;
  }

  Draft& draft_;
  Mistakes mistakes_;
  std::vector<Missing> missing_;
  std::set<size_t> reported_keys_;  // An alias can lead to the same key under another parent.
  size_t unknown_keys_ = 0;
};

Draft Draft::Parse(const YamlNode& root, Diagnostics& out) {
  Draft draft;
  Parser(draft, out).Parse(root);
  draft.FindUses(TopOfFile(), draft.root(), "", "");
  return draft;
}

void Draft::FindUses(const Place& place, const Given& section, const std::string& key,
                     const std::string& pool) {
  for (const Given& given : section.children) {
    if (given.bad) continue;
    const Place& child = *place.Child(given.name);
    const std::string child_key = JoinKey(key, given.name);
    if (child.setting == nullptr) {
      FindUses(child, given, child_key, child.path == kPoolPath ? given.name : pool);
      continue;
    }
    uses_.push_back({*child.setting, given, section, child_key, pool});
    for (size_t i = 0; IsRecords(child) && i < given.children.size(); ++i) {
      FindUses(child, given.children[i], fmt::format("{}[{}]", child_key, i), pool);
    }
  }
}

std::vector<const Use*> Draft::UsesOf(const Declaration& setting) const {
  std::vector<const Use*> found;
  for (const Use& use : uses_) {
    if (&use.setting == &setting) found.push_back(&use);
  }
  return found;
}

const Given* Draft::Find(std::string_view key) const {
  const Given* given = root_.get();
  for (const std::string& part : Split(key, '.')) {
    // What is under a malformed section is as unknown as the section.
    if (given == nullptr || given->bad) break;
    given = given->Child(part);
  }
  return given;
}

bool Draft::InDoubt(std::string_view path) const {
  for (size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.', dot + 1)) {
    if (doubted_.contains(path.substr(0, dot))) return true;
  }
  return doubted_.contains(path);
}

std::optional<Known<doc::Value>> Draft::GetCanonical(const Declaration& setting) const {
  const Given* given = Find(setting.path);
  if (given != nullptr ? given->bad : InDoubt(setting.path)) return std::nullopt;
  return Known<doc::Value>{given != nullptr ? given->Canonical() : DefaultValue(setting), given};
}

}  // namespace slipway::spec
