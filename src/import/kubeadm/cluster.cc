// A ClusterConfiguration.
#include <algorithm>
#include <array>

#include "base/percent.h"
#include "base/text.h"
#include "import/components.h"
#include "import/kubeadm/parts.h"
#include "import/listed_hosts.h"

namespace slipway::imports::kubeadm {
namespace {

using enum KeyStatus;

constexpr auto kRules = std::to_array<KeyRule>({
    {"kubernetesVersion", kMapped, "kubernetes.version"},
    {"controlPlaneEndpoint", kMapped, "apiServer.endpoint"},
    {"apiServer.certSANs", kMapped, "apiServer.names"},
    {"networking.podSubnet", kMapped, "network.pods"},
    {"networking.serviceSubnet", kMapped, "network.services"},
    {"networking.dnsDomain", kMapped, "network.dnsDomain"},
    {"caCertificateValidityPeriod", kMapped, "pki.ca.lifetime"},
    {"etcd.local.dataDir", kMapped, "etcd.dataDir"},
    {"etcd.external.endpoints", kMapped, "etcd.external.endpoints"},
    {"certificatesDir", kObsolete, "Slipway keeps the keys and certificates, in folders of its own"},
    {"certificateValidityPeriod", kObsolete, "certificates renew themselves; see pki.leafLifetime"},
    {"apiServer.timeoutForControlPlane", kObsolete, "Slipway has its own limits for each wait"},
    {"apiServer.extraVolumes controllerManager.extraVolumes scheduler.extraVolumes", kObsolete,
     "the component runs as a unit, and sees the host's files"},
    {"etcd.local.imageRepository", kObsolete, "etcd runs as a unit, and uses no image"},
    {"etcd.external.httpEndpoints", kObsolete, "only kubeadm's own checks use them"},
    {"featureGates.RootlessControlPlane", kUnsupported, "the control plane runs as root"},
    {"featureGates", kObsolete, "it is a gate of kubeadm itself"},
    {"etcd.local.serverCertSANs etcd.local.peerCertSANs", kUnsupported,
     "a member's certificates have only its own name and addresses"},
});

// A login goes to settings of its own, and its password to a variable.
void MapProxy(Conversion& conversion, const InputKey& url, const std::string& to) {
  std::string text = url.Text();
  const size_t scheme = text.find("://");
  const size_t start = scheme == std::string::npos ? 0 : scheme + 3;
  if (const size_t sign = text.rfind('@'); sign != std::string::npos && sign > start) {
    const std::string login = text.substr(start, sign - start);
    // With no password, the name may be a token.
    conversion.Map(url.source(), "proxy.username",
                   Contains(login, ':') ? doc::Value(PercentDecode(login.substr(0, login.find(':'))))
                                        : Gap("the proxy's user"));
    conversion.Map(url.source(), "proxy.password", SecretFrom("PROXY_PASSWORD"));
    text.erase(start, sign + 1 - start);
  }
  conversion.Map(url.source(), to, text);
}

void MapVariables(Conversion& conversion, const InputKey& variables, std::string_view component) {
  for (const auto& [name, value] : Arguments(conversion, variables)) {
    const std::string lower = Lower(name);
    if (component == "etcd") {
      conversion.Map(value.source(), "etcd.extraEnv." + name, value.Text());
    } else if (lower == "http_proxy" || lower == "https_proxy") {
      MapProxy(conversion, value, "proxy." + lower.substr(0, lower.find('_')));
    } else if (lower == "no_proxy") {
      MapLeaf(conversion, value, "proxy.noProxy");
    } else {
      conversion.Unsupported(value.source(), "of the control plane, only etcd takes more variables");
    }
  }
}

void MapComponent(Conversion& conversion, const InputKey& section, std::string_view component) {
  for (const auto& [name, value] : Arguments(conversion, section["extraArgs"]))
    MapFlag(conversion, value.source(), component, name, value.Text());
  MapVariables(conversion, section["extraEnvs"], component);
}

void MapImages(Conversion& conversion, const InputKey& cluster) {
  const InputKey repository = cluster["imageRepository"];
  const bool upstream =
      !repository.IsSet() || repository.Text() == "registry.k8s.io" || repository.Text() == "k8s.gcr.io";
  if (upstream) {
    ReportRest(conversion, repository, kObsolete, "images come from upstream's registry by default");
  } else {
    conversion.Map(repository.source(), "artifacts.imagePattern", repository.Text() + "/{name}:{tag}");
  }

  const InputKey dns_repository = cluster["dns.imageRepository"];
  if (const InputKey tag = cluster["dns.imageTag"]; tag.IsSet() && !dns_repository.IsOpaque()) {
    const std::string from = dns_repository.IsSet() ? dns_repository.Text()
                             : upstream             ? "registry.k8s.io/coredns"
                                                    : repository.Text();
    conversion.Map(tag.source(), "artifacts.images.coredns", fmt::format("{}/coredns:{}", from, tag.Text()));
    ReportUsed(conversion, dns_repository, "artifacts.images.coredns");
  }
  ReportRest(conversion, dns_repository, kUnsupported,
             "give the image with a tag, as artifacts.images.coredns");

  // The image's own revision follows the dash.
  if (const InputKey tag = cluster["etcd.local.imageTag"]; tag.IsSet())
    conversion.Map(tag.source(), "etcd.version", Split(tag.Text(), '-').front());
}

void MapExternalEtcd(Conversion& conversion, const InputKey& external) {
  for (const auto& [from, to] :
       {std::pair("caFile", "ca"), {"certFile", "certificate"}, {"keyFile", "key"}}) {
    if (const InputKey file = external[from]; file.IsSet())
      conversion.Map(file.source(), fmt::format("etcd.external.{}", to), GapForFile(file.Text()));
  }
}

}  // namespace

std::vector<Argument> Arguments(Conversion& conversion, const InputKey& arguments) {
  std::vector<Argument> found;
  const bool listed = arguments.input().kind == Input::Kind::kList;
  for (const InputKey& item : arguments.Children()) {
    if (listed && (!item["name"].IsSet() || !item["name"].Value().is_text() || !item["value"].Exists())) {
      ReportRest(conversion, item, kUnsupported, "it lacks a name or a plain value");
      continue;
    }
    const std::string name = listed ? item["name"].Text() : item.input().name;
    const InputKey value =
        listed ? InputKey(item["value"].input(), arguments.source().key + "." + name) : item;
    if (listed) {
      conversion.PassOver(item["name"].source());
      conversion.PassOver(item["value"].source());
    }
    // The secret in a proxy's URL has a setting to go to.
    if (!value.input().Text().empty() || !ReportIfUnset(conversion, value)) found.push_back({name, value});
  }
  std::ranges::stable_sort(found, {}, &Argument::name);
  return found;
}

void MapCluster(Conversion& conversion, const InputKey& cluster) {
  if (const InputKey name = cluster["clusterName"]; name.IsSet()) {
    conversion.Map(name.source(), "name", AsDnsLabel(name.Text()));
  } else {
    MapLeaf(conversion, name, "name");
  }
  if (const InputKey algorithm = cluster["encryptionAlgorithm"]; algorithm.IsSet()) {
    std::string name = Lower(algorithm.Text());
    std::erase(name, '-');
    conversion.Map(algorithm.source(), "pki.keyAlgorithm", name.starts_with("ecdsa") ? name.substr(5) : name);
  }
  for (const auto& [path, what] : {std::pair("dns.disabled", "CoreDNS"), {"proxy.disabled", "kube-proxy"}}) {
    const InputKey disabled = cluster[path];
    ReportRest(conversion, disabled, disabled.Value().flag() ? kUnsupported : kObsolete,
               fmt::format("Slipway always runs {}", what));
  }
  ApplyRules(conversion, cluster, kRules);
  MapImages(conversion, cluster);
  MapExternalEtcd(conversion, cluster["etcd.external"]);
  MapComponent(conversion, cluster["apiServer"], "kube-apiserver");
  MapComponent(conversion, cluster["controllerManager"], "kube-controller-manager");
  MapComponent(conversion, cluster["scheduler"], "kube-scheduler");
  MapComponent(conversion, cluster["etcd.local"], "etcd");
}

}  // namespace slipway::imports::kubeadm
