#include "sim/etcd.h"

#include "base/text.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "model/paths.h"
#include "sim/invariants.h"

namespace slipway::sim {
namespace {

using doc::Object;

// etcd changes its members only among peers that it has been connected to for this long.
constexpr Duration kHealthInterval = 5s;
constexpr Duration kTimeToCatchUp = 2s;
enum GrpcCode { kNotFound = 5, kFailedPrecondition = 9, kUnimplemented = 12, kUnavailable = 14 };

std::string DataPath(std::string_view name) { return model::In(model::kEtcdDataFolder, name); }

std::uint64_t IdFrom(const std::string& text) {
  return std::stoull(crypto::Sha256(text).substr(0, 16), nullptr, 16);
}

std::string Varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

std::string WalFrame(const std::string& record) {
  const size_t padding = (8 - record.size() % 8) % 8;
  std::string length(8, '\0');
  length[0] = static_cast<char>(record.size());
  if (padding > 0) length[7] = static_cast<char>(0x80 | padding);
  return length + record + std::string(padding, '\0');
}

// The log is for the agent to read, and the database for us.
void WriteData(Host& host, const Process& process,
               const std::string& folder = std::string(model::kEtcdDataFolder)) {
  const std::string metadata = "\x08" + Varint(process.etcd_member) + "\x10" + Varint(process.etcd_cluster);
  host.disk.Write(
      folder + "/member/wal/0000000000000000-0000000000000000.wal",
      WalFrame("\x08\x04\x10" + Varint(0)) +
          WalFrame("\x08\x01\x10" + Varint(0x9e3779b9) + "\x1a" + Varint(metadata.size()) + metadata));
  host.disk.Write(folder + "/member/snap/db",
                  fmt::format("{} {}", process.etcd_member, process.etcd_cluster));
}

template <class Cluster, class Key, class Field>
auto* FindMember(Cluster& cluster, const Key& key, Field field) {
  const auto found = std::ranges::find(cluster.members, key, field);
  return found == cluster.members.end() ? nullptr : &*found;
}

// The cluster of the first of these peers that answers, or nullptr.
EtcdCluster* AskPeers(World& world, const std::vector<std::string>& peer_urls) {
  for (const auto& [name, host] : world.hosts) {
    const Process* peer = host.Running(model::kEtcd);
    if (peer != nullptr && Contains(peer_urls, peer->Flag("initial-advertise-peer-urls"))) {
      return &world.etcds.at(peer->etcd_cluster);
    }
  }
  return nullptr;
}

std::string Bootstrap(World& world, const Host& host, const std::vector<std::string>& peer_urls,
                      Process& process) {
  const std::string token = process.environment["ETCD_INITIAL_CLUSTER_TOKEN"];
  process.etcd_member = IdFrom(process.Flag("initial-advertise-peer-urls") + token);
  process.etcd_cluster = IdFrom("cluster " + Join(peer_urls, ",") + token);
  if (const EtcdCluster* running = AskPeers(world, peer_urls)) {
    const EtcdMember* listed = FindMember(*running, process.etcd_member, &EtcdMember::id);
    if (listed != nullptr && !listed->name.empty()) {
      return fmt::format("member {:x} has already been bootstrapped", listed->id);
    }
  }
  BeforeEtcdBootstrap(world, host);
  const bool remembered = std::ranges::any_of(world.hosts, [&](const auto& other) {
    return other.second.disk.Text(DataPath("member/snap/db")).ends_with(std::to_string(process.etcd_cluster));
  });
  if (remembered) return "";
  EtcdCluster& cluster = world.etcds[process.etcd_cluster] = {.id = process.etcd_cluster};
  for (const std::string& url : peer_urls) cluster.members.push_back({IdFrom(url + token), url});
  return "";
}

std::string JoinExisting(World& world, const std::vector<std::string>& peer_urls, Process& process) {
  const EtcdCluster* cluster = AskPeers(world, peer_urls);
  if (cluster == nullptr) return "cannot fetch cluster info from peer urls";
  const auto named = [&](const EtcdMember& member) { return Contains(peer_urls, member.peer_url); };
  if (cluster->members.size() != peer_urls.size() || !std::ranges::all_of(cluster->members, named)) {
    return "error validating peerURLs: member count is unequal";
  }
  const EtcdMember* own =
      FindMember(*cluster, process.Flag("initial-advertise-peer-urls"), &EtcdMember::peer_url);
  if (!own->name.empty()) return "tocommit is out of range. Was the raft log corrupted, truncated, or lost?";
  process.etcd_member = own->id;
  process.etcd_cluster = cluster->id;
  return "";
}

bool HasRunFor(const World& world, std::uint64_t member, Duration duration) {
  const Host* host = HostOfMember(world, member);
  return host != nullptr && world.now >= host->Running(model::kEtcd)->started + duration;
}

model::Http::Reply Failure(GrpcCode code, std::string_view message) {
  return {code == kUnavailable ? 503
          : code == kNotFound  ? 404
                               : 400,
          doc::ToJson(Object(
              {{"code", static_cast<int>(code)}, {"message", fmt::format("etcdserver: {}", message)}}))};
}

// IDs are decimal texts, and what is empty or false is left out.
model::Http::Reply Describe(const EtcdCluster& cluster) {
  doc::Value reply = Object({{"header", Object({{"cluster_id", std::to_string(cluster.id)}})},
                             {"leader", std::to_string(cluster.leader)}});
  for (const EtcdMember& member : cluster.members) {
    doc::Value entry =
        Object({{"ID", std::to_string(member.id)}, {"peerURLs", doc::Array({member.peer_url})}});
    if (member.learner) entry.Set("isLearner", true);
    if (!member.name.empty()) {
      entry.Set("name", member.name);
      entry.Member("clientURLs").Append("https://" + member.name);
    }
    reply.Member("members").Append(entry);
  }
  return {200, doc::ToJson(reply)};
}

std::int64_t SizeOf(const EtcdCluster& cluster, const EtcdMember& member) {
  return cluster.live_bytes + cluster.history_bytes + member.unused_bytes;
}

model::Http::Reply DescribeMember(const EtcdCluster& cluster, const Process& process) {
  const std::uint64_t id = process.etcd_member;
  doc::Value status = *doc::ParseJson(Describe(cluster).body);
  status.Member("header").Set("member_id", std::to_string(id));
  status.Set("version", process.version->ToString());
  status.Member("header").Set("revision", std::to_string(cluster.revision));
  if (const EtcdMember* member = FindMember(cluster, id, &EtcdMember::id))
    status.Set("dbSize", std::to_string(SizeOf(cluster, *member)));
  status.Set("dbSizeInUse", std::to_string(cluster.live_bytes + cluster.history_bytes));
  if (cluster.full) status.Member("errors").Append("memberID:1 alarm:NOSPACE ");
  return {200, doc::ToJson(status)};
}

// nullopt if the request is not about space.
std::optional<doc::Value> FreeSpace(EtcdCluster& cluster, std::uint64_t asked, const model::Http& request) {
  if (request.target == "/v3/kv/compaction") {
    for (EtcdMember& member : cluster.members) member.unused_bytes += cluster.history_bytes;
    cluster.history_bytes = 0;
  } else if (request.target == "/v3/maintenance/defragment") {
    FindMember(cluster, asked, &EtcdMember::id)->unused_bytes = 0;
  } else if (request.target != "/v3/maintenance/alarm") {
    return std::nullopt;
  } else if ((*doc::ParseJson(request.body))["action"].text() == "DEACTIVATE") {
    cluster.full = false;
  }
  return Object({{"alarms", cluster.full ? doc::Array({Object({{"alarm", "NOSPACE"}})}) : doc::Array()}});
}

model::Http::Reply AddMember(World& world, EtcdCluster& cluster, const doc::Value& body) {
  const std::string url = body["peerURLs"].texts().at(0);
  for (const EtcdMember& member : cluster.members) {
    if (!member.learner && !HasRunFor(world, member.id, kHealthInterval)) {
      return Failure(kUnavailable, "unhealthy cluster");
    }
  }
  if (FindMember(cluster, url, &EtcdMember::peer_url))
    return Failure(kFailedPrecondition, "Peer URLs already exists");
  if (body["isLearner"].flag() && CountVoters(cluster) < cluster.members.size()) {
    return Failure(kFailedPrecondition, "too many learner members in cluster");
  }
  cluster.members.push_back(
      {IdFrom(url + std::to_string(++world.last_id)), url, "", body["isLearner"].flag()});
  return Describe(cluster);
}

model::Http::Reply Promote(const World& world, EtcdCluster& cluster, EtcdMember& member) {
  if (!member.learner) return Failure(kFailedPrecondition, "can only promote a learner member");
  if (!HasRunFor(world, member.id, kTimeToCatchUp)) {
    return Failure(kFailedPrecondition, "can only promote a learner member which is in sync with leader");
  }
  member.learner = false;
  return Describe(cluster);
}

model::Http::Reply MoveLeader(const World& world, EtcdCluster& cluster, std::uint64_t asked,
                              const model::Http& request) {
  const std::uint64_t target = std::stoull((*doc::ParseJson(request.body))["targetID"].text());
  if (asked != cluster.leader) return Failure(kFailedPrecondition, "not leader");
  if (!IsVoter(cluster, target)) return Failure(kFailedPrecondition, "bad leader transferee");
  if (HostOfMember(world, target) == nullptr) return Failure(kUnavailable, "request timed out");
  cluster.leader = target;
  return Describe(cluster);
}

// A member that is connected goes only if enough of the others have been so for a while.
bool MayRemove(const World& world, const EtcdCluster& cluster, const EtcdMember& member) {
  if (member.learner || HostOfMember(world, member.id) == nullptr) return true;
  const auto steady =
      static_cast<size_t>(std::ranges::count_if(cluster.members, [&](const EtcdMember& other) {
        return !other.learner && HasRunFor(world, other.id, kHealthInterval);
      }));
  return steady > model::MajorityOf(CountVoters(cluster) - 1);
}

model::Http::Reply ChangeMembers(World& world, EtcdCluster& cluster, const model::Http& request) {
  const doc::Value body = doc::ParseJson(request.body).ValueOr({});
  if (request.target == "/v3/cluster/member/add") return AddMember(world, cluster, body);
  if (!body["ID"].is_text()) return Failure(kUnimplemented, "not simulated");
  const std::uint64_t id = std::stoull(body["ID"].text());
  EtcdMember* member = FindMember(cluster, id, &EtcdMember::id);
  if (member == nullptr) return Failure(kNotFound, "member not found");
  if (request.target == "/v3/cluster/member/promote") return Promote(world, cluster, *member);
  if (request.target != "/v3/cluster/member/remove") return Failure(kUnimplemented, "not simulated");
  if (!MayRemove(world, cluster, *member)) return Failure(kUnavailable, "unhealthy cluster");
  BeforeMemberRemoval(world, cluster, id);
  std::erase_if(cluster.members, [&](const EtcdMember& other) { return other.id == id; });
  return Describe(cluster);
}

}  // namespace

std::string StartEtcd(World& world, Host& host, Process& process) {
  if (const std::vector<std::string> ids = Words(host.disk.Text(DataPath("member/snap/db"))); !ids.empty()) {
    process.etcd_member = std::stoull(ids.at(0));
    process.etcd_cluster = std::stoull(ids.at(1));
    return world.etcds.contains(process.etcd_cluster) ? "" : "cluster ID mismatch";
  }
  const std::vector<std::string> peers = Split(process.environment["ETCD_INITIAL_CLUSTER"], ',');
  if (!Contains(peers, process.Flag("name") + "=" + process.Flag("initial-advertise-peer-urls"))) {
    return "couldn't find local name in the initial cluster configuration";
  }
  std::vector<std::string> urls;
  urls.reserve(peers.size());
  for (const std::string& peer : peers) urls.push_back(peer.substr(peer.find('=') + 1));
  std::ranges::sort(urls);
  const bool joins = process.environment["ETCD_INITIAL_CLUSTER_STATE"] == "existing";
  std::string fatal = joins ? JoinExisting(world, urls, process) : Bootstrap(world, host, urls, process);
  if (fatal.empty()) WriteData(host, process);
  return fatal;
}

void RunEtcd(World& world) {
  for (auto& [id, cluster] : world.etcds) {
    const bool quorum = CountLiveVoters(world, cluster) >= model::MajorityOf(CountVoters(cluster));
    if (!quorum || !IsVoter(cluster, cluster.leader) || HostOfMember(world, cluster.leader) == nullptr) {
      cluster.leader = 0;
    }
    for (EtcdMember& member : cluster.members) {
      const Host* host = HostOfMember(world, member.id);
      if (!quorum || host == nullptr) continue;
      member.name = host->Running(model::kEtcd)->Flag("name");
      const auto quota = ParseInteger(host->Running(model::kEtcd)->Flag("quota-backend-bytes"));
      cluster.full |= SizeOf(cluster, member) > quota.value_or(std::int64_t{2} << 30);
      if (cluster.leader == 0 && !member.learner) cluster.leader = member.id;
    }
  }
  for (auto& [name, host] : world.hosts) {
    const Process* process = host.Running(model::kEtcd);
    if (process == nullptr ||
        FindMember(world.etcds.at(process->etcd_cluster), process->etcd_member, &EtcdMember::id)) {
      continue;
    }
    host.units.find(model::kEtcd)->second.process->fatal =
        "the member has been permanently removed from the cluster";
  }
}

const EtcdCluster* ServedEtcd(const World& world, const Host& host) {
  if (!world.Listening(host, model::kEtcd)) return nullptr;
  const EtcdCluster& cluster = world.etcds.at(host.Running(model::kEtcd)->etcd_cluster);
  return cluster.leader != 0 ? &cluster : nullptr;
}

const Host* HostOfMember(const World& world, std::uint64_t member) {
  for (const auto& [name, host] : world.hosts) {
    if (world.Listening(host, model::kEtcd) && host.Running(model::kEtcd)->etcd_member == member)
      return &host;
  }
  return nullptr;
}

bool IsVoter(const EtcdCluster& cluster, std::uint64_t member) {
  const EtcdMember* listed = FindMember(cluster, member, &EtcdMember::id);
  return listed != nullptr && !listed->learner;
}

size_t CountVoters(const EtcdCluster& cluster) {
  return std::ranges::count(cluster.members, false, &EtcdMember::learner);
}

size_t CountLiveVoters(const World& world, const EtcdCluster& cluster, std::uint64_t except) {
  return std::ranges::count_if(cluster.members, [&](const EtcdMember& member) {
    return !member.learner && member.id != except && HostOfMember(world, member.id) != nullptr;
  });
}

std::string SnapshotOf(const EtcdCluster& cluster) {
  doc::Value data = Object({{"revision", cluster.revision}});
  for (const auto& [path, object] : cluster.objects) data.Member("objects").Set(path, object);
  for (const auto& [path, key] : cluster.sealed) data.Member("sealed").Set(path, key);
  std::string snapshot = doc::ToJson(data);
  const std::string checksum = crypto::Sha256(snapshot);
  for (size_t at = 0; at < checksum.size(); at += 2)
    snapshot += static_cast<char>(std::stoi(checksum.substr(at, 2), nullptr, 16));
  return snapshot;
}

void UnpackSnapshot(World& world, Host& host, const backup::Unpacking& how) {
  const std::string& snapshot = host.disk.Text(how.snapshot);
  const doc::Value data = *doc::ParseJson(snapshot.substr(0, snapshot.size() - 32));
  const Process ids{.etcd_member = IdFrom(how.peer_url + how.token),
                    .etcd_cluster = IdFrom("cluster " + how.peer_url + how.token)};
  for (auto& entry : world.etcds) entry.second.superseded = true;
  EtcdCluster& cluster =
      world.etcds[ids.etcd_cluster] = {.id = ids.etcd_cluster, .members = {{ids.etcd_member, how.peer_url}}};
  cluster.revision = data["revision"].integer() + how.revision_bump;
  for (const auto& [path, object] : data["objects"].map()) cluster.objects[path] = object;
  for (const auto& [path, key] : data["sealed"].map()) cluster.sealed[path] = key.text();
  WriteData(host, ids, how.folder);
}

model::Http::Reply AnswerEtcdGateway(World& world, const Host& host, const model::Http& request) {
  const Process& process = *host.Running(model::kEtcd);
  EtcdCluster& cluster = world.etcds.at(process.etcd_cluster);
  if (request.target == "/v3/maintenance/status") return DescribeMember(cluster, process);
  if (!IsVoter(cluster, process.etcd_member)) return Failure(kUnavailable, "rpc not supported for learner");
  if (cluster.leader == 0) return Failure(kUnavailable, "no leader");
  if (request.target == "/v3/cluster/member/list") return Describe(cluster);
  if (const std::optional<doc::Value> answer = FreeSpace(cluster, process.etcd_member, request)) {
    ++world.history.changes;
    RunEtcd(world);
    return {200, doc::ToJson(*answer)};
  }
  model::Http::Reply reply = request.target == "/v3/maintenance/transfer-leadership"
                                 ? MoveLeader(world, cluster, process.etcd_member, request)
                                 : ChangeMembers(world, cluster, request);
  if (reply.status == 200) ++world.history.changes;
  RunEtcd(world);
  return reply;
}

}  // namespace slipway::sim
