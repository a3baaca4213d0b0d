// The ranges, DNS, the pod network and kube-proxy.
#include <array>

#include "base/address.h"
#include "base/text.h"
#include "import/kubespray/parts.h"

namespace slipway::imports::kubespray {
namespace {

constexpr std::uint64_t kDnsOffset = 3;

constexpr auto kProxyFields = std::to_array<PlainRow>({
    {"kube_proxy_client_burst", "clientConnection.burst", "10"},
    {"kube_proxy_client_qps", "clientConnection.qps", "5"},
    {"kube_proxy_config_sync_period", "configSyncPeriod", "15m0s"},
    {"kube_proxy_conntrack_max_per_core", "conntrack.maxPerCore"},
    {"kube_proxy_conntrack_min", "conntrack.min"},
    {"kube_proxy_conntrack_tcp_close_wait_timeout", "conntrack.tcpCloseWaitTimeout"},
    {"kube_proxy_conntrack_tcp_established_timeout", "conntrack.tcpEstablishedTimeout"},
    {"kube_proxy_enable_profiling", "enableProfiling", "false"},
    {"kube_proxy_metrics_bind_address", "metricsBindAddress", "127.0.0.1:10249"},
    {"kube_proxy_oom_score_adj", "oomScoreAdj", "-999"},
});

// Whether it is one of the sample inventory's templates, whose meaning is known without running it.
bool IsSampleTemplate(const Mapper& nodes, const Variable& variable, std::string_view start,
                      std::string_view part) {
  if (!variable.given() || variable.known()) return false;
  const std::string text = Join(Words(nodes.ledger().Written(variable).scalar.text()), "");
  return text.starts_with(start) && text.find(part) != std::string::npos;
}

// Gives the first range, if that is known.
std::optional<IpRange> MapRanges(const Mapper& nodes, const std::string& name, std::string_view key,
                                 Families families) {
  std::vector<Variable> ranges;
  if (families.v4) ranges.push_back(nodes.Get(name));
  if (families.v6) ranges.push_back(nodes.Get(name + "_ipv6"));
  doc::Value texts;
  for (const Variable& range : ranges) texts.Append(range.text());
  if (Contains(texts.list(), "")) {
    nodes.Fill(key, Gap("the value of " + name));
    for (const Variable& range : ranges) {
      if (range.usable()) nodes.Unsupported(range, "the range of the other IP family cannot be evaluated");
    }
    return std::nullopt;
  }
  const doc::Value value = ranges.size() == 1 ? texts.list()[0] : texts;
  for (const Variable& range : ranges) {
    if (range.given()) nodes.Set(range, key, value);
  }
  nodes.Set({}, key, value);
  const Result<IpRange> first = IpRange::Parse(ranges[0].text());
  return first.ok() ? std::optional(*first) : std::nullopt;
}

Families MapFamilies(const Mapper& nodes) {
  const Variable v4 = nodes.Get("ipv4_stack"), v6 = nodes.Get("ipv6_stack enable_dual_stack_networks");
  for (const Variable* family : {&v4, &v6}) {
    if (family->usable()) nodes.Used(*family, "network.pods");
    if (family->known()) continue;
    nodes.Fill("network.pods", Gap("the pods' range in each IP family that the cluster has"));
    nodes.Fill("network.services", Gap("the Services' range in each IP family that the cluster has"));
  }
  return {.v4 = v4.on() || !v6.on() || !v4.known(), .v6 = v6.on()};
}

void MapDns(const Mapper& nodes, const std::optional<IpRange>& services) {
  constexpr std::string_view kKey = "network.dnsAddress";
  const Variable domain = nodes.Get("dns_domain"), name = nodes.Get("cluster_name");
  nodes.Pin(domain.given() ? domain : name, "network.dnsDomain", "the cluster's DNS domain");

  const Variable server = nodes.Get("skydns_server");
  const bool derived = !server.given() || IsSampleTemplate(nodes, server, "{{kube_service_", "ipaddr(3)");
  if (derived && services && services->At(kDnsOffset)) {
    nodes.Set(server, kKey, services->At(kDnsOffset)->ToString(),
              "the sample's template, which stands for the third address of the range");
  } else {
    nodes.Pin(derived ? Variable{} : server, kKey,
              "the address of the DNS Service, in Kubespray the range's third");
  }

  const Variable autoscaler = nodes.Get("enable_dns_autoscaler");
  if (autoscaler.usable() && !autoscaler.on()) nodes.Obsolete(autoscaler, "it is off");
  nodes.Copy(nodes.Get(autoscaler.on() ? "dns_min_replicas" : "coredns_replicas"), "network.dnsReplicas");
}

void MapCalico(const Mapper& nodes) {
  const Variable vxlan = nodes.Get("calico_vxlan_mode"), ipip = nodes.Get("calico_ipip_mode");
  const Variable backend = nodes.Get("calico_network_backend");
  if (vxlan.text() == "Never" && ipip.text() == "Never") {
    nodes.Set(vxlan, "network.routing", "direct");
  } else if (vxlan.given() && vxlan.text() == "Always") {
    nodes.Set(vxlan, "network.routing", "vxlan");
  } else {
    for (const Variable* mode : {&vxlan, &ipip}) {
      if (mode->usable() && mode->text() != "Never")
        nodes.Unsupported(
            *mode, "all pod traffic between hosts goes through VXLAN here, unless network.routing is direct");
    }
  }
  if (backend.usable()) nodes.Obsolete(backend, "it follows from network.routing");
  if (const Variable wireguard = nodes.Get("calico_wireguard_enabled"); wireguard.on())
    nodes.Set(wireguard, "network.encryption", "wireguard");
  nodes.Copy(nodes.Get("calico_veth_mtu calico_mtu"), "network.mtu");
}

void MapCilium(const Mapper& nodes) {
  const Variable tunnel = nodes.Get("cilium_tunnel_mode");
  if (tunnel.text() == "vxlan") nodes.Set(tunnel, "network.routing", "vxlan");
  if (tunnel.text() == "disabled") nodes.Set(tunnel, "network.routing", "direct");
  const Variable encrypted = nodes.Get("cilium_encryption_enabled"),
                 kind = nodes.Get("cilium_encryption_type");
  if (encrypted.on() && kind.text() == "wireguard") {
    nodes.Set(encrypted, "network.encryption", "wireguard");
    nodes.Used(kind, "network.encryption");
  } else if (encrypted.on()) {
    // Left out, the traffic would go in the clear unnoticed.
    nodes.Fill("network.encryption", Gap("wireguard in place of Cilium's IPsec, or else none"));
    nodes.Unsupported(encrypted, "Slipway encrypts pod traffic only with WireGuard");
  }
  const Variable values = nodes.Get("cilium_extra_values");
  if (values.value.kind != Input::Kind::kMap) return;
  for (const Variable& value : values.parts()) nodes.Copy(value, "addons.cilium.values." + value.value.name);
}

void MapFlannel(const Mapper& nodes) {
  const Variable backend = nodes.Get("flannel_backend_type");
  if (backend.text() == "vxlan") nodes.Set(backend, "network.routing", "vxlan");
  if (backend.text() == "host-gw") nodes.Set(backend, "network.routing", "direct");
  if (backend.text() == "wireguard") nodes.Set(backend, "network.encryption", "wireguard");
}

void MapPlugin(const Mapper& nodes) {
  constexpr std::string_view kKey = "network.plugin";
  const Variable plugin = nodes.Get("kube_network_plugin");
  const std::string name = plugin.text();
  if (name == "cni" || name == "none") return nodes.Set(plugin, kKey, "none");
  if (plugin.usable() && !Contains(Words("calico cilium flannel"), name)) {
    nodes.Fill(kKey, Gap("builtin, calico, cilium or flannel, or none to install your own"));
    return nodes.Unsupported(plugin, "Slipway does not have that network");
  }
  nodes.Pin(plugin, kKey, "the pod network");
  if (name == "calico") MapCalico(nodes);
  if (name == "cilium") MapCilium(nodes);
  if (name == "flannel") MapFlannel(nodes);
}

void MapKubeProxy(const Mapper& nodes) {
  constexpr std::string_view kKey = "kubeProxy.mode";
  const Variable mode = nodes.Get("kube_proxy_mode");
  if (mode.text() == "ipvs") {
    nodes.Fill(kKey, "iptables", "In place of ipvs. With Linux 5.13 or later, nftables works too");
    nodes.Unsupported(mode, "Slipway has no IPVS mode, so the file says iptables");
  } else {
    nodes.Pin(mode, kKey, "iptables or nftables");
  }
  nodes.FieldRows(kProxyFields, "kubeProxy.config");
  const std::string section = mode.text() == "nftables" ? "nftables." : "iptables.";
  nodes.Field(nodes.Get("kube_proxy_masquerade_all"), "kubeProxy.config", section + "masqueradeAll");
  nodes.Field(nodes.Get("kube_proxy_masquerade_bit"), "kubeProxy.config", section + "masqueradeBit");
  nodes.Field(nodes.Get("kube_proxy_min_sync_period"), "kubeProxy.config", section + "minSyncPeriod");
  nodes.Field(nodes.Get("kube_proxy_sync_period"), "kubeProxy.config", section + "syncPeriod");

  Variable addresses = nodes.Get("kube_proxy_nodeport_addresses");
  if (IsSampleTemplate(nodes, addresses, "{%-ifkube_proxy_nodeport_addresses_cidrisdefined", "else-%}[]{%")) {
    nodes.Obsolete(addresses,
                   "the sample's template, which only passes on kube_proxy_nodeport_addresses_cidr");
    addresses = {};
  }
  if (!addresses.given()) addresses = nodes.Get("kube_proxy_nodeport_addresses_cidr");
  if (addresses.usable()) nodes.Set(addresses, "kubeProxy.config.nodePortAddresses", addresses.words());
}

}  // namespace

Families MapNetwork(const Mapper& nodes) {
  const Families families = MapFamilies(nodes);
  std::optional<IpRange> services;
  if (nodes.Current("network.pods").is_null()) {
    MapRanges(nodes, "kube_pods_subnet", "network.pods", families);
    services = MapRanges(nodes, "kube_service_addresses", "network.services", families);
  } else {
    for (const char* name : {"kube_pods_subnet", "kube_service_addresses"}) {
      for (const char* family : {"", "_ipv6"})
        nodes.Unsupported(nodes.Get(std::string(name) + family),
                          "it cannot be evaluated which IP families the cluster has");
    }
  }
  if (families.v4)
    nodes.Pin(nodes.Get("kube_network_node_prefix"), "network.nodePrefix", "the length of a node's block");
  if (families.v6)
    nodes.Pin(nodes.Get("kube_network_node_prefix_ipv6"), "network.nodePrefixV6",
              "the length of a node's IPv6 block");
  nodes.Copy(nodes.Get("cni_version"), "network.cniPluginsVersion");
  MapDns(nodes, services);
  MapPlugin(nodes);
  MapKubeProxy(nodes);
  return families;
}

}  // namespace slipway::imports::kubespray
