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
constexpr int kUsualPort = 10250;
constexpr const char* kServingLeaf = "kubelet-server";
constexpr const char* kClientLeaf = "kubelet-client";

doc::Value EmptyConfig() {
  return Object({{"apiVersion", "kubelet.config.k8s.io/v1beta1"}, {"kind", "KubeletConfiguration"}});
}

// What these settings give is laid over this.
void AddEviction(Builder& builder, doc::Value& config) {
  // Given one signal, the kubelet would stop watching all the others.
  if (!builder.Get(spec::kKubeletEvictionHard).empty()) {
    config.Set("evictionHard", Object({{"memory.available", "100Mi"},
                                       {"nodefs.available", "10%"},
                                       {"nodefs.inodesFree", "5%"},
                                       {"imagefs.available", "15%"},
                                       {"imagefs.inodesFree", "5%"}}));
  }
  for (const auto& entry : builder.Get(spec::kKubeletEvictionSoft)) {
    config.Member("evictionSoftGracePeriod")
        .Set(entry.first, FormatDuration(builder.Get(spec::kKubeletEvictionSoftGracePeriod)));
  }
}

// Also before any does, so that `runAs` can change with no restart of the kubelet.
bool MayRunStaticPods(const model::Host& host) {
  return host.Has(model::Role::kControlPlane) || host.Has(model::Role::kEtcd);
}

model::File ConfigFile(Builder& builder) {
  doc::Value config = EmptyConfig();
  doc::Merge(
      config,
      Object({{"authentication",
               Object({{"anonymous", Object({{"enabled", false}})},
                       {"webhook", Object({{"enabled", true}})},
                       {"x509", Object({{"clientCAFile", builder.AddTrust(model::Ca::kKubernetes)}})}})},
              {"authorization", Object({{"mode", "Webhook"}})},
              {"readOnlyPort", 0},
              {"tlsCertFile", model::CertificatePath(kServingLeaf)},
              {"tlsPrivateKeyFile", model::KeyPath(kServingLeaf)},
              {"cgroupDriver", "systemd"},
              {"containerRuntimeEndpoint", fmt::format("unix://{}", model::kContainerdSocket)},
              {"clusterDNS", Array({spec::DnsAddress(builder.reader()).ToString()})},
              {"clusterDomain", builder.Get(spec::kNetworkDnsDomain)},
              // Swap that comes back at a boot must not stop the kubelet. Pods get none of it.
              {"failSwapOn", false},
              {"memorySwap", Object({{"swapBehavior", "NoSwap"}})},
              {"volumePluginDir", kVolumePluginFolder}}));
  spec::FeatureGates gates = builder.Get(spec::kKubeletFeatureGates);
  gates.merge(builder.FeatureGates());
  if (!gates.empty()) config.Set("featureGates", doc::Encode(gates));
  if (const int port = builder.Get(spec::kKubeletPort); port != kUsualPort) config.Set("port", port);
  if (MayRunStaticPods(builder.kind())) config.Set("staticPodPath", model::kStaticPodFolder);
  AddEviction(builder, config);
  if (const auto resolver = builder.Get(spec::kKubeletResolvConf)) config.Set("resolvConf", *resolver);
  config = builder.Configured(std::move(config), spec::kKubeletConfig);

  model::File file{.path = "config.yaml", .content = {{.text = doc::ToYaml(config)}}};
  if (config["resolvConf"].is_null()) {
    file.Append(
        {{.text = "resolvConf: "}, {.reference = std::string(model::kResolverValue)}, {.text = "\n"}});
  }
  return file;
}

// The kubelet uses these only to make its Node, so that no pod slips in before apply has set the taints.
std::string AddFirstTaints(Builder& builder) {
  doc::Value config = EmptyConfig();
  config.Set("registerWithTaints", NodeTaints(builder.cluster(), builder.kind()));
  config.Member("registerWithTaints")
      .Append(Object({{"key", model::kUnconfiguredTaint}, {"effect", "NoSchedule"}}));
  builder.Get(spec::kPoolTaints);
  builder.Get(spec::kNodesTaints);
  return ParentOf(builder.AddFile("config.d/taints.conf", doc::ToYaml(config), Builder::kWhileRunning));
}

void AddCredentialProviders(Builder& builder, Flags& flags) {
  doc::Value providers;
  for (const doc::Value& record : builder.Get(spec::kKubeletCredentialProviders)) {
    doc::Value provider = Object(
        {{"apiVersion", "credentialprovider.kubelet.k8s.io/v1"},
         {"name", spec::MemberOf(record, spec::kCredentialProviderName)},
         {"matchImages", spec::MemberOf(record, spec::kCredentialProviderImages)},
         {"args", spec::MemberOf(record, spec::kCredentialProviderArgs)},
         {"defaultCacheDuration", FormatDuration(spec::MemberOf(record, spec::kCredentialProviderCache))}});
    for (const auto& [name, value] : spec::MemberOf(record, spec::kCredentialProviderEnv))
      provider.Member("env").Append(Object({{"name", name}, {"value", value}}));
    providers.Append(std::move(provider));
  }
  if (providers.is_null()) return;
  flags["image-credential-provider-bin-dir"] = builder.Get(spec::kKubeletCredentialProviderDir);
  flags["image-credential-provider-config"] =
      builder.AddYaml("credential-providers.yaml", Object({{"apiVersion", "kubelet.config.k8s.io/v1"},
                                                           {"kind", "CredentialProviderConfig"},
                                                           {"providers", providers}}));
}

// Gives the program, and the flags that go with the files.
std::pair<std::string, Flags> AddFiles(Builder& builder) {
  Flags flags{{"config", builder.AddFile(ConfigFile(builder))},
              {"config-dir", AddFirstTaints(builder)},
              {"kubeconfig", builder.AddKubeconfig(kClientLeaf)}};
  if (builder.Get(spec::kKubernetesCloudProvider) == "external") flags["cloud-provider"] = "external";
  AddCredentialProviders(builder, flags);
  // Nothing reads it. It makes the kubelet restart, and so ask for new tokens, when their key has changed.
  builder.AddValue("token-series", model::kTokenSeriesValue, 0644);
  // Nor this. Its port shows the certificate that it started with, which must be from a new CA before the old
  // goes.
  builder.AddValue("issuer.crt", model::CaCertificateValue(model::Ca::kKubernetes), 0644);
  // Nor this. After a restore the kubelet must start afresh, since its Node may not be in the backup.
  if (const std::int64_t epoch = builder.cluster().layout.epoch; epoch > 1)
    builder.AddFile("epoch", fmt::format("{}\n", epoch));
  return {builder.AddProgram("kubernetes", model::kKubelet), flags};
}

}  // namespace

std::vector<doc::Value> NodeTaints(const Cluster& cluster, const model::Host& host) {
  std::vector<spec::Taint> taints = cluster.spec.Get(spec::kPoolTaints, host.pool);
  std::vector<spec::Taint> more = cluster.spec.Get(spec::kNodesTaints);
  if (!host.Has(model::Role::kWorker))
    more.push_back({"node-role.kubernetes.io/control-plane", "", "NoSchedule"});
  for (const spec::Taint& other : more) {
    const auto same = [&](const spec::Taint& taint) {
      return taint.key == other.key && taint.effect == other.effect;
    };
    if (std::ranges::none_of(taints, same)) taints.push_back(other);
  }
  std::vector<doc::Value> values;
  for (const spec::Taint& taint : taints) {
    values.push_back(Object({{"key", taint.key}, {"effect", taint.effect}}));
    if (!taint.value.empty()) values.back().Set("value", taint.value);
  }
  return values;
}

void DescribeKubelet(Builder& builder) {
  auto [program, flags] = builder.ForLikeHosts("files", AddFiles);
  const model::Host& host = builder.host();
  builder.AddTlsPort(builder.AddLeaf(kServingLeaf), host.At(builder.Get(spec::kKubeletPort)));
  builder.AddLeaf(kClientLeaf);
  flags.insert({{"hostname-override", host.name}, {"node-ip", Join(Spelt(host.addresses), ",")}});
  Unit unit{.description = "Kubernetes node agent",
            .command = builder.Command(program, flags, builder.Get(spec::kKubeletExtraArgs)),
            .after = {"containerd.service", "slipway-proxy.service"},
            .data_folders = {"/var/lib/kubelet", "/var/log/pods"}};
  // The kubelet is slow to notice a folder that is made after it has started.
  if (MayRunStaticPods(host))
    unit.service_lines = {"RuntimeDirectory=slipway-pods", "RuntimeDirectoryPreserve=yes"};
  builder.AddService(unit, LocalProbe(kHealthPort, "/healthz"),
                     {kHealthPort, builder.Get(spec::kKubeletPort)});
}

}  // namespace slipway::render
