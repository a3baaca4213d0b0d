// What must hold of the file and of kubeadm's cluster before the one may take over the other.
#include "base/text.h"
#include "crypto/digest.h"
#include "doc/codec.h"
#include "model/adoption.h"
#include "model/paths.h"
#include "model/traits.h"
#include "plan/adoption.h"
#include "plan/refusals.h"
#include "spec/settings.h"

namespace slipway::plan {
namespace {

using model::Ca;
using model::InheritedHost;
using model::Role;
using model::Step;

bool SameMinor(const std::optional<Version>& one, const std::optional<Version>& other) {
  return one && other && one->major == other->major && one->minor == other->minor;
}

class Checks {
 public:
  Checks(const model::Desired& desired, const model::Observed& observed)
      : desired_(desired), observed_(observed) {}

  std::vector<Step> Run() && {
    CheckFile();
    if (observed_.record) CheckResumption(*observed_.record);
    if (!observed_.record) CheckCluster(*observed_.inherited->cluster);
    for (const auto& [name, host] : desired_.hosts) {
      const bool is_new = observed_.record && !observed_.record->hosts.contains(name);
      if (observed_.hosts.at(name).unknown() || (!is_new && !AwaitsTakeover(desired_, observed_, name)))
        continue;
      if (!observed_.inherited || !observed_.inherited->hosts.contains(name)) {
        if (!observed_.masked())
          Refuse(name, "it has nothing of kubeadm's. Add it once the adoption is finished");
      } else if (const InheritedHost& found = observed_.inherited->hosts.at(name); !found.begun) {
        CheckHost(host, found);
      }
    }
    return std::move(refusals_);
  }

 private:
  void Refuse(std::optional<std::string> host, std::string reason, std::string_view key = {}) {
    refusals_.push_back(Refusal(std::move(host), std::move(reason)));
    if (!key.empty()) refusals_.back().settings.emplace_back(key);
  }
  // Of a setting that cannot change, with commas between a list's items.
  std::string Fixed(const spec::Declaration& setting) const {
    const doc::Value value = doc::ParseJson(desired_.fixed.at(std::string(setting.path))).ValueOr({});
    return value.is_list() ? Join(value.texts(), ",") : value.is_text() ? value.text() : doc::ToJson(value);
  }
  void RequireSame(const spec::Declaration& setting, const std::string& found) {
    if (found.empty() || Fixed(setting) == found) return;
    Refuse({},
           fmt::format("{} is {} in the file, and the cluster has {}", setting.path, Fixed(setting), found),
           setting.path);
  }
  void RequireMinor(const std::optional<std::string>& host, std::string_view what,
                    const std::optional<Version>& wanted, std::string_view running,
                    const spec::Declaration& setting) {
    if (SameMinor(wanted, model::VersionIn(running))) return;
    Refuse(host,
           fmt::format("{} is {} here, and the file gives {}. Adopt it at the minor version that it has or, "
                       "if Slipway lacks that, upgrade it first as you have so far",
                       what, running, wanted.value_or(Version()).ToString()),
           setting.path);
  }

  void CheckFile() {
    if (!desired_.backs_up)
      Refuse({}, "no host is taken over without a backup. Give backup.recipients a public key",
             spec::kBackupRecipients.path);
    if (desired_.pod_network)
      Refuse({}, "running pods keep their network, so network.plugin must be none",
             spec::kNetworkPlugin.path);
    if (desired_.external_etcd || desired_.pki.cfssl || Fixed(spec::kMachinesProvider) != "ssh")
      Refuse({},
             "a cluster is adopted with provider ssh, with its etcd and with its own CA, not with "
             "etcd.external or pki.cfssl");
    for (const auto& [name, host] : desired_.hosts) {
      for (const model::Component& component : host.at_takeover) {
        if (!TraitOf(component, model::kPodTrait).empty())
          Refuse(name, fmt::format("{} can run as a pod only once the adoption is finished", component.name));
        if (!TraitOf(component, model::kDisksTrait).empty())
          Refuse(name,
                 fmt::format("a data disk would hide the data of {}. Leave it out; what is mounted now stays",
                             component.name));
      }
    }
  }

  void CheckResumption(const model::Record& record) {
    for (const std::string release : {"kubernetes", "etcd", "containerd"}) {
      const std::string& recorded = record.catalog.versions.at(release);
      if (!SameMinor(model::VersionIn(recorded), model::VersionIn(desired_.catalog.versions.at(release))))
        Refuse({}, fmt::format("{} stays at {} until the adoption is finished", release, recorded),
               release + ".version");
    }
    for (const auto& [name, recorded] : record.hosts) {
      const bool may_leave =
          observed_.hosts.at(name).unknown() && recorded.host.roles == std::vector{Role::kWorker};
      if (!desired_.hosts.contains(name) && !may_leave)
        Refuse(name, "until the adoption is finished, only a worker that does not answer can leave the file");
    }
  }

  void CheckCluster(const model::InheritedCluster& cluster) {
    RequireMinor({}, "Kubernetes", model::VersionIn(desired_.catalog.versions.at("kubernetes")),
                 cluster.version, spec::kKubernetesVersion);
    RequireMinor({}, "etcd", model::VersionIn(desired_.catalog.versions.at("etcd")), cluster.etcd_version,
                 spec::kEtcdVersion);
    const InheritedHost& first = *observed_.inherited->FirstServer();
    const model::InheritedProgram& server = *first.Find(model::kApiServer);
    RequireSame(spec::kNetworkServices, server.Flag("service-cluster-ip-range"));
    RequireSame(spec::kApiServerPort, server.Flag("secure-port", "6443"));
    RequireSame(spec::kApiServerEtcdPrefix, server.Flag("etcd-prefix", "/registry"));
    RequireSame(spec::kNetworkDnsDomain, first.kubelet_config["clusterDomain"].text());
    RequireSame(spec::kNetworkDnsAddress, cluster.dns_address);
    if (const model::InheritedProgram* controllers = first.Find(model::kControllerManager))
      RequireSame(spec::kNetworkPods, controllers->Flag("cluster-cidr"));
    for (const auto& [name, node] : cluster.nodes) CheckNode(name, node);
    CheckMembers(cluster.Etcd());
    CheckKeys(first);
    CheckEndpoint(cluster.kubeadm_config["controlPlaneEndpoint"].text());
  }

  void CheckNode(const std::string& name, const doc::Value& node) {
    const auto host = desired_.hosts.find(name);
    if (host == desired_.hosts.end() || !host->second.host.is_node())
      return Refuse(
          {},
          fmt::format("the file has no node {0}. Add it, or run `kubectl delete node {0}` if it is gone",
                      name),
          "pools");
    const std::vector<IpAddress> addresses = model::AddressesOf(node);
    if (addresses.empty() || addresses.front() != host->second.host.addresses.front())
      Refuse(name, "its first address in the file is not the InternalIP of its Node", "pools");
    const doc::Value& info = node["status"]["nodeInfo"];
    RequireMinor(name, "the kubelet", VersionOf(*host->second.Find(model::kKubelet)),
                 info["kubeletVersion"].text(), spec::kKubernetesVersion);
    RequireMinor(name, "containerd", model::VersionIn(desired_.catalog.versions.at("containerd")),
                 info["containerRuntimeVersion"].text(), spec::kContainerdVersion);
    for (const IpRange& range : host->second.host.pod_ranges) {
      const spec::Declaration& length = range.is_v6() ? spec::kNetworkNodePrefixV6 : spec::kNetworkNodePrefix;
      if (Fixed(length) != std::to_string(range.prefix()))
        Refuse(name,
               fmt::format("its pods have {}, and {} is {}", range.ToString(), length.path, Fixed(length)),
               length.path);
    }
  }

  void CheckMembers(const model::EtcdView& etcd) {
    const std::vector<std::string> hosts = desired_.HostsWith(Role::kEtcd);
    for (const std::string& name : hosts) {
      const model::Host& host = desired_.hosts.at(name).host;
      const model::EtcdMember* member = etcd.MemberAt(host);
      if (member == nullptr || member->learner) {
        Refuse(name, fmt::format("etcd has no voter at {}, which is where Slipway's would be. `etcdctl "
                                 "member update` changes a peer URL",
                                 host.At(model::kEtcdPeerPort).Url()));
      }
    }
    if (etcd.members.size() > hosts.size())
      Refuse(
          {},
          fmt::format("etcd has {}, and the file {}", Counted(etcd.members.size(), "member"), hosts.size()),
          "pools");
  }

  void CheckKeys(const InheritedHost& first) {
    std::map<std::string, std::string> keys = first.keys;
    for (const auto& [name, host] : observed_.inherited->hosts) {
      for (const auto& [value, digest] : host.keys) {
        if (keys.emplace(value, digest).first->second != digest)
          Refuse(name,
                 fmt::format("its {} is not that of the other hosts. Finish the change that is under way",
                             value));
      }
    }
    std::set<std::string> distinct;
    for (const Ca ca : {Ca::kKubernetes, Ca::kEtcd, Ca::kFrontProxy}) {
      if (!keys.contains(CaKeyValue(ca)) && !desired_.supplied.contains(CaKeyValue(ca)))
        Refuse({}, fmt::format("no host has the key of the {} CA beside its certificate. Put it there",
                               doc::NameOf(ca)));
      if (keys.contains(TrustValue(ca)) && !distinct.insert(keys.at(TrustValue(ca))).second)
        Refuse({},
               fmt::format("the {} CA is also used for something else, and Slipway needs each to be apart",
                           doc::NameOf(ca)));
    }
    const auto ca = crypto::Certificate::FromPem(first.ca).ValueOr({});
    const auto own = desired_.supplied.find(CaCertificateValue(Ca::kKubernetes));
    if (own == desired_.supplied.end()
            ? !ca.IsSignedBy(ca)
            : !crypto::Certificate::FromPem(own->second).ValueOr({}).IsEditionOf(ca))
      Refuse({}, "pki.ca must give the CA that the cluster has, and may be left out only if that is a root",
             spec::kPkiCaCertificate.path);
  }

  void CheckEndpoint(const std::string& endpoint) {
    const Result<HostPort> address = HostPort::Parse(endpoint, desired_.api_port);
    const std::vector<std::string> servers = desired_.HostsWith(Role::kControlPlane);
    const auto answers_to_it = [&](const std::string& name) {
      return std::ranges::any_of(desired_.hosts.at(name).Leaves(), [&](const model::Leaf& leaf) {
        return leaf.name == "api-server" &&
               (Contains(leaf.dns_names, Lower(address->host)) ||
                Contains(leaf.addresses, IpAddress::Parse(address->host).ValueOr({})));
      });
    };
    if (address.ok() && std::ranges::none_of(servers, answers_to_it))
      Refuse({},
             fmt::format("clients reach the API as {}, which apiServer.endpoint or apiServer.names must have",
                         address->host),
             spec::kApiServerEndpoint.path);
  }

  void CheckHost(const model::DesiredHost& host, const InheritedHost& found) {
    const std::string& name = host.host.name;
    for (const std::string& obstacle : found.obstacles) Refuse(name, obstacle);
    if (!found.obstacles.empty()) return;
    for (const std::string_view component :
         {model::kEtcd, model::kApiServer, model::kControllerManager, model::kScheduler, model::kKubelet}) {
      const bool runs = found.Find(component) != nullptr;
      if (runs == (host.Find(component) != nullptr)) continue;
      return Refuse(
          name,
          fmt::format("it runs {}{}, and its roles in the file say otherwise", runs ? "" : "no ", component),
          "pools." + host.host.pool + ".roles");
    }
    if (host.host.is_node() &&
        model::AdoptionId(found.ca) != desired_.id.value_or(model::AdoptionId(found.ca)))
      Refuse(name, "its kubelet trusts the CA of another cluster");
    if (host.host.is_node() && !observed_.record && !observed_.inherited->cluster->nodes.contains(name))
      Refuse(name, "the cluster has no Node of this name");
    if (const model::InheritedProgram* etcd = found.Find(model::kEtcd)) {
      const std::optional<model::EtcdData>& data = observed_.hosts.at(name).report.etcd_data;
      const std::string folder =
          host.host.etcd_folder.empty() ? std::string(model::kEtcdDataFolder) : host.host.etcd_folder;
      const std::string& id = observed_.record ? observed_.record->etcd_cluster_id
                                               : observed_.inherited->cluster->etcd_cluster_id;
      if (etcd->Flag("data-dir") != folder && etcd->Flag("data-dir") != folder + "/") {
        Refuse(name,
               fmt::format("its etcd keeps its data in {}, and the file says {}", etcd->Flag("data-dir"),
                           folder),
               spec::kEtcdDataDir.path);
      } else if (!data || data->cluster_id != id) {
        Refuse(name, fmt::format("{} does not hold the data of the cluster's etcd", folder));
      }
    }
    if (const model::InheritedProgram* server = found.Find(model::kApiServer)) CheckIssuers(host, *server);
    const auto keeps_pods = [&](const model::File& file) {
      return file.Display().find("staticPodPath: " + found.static_pod_folder + "\n") != std::string::npos;
    };
    if (!found.other_static_pods.empty() &&
        std::ranges::none_of(host.Find(model::kKubelet)->files, keeps_pods)) {
      Refuse(
          name,
          fmt::format("its static pods {} would end. Set kubelet.config.staticPodPath to {}, or remove them",
                      Join(found.other_static_pods, ", "), found.static_pod_folder),
          spec::kKubeletConfig.path);
    }
  }

  // Old and new servers each take the other's tokens.
  void CheckIssuers(const model::DesiredHost& host, const model::InheritedProgram& server) {
    const model::Component& ours = *host.Find(model::kApiServer);
    const std::string issuer = TraitOf(ours, model::kIssuerTrait);
    const auto theirs = server.flags.find("service-account-issuer");
    if (theirs == server.flags.end() ||
        theirs->second.front() ==
            (issuer.empty() ? "https://kubernetes.default.svc." + Fixed(spec::kNetworkDnsDomain) : issuer)) {
      return;
    }
    Refuse(host.host.name,
           fmt::format("pods hold tokens from {}, which must stay the issuer until the adoption is finished",
                       theirs->second.front()),
           spec::kApiServerServiceAccountIssuer.path);
  }

  const model::Desired& desired_;
  const model::Observed& observed_;
  std::vector<Step> refusals_;
};

}  // namespace

std::vector<Step> CheckAdoption(const model::Desired& desired, const model::Observed& observed,
                                Purpose purpose) {
  if (purpose != Purpose::kApply || observed.replaced)
    return {Refusal({}, "the cluster is still being adopted. `slipway apply` finishes that")};
  return observed.restoring ? std::vector<Step>() : Checks(desired, observed).Run();
}

}  // namespace slipway::plan
