#include "import/ansible/inventory.h"

#include <tuple>
#include <utility>

#include "base/text.h"
#include "import/ansible/host_pattern.h"
#include "import/ansible/scalars.h"

namespace slipway::imports::ansible {
namespace {

Error TooMany(const Place& place, size_t limit, std::string_view what) {
  return Refused("{}: the inventory has more than {} {}", place.ToString(), limit, what);
}

}  // namespace

Inventory::Inventory() {
  for (const char* name : {"all", "ungrouped"}) {
    group_index_.emplace(name, groups.size());
    groups.emplace_back().name = name;
  }
}

Result<size_t> Inventory::AddGroup(std::string_view name, const Place& place) {
  if (const std::optional<size_t> known = FindGroup(name)) return *known;
  if (groups.size() == kMaxGroups) return TooMany(place, kMaxGroups, "groups");
  groups.push_back({{.name = std::string(name), .place = place}});
  return group_index_.emplace(name, groups.size() - 1).first->second;
}

Result<size_t> Inventory::AddHost(std::string_view name, size_t group, const Place& place) {
  TRY(Spend(1, place));
  if (!FindHost(name)) {
    if (hosts.size() == kMaxHosts) return TooMany(place, kMaxHosts, "hosts");
    host_index_.emplace(name, hosts.size());
    hosts.push_back({{.name = std::string(name), .place = place}});
  }
  const size_t host = *FindHost(name);
  hosts[host].parents.emplace(group, place);
  return host;
}

Status Inventory::AddHosts(std::string_view pattern, size_t group, std::vector<Input> variables,
                           const Place& place) {
  TRY_ASSIGN(const HostPattern expanded, ExpandHostPattern(pattern).Within(place.ToString()));
  std::optional<size_t> port, own;
  if (expanded.port.value_or(0) != 0) {
    TRY_ASSIGN(port, AddLayer({{.name = "ansible_port", .place = place, .scalar = *expanded.port}}, false));
  }
  if (!variables.empty()) {
    TRY_ASSIGN(own, AddLayer(std::move(variables), false));
  }
  for (const std::string& name : expanded.names) {
    const bool known = FindHost(name).has_value();
    TRY_ASSIGN(const size_t host, AddHost(name, group, place));
    // Ansible takes a port only where it first meets the host.
    if (port && !known) hosts[host].inline_layers.push_back(*port);
    // And it gives a host's variables to a group of the same name.
    const std::optional<size_t> namesake = FindGroup(name);
    if (own) (namesake ? groups[*namesake].inline_layers : hosts[host].inline_layers).push_back(*own);
  }
  return {};
}

Status Inventory::AddGroupVariables(size_t group, std::vector<Input> variables) {
  const auto is_priority = [](const Input& variable) { return variable.name == "ansible_group_priority"; };
  for (const Input& variable : variables) {
    if (!is_priority(variable)) continue;
    const std::optional<std::int64_t> priority = ParseInteger(Rendered(variable.scalar));
    if (!priority) return Refused("{}: {} must be a whole number", variable.place.ToString(), variable.name);
    groups[group].priority = *priority;
    passed_over.push_back({.source = {variable.name, variable.place},
                           .status = KeyStatus::kObsolete,
                           .reason = "it says whose variables win, and the import has followed it"});
  }
  std::erase_if(variables, is_priority);
  TRY_ASSIGN(const size_t layer, AddLayer(std::move(variables), true));
  groups[group].inline_layers.push_back(layer);
  return {};
}

Result<size_t> Inventory::AddLayer(std::vector<Input> variables, bool of_group) {
  Layer layer{.of_group = of_group};
  for (Input& variable : variables) {
    if (definitions.size() == kMaxVariables) return TooMany(variable.place, kMaxVariables, "variables");
    layer.definitions[variable.name] = definitions.size();
    definitions.push_back({std::move(variable), layers.size()});
  }
  layers.push_back(std::move(layer));
  return layers.size() - 1;
}

Status Inventory::Spend(size_t memberships, const Place& place) {
  memberships_ += memberships;
  if (memberships_ > kMaxMemberships) return TooMany(place, kMaxMemberships, "ties between hosts and groups");
  return {};
}

Status Inventory::SetDepth(size_t group, std::set<size_t>& below) {
  if (groups[group].depth > 0) return {};
  below.insert(group);
  size_t depth = 1;
  for (const auto& [parent, place] : groups[group].parents) {
    if (below.contains(parent) || group == kAll) {
      return Refused("{}: the group {} is a child of {}, and so of itself", place.ToString(),
                     Quoted(groups[group].name), Quoted(groups[parent].name));
    }
    if (parent == kAll) continue;
    if (below.size() < kMaxInputDepth) TRY(SetDepth(parent, below));
    depth = std::max(depth, groups[parent].depth + 1);
    if (groups[parent].depth == 0 || depth > kMaxInputDepth)
      return Refused("{}: groups are nested more than {} deep", place.ToString(), kMaxInputDepth);
  }
  below.erase(group);
  if (group != kAll) groups[group].depth = depth;
  return {};
}

Status Inventory::LinkHost(Host& host) {
  std::set<size_t> found{kAll};
  for (std::vector<const Member*> pending{&host}; !pending.empty();) {
    const Member& member = *pending.back();
    pending.pop_back();
    TRY(Spend(member.parents.size(), host.place));
    for (const auto& [parent, place] : member.parents) {
      if (parent != kUngrouped && found.insert(parent).second) pending.push_back(&groups[parent]);
    }
  }
  if (found.size() == 1) found.insert(kUngrouped);
  host.groups.assign(found.begin(), found.end());
  std::ranges::sort(host.groups, {}, [&](size_t group) {
    return std::tie(groups[group].depth, groups[group].priority, groups[group].name);
  });

  // Even the file of `all` wins over what an inventory file gives any group.
  host.layers.clear();
  const auto inherit = [&](const std::vector<size_t>& more) {
    host.layers.insert(host.layers.end(), more.begin(), more.end());
  };
  for (const size_t group : host.groups) inherit(groups[group].inline_layers);
  for (const size_t group : host.groups) inherit(groups[group].file_layers);
  inherit(host.inline_layers);
  inherit(host.file_layers);
  return Spend(host.layers.size(), host.place);
}

Status Inventory::Link() {
  const size_t named = memberships_;
  for (Group& group : groups) group.depth = 0;
  std::set<size_t> below;
  for (size_t group = 0; group < groups.size(); ++group) TRY(SetDepth(group, below));
  for (Host& host : hosts) TRY(LinkHost(host));
  memberships_ = named;
  return {};
}

std::optional<size_t> Inventory::FindGroup(std::string_view name) const {
  const auto found = group_index_.find(name);
  return found == group_index_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<size_t> Inventory::FindHost(std::string_view name) const {
  const auto found = host_index_.find(name);
  return found == host_index_.end() ? std::nullopt : std::optional(found->second);
}

bool Inventory::IsIn(const Host& host, std::string_view group) const {
  const std::optional<size_t> index = FindGroup(group);
  return index && Contains(host.groups, *index);
}

const Definition* Inventory::Find(const Host& host, std::string_view variable) const {
  for (size_t at = host.layers.size(); at-- > 0;) {
    const auto& names = layers[host.layers[at]].definitions;
    if (const auto found = names.find(variable); found != names.end()) return &definitions[found->second];
  }
  return nullptr;
}

}  // namespace slipway::imports::ansible
