#include "render/objects.h"

#include "base/text.h"
#include "render/certificates.h"
#include "render/kubernetes_object.h"
#include "render/logins.h"
#include "render/tolerations.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;

model::Object Binding(std::string_view name, std::string_view role, const doc::Value& subject) {
  return MakeBinding(name, role, Array({subject}));
}

model::Object DnsConfig(const Cluster& cluster) {
  spec::Reader reader(cluster.spec);
  const std::string corefile = fmt::format(R"(.:1053 {{
    errors
    health {{
        lameduck 5s
    }}
    ready
    kubernetes {} in-addr.arpa ip6.arpa {{
        pods insecure
        fallthrough in-addr.arpa ip6.arpa
        ttl 30
    }}
    prometheus :9153
    forward . /etc/resolv.conf
    cache 30
    loop
    reload
    loadbalance
}}
)",
                                           reader.Get(spec::kNetworkDnsDomain));
  return MakeObject("v1", "ConfigMap", "coredns", Object({{"data", Object({{"Corefile", corefile}})}}),
                    &reader);
}

// The file may give the role's label a value.
void KeepToWorkers(const spec::Spec& spec, doc::Value& pod) {
  const std::string label = "node-role.kubernetes.io/worker";
  const auto has_value = [&](const spec::Labels& labels) {
    return labels.contains(label) && !labels.at(label).empty();
  };
  const auto gives_value = [&](const spec::Pool& pool) {
    return has_value(pool.labels) || std::ranges::any_of(pool.hosts, has_value, &spec::Host::labels);
  };
  if (!has_value(spec.Get(spec::kNodesLabels)) && std::ranges::none_of(spec.pools(), gives_value))
    return pod.Set("nodeSelector", Object({{label, ""}}));
  const doc::Value term =
      Object({{"matchExpressions", Array({Object({{"key", label}, {"operator", "Exists"}})})}});
  pod.Member("affinity")
      .Member("nodeAffinity")
      .Set("requiredDuringSchedulingIgnoredDuringExecution", Object({{"nodeSelectorTerms", Array({term})}}));
}

model::Object DnsDeployment(const Cluster& cluster) {
  spec::Reader reader(cluster.spec);
  // Upstream's binary carries NET_BIND_SERVICE as a file capability, and does not start without it.
  doc::Value container = ConstantYaml(R"(
name: coredns
args: [-conf, /etc/coredns/Corefile]
ports:
  - {name: dns, containerPort: 1053, protocol: UDP}
  - {name: dns-tcp, containerPort: 1053, protocol: TCP}
  - {name: metrics, containerPort: 9153, protocol: TCP}
resources: {requests: {cpu: 100m, memory: 70Mi}, limits: {memory: 256Mi}}
livenessProbe: {httpGet: {path: /health, port: 8080}, initialDelaySeconds: 60, timeoutSeconds: 5, failureThreshold: 5}
readinessProbe: {httpGet: {path: /ready, port: 8181}, periodSeconds: 5, timeoutSeconds: 5}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  runAsNonRoot: true
  runAsUser: 65532
  capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
volumeMounts: [{name: config, mountPath: /etc/coredns, readOnly: true}]
)");
  container.Set("image", cluster.Image(reader, "coredns"));
  container.Set("imagePullPolicy", reader.Get(spec::kArtifactsImagePullPolicy));
  doc::Value deployment = ConstantYaml(R"(
metadata: {labels: {k8s-app: kube-dns}}
spec:
  selector: {matchLabels: {k8s-app: kube-dns}}
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
  template:
    metadata: {labels: {k8s-app: kube-dns}}
    spec:
      serviceAccountName: coredns
      priorityClassName: system-cluster-critical
      dnsPolicy: Default
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway,
           labelSelector: {matchLabels: {k8s-app: kube-dns}}}
      volumes: [{name: config, configMap: {name: coredns}}]
)");
  deployment.Member("spec").Set("replicas", reader.Get(spec::kNetworkDnsReplicas));
  doc::Value& pod = deployment.Member("spec").Member("template").Member("spec");
  pod.Set("containers", Array({container}));
  if (cluster.has_workers) KeepToWorkers(cluster.spec, pod);
  std::set<std::string> keys = UnavoidableTaints(cluster, reader);
  // The cloud controller may need DNS to do its work.
  if (reader.Get(spec::kKubernetesCloudProvider) == "external")
    keys.insert("node.cloudprovider.kubernetes.io/uninitialized");
  if (!keys.empty()) pod.Set("tolerations", Tolerating(keys));
  return MakeObject("apps/v1", "Deployment", "coredns", deployment, &reader);
}

model::Object DnsService(const Cluster& cluster) {
  spec::Reader reader(cluster.spec);
  doc::Value service = ConstantYaml(R"(
metadata: {labels: {k8s-app: kube-dns, kubernetes.io/name: CoreDNS}}
spec:
  selector: {k8s-app: kube-dns}
  ports:
    - {name: dns, port: 53, targetPort: 1053, protocol: UDP}
    - {name: dns-tcp, port: 53, targetPort: 1053, protocol: TCP}
    - {name: metrics, port: 9153, targetPort: 9153, protocol: TCP}
)");
  service.Member("spec").Set("clusterIP", spec::DnsAddress(reader).ToString());
  return MakeObject("v1", "Service", "kube-dns", service, &reader);
}

// Its Corefile may have been edited, and its pods listen on other ports than ours. So all else stays as it
// is.
model::Object InheritedDns(const Cluster& cluster) {
  spec::Reader reader(cluster.spec);
  const doc::Value container = Object({{"name", "coredns"}, {"image", cluster.Image(reader, "coredns")}});
  doc::Value deployment;
  deployment.Member("spec").Set("replicas", reader.Get(spec::kNetworkDnsReplicas));
  deployment.Member("spec").Member("template").Member("spec").Set("containers", Array({container}));
  return MakeObject("apps/v1", "Deployment", "coredns", deployment, &reader);
}

void AddDns(const Cluster& cluster, std::vector<model::Object>& objects) {
  if (const auto& adoption = cluster.layout.adoption; adoption && adoption->keeps_dns)
    return objects.push_back(InheritedDns(cluster));
  objects.insert(
      objects.end(),
      {
          MakeObject("v1", "ServiceAccount", "coredns", Object()),
          MakeObject(kRbacApi, "ClusterRole", "slipway-coredns", ConstantYaml(R"(
rules:
  - {apiGroups: [''], resources: [endpoints, services, pods, namespaces], verbs: [list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
)")),
          Binding("slipway-coredns", "slipway-coredns",
                  ConstantYaml("{kind: ServiceAccount, name: coredns, namespace: kube-system}")),
          DnsConfig(cluster),
          DnsService(cluster),
          DnsDeployment(cluster),
          MakeObject("policy/v1", "PodDisruptionBudget", "coredns",
                     ConstantYaml("spec: {maxUnavailable: 1, selector: {matchLabels: {k8s-app: kube-dns}}}")),
      });
}

void AddExternalIpPolicy(const Cluster& cluster, std::vector<model::Object>& objects) {
  spec::Reader reader(cluster.spec);
  const std::vector<std::string> entries = reader.Get(spec::kNetworkExternalIps);
  if (entries.empty()) return;
  std::string allowed = "false";
  std::string refused = "false";
  for (const std::string& entry : entries) {
    const bool refuses = entry.starts_with('!');
    (refuses ? refused : allowed) += fmt::format(" || cidr('{}').containsIP(a)",
                                                 IpRange::Parse(entry.substr(refuses ? 1 : 0))->ToString());
  }
  doc::Value policy = ConstantYaml(R"(
matchConstraints:
  resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [services]}]
)");
  // An address that a Service already has must not keep it from being edited or deleted.
  const std::string expression = fmt::format(
      "!has(object.spec.externalIPs) || object.spec.externalIPs.all(a, (oldObject != null && "
      "has(oldObject.spec.externalIPs) && a in oldObject.spec.externalIPs) || (({}) && !({})))",
      allowed, refused);
  policy.Set("validations",
             Array({Object({{"expression", expression},
                            {"message", "network.externalIps allows only: " + Join(entries, " ")}})}));
  for (model::Object& object : MakePolicy("slipway-external-ips", policy, reader))
    objects.push_back(std::move(object));
}

}  // namespace

std::vector<model::Object> DescribeObjects(const Cluster& cluster) {
  std::vector<model::Object> objects{
      Binding("slipway-admins", "cluster-admin", GroupSubject(model::kAdminGroup)),
      Binding("slipway-kubelet-clients", "system:kubelet-api-admin", GroupSubject(kKubeletClientGroup)),
      MakeObject(kRbacApi, "ClusterRole", "slipway-network",
                 ConstantYaml("rules: [{apiGroups: [''], resources: [nodes], verbs: [list, watch]}]")),
      Binding("slipway-network", "slipway-network", GroupSubject(kNetworkGroup)),
  };
  AddDns(cluster, objects);
  std::ranges::move(RoleBindings(cluster), std::back_inserter(objects));
  AddExternalIpPolicy(cluster, objects);
  return objects;
}

}  // namespace slipway::render
