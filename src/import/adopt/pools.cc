// Hosts that are alike in their roles, their taints and their kubelets form a pool.
#include "base/text.h"
#include "doc/codec.h"
#include "import/adopt/parts.h"
#include "import/components.h"
#include "spec/settings.h"

namespace slipway::imports {
namespace {

using model::Discovery;
using model::InheritedHost;
using model::Role;

constexpr std::string_view kRolePrefix = "node-role.kubernetes.io/";
constexpr std::string_view kControlPlaneKey = "node-role.kubernetes.io/control-plane";

struct Pool {
  std::vector<Role> roles;
  std::vector<std::string> taints;
  std::string kubelet;  // All that decides its settings, or empty if no host of it could be looked at.
  std::optional<Version> held;
  std::vector<std::string> hosts;
};

// The kubelet, a controller or Slipway sets these.
bool IsKubernetesOwn(const std::string& key) {
  const std::string domain = "." + key.substr(0, key.find('/'));
  const bool is_role = key.starts_with(kRolePrefix) && key != kControlPlaneKey && !key.ends_with("/worker");
  return !is_role && key.find('/') != std::string::npos &&
         (domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io"));
}

const doc::Value& NodeNamed(const Discovery& discovery, const std::string& name) {
  static const doc::Value none;
  const auto& nodes = discovery.found.cluster->nodes;
  return nodes.contains(name) ? nodes.at(name) : none;
}

std::string KubeletOf(const Discovery& discovery, const std::string& name) {
  const auto found = discovery.found.hosts.find(name);
  if (found == discovery.found.hosts.end() || found->second.Find(model::kKubelet) == nullptr) return "";
  auto flags = found->second.Find(model::kKubelet)->flags;
  for (const char* flag :
       {"node-labels", "register-with-taints", "hostname-override", "node-ip", "provider-id"})
    flags.erase(flag);
  doc::Value config = found->second.kubelet_config;
  config.Erase("providerID");
  const doc::Value all = doc::Array({doc::Encode(flags), config, found->second.other_static_pods.empty()});
  return Anonymous(doc::ToJson(all), name, discovery.hosts.at(name));
}

Pool PoolFor(const Discovery& discovery, const std::string& name) {
  const doc::Value& node = NodeNamed(discovery, name);
  const auto found = discovery.found.hosts.find(name);
  const bool seen = found != discovery.found.hosts.end();
  const bool serves = seen ? found->second.Find(model::kApiServer) != nullptr
                           : !node["metadata"]["labels"][kControlPlaneKey].is_null();
  const std::vector<IpAddress>& addresses = discovery.hosts.at(name).addresses;
  const bool is_member =
      node.is_null() || (seen && found->second.Find(model::kEtcd) != nullptr) ||
      (!addresses.empty() && discovery.found.cluster->Etcd().MemberAt({.addresses = addresses}) != nullptr);
  Pool pool{.kubelet = KubeletOf(discovery, name)};
  bool works = !node.is_null();
  for (const doc::Value& taint : node["spec"]["taints"].list()) {
    const std::string& key = taint["key"].text();
    works &= !serves || key != kControlPlaneKey;
    if (!IsKubernetesOwn(key))
      pool.taints.push_back(spec::Taint{key, taint["value"].text(), taint["effect"].text()}.ToString());
  }
  std::ranges::sort(pool.taints);
  if (serves) pool.roles.push_back(Role::kControlPlane);
  if (is_member) pool.roles.push_back(Role::kEtcd);
  if (works) pool.roles.push_back(Role::kWorker);
  const auto version = model::VersionIn(node["status"]["nodeInfo"]["kubeletVersion"].text());
  if (version &&
      version->minor < model::VersionIn(discovery.found.cluster->version).value_or(Version()).minor)
    pool.held = version;
  return pool;
}

std::map<std::string, Pool> FormPools(const Discovery& discovery) {
  std::map<std::string, Pool> pools;
  for (const auto& entry : discovery.hosts) {
    const Pool wanted = PoolFor(discovery, entry.first);
    const std::string stem = wanted.roles.front() == Role::kControlPlane ? "control"
                             : wanted.roles.front() == Role::kEtcd       ? "etcd"
                                                                         : "workers";
    for (int number = 1;; ++number) {
      Pool& pool = pools.try_emplace(number == 1 ? stem : fmt::format("{}-kind-{}", stem, number), wanted)
                       .first->second;
      if (std::tie(pool.roles, pool.taints, pool.held) != std::tie(wanted.roles, wanted.taints, wanted.held))
        continue;
      if (pool.kubelet.empty()) pool.kubelet = wanted.kubelet;
      if (!wanted.kubelet.empty() && pool.kubelet != wanted.kubelet) continue;
      pool.hosts.push_back(entry.first);
      break;
    }
  }
  return pools;
}

doc::Value HostEntry(const Discovery& discovery, const std::string& name) {
  const model::DiscoveredHost& host = discovery.hosts.at(name);
  const doc::Value addresses = doc::Encode(host.addresses);
  doc::Value entry = doc::Object({{"name", name},
                                  {"address", host.addresses.empty()       ? Gap("the address of " + name)
                                              : host.addresses.size() == 1 ? addresses.list()[0]
                                                                           : addresses}});
  if (!host.ssh_address.empty() &&
      (host.addresses.empty() || host.ssh_address != host.addresses[0].ToString()))
    entry.Set("sshAddress", host.ssh_address);
  for (const auto& [key, value] : NodeNamed(discovery, name)["metadata"]["labels"].map()) {
    // Slipway gives the labels of its own roles no value.
    if (!IsKubernetesOwn(key) || (key.starts_with(kRolePrefix) && !value.text().empty()))
      entry.Member("labels").Set(key, value);
  }
  return entry;
}

// For `pool`, or for the cluster if that is empty.
void DescribeKubelet(Conversion& conversion, const std::string& name, const InheritedHost& host,
                     const std::string& pool) {
  MapConfig(conversion, FromValue(host.kubelet_config, {name}), "kubelet", model::kKubelet, pool);
  DescribeProgram(conversion, name, model::kKubelet, *host.Find(model::kKubelet), pool);
  if (host.other_static_pods.empty()) return;
  conversion.Map(
      {"the static pods " + Join(host.other_static_pods, ", "), {name}},
      fmt::format("{}{}.staticPodPath", pool.empty() ? "" : "pools." + pool + ".", spec::kKubeletConfig.path),
      host.static_pod_folder, "Your other static pods are there, and stay yours.");
}

}  // namespace

void DescribePools(Conversion& conversion, const Discovery& discovery) {
  const std::map<std::string, Pool> pools = FormPools(discovery);
  std::set<std::string> kubelets;
  for (const auto& [name, pool] : pools) {
    if (!pool.kubelet.empty()) kubelets.insert(pool.kubelet);
  }
  const bool alike = kubelets.size() == 1;
  bool described = false;
  std::set<std::map<std::string, std::string>> runtimes;
  for (const auto& [name, pool] : pools) {
    const std::string key = "pools." + name;
    conversion.Fill(key + ".roles", doc::Encode(pool.roles));
    if (!pool.taints.empty()) conversion.Fill(key + ".taints", pool.taints);
    if (pool.held) conversion.Fill(key + ".kubernetes.version", pool.held->ToString());
    described &= alike;
    for (const std::string& host : pool.hosts) {
      conversion.MapItem({"the host", {host}}, key + ".hosts", HostEntry(discovery, host));
      const auto found = discovery.found.hosts.find(host);
      if (found == discovery.found.hosts.end() || found->second.Find(model::kKubelet) == nullptr) continue;
      if (runtimes.insert(found->second.runtime).second) DescribeRuntime(conversion, host, found->second);
      if (!std::exchange(described, true))
        DescribeKubelet(conversion, host, found->second, alike ? "" : name);
    }
  }
}

}  // namespace slipway::imports
