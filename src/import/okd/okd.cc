// The master-config.yaml of OKD 3.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "import/component_settings.h"
#include "import/components.h"
#include "import/formats.h"
#include "import/okd/parts.h"
#include "spec/known_names.h"
#include "spec/rules.h"

namespace slipway::imports {
namespace {

using enum KeyStatus;

constexpr auto kRules = std::to_array<KeyRule>({
    {"kubeletClientInfo.port", kMapped, "kubelet.port"},
    {"kubernetesMasterConfig.podEvictionTimeout", kMapped, "apiServer.notReadyToleration"},
    {"kubernetesMasterConfig.podEvictionTimeout", kMapped, "apiServer.unreachableToleration"},
    {"kubernetesMasterConfig.servicesNodePortRange", kMapped, "network.nodePorts"},
    {"kubernetesMasterConfig.servicesSubnet networkConfig.serviceNetworkCIDR", kMapped, "network.services"},
    {"masterClients.externalKubernetesClientConnectionOverrides.qps", kMapped, "controllerManager.qps"},
    {"masterClients.externalKubernetesClientConnectionOverrides.qps", kMapped, "scheduler.qps"},
    {"masterClients.externalKubernetesClientConnectionOverrides.burst", kMapped, "controllerManager.burst"},
    {"masterClients.externalKubernetesClientConnectionOverrides.burst", kMapped, "scheduler.burst"},
    {"masterClients.externalKubernetesClientConnectionOverrides.contentType", kMapped,
     "controllerManager.contentType"},
    {"networkConfig.ingressIPNetworkCIDR", kMapped, "projects.loadBalancerRange"},
    {"policyConfig.openshiftInfrastructureNamespace", kMapped, "projects.systemNamespaces"},
    {"policyConfig.openshiftSharedResourcesNamespace", kMapped, "projects.sharedNamespaces"},
    {"projectConfig.defaultNodeSelector", kMapped, "projects.nodeSelector"},
    {"projectConfig.projectRequestMessage", kMapped, "projects.requests.message"},
    {"projectConfig.securityAllocator.mcsAllocatorRange", kMapped, "projects.mcsRange"},
    {"projectConfig.securityAllocator.mcsLabelsPerProject", kMapped, "projects.mcsLabelsPerProject"},
    {"projectConfig.securityAllocator.uidAllocatorRange", kMapped, "projects.uidRange"},
    {"routingConfig.subdomain", kMapped, "projects.routingSubdomain"},
    {"serviceAccountConfig.limitSecretReferences", kMapped, "projects.limitSecretReferences"},
    {"servingInfo.cipherSuites", kMapped, "apiServer.tls.cipherSuites"},
    {"servingInfo.maxRequestsInFlight", kMapped, "apiServer.maxRequestsInflight"},
    {"servingInfo.requestTimeoutSeconds", kMapped, "apiServer.minWatchTimeout"},
    {"volumeConfig.dynamicProvisioningEnabled", kMapped, "controllerManager.dynamicProvisioning"},

    {"kind apiVersion", kObsolete, "it names the format of the file"},
    {"apiLevels kubernetesMasterConfig.apiLevels", kObsolete, "v1 is always served"},
    {"aggregatorConfig etcdClientInfo.ca etcdClientInfo.certFile etcdClientInfo.keyFile kubeletClientInfo "
     "kubernetesMasterConfig.proxyClientInfo controllerConfig.serviceServingCert "
     "serviceAccountConfig.masterCA "
     "serviceAccountConfig.privateKeyFile serviceAccountConfig.publicKeyFiles servingInfo.certFile "
     "servingInfo.keyFile servingInfo.clientCA",
     kObsolete, "Slipway makes the cluster's keys and certificates"},
    {"controllerConfig.election controllerLeaseTTL", kObsolete, "Slipway sets up the controllers' elections"},
    {"assetConfig disabledFeatures jenkinsPipelineConfig templateServiceBrokerConfig", kObsolete,
     "Kubernetes has no builders, templates or web console"},
    {"dnsConfig", kObsolete, "CoreDNS runs as pods, and the control plane serves no DNS"},
    {"etcdStorageConfig", kObsolete,
     "the API server chooses how objects are stored, and none are OpenShift's"},
    {"imageConfig", kObsolete, "it names OpenShift's own images; see artifacts.imagePattern for Kubernetes'"},
    {"masterClients", kObsolete, "Slipway sets how the components call the API"},
    {"pauseControllers", kObsolete, "the controller manager has no paused mode"},
    {"servingInfo.bindNetwork", kObsolete, "the IP family follows from the address"},
    {"policyConfig.bootstrapPolicyFile", kObsolete,
     "Kubernetes makes its own roles; give yours as projects.bootstrapRoles"},

    {"imagePolicyConfig.internalRegistryHostname imagePolicyConfig.externalRegistryHostname", kUnsupported,
     "no registry is installed unless you turn on addons.registry"},
    {"imagePolicyConfig", kObsolete, "Kubernetes imports no images"},
    {"kubernetesMasterConfig.schedulerConfigFile", kUnsupported,
     "the Policy format is gone; rewrite what you changed in it as scheduler.config"},
    {"projectConfig.projectRequestTemplate", kUnsupported,
     "it names a Template in the old cluster; give its objects as projects.requests.template"},
    {"etcdConfig", kUnsupported, "etcd runs as a process of its own, with the settings under etcd"},
});

void MapArguments(Conversion& conversion, const InputKey& arguments, std::string_view component) {
  for (const InputKey& flag : arguments.Children()) {
    if (!ReportIfUnset(conversion, flag))
      MapFlag(conversion, flag.source(), component, flag.input().name, flag.Text());
  }
}

void MapAsFlag(Conversion& conversion, const InputKey& leaf, std::string_view flag) {
  if (!ReportIfUnset(conversion, leaf))
    MapFlag(conversion, leaf.source(), "kube-apiserver", flag, leaf.Text());
}

void MapWithout(Conversion& conversion, const InputKey& list, std::string_view needless,
                std::string_view to) {
  if (!list.IsSet()) return;
  for (const std::string& item : list.Texts()) {
    if (item != needless) conversion.MapItem(list.source(), to, item);
  }
  ReportRest(conversion, list, kObsolete, "it names only what Slipway has its own of");
}

void MapNamedCertificates(Conversion& conversion, const InputKey& list) {
  for (const InputKey& item : list.Children()) {
    const std::string key = fmt::format("apiServer.namedCertificates[{}].",
                                        conversion.Get("apiServer.namedCertificates").list().size());
    MapLeaf(conversion, item["names"], key + "names");
    for (const auto& [from, to] : {std::pair("certFile", "certificate"), {"keyFile", "key"}}) {
      if (item[from].IsSet()) conversion.Map(item[from].source(), key + to, GapForFile(item[from].Text()));
    }
  }
}

void MapServing(Conversion& conversion, const InputKey& master) {
  const InputKey serving = master["servingInfo"];
  const InputKey bind = serving["bindAddress"];
  if (const auto server =
          HostPort::Parse(bind.Text().starts_with(':') ? "0.0.0.0" + bind.Text() : bind.Text());
      server.ok()) {
    conversion.Map(bind.source(), "apiServer.port", server->port);
    if (!IsWildcardAddress(server->host))
      MapFlag(conversion, bind.source(), "kube-apiserver", "bind-address", server->host);
  } else if (bind.IsSet() || bind.IsOpaque()) {
    conversion.Fill("apiServer.port", Gap("the port of servingInfo.bindAddress"));
    ReportRest(conversion, bind, kUnsupported, "it is not an address with a port");
  }
  if (const auto url = spec::PlainUrl::Parse(master["masterPublicURL"].Text())) {
    conversion.Map(master["masterPublicURL"].source(), "apiServer.endpoint", url->server.ToString());
    conversion.Map(master["masterPublicURL"].source(), "apiServer.externalHostname", url->server.host);
  }
  // OKD allows half as many writes.
  if (const InputKey most = serving["maxRequestsInFlight"]; ParseInteger(most.Text()).value_or(0) > 1)
    conversion.Map(most.source(), "apiServer.maxMutatingRequestsInflight", *ParseInteger(most.Text()) / 2);
  MapAsFlag(conversion, serving["minTLSVersion"], "tls-min-version");
  MapNamedCertificates(conversion, serving["namedCertificates"]);
  if (const InputKey origins = master["corsAllowedOrigins"]; origins.IsSet())
    MapOrigins(conversion, origins.source(), origins.Texts());
}

void MapRequestHeader(Conversion& conversion, const InputKey& header) {
  if (const InputKey ca = header["clientCA"]; ca.IsSet() && !ca.Text().ends_with("front-proxy-ca.crt"))
    conversion.Map(ca.source(), "apiServer.aggregation.clientCa", GapForFile(ca.Text()));
  ReportRest(conversion, header["clientCA"], kObsolete, "Slipway makes the front proxy's CA");
  MapWithout(conversion, header["clientCommonNames"], "aggregator-front-proxy",
             "apiServer.aggregation.allowedNames");
  MapAsFlag(conversion, header["usernameHeaders"], "requestheader-username-headers");
  MapAsFlag(conversion, header["groupHeaders"], "requestheader-group-headers");
  MapAsFlag(conversion, header["extraHeaderPrefixes"], "requestheader-extra-headers-prefix");
}

void MapAudit(Conversion& conversion, const InputKey& audit) {
  constexpr auto kFlags = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"auditFilePath", "audit-log-path"},
      {"maximumFileRetentionDays", "audit-log-maxage"},
      {"maximumRetainedFiles", "audit-log-maxbackup"},
      {"maximumFileSizeMegabytes", "audit-log-maxsize"},
      {"logFormat", "audit-log-format"},
      {"policyFile", "audit-policy-file"},
      {"webHookKubeConfig", "audit-webhook-config-file"},
      {"webHookMode", "audit-webhook-mode"},
  });
  const InputKey enabled = audit["enabled"];
  if (!enabled.Value().flag() && !enabled.IsOpaque() && Lower(enabled.Text()) != "true")
    return ReportRest(conversion, audit, kObsolete, "auditing is off");
  for (const auto& [from, flag] : kFlags) MapAsFlag(conversion, audit[from], flag);
  if (!audit["webHookKubeConfig"].IsSet())
    conversion.Fill("apiServer.audit.logPath", "/var/log/kubernetes/audit.log",
                    "OKD wrote to the master's own log.");
  ReportUsed(conversion, enabled, "apiServer.audit");
  const InputKey policy = audit["policyConfiguration"];
  if (!policy.Value().is_map()) return;
  // Its version is one that Kubernetes has dropped, and its rules are the same in v1.
  for (const InputKey& member : policy.Children()) {
    const std::string& name = member.input().name;
    if (name == "apiVersion" || name == "kind") {
      ReportRest(conversion, member, kObsolete, "it names the format of the policy");
    } else {
      for (const InputKey& leaf : member.Leaves())
        conversion.Map(leaf.source(), "apiServer.audit.policy." + name, {});
      conversion.Fill("apiServer.audit.policy." + name, member.Value());
    }
  }
}

void MapAdmission(Conversion& conversion, const InputKey& plugins) {
  for (const InputKey& plugin : plugins.Children()) {
    const std::string& name = plugin.input().name;
    const InputKey own = plugin["configuration"];
    if (name.starts_with("Build") || name.ends_with("/ImagePolicy")) {
      ReportRest(conversion, plugin, kObsolete, "Kubernetes has no builds or image streams");
    } else if (spec::CheckKnownName(spec::NameKind::kAdmissionPlugin, "kube-apiserver", std::nullopt, name)) {
      ReportRest(conversion, plugin, kUnsupported, "Kubernetes has no such admission plugin");
    } else if (own["kind"].Text() == "DefaultAdmissionConfig") {
      const char* to =
          own["disable"].Value().flag() ? "apiServer.admission.disable" : "apiServer.admission.enable";
      for (const InputKey& leaf : own.Leaves()) conversion.MapItem(leaf.source(), to, name);
    } else if (own.Value().is_map()) {
      // In OKD, configuring a plugin turns it on.
      conversion.Fill("apiServer.admission.config." + name, own.Value());
      for (const InputKey& leaf : own.Leaves()) {
        conversion.Map(leaf.source(), "apiServer.admission.config." + name, {});
        conversion.MapItem(leaf.source(), "apiServer.admission.enable", name);
      }
    }
    ReportRest(conversion, plugin["location"], kUnsupported,
               "an import cannot read this file; give what it holds as apiServer.admission.config");
  }
}

void MapPodNetwork(Conversion& conversion, const InputKey& range, const InputKey& host_bits) {
  MapLeaf(conversion, range, "network.pods");
  if (const auto bits = ParseInteger(host_bits.Text()); bits && *bits > 0 && *bits < 32) {
    conversion.Map(host_bits.source(), "network.nodePrefix", 32 - *bits);
  } else if (host_bits.IsSet() || host_bits.IsOpaque()) {
    conversion.Fill("network.nodePrefix", Gap("32 less hostSubnetLength"));
    ReportRest(conversion, host_bits, kUnsupported, "it is not a number of bits");
  }
}

void MapNetwork(Conversion& conversion, const InputKey& network) {
  MapPodNetwork(conversion, network["clusterNetworkCIDR"], network["hostSubnetLength"]);
  if (const std::vector<InputKey> ranges = network["clusterNetworks"].Children(); !ranges.empty())
    MapPodNetwork(conversion, ranges.front()["cidr"], ranges.front()["hostSubnetLength"]);
  if (network["clusterNetworks"].IsOpaque())
    MapPodNetwork(conversion, network["clusterNetworks"], network["clusterNetworks"]);
  ReportRest(conversion, network["clusterNetworks"], kUnsupported, "pods have one range in each IP family");

  const InputKey plugin = network["networkPluginName"];
  if (plugin.Text().ends_with("openshift-ovs-subnet")) {
    conversion.Map(plugin.source(), "network.plugin", "builtin");
  } else if (plugin.Text().ends_with("openshift-ovs-networkpolicy") ||
             plugin.Text().ends_with("openshift-ovs-multitenant")) {
    conversion.Map(plugin.source(), "network.plugin", "calico",
                   "It enforces NetworkPolicy, as `cilium` would.");
    if (plugin.Text().ends_with("multitenant"))
      conversion.Unsupported(plugin.source(),
                             "projects are kept apart only by the NetworkPolicies that you give them");
  } else if (plugin.IsSet()) {
    conversion.Map(plugin.source(), "network.plugin", "none", "Install your own.");
  }

  const InputKey external = network["externalIPNetworkCIDRs"];
  if (external.Exists() && external.input().children.empty() && !external.IsSet() && !external.IsOpaque()) {
    conversion.Map(external.source(), "network.externalIps", doc::Array({"!0.0.0.0/0"}),
                   "OKD's empty list refuses all.");
  } else {
    MapLeaf(conversion, external, "network.externalIps");
  }
}

void MapControllers(Conversion& conversion, const InputKey& controllers) {
  const bool all = controllers.Texts() == std::vector<std::string>{"*"};
  ReportRest(
      conversion, controllers, all ? kObsolete : kUnsupported,
      all ? "the usual controllers run" : "give Kubernetes' own names as controllerManager.controllers");
}

// Those that cannot change later, and what makes it OKD.
void FillDefaults(Conversion& conversion) {
  const std::string okds = "OKD's default.";
  conversion.Fill("name", "okd", "The input has none. It cannot change later.");
  conversion.Fill("kubernetes.version", Gap("a supported version of Kubernetes: OKD 3 ends at 1.11"));
  conversion.Fill("network.pods", "10.128.0.0/14", okds);
  conversion.Fill("network.services", "172.30.0.0/16", okds);
  conversion.Fill("network.nodePrefix", 23, okds);
  conversion.Fill("network.dnsDomain", "cluster.local", okds);
  conversion.Fill("network.plugin", "none", "The input names none. `builtin` is Slipway's own.");
  conversion.Fill("apiServer.port", 8443, okds);
  conversion.Fill("apiServer.etcdPrefix", "/kubernetes.io", okds);
  conversion.Fill("kubeProxy.mode", "iptables", okds);
  conversion.Fill("projects.enabled", true);
}

void MapMaster(Conversion& conversion, const InputKey& master) {
  okd::MapHosts(conversion, master);
  MapServing(conversion, master);
  MapNetwork(conversion, master["networkConfig"]);
  MapRequestHeader(conversion, master["authConfig.requestHeader"]);
  MapAudit(conversion, master["auditConfig"]);
  for (const char* path :
       {"admissionConfig.pluginConfig", "kubernetesMasterConfig.admissionConfig.pluginConfig"})
    MapAdmission(conversion, master[path]);
  for (const char* path : {"controllers", "controllerConfig.controllers"})
    MapControllers(conversion, master[path]);
  MapWithout(conversion, master["serviceAccountConfig.managedNames"], "default", "projects.serviceAccounts");
  if (const InputKey prefix = master["etcdStorageConfig.kubernetesStoragePrefix"]; prefix.IsSet()) {
    conversion.Map(prefix.source(), "apiServer.etcdPrefix",
                   (prefix.Text().starts_with('/') ? "" : "/") + prefix.Text());
  } else {
    MapLeaf(conversion, prefix, "apiServer.etcdPrefix");
  }
  ApplyRules(conversion, master, kRules);
  MapArguments(conversion, master["kubernetesMasterConfig.apiServerArguments"], "kube-apiserver");
  MapArguments(conversion, master["kubernetesMasterConfig.controllerArguments"], "kube-controller-manager");
  MapArguments(conversion, master["kubernetesMasterConfig.schedulerArguments"], "kube-scheduler");
  okd::MapLogins(conversion, master["oauthConfig"]);
  ReportRest(conversion, master, kUnsupported, "Slipway has nothing like it, or OKD has no such field");
  FillDefaults(conversion);
}

}  // namespace

Result<Imported> ImportOkd(const std::string& path) {
  TRY_ASSIGN(const std::string text, ReadText(path));
  TRY_ASSIGN(std::vector<Input> documents, ReadYamlDocuments(text, path));
  if (documents.size() != 1 || InputKey(documents.front(), "")["kind"].Text() != "MasterConfig")
    return Refused("{}: it is not one document of the kind MasterConfig", path);
  // The pattern of images has variables of OKD's own.
  for (Input& section : documents.front().children) {
    if (section.name != "imageConfig") MarkTemplates(section);
  }
  Conversion conversion("OKD's " + path);
  MapMaster(conversion, InputKey(documents.front(), ""));
  return conversion.Finish();
}

}  // namespace slipway::imports
