// Typhoon, and terraform-render-bootstrap, which makes its certificates and manifests.
#include "import/terraform/typhoon.h"

#include "base/address.h"
#include "base/text.h"
#include "import/formats.h"
#include "import/terraform/parts.h"
#include "import/terraform/tool.h"

namespace slipway::imports {
namespace terraform {
namespace {

using Platform = TyphoonModule::Platform;

constexpr PassedOver kRepeatedByPools[] = {
    {"cluster_name service_cidr cluster_domain_suffix cloud_provider kube_dns_service_ip",
     KeyStatus::kObsolete, "a pool has the cluster's"},
};

// Defaults that cannot change later, and that the releases disagree on.
struct Defaults {
  const char* networking;
  const char* pods;
  const char* services;
  int port;
  int public_port;
  std::string comment;
};

Defaults DefaultsOf(const TyphoonModule& module) {
  const auto since = [&](int minor, int patch) { return module.release >= Version{1, minor, patch}; };
  const bool bootstrap = module.platform == Platform::kBootstrap;
  const bool google = module.platform == Platform::kGoogle;
  const bool late_calico = module.platform == Platform::kAzure || module.platform == Platform::kDigitalOcean;
  const bool calico = late_calico ? since(16, 2) : since(7, 5);
  return {.networking = bootstrap      ? (since(32, 0) ? "cilium" : "flannel")
                        : since(23, 4) ? "cilium"
                        : calico       ? "calico"
                                       : "flannel",
          .pods = since(32, 0) ? "10.20.0.0/14" : "10.2.0.0/16",
          .services = bootstrap ? "10.3.0.0/24" : "10.3.0.0/16",
          .port = (google ? since(15, 1) : since(10, 5)) ? 6443 : 443,
          .public_port = (google ? since(33, 2) : since(10, 5)) ? 6443 : 443,
          .comment =
              module.release_is_named
                  ? fmt::format("The default of Typhoon v{}.", module.release.ToString())
                  : "The module's default has changed over the years. Check this one against your cluster."};
}

void MapApi(Conversion& conversion, Arguments& cluster, const Argument& name, const Defaults& defaults) {
  constexpr std::string_view kEndpoint = "apiServer.endpoint";
  const Argument port = cluster.Take("apiserver_port", Type::kNumber, defaults.port);
  port.ToOrGap("apiServer.port", "the API's port",
               defaults.port == 443 ? "The module listened on 443 until June 2018." : "");
  const auto own_port = static_cast<int>(port.value().integer());
  const Argument public_port =
      cluster.Take("external_apiserver_port", Type::kNumber, port.given() ? own_port : defaults.public_port);
  const auto outer_port = public_port.known() ? static_cast<int>(public_port.value().integer()) : own_port;
  const auto endpoint = [&](const Argument& from, const HostPort& server) {
    from.To(kEndpoint, server.port == own_port || server.port == 0 ? server.host : server.ToString());
    public_port.Used(kEndpoint);
  };

  const Argument servers = cluster.Take("api_servers", Type::kTexts);
  const Argument domain = cluster.Take("k8s_domain_name", Type::kText);
  const Argument zone = cluster.Take("dns_zone", Type::kText);
  for (const std::string& text : servers.value().texts()) {
    const std::optional<HostPort> server = ServerOf(text, outer_port);
    if (!server) {
      servers.Unsupported("one of them is not a name, an address or a URL");
    } else if (conversion.Get(kEndpoint).is_null()) {
      endpoint(servers, *server);
    } else {
      servers.ToItem("apiServer.names", server->host);
    }
  }
  if (domain.has_text()) {
    endpoint(domain, {domain.text(), outer_port});
  } else if (zone.has_text() && name.has_text()) {
    endpoint(zone, {name.text() + "." + zone.text(), outer_port});
  } else if (servers.unreadable() || domain.unreadable() || zone.given()) {
    zone.Unsupported("the endpoint is the cluster's name in this zone, and the name is not known");
    conversion.Fill(kEndpoint, Gap("the name at which clients reach the API"));
  }
  cluster.Take("service_account_issuer", Type::kText).To("apiServer.serviceAccount.issuer");
}

// Whether the module leaves the pod network to its user.
bool MapComponents(Arguments& cluster, const std::string& plugin) {
  const Argument components = cluster.Take("components", Type::kMap);
  const Argument all = components.Member("enable", Type::kFlag);
  const Argument old_switch = cluster.Take("install_container_networking", Type::kFlag);
  bool left_out = false;
  const auto network = [&](const Argument& enable) {
    if (enable.value() != false) return enable.Obsolete("it is installed by default");
    left_out = true;
    enable.To("network.plugin", "none",
              "install the pod network as before, or name one here and Slipway will");
  };
  network(all);
  network(old_switch);
  for (const std::string_view name : {"cilium", "calico", "flannel", "coredns", "kube_proxy"}) {
    const Argument component = components.Member(name, Type::kMap);
    const Argument enable = component.Member("enable", Type::kFlag);
    component.RefuseMembersBut("enable");
    if (name == plugin) {
      network(enable);
    } else if (name != "coredns" && name != "kube_proxy") {
      enable.Obsolete("it is not the cluster's pod network");
    } else if (enable.flag()) {
      enable.Obsolete("it is installed by default");
    } else {
      enable.Unsupported("Slipway always runs CoreDNS and kube-proxy");
    }
  }
  components.RefuseMembersBut("enable cilium calico flannel coredns kube_proxy");
  return left_out;
}

void MapNetwork(Conversion& conversion, Arguments& cluster, const Defaults& defaults) {
  const Argument plugin = cluster.Take("networking", Type::kText, defaults.networking);
  if (!MapComponents(cluster, plugin.text()))
    plugin.ToOrGap("network.plugin", "the pod network", defaults.comment);
  cluster.Take("pod_cidr", Type::kText, defaults.pods)
      .ToOrGap("network.pods", "the range of pods", defaults.comment);
  cluster.Take("service_cidr", Type::kText, defaults.services)
      .ToOrGap("network.services", "the range of Services");
  for (const std::string_view name : {"cluster_domain_suffix", "cluster_dns_fqdn"}) {
    if (const Argument domain = cluster.Take(name, Type::kText); domain.given())
      domain.ToOrGap("network.dnsDomain", "the domain of Services");
  }
  cluster.Take("kube_dns_service_ip", Type::kText).To("network.dnsAddress");
  const Argument mtu = cluster.Take("network_mtu", Type::kNumber);
  const bool tunnels_alike = cluster.Peek("network_encapsulation") == "vxlan";
  if (conversion.Get("network.plugin") != "calico") {
    mtu.Obsolete("Typhoon gave it only to Calico");
  } else if (tunnels_alike) {
    mtu.To("network.mtu");
  } else if (mtu.value().integer() > 0) {
    mtu.To("network.mtu", mtu.value().integer() - 30,
           "30 less, since VXLAN's header is that much longer than IP-in-IP's");
  }
}

void MapImages(Arguments& cluster) {
  for (const Argument& image : cluster.Take("container_images", Type::kMap).Members(Type::kText)) {
    const std::string reference = image.text().substr(0, image.text().find('@'));
    const std::string tag = reference.substr(reference.rfind(':') + 1);
    if (image.name() == "hyperkube" || image.name() == "kube_apiserver") {
      MapKubernetesVersion(image, tag);
    } else if (image.name() == "etcd" && image.has_text()) {
      image.To("etcd.version", tag.substr(tag.starts_with('v') ? 1 : 0));
    } else if (image.name() == "coredns") {
      image.To("artifacts.images.coredns");
    } else if (image.name().starts_with("kube_")) {
      image.Obsolete("it runs as a program of kubernetes.version, and uses no image");
    } else if (image.name().starts_with("kubedns") || image.name().ends_with("_checkpointer") ||
               image.name() == "etcd_operator") {
      image.Obsolete("it is gone upstream");
    } else {
      image.Unsupported("an add-on has its chart's images, unless its `values` name others");
    }
  }
}

void MapOwnCa(Conversion& conversion, Arguments& cluster) {
  const Argument certificate = cluster.Take("ca_certificate", Type::kText);
  const Argument key = cluster.Take("ca_private_key", Type::kSecret);
  if (!certificate.has_text() && !certificate.unreadable()) return;
  certificate.ToOrGap("pki.ca.certificate", "the CA's certificate, such as {file: ca.crt}");
  conversion.Fill("pki.ca.key", SecretFrom("CA_PRIVATE_KEY"));
  key.Used("pki.ca.key", "set CA_PRIVATE_KEY to it");
}

void MapSshKey(Conversion& conversion, Arguments& module, bool is_pool) {
  constexpr std::string_view kKey = "access.admins.core";
  const Argument key = module.Take("ssh_authorized_key", Type::kText);
  if (!is_pool) return key.To(kKey);
  if (conversion.Get(kKey) == key.value()) return key.Used(kKey);
  key.Unsupported("a key of access.admins opens every host, and this one opened only a pool's");
}

void Convert(Conversion& conversion, Arguments& cluster, std::vector<Arguments>& pools) {
  const TyphoonModule module = IdentifyTyphoon(cluster, pools);
  const Defaults defaults = DefaultsOf(module);
  const Argument name = cluster.Take("cluster_name", Type::kText);
  name.ToOrGap("name", "the cluster's name");
  Arguments& first = cluster.variables().empty() && !pools.empty() ? pools[0] : cluster;
  if (module.release_is_named) {
    // Only the release is read from it, since a Git URL may have a login.
    MapKubernetesVersion(first.Take(first.Has("version") ? "version" : "source", Type::kSecret),
                         module.release.ToString());
  }
  MapImages(cluster);

  MapTyphoonMachines(conversion, module, cluster, pools);
  MapApi(conversion, cluster, name, defaults);
  MapNetwork(conversion, cluster, defaults);
  MapOwnCa(conversion, cluster);
  const Argument provider = cluster.Take("cloud_provider", Type::kText);
  const std::string platform_cloud = conversion.Get("machines.boot.cloud").text();
  MapCloudProvider(conversion, provider, platform_cloud.empty() ? provider.text() : platform_cloud);
  MapSshKey(conversion, cluster, false);
  FillKubernetesDefaults(conversion);
  cluster.PassOver(TyphoonPassesOver());
  for (Arguments& pool : pools) {
    MapSshKey(conversion, pool, true);
    pool.PassOver(kRepeatedByPools);
    pool.PassOver(TyphoonPassesOver());
  }
}

constexpr Tool kTyphoon{
    .name = "Typhoon",
    .sources =
        "container-linux/kubernetes flatcar-linux/kubernetes fedora-coreos/kubernetes "
        "fedora-atomic/kubernetes "
        "terraform-render-boot bootkube-terraform",
    .variables =
        "api_servers etcd_servers k8s_domain_name controller_count ssh_authorized_key ssh_fingerprints",
    .pool_source = "/kubernetes/worker",
    .pool_variable = "kubeconfig",
    .convert = Convert};

}  // namespace

std::optional<HostPort> ServerOf(std::string_view server, int port) {
  if (const size_t scheme = server.find("://"); scheme != std::string_view::npos)
    server.remove_prefix(scheme + 3);
  const auto parsed = HostPort::Parse(server.substr(0, server.find('/')), port);
  return parsed.ok() ? std::optional(*parsed) : std::nullopt;
}

}  // namespace terraform

Result<Imported> ImportTyphoon(const std::string& path) {
  return terraform::Import(terraform::kTyphoon, path);
}

}  // namespace slipway::imports
