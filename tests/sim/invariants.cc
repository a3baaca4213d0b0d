#include "sim/invariants.h"

#include "base/text.h"
#include "crypto/digest.h"
#include "doc/codec.h"
#include "model/desired.h"
#include "model/paths.h"
#include "plan/nodes.h"
#include "sim/etcd.h"
#include "sim/kubernetes.h"

namespace slipway::sim {
namespace {

constexpr std::string_view kPrivateKey = "PRIVATE KEY";

void Breach(World& world, const std::string& where, const std::string& what) {
  world.history.violations.push_back(where + ": " + what);
}

bool Holds(std::string_view text, std::string_view piece) { return text.find(piece) != std::string::npos; }

bool IsFromBeforeRestore(const World& world, const Host& host) {
  const std::string& enrolment = host.disk.Text(model::In(model::kStateFolder, "enrolment.json"));
  return doc::ParseJson(enrolment).ValueOr({})["stamp"]["epoch"].integer() < world.history.epoch;
}

// Of the values that are no CA's own, those that let a signer act for one go with it.
bool MayReplace(const model::Rotation& rotation, const std::string& value) {
  if (value.starts_with("service-account/")) return rotation.service_account;
  if (value.starts_with("encryption/")) return rotation.encryption;
  return std::ranges::any_of(rotation.cas, [&](model::Ca ca) {
    return !value.starts_with("ca/") || value.starts_with(model::CaValue(ca, ""));
  });
}

void CheckRecord(World& world, const Host& host, const doc::Value& record) {
  History& history = world.history;
  const std::string& id = record["stamp"]["clusterId"].text();
  const bool founded = record["stamp"]["phase"].text() == "founded";
  history.epoch = std::max(history.epoch, record["stamp"]["epoch"].integer());
  if (!history.founded_id.empty()) {
    if (id != history.founded_id) Breach(world, host.name, "a second cluster was founded");
    if (const auto rotation = doc::Decode<model::Rotation>(record["pki"]["rotation"]); rotation.ok())
      std::erase_if(history.founded_values,
                    [&](const auto& value) { return MayReplace(*rotation, value.first); });
  } else if (founded) {
    history.founded_id = id;
    for (const auto& [name, digest] : record["values"].map()) history.founded_values[name] = digest.text();
  }
}

void CheckValues(World& world, const Host& host, const doc::Value& values) {
  History& history = world.history;
  for (const auto& [name, value] : values["entries"].map()) {
    // The second line of a key's PEM is never a constant.
    if (name.ends_with("key"))
      history.secrets[Lines(value.text()).at(Holds(value.text(), kPrivateKey) ? 2 : 0)] = name;
    if (history.founded_values.contains(name) &&
        history.founded_values.at(name) != crypto::Sha256(value.text())) {
      Breach(world, host.name, name + " was replaced");
    }
  }
}

bool WasWarned(const World& world, const Host& host, std::string_view of) {
  return std::ranges::any_of(world.history.warnings, [&](const std::string& warning) {
    return warning.starts_with(host.name + ":") && Holds(warning, of);
  });
}

void CheckNotForeign(World& world, const Host& host, const std::string& path) {
  for (const std::string& foreign : world.history.foreign_paths) {
    if (IsWithin(foreign, path)) Breach(world, host.name, foreign + " is not ours, and was changed");
  }
}

void CheckRestAreQuorum(World& world, const Host& host, std::string_view deed) {
  const EtcdCluster& cluster = *ServedEtcd(world, host);
  const size_t voters = CountVoters(cluster);
  if (voters > 2 &&
      CountLiveVoters(world, cluster, host.Running(model::kEtcd)->etcd_member) < model::MajorityOf(voters)) {
    Breach(world, host.name, fmt::format("a voter was {}, and the rest are no quorum", deed));
  }
}

void CheckDisruption(World& world, const Host& host, std::string_view component) {
  if (world.history.surprised) return;
  int other_servers = 0;
  int other_servers_ready = 0;
  for (const auto& [name, other] : world.hosts) {
    if (name == host.name) continue;
    other_servers += other.units.contains(model::kApiServer) ? 1 : 0;
    other_servers_ready += world.Problem(other, model::kApiServer).empty() ? 1 : 0;
    for (const auto& [other_component, unit] : other.units) {
      // What was stopped for good is on its way out.
      if (!unit.disrupted || (other.on && !unit.wanted)) continue;
      Breach(world, host.name,
             fmt::format("{} was stopped while {} on {} was disrupted", component, other_component, name));
    }
  }
  if (component == model::kApiServer && other_servers > 0 && other_servers_ready == 0 &&
      !WasWarned(world, host, "only API server")) {
    Breach(world, host.name, "the last ready API server was stopped");
  }
  if (component == model::kApiServer && other_servers > 0 && !host.detoured &&
      (host.Running(component)->is_kubeadms ||
       host.Running(component)->Flag("kubelet-certificate-authority").empty()))
    Breach(world, host.name, "an API server was stopped for an adoption while it got new connections");
  if (component == model::kEtcd) CheckRestAreQuorum(world, host, "stopped");
}

bool KnowsLiveMember(const World& world, const Process& server) {
  return std::ranges::any_of(world.hosts, [&](const auto& other) {
    return ServedEtcd(world, other.second) != nullptr &&
           Holds(server.Flag("etcd-servers"),
                 other.second.Running(model::kEtcd)->Flag("advertise-client-urls"));
  });
}

void CheckTrust(World& world, const Host& host) {
  for (const auto& [name, server] : world.hosts) {
    if (!world.Listening(server, model::kApiServer)) continue;
    if (StorageOf(world, server) == 0 && KnowsLiveMember(world, *server.Running(model::kApiServer)))
      Breach(world, name, "its API server cannot read all of etcd");
    if (host.Running(model::kKubelet) != nullptr &&
        !TrustEachOther(world, host, model::kKubelet, "kubelet-client", server))
      Breach(world, host.name, "its kubelet and the API server on " + name + " do not trust each other");
    if (const Process* kubelet = host.Running(model::kKubelet);
        kubelet != nullptr &&
        !world.Trusts(server, server.Running(model::kApiServer)->FileAt("kubelet-certificate-authority"),
                      kubelet->shown_certificate))
      Breach(world, host.name,
             "the API server on " + name + " does not trust the certificate that its kubelet shows");
    for (const auto& [other_name, other] : world.hosts) {
      const Process* member = other.Running(model::kEtcd);
      if (member != nullptr && !world.Trusts(other, member->FileAt("trusted-ca-file"),
                                             server.disk.Text(model::CertificatePath("api-etcd-client"))))
        Breach(world, other_name, "its etcd does not trust the API server on " + name);
    }
  }
}

bool Lists(const model::Step& step, const History::Stop& stop) {
  using enum model::Action;
  if (step.host != stop.host) return false;
  if (step.action == kReset) return true;
  if (step.action == kTakeOver) return Contains(step.items, stop.component) || step.target == stop.component;
  if (step.action == kStop || step.action == kLeaveEtcd || step.action == kEndEpoch)
    return Contains(step.items, stop.component);
  if (step.action == kFormEtcd || step.action == kJoinEtcd || step.action == kSalvageEtcd)
    return stop.component == model::kEtcd;
  return step.target == stop.component && (step.action == kRestart || step.action == kUninstall ||
                                           (step.action == kStart && !stop.was_healthy));
}

void AddHostAilments(const World& world, const Host& host, std::vector<std::string>& ailments) {
  if (host.detoured) ailments.push_back(host.name + " still sends its clients elsewhere");
  const auto is_known = [&](const auto& other) {
    return world.Listening(other.second, model::kApiServer) && world.Proxies(host, other.second);
  };
  if (host.Running(model::kApiProxy) != nullptr && std::ranges::none_of(world.hosts, is_known))
    ailments.push_back(host.name + " knows no API server that runs");
  // One whose joining was cut short may have a kubelet, and nothing that keeps its certificates current.
  if (!host.units.contains(model::kRenewer)) ailments.push_back(host.name + " has no renewer");
  for (const auto& [component, unit] : host.units) {
    // One that was uninstalled, or that only mounts a disk.
    if (unit.loaded.empty() || component.starts_with(model::kDiskPrefix)) continue;
    if (const std::string problem = world.Problem(host, component); !problem.empty()) {
      ailments.push_back(fmt::format("{} on {}: {}", component, host.name, problem));
      continue;
    }
    for (const auto& [path, content] : unit.process->files) {
      if (host.disk.Text(path) != content) ailments.push_back(host.name + " runs with an old " + path);
    }
  }
  for (const std::string& left :
       {model::In(model::kStateFolder, "permit.json"), std::string(model::kEtcdFirstStartFile)}) {
    if (host.disk.Has(left)) ailments.push_back(host.name + " still has " + left);
  }
}

}  // namespace

void BeforeChange(World& world, const Host& host) {
  if (host.foreign) Breach(world, host.name, "it is another cluster's, and was changed");
}

void BeforeApiChange(World& world, const std::string& path) {
  if (world.history.foreign_paths.contains(path)) Breach(world, path, "it is not ours, and was changed");
}

void BeforeWrite(World& world, const Host& host, const std::string& path, std::string_view content) {
  CheckNotForeign(world, host, path);
  if (path.ends_with("/record.json")) CheckRecord(world, host, *doc::ParseJson(content));
  if (path.ends_with("/values.json") || path == model::kSignerKeysFile)
    CheckValues(world, host, *doc::ParseJson(content));
  // A successor is written beside it.
  const bool own_key =
      (IsWithin(path, model::kLeafFolder) && path.ends_with(".key")) || path.ends_with("/identity.key");
  if (own_key && Holds(host.disk.Text(path), kPrivateKey)) Breach(world, host.name, path + " was replaced");
}

void BeforeRemoval(World& world, const Host& host, const std::string& path) {
  CheckNotForeign(world, host, path);
  const bool touches = IsWithin(path, model::kEtcdDataFolder) || IsWithin(model::kEtcdDataFolder, path);
  if (touches && !world.history.destroying && !path.ends_with("/restoring"))
    Breach(world, host.name, "etcd's data was removed");
}

void BeforeStop(World& world, Host& host, std::string_view component) {
  const auto unit = host.units.find(component);
  if (unit == host.units.end() || !unit->second.process) return;
  const bool healthy = world.Problem(host, component).empty();
  world.history.stops.push_back({host.name, std::string(component), healthy});
  if (!healthy || !model::IsControlPlane(component) || world.history.destroying) return;
  if (world.history.epoch > 1 && IsFromBeforeRestore(world, host)) return;
  if (component == model::kEtcd && !IsVoter(*ServedEtcd(world, host), host.Running(component)->etcd_member))
    return;
  CheckDisruption(world, host, component);
  unit->second.disrupted = true;
}

void BeforeReboot(World& world, Host& host) {
  world.history.reboots.push_back(host.name);
  for (const auto component : {model::kEtcd, model::kApiServer}) {
    if (!world.Problem(host, component).empty()) continue;
    CheckDisruption(world, host, component);
    host.units.find(component)->second.disrupted = true;
  }
  const auto node = world.Etcd().objects.find("/api/v1/nodes/" + host.name);
  if (node != world.Etcd().objects.end() && !node->second["spec"]["unschedulable"].flag() &&
      !WasWarned(world, host, "it is not drained") && !world.history.overtaken)
    Breach(world, host.name, "it rebooted while it took pods");
}

void BeforeMemberRemoval(World& world, const EtcdCluster& cluster, std::uint64_t member) {
  if (!world.history.surprised && IsVoter(cluster, member) &&
      CountLiveVoters(world, cluster, member) < model::MajorityOf(CountVoters(cluster) - 1)) {
    Breach(world, "etcd", "a voter was removed, and the rest are no quorum");
  }
}

void BeforeDeletion(World& world, const Host& host) {
  if (world.history.destroying || world.history.surprised) return;
  const EtcdCluster* cluster = ServedEtcd(world, host);
  if (cluster != nullptr && IsVoter(*cluster, host.Running(model::kEtcd)->etcd_member))
    CheckRestAreQuorum(world, host, "deleted");
}

void BeforeStart(World& world, const Host& host, std::string_view component) {
  if (component == model::kApiServer && world.history.founded_id.empty()) {
    Breach(world, host.name, "an API server started before the cluster was founded");
  }
}

void BeforeEtcdBootstrap(World& world, const Host& host) {
  if (!world.history.founded_id.empty()) Breach(world, host.name, "etcd was founded a second time");
}

void CheckSkew(World& world) {
  // A restore may go back to an older version than the nodes have.
  if (world.history.epoch > 1) return;
  const std::map<std::string_view, int> may_lag{{model::kApiServer, 1},
                                                {model::kControllerManager, 1},
                                                {model::kScheduler, 1},
                                                {model::kKubelet, 3},
                                                {model::kKubeProxy, 3}};
  for (const auto& [server_name, server_host] : world.hosts) {
    const Process* server = server_host.Running(model::kApiServer);
    if (server == nullptr || WasWarned(world, server_host, "its older API server")) continue;
    for (const auto& [name, host] : world.hosts) {
      if (WasWarned(world, host, "its older API server")) continue;
      for (const auto& [component, most] : may_lag) {
        if (host.Running(component) == nullptr) continue;
        const int lag = server->version->minor - host.Running(component)->version->minor;
        if (lag > most || (lag < 0 && component != model::kApiServer))
          Breach(world, name,
                 fmt::format("{} is {} minor versions behind the API server on {}", component, lag,
                             server_name));
      }
    }
  }
}

void NoteRecoveries(World& world) {
  for (auto& [name, host] : world.hosts) {
    for (auto& [component, unit] : host.units) {
      if (unit.disrupted && world.Problem(host, component).empty()) unit.disrupted = false;
    }
  }
}

void CheckServing(World& world) {
  if (!world.history.must_serve || !world.history.violations.empty()) return;
  const EtcdCluster& etcd = world.Etcd();
  if (etcd.leader == 0) return Breach(world, "etcd", "it has no quorum");
  std::vector<const Host*> servers;
  for (const auto& [name, host] : world.hosts) {
    if (world.Problem(host, model::kApiServer).empty()) servers.push_back(&host);
  }
  for (const auto& [name, host] : world.hosts) {
    const auto node = etcd.objects.find("/api/v1/nodes/" + name);
    if (host.Running(model::kApiProxy) == nullptr || node == etcd.objects.end() ||
        node->second["spec"]["unschedulable"].flag()) {
      continue;
    }
    const auto is_known = [&, client = &host](const Host* server) { return world.Proxies(*client, *server); };
    // Nobody can tell a host that does not answer of new servers.
    if (host.reachable ? std::ranges::none_of(servers, is_known) : servers.empty())
      Breach(world, name, "its proxy knows no API server that is ready");
    if (world.history.must_trust) CheckTrust(world, host);
  }
}

void ExpectKeysToStay(World& world) {
  if (world.history.founded_id.empty()) return;
  Texts digests;
  for (const auto& [name, host] : world.hosts) {
    const auto record = doc::ParseJson(host.disk.Text(model::In(model::kStateFolder, "record.json")));
    if (!record.ok() || host.foreign) continue;
    Texts own;
    for (const auto& [value, digest] : (*record)["values"].map()) own[value] = digest.text();
    if (!(*record)["pki"]["rotation"].is_null() || (!digests.empty() && own != digests)) return;
    digests = std::move(own);
  }
  world.history.founded_values.merge(digests);
}

void CheckStopsWereListed(World& world, const model::Plan& plan, const std::vector<History::Stop>& stops) {
  for (const History::Stop& stop : stops) {
    if (std::ranges::none_of(plan.steps, [&](const model::Step& step) { return Lists(step, stop); })) {
      Breach(world, stop.host, stop.component + " was stopped, and the plan listed no restart");
    }
  }
}

void CheckNoSecretIn(World& world, const std::string& shown) {
  if (Holds(shown, kPrivateKey)) Breach(world, "operator", "a private key was shown");
  for (const auto& [piece, name] : world.history.secrets) {
    if (Holds(shown, piece)) Breach(world, "operator", name + " was shown");
  }
}

std::vector<std::string> Ailments(const World& world) {
  std::vector<std::string> ailments;
  for (const auto& [name, host] : world.hosts) AddHostAilments(world, host, ailments);
  const auto clusters =
      std::ranges::count_if(world.etcds, [](const auto& entry) { return !entry.second.superseded; });
  if (clusters != 1) return {fmt::format("there are {} etcd clusters", clusters)};
  const EtcdCluster& etcd = world.Etcd();
  for (const EtcdMember& member : etcd.members) {
    if (member.learner || HostOfMember(world, member.id) == nullptr)
      ailments.push_back("etcd has a member that does not vote, at " + member.peer_url);
  }
  if (etcd.full) ailments.emplace_back("etcd is full");
  for (const auto& [name, host] : world.hosts) {
    const Process* member = host.Running(model::kEtcd);
    if (member != nullptr && member->etcd_cluster != etcd.id) ailments.push_back(name + " runs another etcd");
  }
  const auto object = [&](const std::string& path) {
    return etcd.objects.contains(path) ? etcd.objects.at(path) : doc::Value();
  };
  for (const auto& [name, host] : world.hosts) {
    const std::string problem = plan::NodeProblem(object("/api/v1/nodes/" + name));
    if (host.units.contains(model::kKubelet) && !problem.empty()) ailments.push_back(name + ": " + problem);
  }
  if (!plan::IsAvailable(object(std::string(model::kDnsDeploymentPath))))
    ailments.emplace_back("DNS does not serve");
  return ailments;
}

}  // namespace slipway::sim
