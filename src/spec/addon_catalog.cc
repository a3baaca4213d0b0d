// The add-ons that one line turns on, each with the chart and the version that Slipway pins.
#include <array>

#include "spec/addons.h"
#include "spec/auth_settings.h"

namespace slipway::spec {
namespace {

// A node keeps its taint until one of these has seen it, and parts of a pod network wait for that.
constexpr std::string_view kCloudControllers = "hcloudCcm awsCcm gcpCcm";
// Helm waits until a Service of type LoadBalancer has its address.
constexpr std::string_view kAddressGivers = "metallb hcloudCcm awsCcm gcpCcm";
constexpr std::string_view kCalicoCharts = "https://docs.tigera.io/calico/charts";
constexpr std::string_view kCalicoVersion = "v3.32.1";
constexpr std::string_view kCephCharts = "https://ceph.github.io/csi-charts";
constexpr std::string_view kCephVersion = "3.17.1";
constexpr std::string_view kHetznerCharts = "https://charts.hetzner.cloud";

constexpr auto kCatalog = std::to_array<CatalogEntry>({
    {.name = "cilium",
     .doc = "A pod network that enforces NetworkPolicy with eBPF.",
     .repository = "https://helm.cilium.io",
     .chart = "cilium",
     .version = "1.20.0",
     .space = "kube-system",
     .needs = kCloudControllers,
     .readies_nodes = true},
    {.name = "calico",
     .doc = "A pod network that enforces NetworkPolicy.",
     .repository = kCalicoCharts,
     .chart = "tigera-operator",
     .version = kCalicoVersion,
     .space = "tigera-operator",
     .needs = "calicoCrds hcloudCcm awsCcm gcpCcm",
     .readies_nodes = true},
    {.name = "calicoCrds",
     .doc = "The kinds of object that Calico needs first.",
     .repository = kCalicoCharts,
     .chart = "crd.projectcalico.org.v1",
     .version = kCalicoVersion,
     .space = "kube-system",
     .readies_nodes = true},
    {.name = "flannel",
     .doc = "A plain pod network.",
     .repository = "https://flannel-io.github.io/flannel",
     .chart = "flannel",
     .version = "v0.28.9",
     .space = "kube-system",
     .needs = kCloudControllers,
     .readies_nodes = true},
    {.name = "nodeLocalDns",
     .doc = "A DNS cache on every node.",
     .repository = "oci://ghcr.io/deliveryhero/helm-charts",
     .chart = "node-local-dns",
     .version = "2.9.2",
     .space = "kube-system"},
    {.name = "traefik",
     .doc = "An ingress controller.",
     .repository = "https://traefik.github.io/charts",
     .chart = "traefik",
     .version = "41.3.0",
     .space = "traefik",
     .needs = kAddressGivers},
    {.name = "ingressNginx",
     .doc = "An ingress controller that is retired.",
     .repository = "https://kubernetes.github.io/ingress-nginx",
     .chart = "ingress-nginx",
     .version = "4.15.1",
     .space = "ingress-nginx",
     .needs = kAddressGivers,
     .warning = "ingress-nginx was retired in March 2026, and gets no more security fixes"},
    {.name = "certManager",
     .doc = "Gets and renews certificates, with issuers for ACME.",
     .repository = "https://charts.jetstack.io",
     .chart = "cert-manager",
     .version = "v1.21.1",
     .space = "cert-manager"},
    {.name = "metallb",
     .doc = "Gives addresses on the nodes' link to Services of type LoadBalancer.",
     .repository = "https://metallb.github.io/metallb",
     .chart = "metallb",
     .version = "0.16.1",
     .space = "metallb-system"},
    {.name = "metricsServer",
     .doc = "The metrics behind `kubectl top` and autoscaling.",
     .repository = "https://kubernetes-sigs.github.io/metrics-server",
     .chart = "metrics-server",
     .version = "3.13.1",
     .space = "kube-system"},
    {.name = "reloader",
     .doc = "Restarts pods when their ConfigMaps or Secrets change.",
     .repository = "https://stakater.github.io/stakater-charts",
     .chart = "reloader",
     .version = "2.2.16",
     .space = "reloader"},
    {.name = "hcloudCcm",
     .doc = "Hetzner's cloud controller.",
     .repository = kHetznerCharts,
     .chart = "hcloud-cloud-controller-manager",
     .version = "1.35.0",
     .space = "kube-system",
     .readies_nodes = true},
    {.name = "awsCcm",
     .doc = "The cloud controller for AWS.",
     .repository = "https://kubernetes.github.io/cloud-provider-aws",
     .chart = "aws-cloud-controller-manager",
     .version = "0.0.11",
     .space = "kube-system",
     .readies_nodes = true},
    {.name = "gcpCcm",
     .doc = "The cloud controller for Google Cloud.",
     .space = "kube-system",
     .readies_nodes = true},
    {.name = "hcloudCsi",
     .doc = "Volumes on Hetzner Cloud.",
     .repository = kHetznerCharts,
     .chart = "hcloud-csi",
     .version = "2.22.1",
     .space = "kube-system"},
    {.name = "cephRbd",
     .doc = "Block volumes in Ceph.",
     .repository = kCephCharts,
     .chart = "ceph-csi-rbd",
     .version = kCephVersion,
     .space = "ceph-csi-rbd"},
    {.name = "cephFs",
     .doc = "Shared volumes in Ceph.",
     .repository = kCephCharts,
     .chart = "ceph-csi-cephfs",
     .version = kCephVersion,
     .space = "ceph-csi-cephfs"},
    {.name = "cephClient", .doc = "Ceph's programs on every node.", .space = "kube-system"},
    {.name = "localVolumes",
     .doc = "Volumes from the nodes' own disks.",
     .repository = "https://kubernetes-sigs.github.io/sig-storage-local-static-provisioner",
     .chart = "local-static-provisioner",
     .version = "2.9.0",
     .space = "kube-system"},
    {.name = "registry",
     .doc = "An image registry that the nodes can pull from.",
     .repository = "https://twuni.github.io/docker-registry.helm",
     .chart = "docker-registry",
     .version = "3.0.0",
     .space = "registry",
     .needs = "hcloudCsi cephRbd cephFs localVolumes"},
    {.name = "dex",
     .doc = "The login server, which `auth.providers` turns on.",
     .repository = "https://charts.dexidp.io",
     .chart = "dex",
     .version = "0.24.0",
     .space = "dex",
     .needs = "traefik ingressNginx certManager"},
});

}  // namespace

std::span<const CatalogEntry> AddonCatalog() { return kCatalog; }

std::string TurnedOnBy(std::string_view addon, const GivenAt& given) {
  if (addon == "dex") return given(kAuthProviders.path).is_null() ? "" : std::string(kAuthProviders.path);
  const std::string_view plugin = addon == "calicoCrds" ? "calico" : addon;
  if (FindInCatalog(addon) != nullptr && given(kNetworkPlugin.path).text() == plugin)
    return std::string(kNetworkPlugin.path);
  return "";
}

}  // namespace slipway::spec
