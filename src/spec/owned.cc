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

// Components, flags and fields are each separated by spaces. What a plain setting feeds needs no row.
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
    {.components = "etcd", .flags = "data-dir wal-dir config-file unsafe-no-fsync", .reason = kData},
    {.components = "etcd",
     .flags = "name initial-* listen-* advertise-* discovery* force-new-cluster* strict-reconfig-check",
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

    {.components = "kube-apiserver",
     .flags = "etcd-prefix etcd-servers etcd-servers-overrides encryption-provider-config storage-backend "
              "storage-media-type",
     .reason = kData},
    {.components = "kube-apiserver",
     .flags =
         "etcd-cafile etcd-certfile etcd-keyfile service-account-*-file service-account-issuer "
         "service-account-signing-endpoint kubelet-certificate-authority kubelet-client-* proxy-client-*",
     .reason = kIdentity},
    {.components = "kube-apiserver", .flags = "bind-address", .reason = kWiring},
    {.components = "kube-apiserver",
     .flags = "authentication-config anonymous-auth oidc-*",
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
     .flags = "container-runtime-endpoint cgroup-driver port healthz-port healthz-bind-address",
     .fields = "containerRuntimeEndpoint cgroupDriver port healthzPort healthzBindAddress",
     .reason = kWiring},
    {.components = "kubelet", .flags = "pod-cidr", .fields = "podCIDR", .reason = kAllocation},
    {.components = "kubelet",
     .flags = "cluster-dns",
     .fields = "clusterDNS",
     .setting = "network.dnsAddress"},
    {.components = "kubelet",
     .flags = "cluster-domain",
     .fields = "clusterDomain",
     .setting = "network.dnsDomain"},
    {.components = "kubelet", .flags = "max-pods", .setting = "kubelet.maxPods"},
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

std::vector<Owned> Collect(std::string_view component, std::string_view Feeds::* fed,
                           std::string_view Row::* listed) {
  std::vector<Owned> owned;
  for (const Declaration* setting : AllSettings()) {
    if (setting->feeds.component == component && !(setting->feeds.*fed).empty()) {
      owned.push_back({.name = std::string(setting->feeds.*fed), .setting = setting->path});
    }
  }
  for (const Row& row : kRows) {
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
  return Collect(component, &Feeds::flag, &Row::flags);
}
std::vector<Owned> OwnedFields(std::string_view component) {
  return Collect(component, &Feeds::field, &Row::fields);
}

bool MatchesFlag(const Owned& owned, std::string_view flag) {
  const std::string_view pattern = owned.name;
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos) return flag == pattern;
  return flag.size() + 1 >= pattern.size() && flag.starts_with(pattern.substr(0, star)) &&
         flag.ends_with(pattern.substr(star + 1));
}

}  // namespace slipway::spec
