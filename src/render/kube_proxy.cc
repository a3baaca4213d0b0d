#include "base/text.h"
#include "doc/codec.h"
#include "doc/yaml.h"
#include "render/components.h"

namespace slipway::render {

void DescribeKubeProxy(Builder& builder) {
  using doc::Object;
  constexpr int kMetricsPort = 10249;
  constexpr int kHealthPort = 10256;
  constexpr const char* kLeaf = "kube-proxy";
  const auto [program, kubeconfig] = builder.ForLikeHosts("files", [](Builder& first) {
    return std::pair{first.AddProgram("kubernetes", model::kKubeProxy), first.AddKubeconfig(kLeaf)};
  });
  builder.AddLeaf(kLeaf);
  const model::Host& host = builder.host();
  doc::Value config = Object({{"apiVersion", "kubeproxy.config.k8s.io/v1alpha1"},
                              {"kind", "KubeProxyConfiguration"},
                              {"clientConnection", Object({{"kubeconfig", kubeconfig}})},
                              {"hostnameOverride", host.name},
                              {"bindAddress", host.addresses.at(0).ToString()},
                              {"healthzBindAddress", HostPort{"0.0.0.0", kHealthPort}.ToString()},
                              {"metricsBindAddress", HostPort{"127.0.0.1", kMetricsPort}.ToString()},
                              {"clusterCIDR", Join(Spelt(builder.Get(spec::kNetworkPods)), ",")}});
  if (const auto gates = builder.FeatureGates(); !gates.empty()) {
    config.Set("featureGates", doc::Encode(gates));
  }
  config = builder.Configured(std::move(config), spec::kKubeProxyConfig);
  builder.AddService(
      {.description = "Kubernetes Service proxy",
       .command = builder.Command(program, {{"config", builder.AddFile("config.yaml", doc::ToYaml(config))}},
                                  builder.Get(spec::kKubeProxyExtraArgs)),
       .after = {"slipway-proxy.service"}},
      LocalProbe(kHealthPort, "/livez"), {kMetricsPort, kHealthPort});
}

}  // namespace slipway::render
