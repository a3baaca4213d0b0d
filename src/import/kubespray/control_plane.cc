// etcd, the flags of the control plane, and where clients reach it.
#include <array>

#include "base/address.h"
#include "base/text.h"
#include "import/ansible/scalars.h"
#include "import/kubespray/parts.h"
#include "spec/owned.h"

namespace slipway::imports::kubespray {
namespace {

constexpr auto kEtcdSettings = std::to_array<PlainRow>({
    {"etcd_version", "etcd.version"},
    {"etcd_data_dir", "etcd.dataDir"},
    {"etcd_metrics_port", "etcd.metricsPort"},
    {"etcd_secure_client", "etcd.clientAuth"},
    {"etcd_peer_client_auth", "etcd.peerAuth"},
    {"etcd_experimental_initial_corrupt_check", "etcd.initialCorruptCheck"},
});
constexpr auto kEtcdFlags = std::to_array<PlainRow>({
    {"etcd_compaction_retention", "auto-compaction-retention"},
    {"etcd_election_timeout", "election-timeout"},
    {"etcd_experimental_watch_progress_notify_interval", "watch-progress-notify-interval"},
    {"etcd_heartbeat_interval", "heartbeat-interval"},
    {"etcd_listen_metrics_urls", "listen-metrics-urls"},
    {"etcd_log_level", "log-level", "info"},
    {"etcd_max_request_bytes", "max-request-bytes", "1572864"},
    {"etcd_max_snapshots", "max-snapshots", "5"},
    {"etcd_max_wals", "max-wals", "5"},
    {"etcd_metrics", "metrics", "basic"},
    {"etcd_quota_backend_bytes", "quota-backend-bytes", "2147483648"},
    {"etcd_snapshot_count", "snapshot-count"},
    {"etcd_tls_cipher_suites", "cipher-suites"},
});
constexpr auto kEtcdTracing = std::to_array<PlainRow>({
    {"etcd_experimental_distributed_tracing_address", "etcd.tracing.address"},
    {"etcd_experimental_distributed_tracing_sample_rate", "etcd.tracing.samplesPerMillion"},
    {"etcd_experimental_distributed_tracing_service_name", "etcd.tracing.serviceName"},
});

constexpr auto kSettings = std::to_array<PlainRow>({
    {"kube_apiserver_node_port_range", "network.nodePorts"},
    {"k8s_image_pull_policy", "artifacts.imagePullPolicy"},
    {"kube_cert_validity_period", "pki.leafLifetime"},
    {"kube_ca_cert_validity_period", "pki.ca.lifetime"},
    {"drain_timeout", "nodes.drainTimeout"},
});
constexpr auto kApiServerFlags = std::to_array<PlainRow>({
    {"event_ttl_duration", "event-ttl", "1h0m0s"},
    {"kube_api_aggregator_routing", "enable-aggregator-routing", "false"},
    {"kube_api_runtime_config", "runtime-config"},
    {"kube_apiserver_bind_address", "bind-address", "::"},
    {"kube_apiserver_etcd_compaction_interval", "etcd-compaction-interval", "5m0s"},
    {"kube_apiserver_pod_eviction_not_ready_timeout_seconds", "default-not-ready-toleration-seconds", "300"},
    {"kube_apiserver_pod_eviction_unreachable_timeout_seconds", "default-unreachable-toleration-seconds",
     "300"},
    {"kube_apiserver_request_timeout", "request-timeout", "1m0s"},
    {"kube_apiserver_service_account_lookup", "service-account-lookup", "true"},
    {"kube_profiling", "profiling", "false"},
    {"kubelet_preferred_address_types", "kubelet-preferred-address-types"},
    {"tls_cipher_suites", "tls-cipher-suites"},
    {"tls_min_version", "tls-min-version"},
});
constexpr auto kControllerFlags = std::to_array<PlainRow>({
    {"kube_controller_manager_bind_address", "bind-address", "127.0.0.1"},
    {"kube_controller_manager_leader_elect_lease_duration", "leader-elect-lease-duration"},
    {"kube_controller_manager_leader_elect_renew_deadline", "leader-elect-renew-deadline"},
    {"kube_controller_node_monitor_grace_period", "node-monitor-grace-period"},
    {"kube_controller_node_monitor_period", "node-monitor-period", "5s"},
    {"kube_controller_terminated_pod_gc_threshold", "terminated-pod-gc-threshold", "12500"},
});
constexpr PlainRow kSchedulerAddress{"kube_scheduler_bind_address", "bind-address", "127.0.0.1"};
constexpr auto kSchedulerFields = std::to_array<PlainRow>({
    {"kube_scheduler_client_conn_extra_opts", "clientConnection"},
    {"kube_scheduler_extenders", "extenders"},
    {"kube_scheduler_leader_elect_extra_opts", "leaderElection"},
    {"kube_scheduler_leader_elect_lease_duration", "leaderElection.leaseDuration"},
    {"kube_scheduler_leader_elect_renew_deadline", "leaderElection.renewDeadline"},
    {"kube_scheduler_profiles", "profiles"},
});

void MapVirtualAddress(const Mapper& control) {
  constexpr std::string_view kKey = "apiServer.virtualAddress";
  const Variable enabled = control.Get("kube_vip_enabled");
  if (!enabled.on()) return;
  const Variable address = control.Get("kube_vip_address"), arp = control.Get("kube_vip_arp_enabled");
  const Variable for_api = control.Get("kube_vip_controlplane_enabled");
  if (!address.usable() || !for_api.on()) return;
  // Whoever announces it, the certificate needs it.
  if (!arp.on()) return control.Append(address, "apiServer.names", address.text());
  control.Set(address, kKey, address.text());
  for (const Variable* part : {&enabled, &arp, &for_api}) control.Used(*part, kKey);
  control.Obsolete(control.Get("kube_vip_interface"),
                   "each host takes the address on the link that it belongs to");
}

void MapEndpoint(const Mapper& control) {
  constexpr std::string_view kKey = "apiServer.endpoint";
  const Variable balancer = control.Get("loadbalancer_apiserver");
  const Variable address = balancer["address"], port = balancer["port"];
  const Variable name = control.Get("apiserver_loadbalancer_domain_name");
  const Variable& host = name.usable() ? name : address;
  if (name.usable() && balancer.empty()) {
    control.Append(name, "apiServer.names", name.text());
  } else if (host.usable() && port.known()) {
    const auto number = static_cast<int>(ParseInteger(port.text()).value_or(0));
    control.Set(host, kKey, number == 0 ? host.text() : HostPort{host.text(), number}.ToString());
    if (number != 0) control.Used(port, kKey);
    if (name.usable() && address.usable()) control.Append(address, "apiServer.names", address.text());
  } else if (!balancer.empty()) {
    control.Fill(kKey, Gap("the address of your load balancer, with its port"));
  }
  for (const Variable& more : control.Get("supplementary_addresses_in_ssl_keys").parts()) {
    if (more.usable()) control.Append(more, "apiServer.names", more.text());
  }
}

void MapKeyAlgorithm(const Mapper& control) {
  const Variable algorithm = control.Get("kube_asymmetric_encryption_algorithm");
  std::string name = Lower(algorithm.text());
  if (name.starts_with("ecdsa")) name.erase(0, 5);
  std::erase(name, '-');
  if (algorithm.usable()) control.Set(algorithm, "pki.keyAlgorithm", name);
}

}  // namespace

void MapFeatureGates(const Mapper& mapper, const Variable& gates, std::string_view key,
                     const std::string& note) {
  for (const Variable& gate : gates.parts()) {
    const std::vector<std::string> sides = Split(gate.text(), '=');
    if (sides.size() != 2) continue;
    const std::string member = fmt::format("{}.{}", key, Trim(sides[0]));
    const bool on = ansible::IsTrue(Trim(sides[1]));
    if (mapper.Current(member) == !on) {
      mapper.Unsupported(gate, "another component has the opposite, and all of them share their gates here");
    } else {
      mapper.Set(gate, member, on, note);
    }
  }
}

void MapEtcd(const Mapper& members) {
  members.CopyRows(kEtcdSettings);
  members.FlagRows(kEtcdFlags, "etcd");
  // Each is valid only beside the other.
  if (!members.Current("etcd.heartbeatInterval").is_null()) members.Set({}, "etcd.electionTimeout", "5s");
  if (const Variable tracing = members.Get("etcd_experimental_enable_distributed_tracing"); tracing.on()) {
    members.Set(tracing, "etcd.tracing.enabled", true);
    members.CopyRows(kEtcdTracing);
  }
  const Variable extra = members.Get("etcd_extra_vars");
  if (extra.value.kind != Input::Kind::kMap) return;
  // They are variables for a host service, and flags for kubeadm's etcd.
  for (const Variable& each : extra.parts()) {
    const std::string& name = each.value.name;
    if (const std::optional<std::string> flag = spec::EtcdFlagOf(name); flag || name == Lower(name)) {
      members.Flag(each, "etcd", flag.value_or(name));
    } else if (each.usable()) {
      members.Set(each, "etcd.extraEnv." + name, each.text());
    }
  }
}

void MapControlPlane(const Mapper& control) {
  control.Pin(control.Get("kube_apiserver_port"), "apiServer.port", "the API servers' port");
  MapVirtualAddress(control);
  MapEndpoint(control);
  MapKeyAlgorithm(control);
  control.CopyRows(kSettings);
  if (const Variable images = control.Get("kube_image_repo"); images.usable())
    control.Set(images, "artifacts.imagePattern", images.text() + "/{path}:{tag}");

  MapFeatureGates(control, control.Get("kube_feature_gates"), "kubernetes.featureGates");
  for (const char* component : {"apiserver", "controller", "scheduler", "proxy"}) {
    MapFeatureGates(control, control.Get(fmt::format("kube_{}_feature_gates", component)),
                    "kubernetes.featureGates", "every component gets it here");
  }
  control.FlagRows(kApiServerFlags, "kube-apiserver");
  control.Flags(control.Get("kube_kubeadm_apiserver_extra_args"), "kube-apiserver");
  control.Set({}, "apiServer.etcdPrefix", "/registry");
  control.FlagRows(kControllerFlags, "kube-controller-manager");
  control.Flags(control.Get("kube_kubeadm_controller_extra_args"), "kube-controller-manager");
  control.FlagRows({&kSchedulerAddress, 1}, "kube-scheduler");
  control.FieldRows(kSchedulerFields, "scheduler.config");
  control.Config(control.Get("kube_scheduler_config_extra_opts"), "kube-scheduler");
  control.Flags(control.Get("kube_kubeadm_scheduler_extra_args"), "kube-scheduler");
}

}  // namespace slipway::imports::kubespray
