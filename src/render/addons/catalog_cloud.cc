// The cloud controllers. Each runs on the control-plane hosts' own network, before any node is ready.
#include <array>

#include "base/text.h"
#include "base/utf8.h"
#include "crypto/digest.h"
#include "render/addons/catalog_parts.h"
#include "render/kubernetes_object.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;

// By minor version of Kubernetes. A later one takes the last.
struct Tags {
  int minor;
  std::string_view aws, gcp;
};
constexpr std::array kTags{Tags{32, "v1.32.5", "v32.2.5"}, Tags{33, "v1.33.0", "v33.4.0"},
                           Tags{34, "v1.34.0", "v34.2.0"}, Tags{35, "v1.35.2", "v35.0.2"},
                           Tags{36, "v1.36.1", "v35.0.2"}, Tags{37, "v1.37.0", "v37.0.1"}};

const Tags& TagsFor(AddonDraft& draft) {
  draft.Get(spec::kKubernetesVersion);
  const auto* found = std::ranges::find(kTags, draft.cluster().kubernetes.minor, &Tags::minor);
  return found == kTags.end() ? kTags.back() : *found;
}

doc::Value OnControlPlane() { return Object({{"node-role.kubernetes.io/control-plane", ""}}); }

// The controllers' parser stops at a byte-order mark.
std::string WithoutEditorsMarks(std::string_view text) {
  return Join(Lines(WithoutByteOrderMark(text)), "\n") + "\n";
}

// The parts of a controller's pod that follow from the file.
struct Controller {
  doc::Value arguments;
  std::string config;
  doc::Value volumes = Array();
  doc::Value mounts = Array();
};

Controller ControllerFor(AddonDraft& draft, std::string_view provider) {
  Controller controller{
      Array({fmt::format("--cloud-provider={}", provider), "--cluster-name=" + draft.Get(spec::kName),
             "--configure-cloud-routes=false"})};
  const std::optional<spec::Content> config = draft.Own(spec::kAddonCloudConfig);
  if (!config) return controller;
  const std::string secret = draft.addon().release + "-config";
  const std::string key = spec::AddonKey(spec::kAddonCloudConfig, draft.addon().name);
  const std::string text = WithoutEditorsMarks(
      draft.cluster().spec.Read(spec::kAddonCloudConfig, *config).value_or(config->Origin()));
  draft.AddSecret(
      secret, Object({{"cloud.conf", config->is_inline() ? doc::Value(text) : draft.Hide(key, "", text)}}));
  controller.arguments.Append("--cloud-config=/etc/cloud-controller/cloud.conf");
  controller.config = text;
  controller.volumes.Append(Object({{"name", "config"}, {"secret", Object({{"secretName", secret}})}}));
  controller.mounts.Append(ConstantYaml("{name: config, mountPath: /etc/cloud-controller, readOnly: true}"));
  return controller;
}

// What its controllers for nodes and load balancers do.
constexpr std::string_view kGcpRules = R"(
rules:
  - {apiGroups: [''], resources: [nodes], verbs: [get, list, watch, update, patch, delete]}
  - {apiGroups: [''], resources: [services], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [''], resources: [nodes/status, services/status], verbs: [update, patch]}
  - {apiGroups: ['', events.k8s.io], resources: [events], verbs: [create, update, patch]}
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
)";
// Its lease, the front proxy's CA, and the ConfigMap in which it keeps an ID for the cluster.
constexpr std::string_view kGcpOwnRules = R"(
metadata: {namespace: kube-system}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [cloud-controller-manager], verbs: [get, update]}
  - {apiGroups: [''], resources: [configmaps], verbs: [get, list, watch, create]}
  - {apiGroups: [''], resources: [configmaps], resourceNames: [ingress-uid], verbs: [update]}
)";

void AddGcpAccount(std::vector<doc::Value>& objects) {
  objects.push_back(
      ObjectOfKind("v1", "ServiceAccount", "gcp-ccm", ConstantYaml("metadata: {namespace: kube-system}")));
  for (const auto& [kind, rules] : {std::pair("ClusterRole", kGcpRules), std::pair("Role", kGcpOwnRules)}) {
    const doc::Value role = ObjectOfKind(kRbacApi, kind, "gcp-ccm", ConstantYaml(rules));
    doc::Value binding = ConstantYaml(R"(
roleRef: {apiGroup: rbac.authorization.k8s.io, name: gcp-ccm}
subjects: [{kind: ServiceAccount, name: gcp-ccm, namespace: kube-system}]
)");
    binding.Member("roleRef").Set("kind", kind);
    binding.Set("metadata", role["metadata"]);
    objects.insert(objects.end(),
                   {role, ObjectOfKind(kRbacApi, fmt::format("{}Binding", kind), "gcp-ccm", binding)});
  }
}

}  // namespace

void DeriveHcloudCcm(AddonDraft& draft) {
  const model::Cloud& cloud = *draft.cluster().layout.cloud;
  const IpRange pods = draft.Get(spec::kNetworkPods).at(0);
  // Under the name and the keys that the chart looks for.
  draft.AddSecret("hcloud", Object({{"token", GiveOwn(draft, spec::kAddonToken)},
                                    {"network", cloud.network->resource.name}}));
  draft.Set("kind", "DaemonSet");
  draft.Set("nodeSelector", OnControlPlane());
  draft.Set("additionalTolerations", ToleratingAll());
  draft.Set("networking", Object({{"enabled", true}, {"clusterCIDR", pods.ToString()}}));
  const auto set_variable = [&](std::string_view name, std::string_view value) {
    draft.Set(fmt::format("env.HCLOUD_{}.value", name), value);
  };
  set_variable("NETWORK_ROUTES_ENABLED", cloud.network->range.Contains(pods.first()) ? "true" : "false");
  set_variable("LOAD_BALANCERS_LOCATION",
               cloud.servers.at(draft.cluster().control_hosts.at(0)->name).location);
  // The firewall keeps them from the public addresses.
  set_variable("LOAD_BALANCERS_USE_PRIVATE_IP", "true");
  set_variable("LOAD_BALANCERS_DISABLE_PRIVATE_INGRESS", "true");
}

void DeriveAwsCcm(AddonDraft& draft) {
  const Controller controller = ControllerFor(draft, "aws");
  draft.Set("image.tag", TagsFor(draft).aws);
  draft.Set("hostNetworking", true);
  draft.Set("tolerations", ToleratingAll());
  draft.Set("args", controller.arguments);
  draft.Set("extraVolumes", controller.volumes);
  draft.Set("extraVolumeMounts", controller.mounts);
}

// Upstream publishes no chart.
void DeriveGcpCcm(AddonDraft& draft) {
  const Controller controller = ControllerFor(draft, "gce");
  doc::Value container = ConstantYaml(R"(
name: controller
command: [/cloud-controller-manager, --bind-address=127.0.0.1, '--controllers=cloud-node,cloud-node-lifecycle,service']
resources: {requests: {cpu: 100m, memory: 64Mi}}
livenessProbe: {httpGet: {host: 127.0.0.1, port: 10258, path: /healthz, scheme: HTTPS}, initialDelaySeconds: 30, timeoutSeconds: 10}
securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
)");
  const std::optional<std::string> image = draft.Own(spec::kAddonImage);
  container.Set("image", image ? *image
                               : fmt::format("registry.k8s.io/cloud-provider-gcp/cloud-controller-manager:{}",
                                             TagsFor(draft).gcp));
  container.Set("args", controller.arguments);
  doc::Value set = ConstantYaml(R"(
metadata: {namespace: kube-system}
spec:
  selector: {matchLabels: {k8s-app: gcp-ccm}}
  template:
    metadata: {labels: {k8s-app: gcp-ccm}}
    spec: {serviceAccountName: gcp-ccm, priorityClassName: system-cluster-critical, hostNetwork: true}
)");
  doc::Value& pod = set.Member("spec").Member("template");
  if (!controller.volumes.list().empty()) {
    container.Set("volumeMounts", controller.mounts);
    // Only a chart's pods are restarted for a new Secret.
    const doc::Value digest = draft.Hide(spec::AddonKey(spec::kAddonCloudConfig, "gcpCcm"), "digest",
                                         crypto::Sha256(controller.config));
    pod.Member("metadata").Member("annotations").Set("slipway.dev/config-digest", digest);
    pod.Member("spec").Set("volumes", controller.volumes);
  }
  pod.Member("spec").Set("containers", Array({container}));
  pod.Member("spec").Set("nodeSelector", OnControlPlane());
  pod.Member("spec").Set("tolerations", ToleratingAll());
  AddGcpAccount(draft.addon().before);
  draft.addon().after.push_back(ObjectOfKind("apps/v1", "DaemonSet", "gcp-ccm", std::move(set)));
}

}  // namespace slipway::render
