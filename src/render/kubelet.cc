#include "base/files.h"
#include "base/text.h"
#include "doc/codec.h"
#include "doc/yaml.h"
#include "render/components.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;

constexpr int kHealthPort = 10248;
constexpr int kServingPort = 10250;

doc::Value EmptyConfig() {
  return Object({{"apiVersion", "kubelet.config.k8s.io/v1beta1"}, {"kind", "KubeletConfiguration"}});
}

model::File ConfigFile(Builder& builder) {
  const std::string serving = builder.AddLeaf("kubelet-server");
  doc::Value config = EmptyConfig();
  doc::Merge(
      config,
      Object({{"authentication",
               Object({{"anonymous", Object({{"enabled", false}})},
                       {"webhook", Object({{"enabled", true}})},
                       {"x509", Object({{"clientCAFile", builder.AddTrust(model::Ca::kKubernetes)}})}})},
              {"authorization", Object({{"mode", "Webhook"}})},
              {"readOnlyPort", 0},
              {"tlsCertFile", model::CertificatePath(serving)},
              {"tlsPrivateKeyFile", model::KeyPath(serving)},
              {"cgroupDriver", "systemd"},
              {"containerRuntimeEndpoint", fmt::format("unix://{}", model::kContainerdSocket)},
              {"clusterDNS", Array({spec::DnsAddress(builder.reader()).ToString()})},
              {"clusterDomain", builder.Get(spec::kNetworkDnsDomain)},
              // Swap that comes back at a boot must not stop the kubelet. Pods get none of it.
              {"failSwapOn", false},
              {"memorySwap", Object({{"swapBehavior", "NoSwap"}})},
              {"volumePluginDir", kVolumePluginFolder}}));
  if (const auto gates = builder.Get(spec::kKubernetesFeatureGates); !gates.empty()) {
    config.Set("featureGates", doc::Encode(gates));
  }
  if (const auto resolver = builder.Get(spec::kKubeletResolvConf)) config.Set("resolvConf", *resolver);
  config = builder.Configured(std::move(config), spec::kKubeletConfig);

  model::File file{.path = "config.yaml", .content = {{.text = doc::ToYaml(config)}}};
  if (config["resolvConf"].is_null()) {
    file.content.insert(
        file.content.end(),
        {{.text = "resolvConf: "}, {.reference = std::string(model::kResolverValue)}, {.text = "\n"}});
  }
  return file;
}

// The kubelet uses these only to make its Node, so that no pod slips in before apply has set the taints.
std::string AddFirstTaints(Builder& builder) {
  doc::Value config = EmptyConfig();
  config.Set("registerWithTaints", NodeTaints(builder.cluster(), builder.host()));
  config.Member("registerWithTaints")
      .Append(Object({{"key", model::kUnconfiguredTaint}, {"effect", "NoSchedule"}}));
  builder.Get(spec::kPoolTaints);
  return ParentOf(builder.AddFile("config.d/taints.conf", doc::ToYaml(config), Builder::kWhileRunning));
}

}  // namespace

std::vector<doc::Value> NodeTaints(const Cluster& cluster, const model::Host& host) {
  std::vector<spec::Taint> taints = cluster.spec.Get(spec::kPoolTaints, host.pool);
  const spec::Taint control_plane{"node-role.kubernetes.io/control-plane", "", "NoSchedule"};
  const bool given = std::ranges::any_of(taints, [&](const spec::Taint& taint) {
    return taint.key == control_plane.key && taint.effect == control_plane.effect;
  });
  if (!host.Has(model::Role::kWorker) && !given) taints.push_back(control_plane);
  std::vector<doc::Value> values;
  for (const spec::Taint& taint : taints) {
    values.push_back(Object({{"key", taint.key}, {"effect", taint.effect}}));
    if (!taint.value.empty()) values.back().Set("value", taint.value);
  }
  return values;
}

void DescribeKubelet(Builder& builder) {
  const model::Host& host = builder.host();
  const Flags flags{{"config", builder.AddFile(ConfigFile(builder))},
                    {"config-dir", AddFirstTaints(builder)},
                    {"kubeconfig", builder.AddKubeconfig(builder.AddLeaf("kubelet-client"))},
                    {"hostname-override", host.name},
                    {"node-ip", Join(Spelt(host.addresses), ",")}};
  builder.AddService({.description = "Kubernetes node agent",
                      .command = builder.Command(builder.AddProgram("kubernetes", model::kKubelet), flags,
                                                 builder.Get(spec::kKubeletExtraArgs)),
                      .after = {"containerd.service", "slipway-proxy.service"}},
                     LocalProbe(kHealthPort, "/healthz"), {kHealthPort, kServingPort});
}

}  // namespace slipway::render
