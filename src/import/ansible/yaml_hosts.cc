// Groups with `hosts`, `vars` and `children`.
#include "import/ansible/hosts_file.h"

namespace slipway::imports::ansible {
namespace {

bool IsMapOrNull(const Input& input) {
  return input.kind == Input::Kind::kMap || (input.kind == Input::Kind::kScalar && input.scalar.is_null());
}

void PassOver(const Input& input, std::string_view why, Inventory& inventory) {
  inventory.passed_over.push_back({.source = {input.name, input.place},
                                   .status = KeyStatus::kObsolete,
                                   .reason = fmt::format("Ansible passes over it too: {}", why)});
}

// One name may stand for a map that has only that.
Result<std::vector<Input>> Entries(const Input& section) {
  if (section.scalar.is_text())
    return std::vector{Input{.name = section.scalar.text(), .place = section.place}};
  if (IsMapOrNull(section)) return section.children;
  return Refused("{}: '{}' must be a map, with a colon after each name and no dash before it",
                 section.place.ToString(), section.name);
}

Status ReadGroup(const Input& input, std::optional<size_t> parent, Inventory& inventory) {
  if (!IsMapOrNull(input)) {
    PassOver(input, "a group must be a map", inventory);
    return {};
  }
  TRY_ASSIGN(const size_t group, inventory.AddGroup(input.name, input.place));
  if (parent) inventory.groups[group].parents.emplace(*parent, input.place);
  for (const Input& section : input.children) {
    if (section.name != "hosts" && section.name != "vars" && section.name != "children") {
      PassOver(section, "a group has only hosts, vars and children", inventory);
      continue;
    }
    TRY_ASSIGN(std::vector<Input> entries, Entries(section));
    if (section.name == "vars") {
      TRY(inventory.AddGroupVariables(group, std::move(entries)));
      continue;
    }
    for (Input& entry : entries) {
      if (section.name == "children") {
        TRY(ReadGroup(entry, group, inventory));
      } else if (IsMapOrNull(entry) || entry.scalar == "") {
        TRY(inventory.AddHosts(entry.name, group, std::move(entry.children), entry.place));
      } else {
        return Refused("{}: a host takes a map of variables, indented below it", entry.place.ToString());
      }
    }
  }
  return {};
}

}  // namespace

Status ReadYamlHosts(const Input& groups, Inventory& inventory) {
  for (const Input& group : groups.children) TRY(ReadGroup(group, std::nullopt, inventory));
  return {};
}

}  // namespace slipway::imports::ansible
