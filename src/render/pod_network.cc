// The builtin pod network: the reference CNI plugins, and a service that keeps routes between nodes.
#include "doc/codec.h"
#include "model/daemon_config.h"
#include "render/components.h"
#include "spec/rules.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;

model::Piece PodMtu(Builder& builder) {
  const bool vxlan = builder.Get(spec::kNetworkRouting) == "vxlan";
  if (const auto mtu = builder.Get(spec::kNetworkMtu)) return {.text = std::to_string(*mtu)};
  if (builder.Get(spec::kNetworkEncryption) == "wireguard")
    return {.reference = std::string(model::kWireGuardMtuValue)};
  return {.reference = std::string(vxlan ? model::kVxlanMtuValue : model::kLinkMtuValue)};
}

// Gives the pod network that they are for.
std::string AddPlugins(Builder& builder) {
  std::string network = builder.Get(spec::kNetworkPlugin);
  for (const std::string& plugin : CniPluginsFor(network)) {
    builder.AddProgram("cni-plugins", plugin, Builder::kWhileRunning,
                       network == "builtin" ? kCniProgramFolder : kUsualCniProgramFolder);
  }
  return network;
}

}  // namespace

std::vector<std::string> CniPluginsFor(std::string_view network) {
  if (network == "builtin" || network == "flannel") return {"bridge", "host-local", "loopback", "portmap"};
  if (network == "cilium") return {"portmap"};
  return {};
}

void DescribeCni(Builder& builder) {
  if (builder.ForLikeHosts("plugins", AddPlugins) != "builtin") return;
  doc::Value ranges;
  for (const IpRange& range : builder.host().pod_ranges)
    ranges.Append(Array({Object({{"subnet", range.ToString()}})}));
  const doc::Value ipam =
      Object({{"type", "host-local"}, {"dataDir", model::kPodAddressFolder}, {"ranges", ranges}});
  const std::string head = fmt::format(R"({{
  "cniVersion": "1.0.0",
  "name": "slipway",
  "plugins": [
    {{
      "type": "bridge",
      "bridge": "{}",
      "isDefaultGateway": true,
      "hairpinMode": true,
      "ipam": {},
      "mtu": )",
                                       model::kPodBridge, doc::ToJson(ipam));
  const std::string tail = R"(
    },
    {"type": "portmap", "capabilities": {"portMappings": true}}
  ]
}
)";
  builder.AddFile({.path = model::In(kCniConfigFolder, "10-slipway.conflist"),
                   .content = {{.text = head}, PodMtu(builder), {.text = tail}},
                   .restarts = false});
}

void DescribePodNetwork(Builder& builder) {
  const model::Host& host = builder.host();
  const std::string leaf = builder.AddLeaf("network");
  model::NetworkConfig config{.host = host.name,
                              .addresses = host.addresses,
                              .own_pods = host.pod_ranges,
                              .all_pods = builder.Get(spec::kNetworkPods),
                              .routing = builder.Get(spec::kNetworkRouting),
                              .firewall = builder.Get(spec::kKubeProxyMode),
                              .mtu = builder.Get(spec::kNetworkMtu),
                              .api = {"127.0.0.1", model::kApiProxyPort},
                              .trust_file = builder.AddTrust(model::Ca::kKubernetes),
                              .certificate_file = model::CertificatePath(leaf),
                              .key_file = model::KeyPath(leaf)};
  if (builder.cluster().spec.Get(spec::kMachinesProvider) == "boot" &&
      !builder.Get(spec::kBootPodsReachMetadata))
    config.barred =
        *IpAddress::Parse(spec::PlainUrl::Parse(builder.Get(spec::kBootMetadataUrl))->server.host);
  if (builder.cluster().layout.cloud && config.routing == "direct") config.routing = "cloud";
  if (builder.Get(spec::kNetworkEncryption) == "wireguard") {
    config.wireguard = {model::In(model::kStateFolder, "wireguard.key"),
                        model::CertificatePath("kubelet-client"), model::KeyPath("kubelet-client")};
  }
  const std::string file = builder.AddFile("config.json", doc::ToPrettyJson(doc::Encode(config)));
  builder.FollowAgent();
  builder.AddService({.description = "Slipway's routes to the pods of other nodes",
                      .command = {model::In(model::kBinFolder, "slipway"), "node", "network", file},
                      .after = {"slipway-proxy.service"},
                      .service_lines = {"RuntimeDirectory=slipway-network", "OOMScoreAdjust=-997"},
                      .confined = true},
                     {.kind = model::ProbeKind::kFile, .path = std::string(model::kNetworkReadyFile)}, {});
}

}  // namespace slipway::render
