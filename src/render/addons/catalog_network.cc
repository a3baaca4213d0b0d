// The pod networks, and the DNS cache.
#include "model/daemon_config.h"
#include "render/addons/catalog_parts.h"
#include "render/kubernetes_object.h"
#include "render/tolerations.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;

constexpr int kHetznerNetworkMtu = 1450;
// What each subtracts from the MTU that it is told, which is the link's.
constexpr int kCiliumWireGuardOverhead = 95;
constexpr int kFlannelWireGuardOverhead = 80;
constexpr int kFlannelVxlanOverhead = 50;

struct PodNetwork {
  explicit PodNetwork(AddonDraft& draft)
      : direct(draft.Get(spec::kNetworkRouting) == "direct"),
        wireguard(draft.Get(spec::kNetworkEncryption) == "wireguard"),
        nftables(draft.Get(spec::kKubeProxyMode) == "nftables"),
        mtu(draft.Get(spec::kNetworkMtu)) {
    for (const IpRange& range : draft.Get(spec::kNetworkPods)) (range.is_v6() ? v6 : v4) = range.ToString();
  }

  bool direct, wireguard, nftables;
  std::optional<int> mtu;
  std::optional<std::string> v4, v6;
};

void SetCiliumMtu(AddonDraft& draft, const PodNetwork& network) {
  if (network.mtu) {
    const int tunnel = network.direct ? 0 : model::VxlanOverhead(network.v4 ? IpFamily::kV4 : IpFamily::kV6);
    draft.Set("MTU", *network.mtu + tunnel + (network.wireguard ? kCiliumWireGuardOverhead : 0));
  } else if (draft.cluster().layout.cloud) {
    // It might go by the public link.
    draft.Set("MTU", kHetznerNetworkMtu);
  }
}

doc::Value CalicoNetwork(const PodNetwork& network) {
  doc::Value calico = Object({{"bgp", network.direct ? "Enabled" : "Disabled"},
                              {"linuxDataplane", network.nftables ? "Nftables" : "Iptables"}});
  for (const auto& [range, family] : {std::pair(network.v4, "V4"), std::pair(network.v6, "V6")}) {
    if (!range) continue;
    calico.Member("ipPools").Append(Object({{"cidr", *range},
                                            {"encapsulation", network.direct ? "None" : "VXLAN"},
                                            {"natOutgoing", "Enabled"}}));
    calico.Set(fmt::format("nodeAddressAutodetection{}", family), Object({{"kubernetes", "NodeInternalIP"}}));
  }
  if (network.mtu) calico.Set("mtu", *network.mtu);
  return calico;
}

}  // namespace

void DeriveCilium(AddonDraft& draft) {
  const PodNetwork network(draft);
  // Its own pool is 10.0.0.0/8.
  draft.Set("ipam.mode", "kubernetes");
  draft.Set("ipv4.enabled", network.v4.has_value());
  draft.Set("ipv6.enabled", network.v6.has_value());
  draft.Set("k8s.requireIPv4PodCIDR", network.v4.has_value());
  draft.Set("k8s.requireIPv6PodCIDR", network.v6.has_value());
  draft.Set("k8sServiceHost", "127.0.0.1");
  draft.Set("k8sServicePort", std::to_string(model::kApiProxyPort));
  draft.Set("routingMode", network.direct ? "native" : "tunnel");
  if (network.direct) {
    if (network.v4) draft.Set("ipv4NativeRoutingCIDR", *network.v4);
    if (network.v6) draft.Set("ipv6NativeRoutingCIDR", *network.v6);
    // A cloud's network has the routes.
    draft.Set("autoDirectNodeRoutes", !draft.cluster().layout.cloud);
  } else if (!network.v4) {
    draft.Set("underlayProtocol", "ipv6");
  }
  if (network.wireguard) draft.Set("encryption", Object({{"enabled", true}, {"type", "wireguard"}}));
  SetCiliumMtu(draft, network);
  // Beside kube-proxy it has no host ports of its own.
  draft.Set("cni.chainingMode", "portmap");
  // Nothing would renew its certificates.
  draft.Set("hubble.enabled", false);
  for (const char* restarts : {"rollOutCiliumPods", "operator.rollOutPods", "envoy.rollOutPods"})
    draft.Set(restarts, true);
  draft.Set("operator.replicas", Replicas(draft));
  std::set<std::string> taints = UnavoidableTaints(draft.cluster(), draft.reader());
  taints.insert({"node-role.kubernetes.io/control-plane", "node.kubernetes.io/not-ready",
                 "node.kubernetes.io/network-unavailable", "node.cloudprovider.kubernetes.io/uninitialized"});
  draft.Set("operator.tolerations", Tolerating(taints));
}

void DeriveCalico(AddonDraft& draft) {
  const PodNetwork network(draft);
  // The operator would make it as a tenant's.
  draft.AddNamespace("calico-system");
  draft.Set("installation.calicoNetwork", CalicoNetwork(network));
  draft.Set("installation.controlPlaneReplicas", Replicas(draft));
  Tolerate(draft, {"installation.controlPlaneTolerations"});
  draft.Set("defaultFelixConfiguration", Object({{"enabled", true},
                                                 {"wireguardEnabled", network.wireguard && network.v4},
                                                 {"wireguardEnabledV6", network.wireguard && network.v6}}));
  // They are calicoCrds'.
  draft.Set("manageCRDs", false);
  // A console for flow logs, with no login.
  draft.Set("goldmane.enabled", false);
  draft.Set("whisker.enabled", false);
}

void DeriveFlannel(AddonDraft& draft) {
  const PodNetwork network(draft);
  draft.Set("podCidr", network.v4.value_or(""));
  draft.Set("podCidrv6", network.v6.value_or(""));
  draft.Set("flannel.backend", network.wireguard ? "wireguard" : network.direct ? "host-gw" : "vxlan");
  draft.Set("flannel.enableNFTables", network.nftables);
  doc::Value arguments = Array({"--ip-masq", "--kube-subnet-mgr"});
  // It would take the link of the default route, which is the public one.
  if (draft.cluster().layout.cloud)
    arguments.Append("--iface-can-reach=" + draft.Get(spec::kHetznerNetworkRange).At(1)->ToString());
  draft.Set("flannel.args", std::move(arguments));
  if (!network.mtu) return;
  draft.Set("flannel.mtu",
            *network.mtu + (network.wireguard ? kFlannelWireGuardOverhead : kFlannelVxlanOverhead));
  // The chart restarts no pod for a new configuration, and takes no annotation. This changes the pods.
  doc::Value tolerations = ToleratingAll();
  tolerations.Append(Object({{"key", "slipway.dev/mtu"}, {"value", std::to_string(*network.mtu)}}));
  draft.Set("flannel.tolerations", std::move(tolerations));
}

void DeriveNodeLocalDns(AddonDraft& draft) {
  constexpr std::string_view kUpstream = "kube-dns-upstream";
  constexpr int kHealthPort = 9254;  // On the host, where its usual 8080 is often taken.
  const IpAddress dns = spec::DnsAddress(draft.reader());
  draft.Set("config", Object({{"dnsDomain", draft.Get(spec::kNetworkDnsDomain)},
                              {"dnsServer", dns.ToString()},
                              {"localDns", spec::LocalDnsAddress(dns.family())},
                              {"bindIp", true},
                              {"healthPort", kHealthPort},
                              {"customUpstreamsvc", kUpstream}}));
  // The chart's own Service sends to port 53 of CoreDNS, where ours does not listen.
  draft.addon().before.push_back(ObjectOfKind("v1", "Service", kUpstream, ConstantYaml(R"(
metadata: {namespace: kube-system}
spec:
  selector: {k8s-app: kube-dns}
  ports:
    - {name: dns, port: 53, targetPort: dns, protocol: UDP}
    - {name: dns-tcp, port: 53, targetPort: dns-tcp, protocol: TCP}
)")));
}

}  // namespace slipway::render
