// fnkr/hcloud-k8s, which makes servers on Hetzner Cloud and runs kubeadm on them.
#include <algorithm>
#include <map>

#include "base/address.h"
#include "base/text.h"
#include "import/formats.h"
#include "import/terraform/parts.h"
#include "import/terraform/tool.h"

namespace slipway::imports {
namespace terraform {
namespace {

constexpr PassedOver kPassedOver[] = {
    {"k8s_version_label_key cluster_label_key role_label_key role_label_control role_label_worker "
     "initializer_label_key initializer_label_value status_label_key status_label_up cluster_node_label_name "
     "cluster_node_role_label_key",
     KeyStatus::kObsolete, "Slipway finds its servers by labels of its own"},
    {"cluster_placement_group_type", KeyStatus::kObsolete, "Hetzner has only the type spread"},
};

// The tool gives half of the pod range to the control plane and half to the workers, as 256 blocks each.
constexpr int kBlockBits = 9;

std::string Hetzner(std::string_view key) { return fmt::format("machines.hetzner.{}", key); }

// The tool makes one server or load balancer for each type, at the location in the same place of another
// list.
struct Placed {
  Argument types;
  Argument locations;

  size_t size() const { return types.value().list().size(); }
  const doc::Value& TypeOf(size_t index) const { return types.value().list()[index]; }
  doc::Value LocationOf(size_t index, const std::string& name) const {
    const auto& all = locations.value().list();
    return index < all.size() ? all[index] : Gap("the location of " + name);
  }
};

Placed TakePlaced(Arguments& arguments, std::string_view kind, const char* type, size_t count) {
  const std::vector<std::string> locations = {"nbg1", "fsn1", "hel1"};
  return {
      arguments.Take(fmt::format("cluster_{}_types", kind), Type::kTexts,
                     std::vector<std::string>(count, type)),
      arguments.Take(fmt::format("cluster_{}_locations", kind), Type::kTexts,
                     std::vector(locations.begin(), locations.begin() + static_cast<std::ptrdiff_t>(count)))};
}

// The distinct locations, if each has as many servers as the others: Slipway would then place them the same.
std::optional<std::vector<std::string>> EvenSpread(const Placed& servers) {
  const std::vector<std::string> all = servers.locations.value().texts();
  if (all.size() < servers.size()) return std::nullopt;
  std::vector<std::string> distinct;
  std::map<std::string, size_t> counts;
  for (size_t i = 0; i < servers.size(); ++i) {
    if (++counts[all[i]] == 1) distinct.push_back(all[i]);
  }
  const bool even =
      std::ranges::all_of(counts, [&](const auto& one) { return one.second == counts.begin()->second; });
  return even ? std::optional(distinct) : std::nullopt;
}

void MapPool(Conversion& conversion, const Placed& servers, const std::string& name) {
  const std::string pool = "pools." + name;
  if (servers.types.unreadable()) {
    conversion.Fill(pool + ".count", Gap("how many servers the pool has"));
    conversion.Fill(pool + ".type", Gap("the type of the pool's servers"));
    std::vector<std::string> distinct = servers.locations.value().texts();
    std::ranges::sort(distinct);
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    return servers.locations.To(pool + ".locations",
                                distinct.empty() ? Gap("a list of locations") : doc::Value(distinct));
  }
  const auto& types = servers.types.value().list();
  const bool one_type = std::ranges::count(types, types[0]) == std::ssize(types);
  if (one_type) {
    const bool withdrawn = types[0].text() == "cx21";
    servers.types.To(pool + ".type", types[0],
                     withdrawn ? "Hetzner has withdrawn cx21: choose another type, such as cpx22" : "");
  }
  if (const auto spread = EvenSpread(servers); spread && one_type) {
    servers.types.To(pool + ".count", servers.size());
    return servers.locations.To(pool + ".locations", *spread);
  }
  doc::Value hosts;
  for (size_t i = 0; i < servers.size(); ++i) {
    const std::string host_name = fmt::format("{}-{}", name, i + 1);
    doc::Value host = doc::Object({{"name", host_name}, {"location", servers.LocationOf(i, host_name)}});
    if (!one_type) host.Set("type", servers.TypeOf(i));
    hosts.Append(std::move(host));
  }
  servers.types.To(pool + ".hosts", std::move(hosts));
  servers.locations.Used(pool + ".hosts");
}

void MapServers(Conversion& conversion, Arguments& arguments) {
  const Placed control = TakePlaced(arguments, "controlnode", "cx21", 3);
  const Placed workers = TakePlaced(arguments, "workernode", "cx21", 3);
  if (workers.types.known() && workers.size() == 0) {
    workers.types.To("pools.control.roles", doc::Array({"control-plane", "etcd", "worker"}),
                     "with no workers, the control plane runs the workloads");
  }
  conversion.Fill("pools.control.roles", doc::Array({"control-plane", "etcd"}));
  if (control.types.known() && control.size() == 0) {
    control.types.Unsupported("a cluster needs a control plane");
    conversion.Fill("pools.control.hosts", Gap("a list of hosts, each with a name, a type and a location"));
  } else {
    MapPool(conversion, control, "control");
  }
  if (workers.types.unreadable() || workers.size() > 0) {
    conversion.Fill("pools.workers.roles", doc::Array({"worker"}));
    MapPool(conversion, workers, "workers");
  }
  arguments.Take("cluster_authorized_ssh_keys", Type::kTexts)
      .ToOrGap(Hetzner("sshKeys"), "a list of the names of SSH keys in the project");
  arguments.Take("cluster_domain", Type::kText).To(Hetzner("domain"));
  arguments.Take("cluster_node_image", Type::kText).To(Hetzner("image"));
  const Argument groups = arguments.Take("cluster_use_placement_group", Type::kFlag, true);
  groups.To(Hetzner("placementGroups"));
  const Argument existing = arguments.Take("cluster_existing_placement_group_name", Type::kText);
  if (groups.value() != false) existing.To(Hetzner("existingPlacementGroup"));
}

void MapBalancers(Conversion& conversion, const Placed& balancers, const std::string& key,
                  std::string_view prefix, const Argument* private_only) {
  if (balancers.types.unreadable()) {
    balancers.locations.Unsupported("the types, which say how many there are, cannot be read");
    return conversion.Fill(key, Gap("a list of load balancers, each with a name, a type and a location"));
  }
  if (balancers.size() == 0) return;
  doc::Value list;
  for (size_t i = 0; i < balancers.size(); ++i) {
    const std::string name = fmt::format("{}-{}", prefix, i + 1);
    doc::Value balancer = doc::Object(
        {{"name", name}, {"type", balancers.TypeOf(i)}, {"location", balancers.LocationOf(i, name)}});
    if (private_only != nullptr && private_only->unreadable())
      balancer.Set("public", Gap("whether the internet may reach " + name));
    if (private_only != nullptr && private_only->flag()) balancer.Set("public", false);
    list.Append(std::move(balancer));
  }
  balancers.types.To(key, std::move(list));
  balancers.locations.Used(key);
  if (private_only != nullptr) private_only->Used(key);
}

void MapNetwork(Conversion& conversion, Arguments& arguments, const Argument& controller) {
  const Argument existing = arguments.Take("cluster_existing_network_name", Type::kText);
  if (existing.unreadable()) conversion.Fill(Hetzner("network.existing"), Gap("the name of the network"));
  existing.To(Hetzner("network.existing"));
  arguments.Take("cluster_network_zone", Type::kText, "eu-central")
      .ToOrGap(Hetzner("network.zone"), "the network zone");
  const auto range = [&](std::string_view suffix, const char* fallback, const std::string& key,
                         std::string_view what) {
    const Argument argument =
        arguments.Take(fmt::format("cluster_network_ip_range{}", suffix), Type::kText, fallback);
    argument.ToOrGap(key, fmt::format("the range of {}", what));
    return argument.text();
  };
  const auto whole = IpRange::Parse(range("", "10.8.0.0/14", Hetzner("network.range"), "the whole network"));
  const auto pods = IpRange::Parse(range("_pod", "10.10.0.0/15", "network.pods", "pods"));
  range("_service", "10.9.0.0/16", "network.services", "Services");
  range("_controlnode", "10.8.10.0/24", Hetzner("network.subnets.control"), "the control plane");
  range("_workernode", "10.8.11.0/24", Hetzner("network.subnets.workers"), "the workers");
  range("_controllb", "10.8.2.0/24", Hetzner("network.subnets.apiLoadBalancers"), "the API's load balancers");
  range("_workerlb", "10.8.3.0/24", Hetzner("network.subnets.ingressLoadBalancers"),
        "the load balancers of ingress");
  if (pods.ok() && !controller.flag() && pods->prefix() + kBlockBits != 24) {
    conversion.Fill("network.nodePrefix", pods->prefix() + kBlockBits,
                    "With no cloud controller, hcloud-k8s cuts the pod range into 512 blocks.");
  }

  const Argument cni = arguments.Take("cluster_cni", Type::kText, "cilium-wireguard");
  if (cni.text() == "cilium" || cni.text() == "cilium-wireguard") {
    cni.To("network.plugin", "cilium");
    if (cni.text() != "cilium") cni.To("network.encryption", "wireguard");
    if (whole.ok() && pods.ok() && whole->prefix() <= pods->prefix() && whole->Contains(pods->first()))
      cni.To("network.routing", "direct");
  } else if (cni.known() && !cni.has_text()) {
    cni.To("network.plugin", "none");
  } else {
    cni.Unsupported("it is not cilium, cilium-wireguard or empty");
    conversion.Fill("network.plugin", Gap("the pod network, such as cilium"));
  }
}

void MapAddons(Conversion& conversion, Arguments& arguments, const Argument& controller) {
  const Argument ingress = arguments.Take("cluster_ingress", Type::kText, "nginx");
  if (ingress.text() == "nginx") {
    ingress.To("addons.ingressNginx", true,
               "ingress-nginx is retired, and gets no security fixes; traefik can take its place");
  } else if (ingress.has_text()) {
    ingress.Unsupported("it is neither nginx nor empty");
  }
  const auto addon = [](const Argument& wanted, std::string_view name) {
    if (!wanted.flag())
      return wanted.Obsolete(fmt::format("the add-on {} is off unless the file names it", name));
    wanted.To(fmt::format("addons.{}", name), true);
  };
  addon(controller, "hcloudCcm");
  addon(arguments.Take("install_hcloud_csi", Type::kFlag), "hcloudCsi");
  addon(arguments.Take("install_cert_manager", Type::kFlag), "certManager");
  addon(arguments.Take("install_ceph_client", Type::kFlag), "cephClient");
  addon(arguments.Take("install_reloader", Type::kFlag), "reloader");
  if (controller.flag()) controller.To("kubernetes.cloudProvider", "external");
  if (controller.unreadable())
    conversion.Fill("kubernetes.cloudProvider", Gap("external, with the add-on hcloudCcm, or else none"));
}

void MapMirrors(Conversion& conversion, Arguments& arguments) {
  for (const Argument& registry : arguments.Take("registry_mirrors", Type::kMap).Members(Type::kList)) {
    const std::vector<Argument> urls = registry.Members(Type::kUrl);
    const std::string itself =
        "https://" + (registry.name() == "docker.io" ? "registry-1.docker.io" : registry.name());
    for (const Argument& url : urls) {
      if (&url == &urls.back() && url.text() == itself) {
        url.Obsolete("the registry itself is tried last without being listed");
      } else {
        MapMirror(conversion, url, registry.name());
      }
    }
    if (urls.empty()) registry.Obsolete("it is empty");
  }
}

void Convert(Conversion& conversion, Arguments& arguments, std::vector<Arguments>& /*pools*/) {
  arguments.Take("cluster_name", Type::kText, "testkube").ToOrGap("name", "the cluster's name");
  const Argument version = arguments.Take("k8s_version", Type::kText);
  MapKubernetesVersion(version, version.text());
  conversion.Fill("machines.provider", "hetzner", "The API token comes from HCLOUD_TOKEN.");
  arguments.Take("hcloud_token", Type::kSecret).Used("machines.provider", "set HCLOUD_TOKEN to it");

  MapServers(conversion, arguments);
  const Argument private_only = arguments.Take("cluster_controllb_disable_public_network", Type::kFlag);
  MapBalancers(conversion, TakePlaced(arguments, "controllb", "lb11", 3), Hetzner("apiLoadBalancers"), "api",
               &private_only);
  MapBalancers(conversion, TakePlaced(arguments, "workerlb", "lb11", 2), Hetzner("ingressLoadBalancers"),
               "ingress", nullptr);
  const Argument controller = arguments.Take("install_hcloud_ccm", Type::kFlag);
  MapNetwork(conversion, arguments, controller);
  MapAddons(conversion, arguments, controller);
  MapMirrors(conversion, arguments);
  FillKubernetesDefaults(conversion);
  arguments.PassOver(kPassedOver);
}

constexpr Tool kHcloudK8s{
    .name = "hcloud-k8s",
    .sources = "hcloud-k8s",
    .variables = "cluster_authorized_ssh_keys cluster_controlnode_types cluster_workernode_types",
    .convert = Convert};

}  // namespace
}  // namespace terraform

Result<Imported> ImportHcloudK8s(const std::string& path) {
  return terraform::Import(terraform::kHcloudK8s, path);
}

}  // namespace slipway::imports
