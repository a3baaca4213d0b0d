#include "sim/kubeadm.h"

#include "base/text.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "model/adoption.h"
#include "model/paths.h"
#include "sim/invariants.h"
#include "sim/kubernetes.h"

namespace slipway::sim {
namespace {

using doc::Array;
using doc::Object;

constexpr std::array kPods{model::kEtcd, model::kApiServer, model::kControllerManager, model::kScheduler};

std::string Pki(std::string_view name) { return fmt::format("{}/pki/{}", kKubeadmFolder, name); }
std::string ManifestPath(std::string_view component) {
  return fmt::format("{}/manifests/{}.yaml", kKubeadmFolder, component);
}
std::string ProgramPath(std::string_view component) { return model::In("/usr/bin", component); }

std::string UnitText(const std::vector<std::string>& command) {
  return "[Service]\nExecStart=" + Join(command, " \\\n  ") + "\n";
}

void CopyKeys(const Disk& old, Disk& disk) {
  doc::Value values = doc::ParseJson(old.Text("/var/lib/slipway/values.json")).ValueOr({})["entries"];
  const doc::Value keys =
      doc::ParseJson(old.Text(std::string(model::kSignerKeysFile))).ValueOr({})["entries"];
  for (const auto& [name, key] : keys.map()) values.Set(name, key);
  for (const auto& [value, file] : Texts{{"ca/kubernetes/trust", "ca.crt"},
                                         {"ca/kubernetes/key", "ca.key"},
                                         {"ca/etcd/trust", "etcd/ca.crt"},
                                         {"ca/etcd/key", "etcd/ca.key"},
                                         {"ca/front-proxy/trust", "front-proxy-ca.crt"},
                                         {"ca/front-proxy/key", "front-proxy-ca.key"},
                                         {"service-account/key", "sa.key"},
                                         {"service-account/public", "sa.pub"}}) {
    if (values[value].is_text()) disk.Write(Pki(file), values[value].text());
  }
  for (const char* leaf : {"api-server", "api-etcd-client", "etcd-server"}) {
    if (!old.Has(model::CertificatePath(leaf))) continue;
    disk.Write(Pki(leaf) + ".crt", old.Text(model::CertificatePath(leaf)));
    disk.Write(Pki(leaf) + ".key", old.Text(model::KeyPath(leaf)));
  }
  if (!old.Has(model::CertificatePath(model::kAgentApiLeaf))) return;
  const doc::Value user =
      Object({{"client-certificate-data", Base64(old.Text(model::CertificatePath(model::kAgentApiLeaf)))},
              {"client-key-data", Base64(old.Text(model::KeyPath(model::kAgentApiLeaf)))}});
  disk.Write(model::In(kKubeadmFolder, "admin.conf"),
             doc::ToJson(Object({{"users", Array({Object({{"user", user}})})}})));
  disk.Write(
      Pki("encryption.yaml"),
      R"({"resources":[{"providers":[{"aescbc":{"keys":[{"name":"theirs","secret":"c2l4dGVlbiBieXRlcyBrZXk="}]}}],"resources":["secrets"]}]})");
}

std::vector<std::string> CommandOf(const Host& host, std::string_view component) {
  const Process& ours = *host.Running(component);
  Texts flags;
  if (component == model::kEtcd) {
    flags = {{"cert-file", Pki("etcd-server.crt")}, {"trusted-ca-file", Pki("etcd/ca.crt")}};
    for (const char* flag : {"name", "data-dir", "advertise-client-urls", "initial-advertise-peer-urls"})
      flags[flag] = ours.Flag(flag);
  } else if (component == model::kApiServer) {
    flags = {{"client-ca-file", Pki("ca.crt")},
             {"encryption-provider-config", Pki("encryption.yaml")},
             {"etcd-cafile", Pki("etcd/ca.crt")},
             {"etcd-certfile", Pki("api-etcd-client.crt")},
             {"etcd-keyfile", Pki("api-etcd-client.key")},
             {"etcd-servers", HostPort{host.address.ToString(), model::kEtcdClientPort}.Url()},
             {"requestheader-client-ca-file", Pki("front-proxy-ca.crt")},
             {"service-account-key-file", Pki("sa.pub")},
             {"service-account-signing-key-file", Pki("sa.key")},
             {"tls-cert-file", Pki("api-server.crt")}};
    for (const char* flag : {"advertise-address", "service-cluster-ip-range", "service-account-issuer"})
      flags[flag] = ours.Flag(flag);
  } else if (component == model::kKubelet) {
    flags = {{"config", model::In(kKubeadmFolder, "kubelet.yaml")}};
  }
  std::vector<std::string> command{ProgramPath(component)};
  for (const auto& [name, value] : flags) command.push_back(fmt::format("--{}={}", name, value));
  return command;
}

Disk DiskOfKubeadm(const Host& host) {
  const Disk& old = host.disk;
  Disk disk;
  for (const auto& [path, entry] : old.entries()) {
    if (IsWithin(path, model::kEtcdDataFolder) && entry.info.kind == node::FileInfo::Kind::kFile)
      disk.Write(path, entry.content);
  }
  CopyKeys(old, disk);
  for (const auto& [component, unit] : host.units) {
    const bool is_pod = Contains(kPods, component);
    if (!is_pod && component != model::kKubelet && component != model::kContainerd) continue;
    const std::string& program = old.Text(model::In(model::kBinFolder, component));
    disk.Write("/usr/libexec/" + crypto::Sha256(program), program);
    disk.Link(ProgramPath(component), "/usr/libexec/" + crypto::Sha256(program));
    const std::vector<std::string> command = CommandOf(host, component);
    const std::string unit_file = model::In(model::kUnitFolder, model::UnitOf(component));
    if (is_pod) {
      const doc::Value pod =
          Object({{"metadata", Object({{"name", component}, {"namespace", "kube-system"}})},
                  {"spec", Object({{"containers", Array({Object({{"command", command}})})}})}});
      disk.Write(ManifestPath(component), doc::ToJson(pod), 0600);
    } else {
      disk.Write(unit_file, UnitText(command));
      disk.Link(model::In(model::kUnitFolder, "multi-user.target.wants/" + model::UnitOf(component)),
                unit_file);
    }
  }
  disk.Write("/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf", "[Service]\n");
  disk.Write(
      model::In(kKubeadmFolder, "kubelet.yaml"),
      fmt::format("{{cgroupDriver: systemd, clusterDomain: cluster.local, staticPodPath: {}/manifests, "
                  "authentication: {{x509: {{clientCAFile: {}}}}}}}",
                  kKubeadmFolder, Pki("ca.crt")));
  disk.MakeFolder(model::In(kKubeadmFolder, "manifests"));
  return disk;
}

void DescribeNode(const Host& host, doc::Value& node) {
  node.Member("metadata").Erase("annotations");
  doc::Value& status = node.Member("status");
  status.Set("addresses", Array({Object({{"type", "InternalIP"}, {"address", host.address.ToString()}})}));
  status.Set("nodeInfo", Object({{"kubeletVersion", "v" + host.Running(model::kKubelet)->version->ToString()},
                                 {"containerRuntimeVersion",
                                  "containerd://" + host.Running(model::kContainerd)->version->ToString()}}));
}

}  // namespace

std::string HandToKubeadm(World& world) {
  auto& objects = world.Etcd().objects;
  std::erase_if(objects,
                [](const auto& object) { return object.first.find("/slipway-") != std::string::npos; });
  objects[std::string(model::kProxyDaemonSetPath)] = Object({{"kind", "DaemonSet"}});
  world.Etcd().sealed.clear();
  for (auto& [name, host] : world.hosts) {
    DescribeNode(host, objects.at("/api/v1/nodes/" + name));
    Disk disk = DiskOfKubeadm(host);
    world.PowerOff(host);
    host.disk = std::move(disk);
    host.units.clear();
  }
  for (auto& [name, host] : world.hosts) world.PowerOn(host);
  world.Settle();
  world.history = {};
  return model::AdoptionId(world.hosts.begin()->second.disk.Text(Pki("ca.crt")));
}

void RunStaticPods(World& world, Host& host) {
  const Process* kubelet = host.Running(model::kKubelet);
  if (kubelet == nullptr || !kubelet->is_kubeadms) return;
  for (const std::string_view component : kPods) {
    const std::string& manifest = host.disk.Text(ManifestPath(component));
    const auto unit = host.units.find(component);
    const bool runs = unit != host.units.end() && unit->second.is_pod;
    if (runs && manifest.empty()) {
      BeforeStop(world, host, component);
      world.Stop(host, component);
      unit->second.is_pod = false;
      unit->second.loaded.clear();
    } else if (!runs && !manifest.empty()) {
      Unit& pod = host.units[std::string(component)];
      if (pod.wanted)
        world.history.violations.push_back(fmt::format("{}: it has two of {}", host.name, component));
      pod.is_pod = true;
      pod.loaded = UnitText((*doc::ParseJson(manifest))["spec"]["containers"].list()[0]["command"].texts());
      std::ignore = world.Start(host, component);
    }
  }
}

}  // namespace slipway::sim
