#include "model/desired.h"

#include <algorithm>

namespace slipway::model {

const Component* DesiredHost::Find(std::string_view name, const std::optional<std::string>& version) const {
  if (version && !interim.contains(*version)) return nullptr;
  const std::vector<Component>& all = version ? interim.at(*version) : components;
  const auto found = std::ranges::find(all, name, &Component::name);
  return found == all.end() ? nullptr : &*found;
}

std::vector<Leaf> DesiredHost::Leaves() const {
  std::vector<Leaf> leaves;
  for (const Component& component : components) {
    leaves.insert(leaves.end(), component.leaves.begin(), component.leaves.end());
  }
  return leaves;
}

std::vector<std::string> DesiredHost::Values() const {
  std::set<std::string> names;
  for (const Component& component : components) names.merge(component.References());
  return {names.begin(), names.end()};
}

std::string Object::Title() const {
  const std::string& space = body["metadata"]["namespace"].text();
  return body["kind"].text() + " " + (space.empty() ? "" : space + "/") + body["metadata"]["name"].text();
}

std::vector<std::string> Desired::HostsWith(Role role) const {
  std::vector<std::string> names;
  for (const auto& [host_name, desired] : hosts) {
    if (desired.host.Has(role)) names.push_back(host_name);
  }
  return names;
}

std::map<std::string, Machine> MachinesOf(const Cloud& found) {
  std::map<std::string, Machine> machines;
  for (const auto& [name, server] : found.servers)
    machines[name] = {name, {server.address}, server.WhyNotReady().empty(), server.fresh};
  return machines;
}

}  // namespace slipway::model
