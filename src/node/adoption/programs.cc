#include "node/adoption/programs.h"

#include "base/path.h"
#include "base/text.h"
#include "doc/yaml.h"
#include "model/paths.h"
#include "node/host_store.h"
#include "spec/owned.h"

namespace slipway::node {
namespace {

using model::InheritedProgram;

void AddVariable(std::string_view component, const std::string& name, const std::string& value,
                 InheritedProgram& program) {
  const std::optional<std::string> flag = component == model::kEtcd ? spec::EtcdFlagOf(name) : std::nullopt;
  if (flag && !value.empty()) program.flags.emplace(*flag, std::vector{value});
  if (!flag) program.variables.push_back(name);
}

// A pod may run a program of the same name.
Status AddUnits(Files& files, model::InheritedHost& host) {
  TRY_ASSIGN(const auto ids, ListOrNothing(files, "/proc"));
  for (const std::string& id : ids) {
    if (!ParseInteger(id)) continue;
    const auto read = [&](const char* file) { return files.Read("/proc/" + id + "/" + file).ValueOr(""); };
    const std::string name(Trim(read("comm")));
    if (!Contains(std::array{model::kEtcd, model::kContainerd, model::kKubelet}, name) ||
        read("cgroup").find("kubepods") != std::string::npos) {
      continue;
    }
    InheritedProgram& program = host.programs[name] = {.flags = ParseFlags(Split(read("cmdline"), '\0'))};
    for (const std::string& variable : Split(read("environ"), '\0')) {
      if (const size_t equals = variable.find('='); equals != std::string::npos)
        AddVariable(name, variable.substr(0, equals), variable.substr(equals + 1), program);
    }
    if (const std::string group(Trim(read("cgroup")));
        name == model::kEtcd && !group.ends_with("/etcd.service"))
      host.obstacles.push_back(fmt::format("its etcd runs in {}. Make it the unit etcd.service first",
                                           group.substr(group.rfind('/') + 1)));
    if (name == model::kEtcd && read("status").find("\nUid:\t0\t") == std::string::npos)
      host.obstacles.emplace_back(
          "its etcd does not run as root, and could not get its data back. Set User=root in its unit");
  }
  return {};
}

// The innermost mount decides.
std::string OnHost(const doc::Value& pod, const std::string& path) {
  std::string mount_point;
  std::string folder;
  for (const doc::Value& mount : pod["containers"].list().at(0)["volumeMounts"].list()) {
    std::string point = mount["mountPath"].text();
    if (point.ends_with('/')) point.pop_back();
    if (!IsWithin(path, point) || point.size() < mount_point.size()) continue;
    for (const doc::Value& volume : pod["volumes"].list()) {
      if (volume["name"] != mount["name"] || !volume["hostPath"]["path"].is_text()) continue;
      mount_point = point;
      folder = volume["hostPath"]["path"].text();
    }
  }
  if (folder.ends_with('/')) folder.pop_back();
  return folder + path.substr(mount_point.size());
}

InheritedProgram ProgramOfPod(const std::string& component, const std::string& manifest,
                              const doc::Value& pod) {
  const doc::Value& container = pod["containers"].list().at(0);
  std::vector<std::string> arguments = container["command"].texts();
  std::ranges::copy(container["args"].texts(), std::back_inserter(arguments));
  InheritedProgram program{
      .manifest = manifest, .image = container["image"].text(), .flags = ParseFlags(arguments)};
  for (const doc::Value& variable : container["env"].list())
    AddVariable(component, variable["name"].text(), variable["value"].text(), program);
  for (auto& [flag, values] : program.flags) {
    for (std::string& value : values) {
      if (value.starts_with('/') && flag != "etcd-prefix") value = OnHost(pod, value);
    }
  }
  return program;
}

Status AddStaticPods(Files& files, model::InheritedHost& host) {
  TRY_ASSIGN(const auto names, ListOrNothing(files, host.static_pod_folder));
  for (const std::string& name : names) {
    const std::string path = model::In(host.static_pod_folder, name);
    // The kubelet passes over these too.
    const doc::Value pod =
        name.starts_with('.') ? doc::Value() : doc::ParseYaml(files.Read(path).ValueOr("")).ValueOr({});
    if (pod["spec"]["containers"].list().empty()) continue;
    const std::string& component = pod["metadata"]["name"].text();
    if (!model::IsControlPlane(component) || pod["metadata"]["namespace"].text() != "kube-system") {
      host.other_static_pods.push_back(component);
    } else if (!host.programs.emplace(component, ProgramOfPod(component, path, pod["spec"])).second) {
      host.obstacles.push_back(
          fmt::format("{} is a second {}. Move the one that is not in use away", path, component));
    }
  }
  return {};
}

}  // namespace

std::map<std::string, std::vector<std::string>> ParseFlags(const std::vector<std::string>& arguments) {
  std::map<std::string, std::vector<std::string>> flags;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const size_t start = argument.find_first_not_of('-');
    if (start == 0 || start == std::string::npos) continue;
    const size_t equals = argument.find('=');
    std::string name = argument.substr(start, equals - start);
    std::ranges::replace(name, '_', '-');
    const bool value_follows =
        i + 1 < arguments.size() && !arguments[i + 1].empty() && arguments[i + 1][0] != '-';
    flags[name].push_back(equals != std::string::npos ? argument.substr(equals + 1)
                          : value_follows             ? arguments[++i]
                                                      : "true");
  }
  return flags;
}

Result<model::InheritedHost> FindPrograms(Files& files) {
  model::InheritedHost host;
  TRY(AddUnits(files, host));
  const InheritedProgram* kubelet = host.Find(model::kKubelet);
  if (kubelet == nullptr) return host;
  if (const std::string path = kubelet->Flag("config"); !path.empty()) {
    TRY_ASSIGN(const std::string text, files.Read(path));
    TRY_ASSIGN(host.kubelet_config, doc::ParseYaml(text).Within(path));
  }
  host.static_pod_folder = kubelet->Flag("pod-manifest-path", host.kubelet_config["staticPodPath"].text());
  if (!host.static_pod_folder.empty()) TRY(AddStaticPods(files, host));
  return host;
}

}  // namespace slipway::node
