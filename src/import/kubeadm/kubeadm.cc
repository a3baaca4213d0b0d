// A kubeadm config of v1beta3 or v1beta4, with the components' own configs that may be beside it.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "import/components.h"
#include "import/formats.h"
#include "import/kubeadm/parts.h"

namespace slipway::imports {
namespace {

constexpr std::string_view kGroup = "kubeadm.k8s.io/";
constexpr auto kComponentKinds = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"KubeletConfiguration", "kubelet"},
    {"KubeProxyConfiguration", "kube-proxy"},
    {"KubeSchedulerConfiguration", "kube-scheduler"},
});

bool IsKubeadms(const InputKey& document) { return document["apiVersion"].Text().starts_with(kGroup); }

Status CheckVersions(const std::vector<InputKey>& documents, const std::string& path) {
  if (std::ranges::none_of(documents, IsKubeadms)) {
    return Refused(
        "{}: no document has an apiVersion of kubeadm.k8s.io, so it is no kubeadm config\n"
        "hint: of the ConfigMap kubeadm-config, give only the text of ClusterConfiguration",
        path);
  }
  for (const InputKey& document : documents) {
    const InputKey version = document["apiVersion"];
    if (!IsKubeadms(document) || version.Text().ends_with("/v1beta3") || version.Text().ends_with("/v1beta4"))
      continue;
    return Refused(
        "{}: the apiVersion is neither v1beta3 nor v1beta4\nhint: `kubeadm config migrate` converts it",
        version.source().place.ToString());
  }
  return {};
}

// Those that cannot change later.
void FillDefaults(Conversion& conversion, bool describes_cluster) {
  const std::string kubeadms = "kubeadm's default.";
  const auto fill = [&](const char* key, const doc::Value& usual) {
    if (describes_cluster) conversion.Fill(key, usual, kubeadms);
    conversion.Fill(key, Gap(fmt::format("the cluster's own value, which is {} by default", TextOf(usual))));
  };
  conversion.Fill("name", "kubernetes", kubeadms);
  fill("network.services", "10.96.0.0/12");
  fill("network.dnsDomain", "cluster.local");
  conversion.Fill("apiServer.port", 6443, kubeadms);
  conversion.Fill("apiServer.etcdPrefix", "/registry", kubeadms);
  conversion.Fill("kubeProxy.mode", "iptables", kubeadms);
  conversion.Fill("network.plugin", "none", "kubeadm installs no pod network. `builtin` is Slipway's own.");
}

void FillPodRanges(Conversion& conversion, bool describes_cluster) {
  const auto is_v6 = [](const std::string& range) { return Contains(range, ':'); };
  if (describes_cluster && std::ranges::none_of(conversion.Get("network.services").texts(), is_v6))
    conversion.Fill("network.pods", doc::Array({"10.244.0.0/16"}),
                    "The input has none. It must be that of your pod network.");
  conversion.Fill("network.pods", Gap("the addresses of pods"));
  const std::vector<std::string> ranges = conversion.Get("network.pods").texts();
  if (ranges.empty() || !std::ranges::all_of(ranges, is_v6))
    conversion.Fill("network.nodePrefix", 24, "kubeadm's default.");
  if (std::ranges::any_of(ranges, is_v6)) conversion.Fill("network.nodePrefixV6", 64, "kubeadm's default.");
}

void MapOtherDocument(Conversion& conversion, const InputKey& document) {
  const std::string kind = document["kind"].Text();
  for (const auto& [known, component] : kComponentKinds) {
    if (kind == known) return MapConfig(conversion, document.input(), kind, component);
  }
  ReportRest(conversion, document, KeyStatus::kUnsupported, "its document is no part of a kubeadm config");
}

}  // namespace

Result<Imported> ImportKubeadm(const std::string& path) {
  TRY_ASSIGN(const std::string text, ReadText(path));
  TRY_ASSIGN(std::vector<Input> inputs, ReadYamlDocuments(text, path));
  std::vector<InputKey> documents;
  for (Input& input : inputs) {
    if (input.kind != Input::Kind::kMap)
      return Refused("{}: this document is not a map of keys", input.place.ToString());
    MarkTemplates(input);
    documents.emplace_back(input, "");
  }
  TRY(CheckVersions(documents, path));

  Conversion conversion("the kubeadm config " + path);
  std::vector<InputKey> nodes;
  bool describes_cluster = false;
  for (const InputKey& document : documents) {
    const std::string kind = IsKubeadms(document) ? document["kind"].Text() : "";
    if (kind == "ClusterConfiguration") kubeadm::MapCluster(conversion, document);
    if (kind == "InitConfiguration" || kind == "JoinConfiguration") nodes.push_back(document);
    describes_cluster = describes_cluster || kind == "ClusterConfiguration" || kind == "InitConfiguration";
  }
  FillDefaults(conversion, describes_cluster);
  kubeadm::MapNodes(conversion, nodes);
  for (const InputKey& document : documents) {
    if (!IsKubeadms(document)) {
      MapOtherDocument(conversion, document);
      continue;
    }
    for (const char* format : {"apiVersion", "kind"})
      ReportRest(conversion, document[format], KeyStatus::kObsolete, "it names the format of the file");
    const std::string kind = document["kind"].Text();
    if (kind == "ResetConfiguration" || kind == "UpgradeConfiguration")
      ReportRest(conversion, document, KeyStatus::kObsolete, "it steers only a run of kubeadm");
    ReportRest(conversion, document, KeyStatus::kUnsupported, kubeadm::kUnknownField);
  }
  FillPodRanges(conversion, describes_cluster);
  return conversion.Finish();
}

}  // namespace slipway::imports
