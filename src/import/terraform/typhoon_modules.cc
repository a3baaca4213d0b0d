// Typhoon's modules, from 2017 on: how each is told from the others, and their variables that set nothing.
#include "base/text.h"
#include "import/terraform/typhoon.h"

namespace slipway::imports::terraform {
namespace {

using Platform = TyphoonModule::Platform;

constexpr PassedOver kPassedOver[] = {
    {"asset_dir output_path", KeyStatus::kObsolete,
     "a cluster keeps its own keys; `slipway render --out DIR --assets` writes such a folder"},
    {"experimental_self_hosted_etcd kube_etcd_service_ip kube_bootstrap_etcd_service_ip",
     KeyStatus::kObsolete, "self-hosted etcd was dropped in 2017; here etcd is a service of its hosts"},
    {"ca_key_alg", KeyStatus::kObsolete, "the algorithm is read from the key"},
    {"kube_apiserver_service_ip", KeyStatus::kObsolete,
     "the API always has the first address of the Services' range"},
    {"trusted_certs_dir", KeyStatus::kObsolete, "the components run on the host, and trust what it does"},
    {"enable_reporting", KeyStatus::kObsolete, "Typhoon dropped it with Calico; Slipway reports nothing"},
    {"enable_aggregation", KeyStatus::kObsolete, "the aggregation layer is always on"},
    {"network_ip_autodetection_method", KeyStatus::kObsolete,
     "a node uses the address that the file gives its host"},
    {"daemonset_tolerations", KeyStatus::kObsolete,
     "kube-proxy is a unit, and a pod network tolerates every taint"},
    {"network_encapsulation", KeyStatus::kObsolete,
     "every pod network uses VXLAN unless network.routing is direct"},
    {"kubeconfig kubeconfig_ca_cert kubeconfig_kubelet_cert kubeconfig_kubelet_key kubeconfig_server",
     KeyStatus::kObsolete, "each host makes its own keys, and has them signed"},
    {"arch controller_arch worker_arch", KeyStatus::kObsolete,
     "each host gets the programs of its own architecture"},
    {"controller_snippets worker_snippets snippets controller_clc_snippets worker_clc_snippets clc_snippets "
     "controller_networkds worker_networkds",
     KeyStatus::kUnsupported, "snippets are not translated; list their files and units under the pool"},
    {"matchbox_http_endpoint mac controller_macs worker_macs cached_install install_disk download_protocol "
     "kernel_args oem_type container_linux_oem atomic_assets_endpoint",
     KeyStatus::kUnsupported, "Slipway does not boot machines from the network or install their system"},
    {"os_image os_channel os_version os_stream image container_linux_channel container_linux_version",
     KeyStatus::kUnsupported, "the system's image is up to whatever creates the machines"},
    {"region location zone controller_type worker_type machine_type instance_type vm_type disk_size "
     "disk_type "
     "disk_iops controller_disk_size controller_disk_type controller_disk_iops worker_disk_size "
     "worker_disk_type "
     "worker_disk_iops ephemeral_disk ephemeral_disk_placement worker_ephemeral_disk "
     "worker_ephemeral_disk_placement cpu_credits controller_cpu_credits worker_cpu_credits preemptible "
     "controller_preemptible worker_preemptible spot_price worker_price priority worker_priority "
     "accelerator_type accelerator_count ssh_fingerprints azure_authorized_key resource_group_name",
     KeyStatus::kUnsupported, "Slipway makes no machines in this cloud; keep it in the Terraform that does"},
    {"network vpc_id subnet_id subnet_ids security_groups security_group_id target_groups "
     "worker_target_groups "
     "backend_address_pool_id backend_address_pool_ids enable_http_lb enable_http_load_balancing "
     "enable_ipv6_load_balancing worker_public_ipv4 associate_public_ipv4_address",
     KeyStatus::kUnsupported,
     "Slipway makes no network or load balancer in this cloud; keep it in the Terraform that does"},
    {"dns_zone_id dns_zone_name dns_zone_group dns_base_zone dns_base_zone_name", KeyStatus::kUnsupported,
     "Slipway makes no DNS records; point the name in apiServer.endpoint at the control plane"},
};

struct PlatformSigns {
  Platform platform;
  std::string_view folder;
  std::string_view variables;
};

constexpr PlatformSigns kPlatforms[] = {
    {Platform::kBareMetal, "bare-metal/",
     "matchbox_http_endpoint controllers controller_names controller_domains mac"},
    {Platform::kAws, "aws/", "dns_zone_id vpc_id"},
    {Platform::kAzure, "azure/", "dns_zone_group resource_group_name"},
    {Platform::kDigitalOcean, "digital-ocean/", "ssh_fingerprints"},
    {Platform::kGoogle, "google-cloud/", "dns_zone_name dns_base_zone_name network"},
};

bool Has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

Platform PlatformOf(const Arguments& module) {
  const std::string source = module.Peek("source");
  for (const PlatformSigns& signs : kPlatforms) {
    if (Has(source, signs.folder) && Has(source, "/kubernetes")) return signs.platform;
  }
  for (const PlatformSigns& signs : kPlatforms) {
    if (module.Has(signs.variables)) return signs.platform;
  }
  if (module.Has("k8s_domain_name")) return Platform::kBareMetal;
  // DigitalOcean's is the cloud that Slipway knows nothing particular about.
  return module.Has("dns_zone controller_count worker_count") ? Platform::kDigitalOcean
                                                              : Platform::kBootstrap;
}

std::optional<Version> NamedRelease(const Arguments& module) {
  const std::string source = module.Peek("source");
  const size_t ref = source.rfind("ref=");
  const std::string named =
      ref == std::string::npos ? module.Peek("version") : Split(source.substr(ref + 4), '&')[0];
  const auto version = Version::Parse(named);
  return version.ok() ? std::optional(*version) : std::nullopt;
}

// The earliest release that takes these variables. The module's own tags end with v0.16.0, in 2019.
Version BootstrapRelease(const Arguments& module) {
  constexpr Version kFirst{1, 7, 3};
  constexpr Version kWithPort6443{1, 10, 5};
  if (const auto tag = NamedRelease(module); tag && tag->major == 0)
    return tag->minor < 13 ? kFirst : kWithPort6443;
  if (module.Has("service_account_issuer")) return {1, 32, 2};
  if (module.Has(
          "apiserver_port external_apiserver_port enable_reporting enable_aggregation network_encapsulation "
          "daemonset_tolerations components"))
    return kWithPort6443;
  // The first two were required until 2019.
  return module.Has("asset_dir output_path experimental_self_hosted_etcd ca_certificate") ? kFirst
                                                                                          : kWithPort6443;
}

// The latest release that takes these variables.
Version PlatformRelease(const Arguments& module) {
  const std::string source = module.Peek("source");
  if (module.Has("asset_dir") || Has(source, "container-linux") || Has(source, "fedora-atomic"))
    return {1, 19, 0};
  if (module.Has("network_mtu cluster_domain_suffix enable_reporting enable_aggregation")) return {1, 31, 0};
  return {1, 36, 1};
}

}  // namespace

TyphoonModule IdentifyTyphoon(const Arguments& cluster, const std::vector<Arguments>& pools) {
  const Arguments& module = cluster.variables().empty() && !pools.empty() ? pools[0] : cluster;
  const Platform platform = PlatformOf(module);
  if (platform == Platform::kBootstrap) return {.release = BootstrapRelease(module)};
  const std::string source = module.Peek("source");
  const std::optional<Version> named = NamedRelease(module);
  return {.platform = platform,
          .flatcar = Has(source, "flatcar-linux") || Has(source, "container-linux") ||
                     Has(module.Peek("os_channel") + module.Peek("os_image"), "flatcar"),
          .release = named.value_or(PlatformRelease(module)),
          .release_is_named = named.has_value()};
}

std::span<const PassedOver> TyphoonPassesOver() { return kPassedOver; }

}  // namespace slipway::imports::terraform
