// utilitywarehouse/tf_kube_ignition, which writes Ignition configs for Flatcar machines of four kinds.
#include <algorithm>

#include "base/address.h"
#include "base/text.h"
#include "import/formats.h"
#include "import/terraform/ignition_parts.h"
#include "import/terraform/parts.h"
#include "import/terraform/tool.h"

namespace slipway::imports {
namespace terraform {
namespace {

constexpr PassedOver kPassedOver[] = {
    {"cfssl_version cfssl_binary_sha512 cfssljson_binary_sha512", KeyStatus::kObsolete,
     "Slipway signs certificates itself, and downloads no cfssl"},
    {"nginx_image", KeyStatus::kObsolete, "shared keys come from a signer, so no web server hands them out"},
    {"etcd_image_url node_exporter_image_url hyperkube_image_url", KeyStatus::kObsolete,
     "it runs as a program from the artifact source, and uses no image"},
    {"control_plane_pod_cpu_limits", KeyStatus::kObsolete,
     "the control plane runs as units, and not as pods"},
    {"get_ip_command node_name_command", KeyStatus::kObsolete,
     "a host's name and address come from the file, or from the cloud's metadata"},
    {"crictl_version crictl_verification containerd_no_shim kubelet_cgroup_v2_runtime_enabled "
     "use_deprecated_docker_runtime container_linux_distribution",
     KeyStatus::kObsolete, "the module has dropped it; hosts run Flatcar with containerd and cgroup v2"},
    {"enable_container_linux_updates enable_container_linux_locksmithd ssl_s3_bucket etcd_endpoints "
     "fluentd_image_url fluentd_image_tag sumologic_url",
     KeyStatus::kObsolete, "the module has dropped it"},
    {"enable_container_linux_locksmithd_storage_node storage_node_additional_systemd_units "
     "storage_node_additional_files storage_node_volumeid",
     KeyStatus::kUnsupported, "the module has dropped its storage nodes; add a pool of workers for them"},
};

struct Kind {
  std::string_view name;  // In the module's variables.
  std::string_view pool;
  const char* role;
};

constexpr Kind kKinds[] = {{"cfssl", "ca", "ca"},
                           {"etcd", "etcd", "etcd"},
                           {"master", "control", "control-plane"},
                           {"worker", "workers", "worker"}};

// Where the module's own script looks for a volume.
doc::Value DeviceOf(const std::string& volume, std::string_view cloud) {
  if (volume.starts_with("/dev/")) return volume;
  if (cloud == "gce") return "/dev/disk/by-id/google-" + volume;
  if (!volume.starts_with("vol")) return "/dev/" + volume;
  std::string serial = volume;
  std::erase(serial, '-');
  return "/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_" + serial;
}

void MapEtcd(Conversion& conversion, Arguments& arguments, std::string_view cloud) {
  constexpr std::string_view kHosts = "pools.etcd.hosts";
  const Argument tag = arguments.Take("etcd_image_tag", Type::kText);
  if (tag.has_text()) tag.To("etcd.version", tag.text().substr(tag.text().starts_with('v') ? 1 : 0));
  const Argument folder = arguments.Take("etcd_data_dir", Type::kText, "/var/lib/etcd");
  folder.To("etcd.dataDir");

  const Argument addresses = arguments.Take("etcd_addresses", Type::kTexts);
  const Argument volumes = arguments.Take("etcd_data_volumeids", Type::kTexts);
  const auto& members = addresses.value().list();
  const std::vector<std::string> ids = volumes.value().texts();
  const bool one_device = !ids.empty() && std::ranges::count(ids, ids[0]) == std::ssize(ids);
  if (one_device) volumes.To("etcd.dataDisk", DeviceOf(ids[0], cloud), "the volumes must be blank");
  const size_t count = addresses.known() ? members.size() : ids.size();
  if (count == 0)
    return conversion.Fill(kHosts, Gap("a list of etcd's hosts, each with a name and an address"));
  doc::Value hosts;
  for (size_t i = 0; i < count; ++i) {
    doc::Value host = HostAt(fmt::format("etcd-{}", i + 1), addresses.known() ? members[i] : doc::Value());
    if (!one_device && i < ids.size()) {
      host.Member("disks").Append(
          doc::Object({{"device", DeviceOf(ids[i], cloud)}, {"folder", folder.ValueOrGap("etcd's folder")}}));
    }
    hosts.Append(std::move(host));
  }
  addresses.To(kHosts, std::move(hosts));
  if (!one_device && !ids.empty()) volumes.Used(kHosts, "the volumes must be blank");
}

// The time between the runs of the systemd timers that people write for this.
std::optional<std::string> IntervalOf(const std::string& timer) {
  const auto is_number = [](const std::string& part) { return ParseInteger(part).has_value(); };
  if (timer == "hourly") return "1h";
  if (timer == "daily") return "24h";
  std::vector<std::string> words = Words(timer);
  if (!words.empty() && words[0] == "*-*-*") words.erase(words.begin());
  if (words.size() != 1) return std::nullopt;
  const std::vector<std::string> time = Split(words[0], ':');
  if (time.size() < 2 || !std::all_of(time.begin() + 1, time.end(), is_number)) return std::nullopt;
  if (time[0] == "*") return "1h";
  const std::vector<std::string> hours = Split(time[0], '/');
  if (hours.size() > 2 || !std::ranges::all_of(hours, is_number)) return std::nullopt;
  return hours.size() == 1 ? "24h" : fmt::format("{}h", *ParseInteger(hours[1]));
}

void MapCertificates(Conversion& conversion, Arguments& arguments, std::string_view cloud) {
  const Argument address = arguments.Take("cfssl_server_address", Type::kText);
  address.To("pools.ca.hosts",
             doc::Array({HostAt("ca-1", address.has_text() ? address.value() : doc::Value())}));
  const Argument volume = arguments.Take("cfssl_data_volumeid", Type::kText);
  if (volume.has_text())
    volume.To("pki.signer.dataDisk", DeviceOf(volume.text(), cloud), "the volume must be blank");
  const Argument name = arguments.Take("cfssl_ca_cn", Type::kText);
  if (name.unreadable()) conversion.Fill("pki.ca.commonName", Gap("the CA's name"));
  name.To("pki.ca.commonName");
  for (const auto& [variable, key] : {std::pair("cfssl_ca_expiry_hours", "pki.ca.lifetime"),
                                      std::pair("cfssl_node_expiry_hours", "pki.leafLifetime")}) {
    const Argument hours = arguments.Take(variable, Type::kNumber);
    if (hours.known()) hours.To(key, fmt::format("{}h", hours.value().integer()));
  }
  const Argument timer = arguments.Take("cfssl_node_renew_timer", Type::kText);
  if (const auto interval = IntervalOf(timer.text())) {
    timer.To("pki.renewal.interval", *interval, "there is no time of day, since a renewal restarts nothing");
  } else {
    timer.Unsupported("it has no fixed interval in hours; set pki.renewal.interval");
  }
}

void MapSwitches(Arguments& arguments) {
  const auto state = [](const Argument& omit, const Argument& enable, const std::string& key) {
    if (omit.flag()) return;
    if (enable.known()) enable.To(key, enable.flag() ? "enabled" : "disabled");
  };
  const Argument omit_engine = arguments.Take("omit_update_engine_service", Type::kFlag);
  if (omit_engine.flag()) omit_engine.To("os.flatcar.updateEngine", "omitted");
  state(omit_engine, arguments.Take("enable_container_linux_update-engine", Type::kFlag),
        "os.flatcar.updateEngine");
  const Argument omit_locksmithd = arguments.Take("omit_locksmithd_service", Type::kFlag);
  if (omit_locksmithd.flag()) omit_locksmithd.To("os.flatcar.locksmithd", "omitted");
  for (const Kind& kind : kKinds) {
    state(omit_locksmithd,
          arguments.Take(fmt::format("enable_container_linux_locksmithd_{}", kind.name), Type::kFlag),
          fmt::format("pools.{}.os.flatcar.locksmithd", kind.pool));
  }
  arguments.Take("set_etcd_locksmithd_dropin_reboot_config", Type::kFlag).To("os.flatcar.staggerEtcd");
  arguments.Take("enable_coreos_metadata_sshkeys_service", Type::kFlag).To("os.flatcar.metadataSshKeys");
  const Argument reprovision = arguments.Take("force_boot_reprovisioning", Type::kFlag);
  reprovision.To("pools.control.os.flatcar.reprovision");
  reprovision.To("pools.workers.os.flatcar.reprovision");

  const Argument exporter = arguments.Take("node_exporter_image_tag", Type::kText);
  if (!exporter.has_text()) return;
  exporter.To("os.nodeExporter.version", exporter.text().substr(exporter.text().starts_with('v') ? 1 : 0));
  exporter.To("pools.ca.os.nodeExporter.enabled", true);
  exporter.To("pools.etcd.os.nodeExporter.enabled", true);
}

void MapAdmission(const Argument& plugins) {
  constexpr size_t kMostPlugins = 200;
  const std::vector<std::string> names = Split(Join(plugins.value().texts(), ","), ',');
  if (names.size() > kMostPlugins)
    return plugins.Unsupported(fmt::format("it has more than {} plugins", kMostPlugins));
  for (const std::string& name : names) {
    if (Trim(name) == "NodeRestriction") {
      plugins.Used("apiServer.admission.enable");
    } else if (!Trim(name).empty()) {
      plugins.ToItem("apiServer.admission.enable", Trim(name));
    }
  }
}

void MapApiServer(Conversion& conversion, Arguments& arguments) {
  conversion.Fill("apiServer.port", 443, "The module's API servers listen on 443.");
  const Argument domain = arguments.Take("dns_domain", Type::kText);
  if (domain.has_text()) {
    domain.To("name", Lower(domain.text().substr(0, domain.text().find('.'))));
    domain.To("apiServer.names", doc::Array({"elb.master." + domain.text(), "*.master." + domain.text()}));
  }
  conversion.Fill("name", Gap("the cluster's name"));
  const Argument endpoint = arguments.Take("master_address", Type::kText);
  if (endpoint.unreadable())
    conversion.Fill("apiServer.endpoint", Gap("the name of the API's load balancer"));
  endpoint.To("apiServer.endpoint");
  arguments.Take("external_apiserver_address", Type::kText).To("apiServer.externalHostname");

  const Argument issuer = arguments.Take("oidc_issuer_url", Type::kText);
  const Argument client = arguments.Take("oidc_client_id", Type::kText);
  if (issuer.has_text() || issuer.unreadable()) {
    issuer.To("apiServer.oidc",
              doc::Array({doc::Object(
                  {{"issuer", issuer.ValueOrGap("the URL of the OIDC provider")},
                   {"audiences", client.has_text() ? client.value() : Gap("the OIDC client's ID")},
                   {"usernameClaim", "email"}})}));
    client.Used("apiServer.oidc");
  }
  MapAdmission(arguments.Take("admission_plugins", Type::kTexts));
  const Argument apis = arguments.Take("apiserver_runtime_config", Type::kTexts);
  for (const std::string& item : apis.value().texts()) {
    const size_t equals = item.find('=');
    const std::string state = equals == std::string::npos ? "true" : item.substr(equals + 1);
    apis.To("apiServer.runtimeConfig." + item.substr(0, equals),
            state == "true" || state == "false" ? doc::Value(state == "true") : doc::Value(state));
  }
  for (const Argument& gate : arguments.Take("feature_gates", Type::kMap).Members(Type::kFlag))
    gate.To("kubernetes.featureGates." + gate.name());
}

void MapNetwork(Arguments& arguments) {
  arguments.Take("pod_network", Type::kText, "10.2.0.0/16").ToOrGap("network.pods", "the range of pods");
  const Argument services = arguments.Take("service_network", Type::kText, "10.3.0.0/16");
  services.ToOrGap("network.services", "the range of Services");
  const auto range = IpRange::Parse(services.text());
  const Argument resolvers = arguments.Take("cluster_dns", Type::kTexts);
  const std::vector<std::string> all = resolvers.value().texts();
  const auto service = std::ranges::find_if(all, [&](const std::string& text) {
    const auto address = IpAddress::Parse(text);
    return range.ok() && address.ok() && range->Contains(*address);
  });
  if (service != all.end()) resolvers.To("network.dnsAddress", *service);
  if (all.size() > (service == all.end() ? 0 : 1)) resolvers.To("kubelet.clusterDns");
}

void MapNodes(Conversion& conversion, Arguments& arguments) {
  for (const Kind& kind : {kKinds[2], kKinds[3]}) {
    const std::string labels = fmt::format("pools.{}.labels.", kind.pool);
    for (const Argument& label :
         arguments.Take(fmt::format("{}_additional_labels", kind.name), Type::kMap).Members(Type::kText))
      if (label.known()) label.To(labels + label.name(), label.value());
    conversion.Fill(labels + "role", kind.name);
  }
  arguments.Take("system_reserved_cpu", Type::kText).To("pools.workers.kubelet.systemReserved.cpu");
  arguments.Take("system_reserved_memory", Type::kText).To("pools.workers.kubelet.systemReserved.memory");
  arguments.Take("eviction_threshold_memory_soft", Type::kText)
      .To("pools.workers.kubelet.evictionSoft.memory.available");
  arguments.Take("eviction_threshold_memory_hard", Type::kText)
      .To("pools.workers.kubelet.evictionHard.memory.available");

  arguments.Take("containerd_log_level", Type::kText).To("containerd.logLevel");
  MapMirror(conversion, arguments.Take("dockerhub_mirror_endpoint", Type::kUrl), "docker.io");
  const Argument user = arguments.Take("dockerhub_username", Type::kText);
  const Argument password = arguments.Take("dockerhub_password", Type::kSecret);
  if (!password.flag() && !user.has_text()) return;
  const Argument& either = password.flag() ? password : user;
  either.ToItem("containerd.credentials",
                doc::Object({{"host", "docker.io"},
                             {"username", user.has_text() ? user.value() : Gap("the user at Docker Hub")},
                             {"password", SecretFrom("DOCKERHUB_PASSWORD")}}),
                "set DOCKERHUB_PASSWORD to the password");
  if (user.has_text()) user.Used("containerd.credentials");
}

void Convert(Conversion& conversion, Arguments& arguments, std::vector<Arguments>& /*pools*/) {
  conversion.Fill("machines.provider", "boot",
                  "`slipway render --format ignition` writes the machines' configs.");
  conversion.Fill("machines.ssh.user", "core");
  conversion.Fill("os.family", "flatcar");
  for (const Kind& kind : kKinds) {
    conversion.Fill(fmt::format("pools.{}.roles", kind.pool), doc::Array({kind.role}));
    MapIgnitionUnits(arguments.Take(fmt::format("{}_additional_systemd_units", kind.name), Type::kList),
                     kind.pool);
    MapIgnitionFiles(arguments.Take(fmt::format("{}_additional_files", kind.name), Type::kList), kind.pool);
  }
  MapHostCount(conversion, arguments.Take("master_instance_count", Type::kNumber, 3), "control", "master");
  conversion.Fill("pools.workers.maxCount", Gap("the most workers that may join"));

  const Argument version = arguments.Take("kubernetes_version", Type::kText);
  const Argument old_version = arguments.Take("hyperkube_image_tag", Type::kText);
  MapKubernetesVersion(old_version, old_version.text());
  MapKubernetesVersion(version, version.text());

  const Argument provider = arguments.Take("cloud_provider", Type::kText);
  const std::string& cloud = provider.text();
  const auto addon = MapCloudProvider(conversion, provider, cloud);
  if (addon) provider.To("machines.boot.cloud");
  // It may hold a cloud's credentials.
  if (const Argument config = arguments.Take("kube_controller_cloud_config", Type::kSecret);
      config.flag() && addon) {
    config.To(*addon + ".cloudConfig", SecretFrom("CLOUD_CONFIG"), "set CLOUD_CONFIG to it");
  } else if (config.flag()) {
    config.Unsupported("only the add-ons awsCcm and gcpCcm take one");
  }

  MapEtcd(conversion, arguments, cloud);
  MapCertificates(conversion, arguments, cloud);
  MapSwitches(arguments);
  MapApiServer(conversion, arguments);
  MapNetwork(arguments);
  MapNodes(conversion, arguments);
  FillKubernetesDefaults(conversion);
  arguments.PassOver(kPassedOver);
}

constexpr Tool kTfKubeIgnition{.name = "tf_kube_ignition",
                               .sources = "tf_kube_ignition tf-kube-ignition",
                               .variables = "cfssl_ca_cn cfssl_server_address etcd_addresses master_address",
                               .convert = Convert};

}  // namespace
}  // namespace terraform

Result<Imported> ImportTfKubeIgnition(const std::string& path) {
  return terraform::Import(terraform::kTfKubeIgnition, path);
}

}  // namespace slipway::imports
