#include "base/text.h"
#include "crypto/certificate.h"
#include "doc/yaml.h"
#include "import/adopt/parts.h"
#include "import/components.h"
#include "import/listed_hosts.h"
#include "spec/settings.h"

namespace slipway::imports {
namespace {

using model::Discovery;
using model::InheritedHost;
using model::InheritedProgram;

Source OfCluster(std::string key) { return {std::move(key), {"cluster"}}; }

void MapVersion(Conversion& conversion, const Source& source, const spec::Declaration& setting,
                std::string_view text) {
  const std::optional<Version> version = model::VersionIn(text);
  conversion.Map(source, setting.path,
                 version ? doc::Value(version->ToString()) : Gap("the version that is running"));
}

// Each plugin's is in the file itself, or in another that it names.
void MapAdmission(Conversion& conversion, const Source& source, const doc::Value& config) {
  for (const doc::Value& plugin : config["plugins"].list()) {
    conversion.Map(source, fmt::format("{}.{}", spec::kApiServerAdmissionConfig.path, plugin["name"].text()),
                   plugin["configuration"].is_map() ? plugin["configuration"]
                                                    : Gap("what is in " + plugin["path"].text()));
  }
  if (!conversion.Knows(source)) conversion.Obsolete(source, "it configures no plugin");
}

// An import has only the path, and this has the content.
void MapFile(Conversion& conversion, const Source& source, const std::string& flag, const std::string& text) {
  if (flag == "oidc-ca-file")
    return conversion.Map(source, fmt::format("{}[0].ca", spec::kApiServerOidc.path), text);
  const Result<doc::Value> tree = doc::ParseYaml(text);
  if (!tree.ok()) return conversion.Unsupported(source, "its file is not YAML");
  if (flag == "audit-policy-file") return conversion.Map(source, spec::kApiServerAuditPolicy.path, *tree);
  if (flag == "admission-control-config-file") return MapAdmission(conversion, source, *tree);
  MapConfig(conversion, FromValue(*tree, source.place), source.key, model::kScheduler);
}

// The first host's flags stand for all.
void DescribeServers(Conversion& conversion, const Discovery& discovery, std::string_view component) {
  std::string first;
  std::map<std::string, std::string> usual;
  for (const auto& [name, host] : discovery.found.hosts) {
    const InheritedProgram* program = host.Find(component);
    if (program == nullptr) continue;
    std::map<std::string, std::string> own;
    for (const auto& [flag, values] : program->flags) {
      // These tell a member how to join, or name its own files.
      const bool is_its_own = flag.starts_with("initial-") || flag == "name" || flag.ends_with("cert-file") ||
                              flag.ends_with("key-file") || flag.ends_with("certfile") ||
                              flag.ends_with("keyfile") || flag == "etcd-servers";
      if (!is_its_own) own[flag] = Anonymous(Join(values, " "), name, discovery.hosts.at(name));
    }
    if (first.empty()) {
      DescribeProgram(conversion, first = name, component, *program);
      usual = own;
    }
    std::vector<std::pair<std::string, std::string>> differing;
    std::ranges::set_symmetric_difference(usual, own, std::back_inserter(differing));
    for (const auto& [flag, value] : differing)
      conversion.Unsupported({fmt::format("{} --{}", component, flag), {name}},
                             "it is otherwise on " + first + ", which the file follows");
  }
}

void DescribeNames(Conversion& conversion, const Discovery& discovery) {
  std::vector<std::string> implied{"localhost",  "127.0.0.1",          "::1",
                                   "kubernetes", "kubernetes.default", "kubernetes.default.svc"};
  const InheritedHost& first = *discovery.found.FirstServer();
  implied.push_back("kubernetes.default.svc." + first.kubelet_config["clusterDomain"].text());
  for (const std::string& text :
       Split(first.Find(model::kApiServer)->Flag("service-cluster-ip-range"), ',')) {
    if (const auto range = IpRange::Parse(text); range.ok())
      implied.push_back(range->At(1).value_or(IpAddress()).ToString());
  }
  const std::string& endpoint = discovery.found.cluster->kubeadm_config["controlPlaneEndpoint"].text();
  if (const auto address = HostPort::Parse(endpoint, 1); address.ok() && !Contains(implied, address->host)) {
    conversion.Map(OfCluster("controlPlaneEndpoint"), spec::kApiServerEndpoint.path, endpoint);
    implied.push_back(address->host);
  }
  for (const auto& [name, host] : discovery.hosts) {
    implied.push_back(name);
    for (const IpAddress& address : host.addresses) implied.push_back(address.ToString());
  }
  for (const auto& [name, host] : discovery.found.hosts) {
    for (const std::string& api_name : host.api_names) {
      if (!Contains(implied, api_name))
        conversion.MapItem(OfCluster("the API servers' certificates"), spec::kApiServerNames.path, api_name);
    }
  }
}

void DescribeNetwork(Conversion& conversion, const Discovery& discovery) {
  const model::InheritedCluster& cluster = *discovery.found.cluster;
  conversion.Fill(spec::kNetworkPlugin.path, "none", "The pod network stays as it is, and stays yours.");
  conversion.Fill(spec::kNetworkPods.path, Gap("the range that the pod network gives addresses from"));
  for (const auto& [name, node] : cluster.nodes) {
    for (const IpRange& range : model::PodRangesOf(node))
      conversion.Fill(range.is_v6() ? spec::kNetworkNodePrefixV6.path : spec::kNetworkNodePrefix.path,
                      range.prefix());
  }
  conversion.Fill(spec::kApiServerEtcdPrefix.path, "/registry");
  if (!cluster.dns_address.empty())
    conversion.Map(OfCluster("the DNS Service"), spec::kNetworkDnsAddress.path, cluster.dns_address);

  const Source dns = OfCluster("Deployment coredns");
  for (const doc::Value& container :
       cluster.dns_deployment["spec"]["template"]["spec"]["containers"].list()) {
    if (container["name"].text() != "coredns") continue;
    conversion.Map(dns, spec::kNetworkDnsReplicas.path, cluster.dns_deployment["spec"]["replicas"]);
    conversion.Map(dns, fmt::format("{}.coredns", spec::kArtifactsImages.path), container["image"],
                   "Without this, upgrades bring a newer one. Your Corefile stays either way.");
  }
  if (cluster.proxy_config.is_null())
    return conversion.Unsupported(OfCluster("kube-proxy"),
                                  "the cluster has none, and Slipway runs one on every node");
  doc::Value proxy = cluster.proxy_config;
  if (proxy["mode"].text() == "ipvs") {
    // Of the two, only this mode clears IPVS's rules away.
    conversion.Fill(spec::kKubeProxyMode.path, "nftables", "In place of ipvs.");
    conversion.Unsupported(OfCluster("kube-proxy.mode"), "Slipway does not run the mode ipvs");
    proxy.Erase("mode");
  }
  MapConfig(conversion, FromValue(proxy, {"cluster"}), "kube-proxy", model::kKubeProxy);
  conversion.Fill(spec::kKubeProxyMode.path, "iptables");
}

void DescribeKeys(Conversion& conversion, const InheritedHost& first) {
  if (const auto ca = crypto::Certificate::FromPem(first.ca); ca.ok() && !ca->IsSignedBy(*ca)) {
    conversion.Fill(spec::kPkiCaCertificate.path, Gap("{file: PATH} of the cluster's CA, with its issuers"));
    conversion.Fill(spec::kPkiCaKey.path, Gap("{file: PATH} of that CA's key"));
  }
  for (const auto& [component, program] : first.programs) {
    const std::string suites = program.Flag("tls-cipher-suites", program.Flag("cipher-suites"));
    if (!suites.empty() && suites.find("ECDSA") == std::string::npos)
      conversion.Fill(spec::kPkiKeyAlgorithm.path, "rsa2048", "The cipher suites allow no other.");
  }
  if (first.encryption.other_resources.empty()) return;
  conversion.Unsupported(
      OfCluster("the encryption of " + Join(first.encryption.other_resources, ", ")),
      "it goes on with the keys that it has, which `slipway rotate` replaces only for Secrets");
}

}  // namespace

std::string NameOfCluster(const model::InheritedCluster& cluster) {
  const std::string name = AsDnsLabel(cluster.kubeadm_config["clusterName"].text());
  return name.empty() ? "kubernetes" : name;
}

std::string Anonymous(std::string text, const std::string& name, const model::DiscoveredHost& host) {
  std::vector<std::string> own{name};
  for (const IpAddress& address : host.addresses) own.push_back(address.ToString());
  const auto continues = [&](size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (const std::string& word : own) {
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
      if (!continues(at - 1) && !continues(at + word.size())) text.replace(at, word.size(), "@");
    }
  }
  return text;
}

void DescribeProgram(Conversion& conversion, const std::string& host, std::string_view component,
                     const InheritedProgram& program, std::string_view pool) {
  for (const auto& [flag, values] : program.flags) {
    const Source source{fmt::format("{} --{}", component, flag), {host}};
    if (flag == "encryption-provider-config" || flag == "encryption-provider-config-automatic-reload") {
      conversion.Obsolete(source, "its providers and keys are taken over with the CAs");
    } else if (flag == "node-labels" || flag == "register-with-taints") {
      conversion.Obsolete(source, "the file has what each Node has now");
    } else if (program.files.contains(flag)) {
      MapFile(conversion, source, flag, program.files.at(flag));
    } else {
      for (const std::string& value : values) MapFlag(conversion, source, component, flag, value, pool);
    }
  }
  for (const std::string& variable : program.variables) {
    const Source source{fmt::format("{} ${}", component, variable), {host}};
    if (Contains(std::array{"http_proxy", "https_proxy"}, Lower(variable))) {
      conversion.Unsupported(source, "a variable may hold a secret, and is not read. Give it under `proxy`");
    } else if (!program.manifest.empty() && Lower(variable) != "no_proxy") {
      conversion.Unsupported(
          source, "a variable may hold a secret, and is not read. Give it in a drop-in, under os.files");
    }
  }
}

Imported DescribeCluster(const Discovery& discovery, const doc::Value::Map& given) {
  const model::InheritedCluster& cluster = *discovery.found.cluster;
  const InheritedHost& first = *discovery.found.FirstServer();
  Conversion conversion("a running kubeadm cluster, which `slipway apply` takes over");
  for (const auto& [key, value] : given) conversion.Fill(key, value);
  conversion.Fill(spec::kId.path, model::AdoptionId(first.ca),
                  "It follows from the cluster's CA, and lets apply adopt no other.");
  MapVersion(conversion, OfCluster("the version of Kubernetes"), spec::kKubernetesVersion, cluster.version);
  MapVersion(conversion, OfCluster("the version of etcd"), spec::kEtcdVersion, cluster.etcd_version);
  std::optional<Version> runtime;
  for (const auto& [name, node] : cluster.nodes)
    runtime =
        std::max(runtime, model::VersionIn(node["status"]["nodeInfo"]["containerRuntimeVersion"].text()));
  MapVersion(conversion, OfCluster("the version of containerd"), spec::kContainerdVersion,
             runtime ? runtime->ToString() : "");

  for (const std::string_view component :
       {model::kApiServer, model::kControllerManager, model::kScheduler, model::kEtcd})
    DescribeServers(conversion, discovery, component);
  DescribeNames(conversion, discovery);
  DescribeNetwork(conversion, discovery);
  DescribeKeys(conversion, first);
  DescribePools(conversion, discovery);
  conversion.Unsupported(OfCluster("kubeadm join and kubeadm upgrade"),
                         "from then on hosts are added, and versions changed, in this file");
  return conversion.Finish();
}

}  // namespace slipway::imports
