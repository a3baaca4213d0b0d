#include "spec/owned.h"

#include <array>

#include "base/text.h"

namespace slipway::spec {
namespace {

constexpr std::string_view kData = "it decides where the cluster's data is, or how it is read";
constexpr std::string_view kMembership =
    "Slipway keeps etcd's membership, and a wrong value can split or empty the cluster";
constexpr std::string_view kIdentity =
    "it carries the cluster's identity, and Slipway keeps its keys and certificates";
constexpr std::string_view kWiring = "Slipway sets it so that the components reach each other";
constexpr std::string_view kAuthentication =
    "Slipway's own authentication file limits anonymous access, and the API server "
    "takes no such flag beside it";
constexpr std::string_view kAllocation = "Slipway gives each node its block of network.pods";

// Components, flags and fields are each separated by spaces. What a forbidden setting feeds needs no row.
struct Row {
  std::string_view components;
  std::string_view flags;
  std::string_view fields;
  std::string_view setting;
  std::string_view reason;
};

constexpr std::string_view kKubernetes =
    "kube-apiserver kube-controller-manager kube-scheduler kubelet kube-proxy";
constexpr std::string_view kApiClients = "kube-controller-manager kube-scheduler kubelet kube-proxy";
constexpr std::string_view kControllers = "kube-controller-manager kube-scheduler";

constexpr std::array kRows = std::to_array<Row>({
    {.components = "etcd", .flags = "data-dir", .setting = "etcd.dataDir"},
    {.components = "etcd", .flags = "wal-dir config-file unsafe-no-fsync", .reason = kData},
    {.components = "etcd", .flags = "quota-backend-bytes", .setting = "etcd.quotaBackendBytes"},
    {.components = "etcd", .flags = "heartbeat-interval", .setting = "etcd.heartbeatInterval"},
    {.components = "etcd", .flags = "election-timeout", .setting = "etcd.electionTimeout"},
    {.components = "etcd", .flags = "listen-metrics-urls", .setting = "etcd.metricsUrls"},
    {.components = "etcd", .flags = "client-cert-auth", .setting = "etcd.clientAuth"},
    {.components = "etcd", .flags = "peer-client-cert-auth", .setting = "etcd.peerAuth"},
    {.components = "etcd",
     .flags = "name initial-cluster* initial-advertise-* listen-* advertise-* discovery* force-new-cluster* "
              "strict-reconfig-check",
     .reason = kMembership},
    {.components = "etcd",
     .flags = "*cert-file *key-file *trusted-ca-file *client-cert-auth *auto-tls",
     .reason = kIdentity},
    {.components = "etcd", .flags = "enable-grpc-gateway", .reason = kWiring},

    {.components = kKubernetes, .flags = "feature-gates", .setting = "kubernetes.featureGates"},
    {.components = "kubelet kube-proxy", .fields = "featureGates", .setting = "kubernetes.featureGates"},
    {.components = kKubernetes,
     .flags = "cert-dir client-ca-file tls-cert-file tls-private-key-file requestheader-client-ca-file",
     .reason = kIdentity},
    {.components = kApiClients,
     .flags = "*kubeconfig master",
     .fields = "apiVersion kind",
     .reason = kWiring},
    {.components = "kube-scheduler kube-proxy", .fields = "clientConnection.kubeconfig", .reason = kWiring},
    {.components = kControllers, .flags = "secure-port", .reason = kWiring},
    {.components = kControllers,
     .flags = "leader-elect-resource-*",
     .fields = "leaderElection.resourceName leaderElection.resourceNamespace leaderElection.resourceLock",
     .reason = "while another lock rolled out, there would be two leaders"},
    {.components = "kube-controller-manager kubelet",
     .flags = "cloud-provider",
     .setting = "kubernetes.cloudProvider"},
    {.components = "node-exporter", .flags = "web.listen-address", .setting = "os.nodeExporter.port"},

    {.components = "kube-apiserver",
     .flags = "etcd-servers etcd-servers-overrides encryption-provider-config storage-backend "
              "storage-media-type",
     .reason = kData},
    {.components = "kube-apiserver",
     .flags =
         "etcd-cafile etcd-certfile etcd-keyfile service-account-*-file "
         "service-account-signing-endpoint kubelet-certificate-authority kubelet-client-* proxy-client-*",
     .reason = kIdentity},
    {.components = "kube-apiserver", .flags = "bind-address", .setting = "apiServer.bindAddress"},
    {.components = "kube-apiserver",
     .flags = "shutdown-delay-duration",
     .setting = "apiServer.shutdownDelay"},
    {.components = "kube-apiserver", .flags = "service-node-port-range", .setting = "network.nodePorts"},
    {.components = "kube-apiserver",
     .flags = "service-account-issuer",
     .setting = "apiServer.serviceAccount.issuer"},
    {.components = "kube-apiserver", .flags = "oidc-*", .setting = "apiServer.oidc"},
    {.components = "kube-apiserver",
     .flags = "authentication-config anonymous-auth",
     .reason = kAuthentication},
    {.components = "kube-apiserver", .flags = "advertise-address", .setting = "pools.NAME.hosts[].address"},
    {.components = "kube-apiserver kube-controller-manager",
     .flags = "service-cluster-ip-range",
     .setting = "network.services"},

    {.components = "kube-controller-manager",
     .flags = "service-account-*-file root-ca-file cluster-signing-*-file",
     .reason = kIdentity},
    {.components = "kube-controller-manager", .flags = "allocate-node-cidrs", .reason = kAllocation},
    {.components = "kube-controller-manager",
     .flags = "node-cidr-mask-size node-cidr-mask-size-ipv4",
     .setting = "network.nodePrefix"},
    {.components = "kube-controller-manager",
     .flags = "node-cidr-mask-size-ipv6",
     .setting = "network.nodePrefixV6"},
    {.components = "kube-controller-manager kube-proxy",
     .flags = "cluster-cidr",
     .fields = "clusterCIDR",
     .setting = "network.pods"},

    {.components = "kube-scheduler", .flags = "config", .setting = "scheduler.config"},

    {.components = "kubelet", .flags = "config config-dir", .setting = "kubelet.config"},
    {.components = "kubelet", .flags = "root-dir", .reason = kData},
    {.components = "kubelet",
     .flags = "rotate-certificates rotate-server-certificates",
     .fields = "tlsCertFile tlsPrivateKeyFile authentication.x509.clientCAFile rotateCertificates "
               "serverTLSBootstrap",
     .reason = kIdentity},
    {.components = "kubelet",
     .flags = "container-runtime-endpoint cgroup-driver healthz-port healthz-bind-address",
     .fields = "containerRuntimeEndpoint cgroupDriver healthzPort healthzBindAddress",
     .reason = kWiring},
    {.components = "kubelet", .flags = "pod-cidr", .fields = "podCIDR", .reason = kAllocation},
    {.components = "kubelet",
     .flags = "cluster-dns",
     .fields = "clusterDNS",
     .setting = "kubelet.clusterDns"},
    {.components = "kubelet",
     .flags = "cluster-domain",
     .fields = "clusterDomain",
     .setting = "network.dnsDomain"},
    {.components = "kubelet", .flags = "max-pods", .fields = "maxPods", .setting = "kubelet.maxPods"},
    {.components = "kubelet", .flags = "port", .fields = "port", .setting = "kubelet.port"},
    {.components = "kubelet",
     .flags = "resolv-conf",
     .fields = "resolvConf",
     .setting = "kubelet.resolvConf"},
    {.components = "kubelet", .flags = "node-ip", .setting = "pools.NAME.hosts[].address"},
    {.components = "kubelet", .flags = "node-labels", .setting = "pools.NAME.labels"},
    {.components = "kubelet",
     .flags = "register-with-taints",
     .fields = "registerWithTaints",
     .setting = "pools.NAME.taints"},
    {.components = "kubelet kube-proxy", .flags = "hostname-override", .setting = "pools.NAME.hosts[].name"},

    {.components = "kube-proxy", .fields = "hostnameOverride", .setting = "pools.NAME.hosts[].name"},
    {.components = "kube-proxy", .flags = "config write-config-to", .setting = "kubeProxy.config"},
    {.components = "kube-proxy", .flags = "proxy-mode", .setting = "kubeProxy.mode"},
    {.components = "kube-proxy",
     .flags = "healthz-bind-address",
     .fields = "healthzBindAddress",
     .reason = kWiring},

    // Given a config file, these two programs take such flags and then pass over them.
    {.components = "kube-proxy",
     .flags =
         "bind-* config-sync-period conntrack-* detect-local-mode healthz-* iptables-* ipvs-* kube-api-* "
         "masquerade-all metrics-* nodeport-addresses oom-score-adj pod-* profiling "
         "show-hidden-metrics-for-version",
     .setting = "kubeProxy.config"},
    {.components = "kube-scheduler", .flags = "kube-api-* *profiling", .setting = "scheduler.config"},
});

// What a setting that is not plain sets, and the flags that would win over a config field.
constexpr std::array kSharedRows = std::to_array<Row>({
    {.components = "etcd", .flags = "enable-distributed-tracing", .setting = "etcd.tracing.enabled"},
    {.components = "etcd", .flags = "initial-corrupt-check", .setting = "etcd.initialCorruptCheck"},
    {.components = "kube-apiserver", .flags = "tls-min-version", .setting = "apiServer.tls.minVersion"},
    {.components = "kube-apiserver", .flags = "cors-allowed-origins", .setting = "apiServer.corsOrigins"},
    {.components = "kube-apiserver",
     .flags = "api-audiences",
     .setting = "apiServer.serviceAccount.audiences"},
    {.components = "kube-apiserver", .flags = "audit-policy-file", .setting = "apiServer.audit.policy"},
    {.components = "kube-apiserver", .flags = "audit-policy-file", .setting = "apiServer.audit.policyFile"},
    {.components = "kube-apiserver",
     .flags = "audit-webhook-config-file",
     .setting = "apiServer.audit.webhook.url"},
    {.components = "kube-apiserver",
     .flags = "admission-control-config-file",
     .setting = "apiServer.admission.config"},
    {.components = "kube-apiserver",
     .flags = "requestheader-allowed-names",
     .setting = "apiServer.aggregation.allowedNames"},
    {.components = "kube-apiserver",
     .flags = "requestheader-username-headers",
     .setting = "apiServer.aggregation.usernameHeaders"},
    {.components = "kube-apiserver",
     .flags = "requestheader-group-headers",
     .setting = "apiServer.aggregation.groupHeaders"},
    {.components = "kube-apiserver",
     .flags = "requestheader-extra-headers-prefix",
     .setting = "apiServer.aggregation.extraHeaderPrefixes"},
    {.components = "kubelet", .flags = "system-reserved", .setting = "kubelet.systemReserved"},
    {.components = "kubelet", .flags = "kube-reserved", .setting = "kubelet.kubeReserved"},
    {.components = "kubelet", .flags = "eviction-hard", .setting = "kubelet.evictionHard"},
    {.components = "kubelet", .flags = "eviction-soft", .setting = "kubelet.evictionSoft"},
    {.components = "kubelet",
     .flags = "eviction-soft-grace-period",
     .fields = "evictionSoftGracePeriod",
     .setting = "kubelet.evictionSoftGracePeriod"},
});

std::vector<Owned> Collect(std::string_view component, bool shared, std::string_view Feeds::* fed,
                           std::string_view Row::* listed) {
  std::vector<Owned> owned;
  for (const Declaration* setting : AllSettings()) {
    if (setting->feeds.component != component || (setting->feeds.*fed).empty()) continue;
    if (shared == (setting->impact == model::Impact::kForbidden)) continue;
    owned.push_back({.name = std::string(setting->feeds.*fed), .setting = setting->path});
  }
  for (const Row& row : shared ? std::span<const Row>(kSharedRows) : std::span<const Row>(kRows)) {
    if (!Contains(Words(row.components), component)) continue;
    for (std::string& name : Words(row.*listed)) owned.push_back({std::move(name), row.setting, row.reason});
  }
  return owned;
}

}  // namespace

std::string Owned::Hint() const {
  return setting.empty() ? std::string(reason) : fmt::format("use {} instead", setting);
}

std::vector<Owned> OwnedFlags(std::string_view component) {
  return Collect(component, false, &Feeds::flag, &Row::flags);
}
std::vector<Owned> OwnedFields(std::string_view component) {
  return Collect(component, false, &Feeds::field, &Row::fields);
}
std::vector<Owned> SharedFlags(std::string_view component) {
  return Collect(component, true, &Feeds::flag, &Row::flags);
}
std::vector<Owned> SharedFields(std::string_view component) {
  return Collect(component, true, &Feeds::field, &Row::fields);
}

std::optional<std::string> EtcdFlagOf(std::string_view variable) {
  constexpr std::string_view kPrefix = "ETCD_";
  if (!variable.starts_with(kPrefix)) return std::nullopt;
  std::string flag = Lower(variable.substr(kPrefix.size()));
  std::ranges::replace(flag, '_', '-');
  return flag;
}

bool MatchesFlag(const Owned& owned, std::string_view flag) {
  const std::string_view pattern = owned.name;
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos) return flag == pattern;
  return flag.size() + 1 >= pattern.size() && flag.starts_with(pattern.substr(0, star)) &&
         flag.ends_with(pattern.substr(star + 1));
}

}  // namespace slipway::spec
