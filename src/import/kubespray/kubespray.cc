// A Kubespray inventory.
#include <array>
#include <filesystem>

#include "base/text.h"
#include "import/ansible/files.h"
#include "import/formats.h"
#include "import/kubespray/parts.h"

namespace slipway::imports {
namespace kubespray {
namespace {

using ansible::Inventory;

struct ImpliedGroup {
  std::string_view name;
  std::string_view from;
};

// Kubespray adds hosts to these as it starts, so their group_vars apply though no file lists the hosts.
constexpr auto kImpliedGroups = std::to_array<ImpliedGroup>({
    {"kube_control_plane", "kube-master"},
    {"kube_node", "kube-node"},
    {"calico_rr", "calico-rr"},
    {"k8s_cluster", "k8s-cluster kube_control_plane kube_node calico_rr"},
});

Status AddImpliedGroups(Inventory& inventory) {
  for (const ImpliedGroup& implied : kImpliedGroups) {
    TRY_ASSIGN(const size_t group, inventory.AddGroup(implied.name, {}));
    for (const std::string& from : Words(implied.from)) {
      for (ansible::Host& host : inventory.hosts) {
        if (inventory.IsIn(host, from)) host.parents.emplace(group, host.place);
      }
    }
    TRY(inventory.Link());
  }
  return {};
}

Result<Inventory> Read(const std::string& path) {
  // Kubespray keeps keys and kubeconfigs there, and its ansible.cfg passes over them.
  TRY_ASSIGN(Inventory inventory, ansible::ReadHosts(path, {"artifacts", "credentials", ".creds", ".gpg"}));
  const bool has_groups =
      std::ranges::any_of(Words("kube_control_plane kube-master kube_node kube-node etcd"),
                          [&](const std::string& name) { return inventory.FindGroup(name).has_value(); });
  TRY(AddImpliedGroups(inventory));
  if (std::ranges::none_of(inventory.hosts,
                           [&](const auto& host) { return inventory.IsIn(host, "kube_control_plane"); })) {
    TRY(inventory.AddHost(kMissingHost, *inventory.FindGroup("kube_control_plane"), {}));
    TRY(inventory.Link());
    TRY(AddImpliedGroups(inventory));
  }
  TRY(ansible::ReadVariableFiles(inventory));
  if (!has_groups && inventory.groups[*inventory.FindGroup("k8s_cluster")].file_layers.empty()) {
    return Refused(
        "{}: this is no Kubespray inventory: it has none of the groups kube_control_plane, kube_node and "
        "etcd",
        path);
  }
  return inventory;
}

// Kubespray's cluster_name is also the DNS domain, and is seldom changed.
void MapName(const Mapper& nodes, const Inventory& inventory) {
  const Variable name = nodes.Get("cluster_name");
  if (name.usable() && name.text() != "cluster.local") return nodes.Set(name, "name", AsLabel(name.text()));
  std::error_code ignored;
  const std::string folder =
      AsLabel(std::filesystem::canonical(inventory.folder, ignored).filename().string());
  nodes.Fill("name", folder.empty() ? Gap("the cluster's name") : folder, "After the inventory's folder");
}

void MapCloudProvider(const Mapper& nodes) {
  constexpr std::string_view kKey = "kubernetes.cloudProvider";
  const Variable provider = nodes.Get("cloud_provider");
  if (provider.empty()) return;
  if (provider.text() == "external") return nodes.Set(provider, kKey, "external");
  nodes.Fill(kKey, Gap("external if you install a cloud controller, or else none"));
  if (provider.known()) nodes.Unsupported(provider, "Kubernetes has no built-in cloud providers any more");
}

}  // namespace
}  // namespace kubespray

Result<Imported> ImportKubespray(const std::string& path) {
  using namespace kubespray;
  TRY_ASSIGN(const ansible::Inventory inventory, Read(path));
  Conversion conversion("the Kubespray inventory " + path);
  Ledger ledger(inventory);
  const std::vector<Pool> pools = FormPools(inventory, ledger);
  const Mapper all(conversion, ledger, HostsWith(pools, "control-plane etcd worker"));
  const Mapper nodes = all.For(HostsWith(pools, "control-plane worker"));
  const Mapper control = all.For(HostsWith(pools, "control-plane"));

  MapName(nodes, inventory);
  MapVersion(nodes, inventory);
  MapCloudProvider(nodes);
  MapHosts(all, pools, MapNetwork(nodes));
  MapSsh(all, inventory);
  MapEtcd(all.For(HostsWith(pools, "etcd")));
  MapControlPlane(control);
  MapApiAccess(control);
  MapNodes(nodes, pools);
  MapAddons(control);
  ReportGroups(conversion, inventory, pools);
  return ledger.Finish(conversion, all.hosts());
}

}  // namespace slipway::imports
