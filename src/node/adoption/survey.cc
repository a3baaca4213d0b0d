#include "node/adoption/survey.h"

#include "base/percent.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "model/desired.h"
#include "model/keys.h"
#include "model/paths.h"
#include "node/adoption/keys.h"
#include "node/adoption/programs.h"
#include "node/adoption/runtime_config.h"
#include "node/adoption/takeover.h"
#include "node/etcd_data.h"

namespace slipway::node {
namespace {

using model::InheritedHost;
using model::InheritedProgram;

constexpr const char* kAdminKubeconfig = "/etc/kubernetes/admin.conf";
// These flags name a file that holds no secret, and whose content the cluster file can have.
constexpr std::array<std::pair<std::string_view, const char*>, 4> kPlainFiles{
    {{model::kApiServer, "audit-policy-file"},
     {model::kApiServer, "oidc-ca-file"},
     {model::kApiServer, "admission-control-config-file"},
     {model::kScheduler, "config"}}};

// What running pods depend on, and Slipway's kubelet and containerd would have otherwise.
void CheckNode(InheritedHost& host) {
  const InheritedProgram& kubelet = *host.Find(model::kKubelet);
  const auto require = [&](std::string_view what, const std::string& found, std::string_view wanted) {
    if (found == wanted || found == "/var" + std::string(wanted)) return;
    host.obstacles.push_back(fmt::format(
        "{} is {}, and Slipway's is {}. Drain the node and change that first", what, found, wanted));
  };
  const auto of_kubelet = [&](const char* flag, const char* field, const std::string& otherwise) {
    const std::string& configured = host.kubelet_config[field].text();
    return kubelet.Flag(flag, configured.empty() ? otherwise : configured);
  };
  const std::string socket(model::kContainerdSocket);
  std::string endpoint = of_kubelet("container-runtime-endpoint", "containerRuntimeEndpoint", socket);
  if (endpoint.starts_with("unix://")) endpoint.erase(0, std::string_view("unix://").size());
  require("its kubelet's runtime", endpoint, socket);
  require("its kubelet's cgroup driver", of_kubelet("cgroup-driver", "cgroupDriver", "cgroupfs"), "systemd");
  require("its kubelet's folder", kubelet.Flag("root-dir", "/var/lib/kubelet"), "/var/lib/kubelet");
  if (host.Find(model::kContainerd) == nullptr) host.obstacles.emplace_back("containerd is not running");
  for (const auto& [key, value] : host.runtime) {
    if (value.empty() || key.find(".runtimes.") != std::string::npos) continue;
    if (key == "state") require("containerd's state folder", value, "/run/containerd");
    if (key.ends_with(".containerd.snapshotter") || key.ends_with(".images.snapshotter"))
      require("containerd's snapshotter", value, "overlayfs");
    if (key.ends_with(".cni.conf_dir")) require("its folder of CNI configurations", value, "/etc/cni/net.d");
    if (key.ends_with(".cni.bin_dir") || key.ends_with(".cni.bin_dirs"))
      require("its folder of CNI plugins", value, "/opt/cni/bin");
  }
}

Status DescribeNode(Files& files, InheritedHost& host) {
  if (const InheritedProgram* runtime = host.Find(model::kContainerd)) {
    const auto text = files.Read(runtime->Flag("config", runtime->Flag("c", "/etc/containerd/config.toml")));
    if (!text.Is(ErrorKind::kNotFound)) TRY(text);
    if (text.ok()) host.runtime = ReadRuntimeConfig(*text);
    for (const char* folder : {"root", "state"}) {
      if (runtime->flags.contains(folder)) host.runtime[folder] = runtime->Flag(folder);
    }
  }
  CheckNode(host);
  // A kubelet takes the driver from containerd 2, whatever its own configuration says.
  if (files.Stat("/sys/fs/cgroup/kubepods").ok())
    host.obstacles.emplace_back(
        "its pods' cgroups are not systemd's. Drain the node, set SystemdCgroup in containerd, and reboot it "
        "first");
  const std::string ca =
      host.Find(model::kKubelet)
          ->Flag("client-ca-file", host.kubelet_config["authentication"]["x509"]["clientCAFile"].text());
  host.ca = crypto::Certificate::FromPem(files.Read(ca).ValueOr("")).ValueOr({}).ToPem();
  return {};
}

Status DescribeServer(Files& files, InheritedHost& host) {
  const InheritedProgram& server = *host.Find(model::kApiServer);
  TRY_ASSIGN(const std::string pem, files.Read(server.Flag("tls-cert-file")));
  TRY_ASSIGN(const auto certificate, crypto::Certificate::FromPem(pem).Within(server.Flag("tls-cert-file")));
  host.api_names = certificate.spec().dns_names;
  for (const IpAddress& address : certificate.spec().addresses) host.api_names.push_back(address.ToString());
  if (server.flags.contains("etcd-servers-overrides"))
    host.obstacles.emplace_back(
        "its API server keeps some resources in a second etcd, which Slipway cannot do");

  TRY_ASSIGN(const doc::Value config, ReadEncryptionConfig(files, server));
  const doc::Value providers =
      model::InheritedProviders(model::InheritEncryption(config).at(std::string(model::kEncryptionKeyValue)));
  if (!providers.list().empty() && !providers.list()[0].map().empty())
    host.encryption.provider = providers.list()[0].map().begin()->first;
  for (const doc::Value& entry : config["resources"].list()) {
    std::ranges::remove_copy(entry["resources"].texts(), std::back_inserter(host.encryption.other_resources),
                             "secrets");
  }
  return {};
}

// One of the two that a host can ask.
class Server {
 public:
  Server(Machine& machine, HostPort address, Credentials credentials)
      : machine_(machine), address_(std::move(address)), credentials_(std::move(credentials)) {}

  // Null if there is no such thing.
  Result<doc::Value> Ask(const std::string& target, const Context& context,
                         const std::string& body = "") const {
    const model::Http request{
        .endpoint = {address_}, .method = body.empty() ? "GET" : "POST", .target = target, .body = body};
    TRY_ASSIGN(const auto reply, machine_.Send(request, credentials_, context).Within(address_.ToString()));
    if (reply.status == 404) return doc::Value();
    if (reply.status != 200) return Unavailable("{}{} gives {}", address_.ToString(), target, reply.status);
    return doc::ParseJson(reply.body).Within(target);
  }

 private:
  Machine& machine_;
  HostPort address_;
  Credentials credentials_;
};

Result<Server> OpenApi(const System& system, const InheritedProgram& server) {
  TRY_ASSIGN(const std::string text, system.files.Read(kAdminKubeconfig));
  const doc::Value users = doc::ParseYaml(text).ValueOr({})["users"];
  if (users.list().empty()) return Refused("{} has no user", kAdminKubeconfig);
  const auto part = [&](const std::string& name) {
    const doc::Value& user = users.list()[0]["user"];
    return user[name].is_text() ? system.files.Read(user[name].text()).ValueOr("")
                                : DecodeBase64(user[name + "-data"].text()).value_or("");
  };
  TRY_ASSIGN(const std::string trust, system.files.Read(server.Flag("client-ca-file")));
  const auto port = static_cast<int>(ParseInteger(server.Flag("secure-port")).value_or(6443));
  return Server(system.machine, {server.Flag("advertise-address"), port},
                {trust, part("client-certificate"), part("client-key")});
}

Status AskApi(const Server& api, model::InheritedCluster& cluster, const Context& context) {
  TRY_ASSIGN(const doc::Value version, api.Ask("/version", context));
  cluster.version = version["gitVersion"].text();
  std::string next;
  do {
    TRY_ASSIGN(const doc::Value page,
               api.Ask("/api/v1/nodes?limit=200&continue=" + PercentEncode(next), context));
    for (doc::Value node : page["items"].list()) {
      node.Member("metadata").Erase("managedFields");
      node.Member("status").Erase("images");
      cluster.nodes[node["metadata"]["name"].text()] = node;
    }
    next = page["metadata"]["continue"].text();
  } while (!next.empty());

  const std::string space = "/api/v1/namespaces/kube-system/";
  TRY_ASSIGN(const doc::Value kubeadm, api.Ask(space + "configmaps/kubeadm-config", context));
  cluster.kubeadm_config = doc::ParseYaml(kubeadm["data"]["ClusterConfiguration"].text()).ValueOr({});
  TRY_ASSIGN(const doc::Value proxy, api.Ask(std::string(model::kProxyConfigPath), context));
  cluster.proxy_config = doc::ParseYaml(proxy["data"]["config.conf"].text()).ValueOr({});
  TRY_ASSIGN(cluster.dns_deployment, api.Ask(std::string(model::kDnsDeploymentPath), context));
  TRY_ASSIGN(const doc::Value services,
             api.Ask(space + "services?labelSelector=k8s-app%3Dkube-dns", context));
  if (!services["items"].list().empty())
    cluster.dns_address = services["items"].list()[0]["spec"]["clusterIP"].text();
  return {};
}

Status AskEtcd(const System& system, const InheritedProgram& server, model::InheritedCluster& cluster,
               const Context& context) {
  const std::string url = Split(server.Flag("etcd-servers"), ',').at(0);
  constexpr std::string_view kScheme = "https://";
  if (!url.starts_with(kScheme))
    return Refused("its API server reaches etcd without TLS, which Slipway never does");
  TRY_ASSIGN(const HostPort address, HostPort::Parse(url.substr(kScheme.size()), model::kEtcdClientPort));
  Credentials credentials;
  TRY_ASSIGN(credentials.trust, system.files.Read(server.Flag("etcd-cafile")));
  TRY_ASSIGN(credentials.certificate, system.files.Read(server.Flag("etcd-certfile")));
  TRY_ASSIGN(credentials.key, system.files.Read(server.Flag("etcd-keyfile")));
  const Server etcd(system.machine, address, credentials);
  TRY_ASSIGN(const doc::Value list,
             etcd.Ask("/v3/cluster/member/list", context, R"({"linearizable": true})"));
  TRY_ASSIGN(const doc::Value status, etcd.Ask("/v3/maintenance/status", context, "{}"));
  cluster.etcd_members = list["members"];
  cluster.etcd_cluster_id = list["header"]["cluster_id"].text();
  cluster.etcd_leader_id = status["leader"].text();
  cluster.etcd_version = status["version"].text();
  return cluster.etcd_cluster_id.empty() ? Refused("etcd at {} has its JSON gateway off", url) : Status();
}

}  // namespace

Result<InheritedHost> SurveyHost(Files& files) {
  if (TakeoverHasBegun(files)) return InheritedHost{.begun = true};
  TRY_ASSIGN(InheritedHost host, FindPrograms(files));
  if (host.Find(model::kKubelet) != nullptr) TRY(DescribeNode(files, host));
  if (host.Find(model::kApiServer) != nullptr) TRY(DescribeServer(files, host));
  if (const InheritedProgram* etcd = host.Find(model::kEtcd)) {
    TRY_ASSIGN(host.etcd_data, ReadEtcdData(files, etcd->Flag("data-dir")));
    for (const char* flag : {"wal-dir", "config-file"}) {
      if (etcd->flags.contains(flag))
        host.obstacles.push_back(fmt::format("its etcd has --{}, which Slipway's cannot", flag));
    }
  }
  for (const auto& [component, flag] : kPlainFiles) {
    const auto program = host.programs.find(std::string(component));
    if (program == host.programs.end() || !program->second.flags.contains(flag)) continue;
    TRY_ASSIGN(program->second.files[flag], files.Read(program->second.Flag(flag)));
  }
  const Result<model::Values> keys = ReadInheritedKeys(files, host);
  if (!keys.ok()) host.obstacles.push_back(keys.error().message);
  for (const auto& [name, value] : keys.ok() ? *keys : model::Values())
    host.keys[name] = crypto::Sha256(value);
  return host;
}

Result<model::InheritedCluster> SurveyCluster(const System& system, const Context& context) {
  TRY_ASSIGN(const InheritedHost host, FindPrograms(system.files));
  const InheritedProgram* server = host.Find(model::kApiServer);
  if (server == nullptr) return NotFound("it runs no API server of kubeadm's");
  model::InheritedCluster cluster;
  TRY_ASSIGN(const Server api, OpenApi(system, *server));
  TRY(AskApi(api, cluster, context).Within(std::string("the API, with ") + kAdminKubeconfig));
  TRY(AskEtcd(system, *server, cluster, context).Within("etcd"));
  return cluster;
}

}  // namespace slipway::node
