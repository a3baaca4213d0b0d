#include "sim/host_system.h"

#include "backup/job.h"
#include "base/files.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "model/daemon_config.h"
#include "model/paths.h"
#include "model/projects.h"
#include "node/pki/identity.h"
#include "node/pki/peer_service.h"
#include "node/pki/wire.h"
#include "sim/etcd.h"
#include "sim/helm.h"
#include "sim/invariants.h"
#include "sim/kubernetes.h"

namespace slipway::sim {
namespace {

constexpr Duration kPowerCutLength = 10s;

const std::map<int, std::string_view>& Listeners() {
  static const std::map<int, std::string_view> listeners{{2378, model::kEtcd},
                                                         {2379, model::kEtcd},
                                                         {2380, model::kEtcd},
                                                         {2381, model::kEtcd},
                                                         {6443, model::kApiServer},
                                                         {model::kApiProxyPort, model::kApiProxy},
                                                         {model::kSignerPort, model::kSigner},
                                                         {model::kPeerPort, model::kPeer},
                                                         {model::kRenewerPort, model::kRenewer},
                                                         {model::kProjectsPort, model::kProjects},
                                                         {10248, model::kKubelet},
                                                         {10250, model::kKubelet},
                                                         {10249, model::kKubeProxy},
                                                         {10256, model::kKubeProxy},
                                                         {10257, model::kControllerManager},
                                                         {10259, model::kScheduler}};
  return listeners;
}

std::string ComponentOf(const std::string& unit) {
  return unit.ends_with(".service") ? unit.substr(0, unit.rfind('.')) : unit;
}

// A package is installed if this file exists.
std::string PackageFile(const std::string& name) { return "/var/lib/dpkg/info/" + name; }

class BufferedUpload final : public node::Upload {
 public:
  BufferedUpload(node::Files& files, std::string path, int mode)
      : files_(files), path_(std::move(path)), mode_(mode) {}
  Status Append(std::string_view data) override {
    content_ += data;
    return {};
  }
  Status Commit() override { return files_.Write(path_, content_, mode_); }

 private:
  node::Files& files_;
  std::string path_;
  int mode_;
  std::string content_;
};

class OneBoot final : public HostSystem, node::Files, node::Services, node::Machine {
 public:
  OneBoot(World& world, Host& host) : world_(world), host_(host), boot_(host.boots) {}

  node::System system() override { return {*this, *this, *this}; }
  bool alive() const override { return !killed_ && host_.on && host_.boots == boot_; }

 private:
  Result<node::FileInfo> Stat(const std::string& path) override {
    TRY(CheckAlive());
    if (!host_.disk.Has(path)) return NotFound("{}: No such file or directory", path);
    return host_.disk.Find(path)->info;
  }
  Result<std::string> Read(const std::string& path) override {
    TRY(Stat(path));
    return host_.disk.Text(path);
  }
  Result<std::string> ReadStart(const std::string& path, size_t size) override {
    TRY(Stat(path));
    return host_.disk.Text(path).substr(0, size);
  }
  Result<std::string> Sha256(const std::string& path) override {
    TRY(Stat(path));
    return crypto::Sha256(host_.disk.Text(path));
  }
  Result<std::vector<std::string>> List(const std::string& folder) override {
    TRY(Stat(folder));
    return host_.disk.List(folder);
  }
  Status Write(const std::string& path, std::string_view content, int mode) override {
    TRY(BeginAddition(path));
    BeforeWrite(world_, host_, path, content);
    host_.disk.Write(path, content, mode);
    return {};
  }
  Result<std::unique_ptr<node::Upload>> BeginUpload(const std::string& path, int mode) override {
    return std::make_unique<BufferedUpload>(static_cast<node::Files&>(*this), path, mode);
  }
  Status Link(const std::string& path, const std::string& target) override {
    TRY(BeginAddition(path));
    host_.disk.Link(path, target);
    return {};
  }
  Status MakeFolder(const std::string& path, int mode) override {
    TRY(host_.disk.Has(path) ? CheckAlive() : BeginAddition(path));
    host_.disk.MakeFolder(path, mode);
    return {};
  }
  Status SetOwner(const std::string& path, std::int64_t /*owner*/, std::int64_t /*group*/,
                  int /*mode*/) override {
    return BeginChange(path);
  }
  Status Rename(const std::string& from, const std::string& to) override {
    TRY(Stat(from));
    TRY(BeginChange(from));
    host_.disk.Rename(from, to);
    return {};
  }
  Status Remove(const std::string& path) override {
    if (!host_.disk.Has(path)) return CheckAlive();
    TRY(BeginChange(path));
    BeforeRemoval(world_, host_, path);
    host_.disk.Remove(path);
    return {};
  }
  // Requests run one at a time, so there is nobody to exclude.
  Result<std::unique_ptr<node::Guard>> Lock(const std::string& /*name*/,
                                            const Context& /*context*/) override {
    TRY(CheckAlive());
    return std::make_unique<node::Guard>();
  }

  Result<std::string> Invocation(const std::string& unit, const Context& /*context*/) override {
    TRY(CheckAlive());
    const auto found = host_.units.find(ComponentOf(unit));
    return found != host_.units.end() && found->second.process && !found->second.is_pod
               ? std::to_string(found->second.process->id)
               : "";
  }
  Status Reload(const Context& /*context*/) override {
    TRY(BeginChange());
    world_.Reload(host_);
    return {};
  }
  Status Restart(const std::string& unit, const Context& context) override {
    TRY(Stop({unit}, context));
    return world_.Start(host_, ComponentOf(unit));
  }
  Status RunOnce(const std::string& unit, const Context& /*context*/) override {
    TRY(BeginChange());
    if (host_.broken.contains(unit)) return Refused("cannot run {}: {}", unit, host_.broken.at(unit));
    return {};
  }
  // A simulated process does not know its program.
  std::vector<std::string> Programs(const std::string& /*unit*/) override { return {}; }
  Status Stop(const std::vector<std::string>& units, const Context& /*context*/) override {
    TRY(BeginChange());
    for (const std::string& unit : units) {
      BeforeStop(world_, host_, ComponentOf(unit));
      world_.Stop(host_, ComponentOf(unit));
    }
    return {};
  }
  Status Kill(const std::string& unit, const Context& context) override { return Stop({unit}, context); }
  Status Reboot(const Context& /*context*/) override {
    TRY(BeginChange());
    BeforeReboot(world_, host_);
    world_.PowerOff(host_);
    host_.power_returns = world_.now + kPowerCutLength;
    return {};
  }
  Result<model::ReadLogs::Reply> Logs(const model::ReadLogs& request, const Context& /*context*/) override {
    TRY(CheckAlive());
    model::ReadLogs::Reply reply;
    for (const auto& [component, unit] : host_.units) {
      if (!Contains(request.units, model::UnitOf(component))) continue;
      const size_t shown = std::min<size_t>(request.lines, unit.journal.size());
      for (size_t i = unit.journal.size() - shown; i < unit.journal.size(); ++i)
        reply.text += unit.journal[i] + "\n";
    }
    return reply;
  }

  Result<model::Facts> ReadFacts() override {
    TRY(CheckAlive());
    model::Facts facts = host_.facts;
    facts.boot_id = std::to_string(boot_);
    for (const auto& [port, component] : Listeners()) {
      if (world_.Listening(host_, component)) facts.listening_ports.push_back(port);
    }
    for (const std::string trace : {"/var/lib/etcd/member", "/var/lib/kubelet"}) {
      if (host_.disk.Has(trace)) facts.cluster_traces.push_back(trace + " exists");
    }
    return facts;
  }
  Status LoadModule(const std::string& /*name*/, const Context& /*context*/) override { return CheckAlive(); }
  Result<std::string> ReadSysctl(const std::string& name) override {
    TRY(CheckAlive());
    return host_.sysctls.contains(name) ? host_.sysctls.at(name) : "0";
  }
  Status WriteSysctl(const std::string& name, const std::string& value) override {
    TRY(BeginChange());
    host_.sysctls[name] = value;
    return {};
  }
  Result<std::vector<std::string>> MissingPackages(const std::vector<std::string>& names,
                                                   const Context& /*context*/) override {
    TRY(CheckAlive());
    std::vector<std::string> missing = names;
    std::erase_if(missing, [&](const std::string& name) { return host_.disk.Has(PackageFile(name)); });
    return missing;
  }
  Status InstallPackages(const std::vector<std::string>& names, const Context& /*context*/) override {
    for (const std::string& name : names) TRY(Write(PackageFile(name), "", 0644));
    return {};
  }
  Status RemovePackages(const std::vector<std::string>& names, const Context& /*context*/) override {
    for (const std::string& name : names) TRY(Remove(PackageFile(name)));
    return {};
  }
  // A simulated device is a file that is empty, or holds its signature and UUID. Only a signer's is mounted.
  Result<node::DeviceInfo> ExamineDevice(const std::string& device, const Context& /*context*/) override {
    TRY_ASSIGN(const std::string content, Read(device));
    std::vector<std::string> words = Words(content);
    words.resize(2);
    return node::DeviceInfo{
        .identity = device, .signature = words[0], .uuid = words[1], .zeroed = content.empty()};
  }
  Status Format(const model::Disk& disk, const std::string& uuid, const Context& /*context*/) override {
    return Write(disk.device, disk.filesystem + " " + uuid, 0600);
  }
  Result<std::string> MountedOn(const std::string& folder, const std::string& /*device*/) override {
    TRY(CheckAlive());
    return folder == model::kSignerFolder ? host_.key_disk : "";
  }
  Status Mount(const model::Disk& disk, const Context& /*context*/) override {
    host_.key_disk = disk.device;
    if (!host_.unmounted_keys.empty())
      TRY(Write(std::string(model::kSignerKeysFile), std::exchange(host_.unmounted_keys, ""), 0600));
    return CheckAlive();
  }
  // A simulated archive starts with the name of its image.
  Status LoadImage(const std::string& archive, const Context& context) override {
    TRY(CanConnectToSocket(std::string(model::kContainerdSocket), context));
    TRY_ASSIGN(const std::string content, Read(archive));
    return Write(model::In(model::kContainerdDataFolder, Words(content).at(0)), content, 0600);
  }
  Status RemovePods(const Context& /*context*/) override { return BeginChange(); }
  Status SetDetour(const model::Detour& /*detour*/, bool on, const Context& /*context*/) override {
    TRY(BeginChange());
    host_.detoured = on;
    return {};
  }

  backup::JobResult RunBackup(const backup::Job& asked, const std::vector<HostPort>& members,
                              const Context& context) override {
    if (world_.backup_folder.empty()) return {.note = {.problem = "the folder is not there"}};
    backup::Job job = asked;
    job.config.folder = world_.backup_folder;
    const auto take_snapshot = [&](const ScratchFolder& scratch) -> Result<std::string> {
      for (const HostPort& member : members) {
        const Host* other = world_.HostAt(member.host);
        const EtcdCluster* cluster = other != nullptr ? ServedEtcd(world_, *other) : nullptr;
        if (cluster == nullptr ||
            !world_.Trusts(*other, other->Running(model::kEtcd)->FileAt("trusted-ca-file"),
                           host_.disk.Text(model::CertificatePath(model::kBackupEtcdLeaf))))
          continue;
        TRY(WriteFileAtomically(scratch.PathOf("etcd.db"), SnapshotOf(*cluster), 0600));
        return scratch.PathOf("etcd.db");
      }
      return Unavailable("no etcd member gives a snapshot");
    };
    return backup::RunJob(job, world_.backup_folder, take_snapshot, context);
  }
  Status SalvageSnapshot(const std::string& member_folder, const std::string& path,
                         const Context& /*context*/) override {
    TRY_ASSIGN(const std::string ids, Read(member_folder + "/snap/db"));
    return Write(path, SnapshotOf(world_.etcds.at(std::stoull(Words(ids).at(1)))), 0600);
  }
  Status UnpackSnapshot(const backup::Unpacking& how, const Context& /*context*/) override {
    TRY(Stat(how.etcdutl));
    TRY(BeginAddition(how.folder));
    sim::UnpackSnapshot(world_, host_, how);
    return {};
  }

  Result<std::string> RunHelm(const std::vector<std::string>& arguments, const std::string& input,
                              const Context& context) override {
    TRY(CheckAlive());
    return sim::RunHelm(world_, host_, arguments, input, [&] { return context.Sleep(1s); });
  }

  Result<model::Http::Reply> Send(const model::Http& request, const node::Credentials& credentials,
                                  const Context& context) override {
    TRY(CanConnect(request.endpoint.address, context));
    const int port = request.endpoint.address.port;
    const std::string_view component = Listeners().at(port);
    const Process& server = *host_.Running(component);
    const bool gateway =
        port == (server.is_kubeadms ? model::kEtcdClientPort : model::LocalEtcd().address.port);
    const std::string shown = component == model::kProjects
                                  ? model::CertificatePath("projects")
                                  : server.Flag(gateway ? "cert-file" : "tls-cert-file");
    if (request.endpoint.trust && !world_.Trusts(host_, credentials.trust, host_.disk.Text(shown))) {
      return Refused("the server's certificate is not trusted");
    }
    if ((gateway || component == model::kApiServer) &&
        !world_.Trusts(host_, server.FileAt(gateway ? "trusted-ca-file" : "client-ca-file"),
                       credentials.certificate)) {
      return Refused("the server refused the client's certificate");
    }
    if (gateway && request.target == "/v3/kv/range" && ServedEtcd(world_, host_) != nullptr)
      return RangeOfSecrets(*ServedEtcd(world_, host_), *doc::ParseJson(request.body));
    if (gateway && request.target != "/health") return AnswerEtcdGateway(world_, host_, request);
    if (component == model::kApiServer && request.target != "/readyz")
      return AnswerApi(world_, host_, request);
    const std::string problem = world_.Problem(host_, component);
    return model::Http::Reply{problem.empty() ? 200 : 503, problem};
  }
  Result<doc::Value> CallPeer(const model::Peer& peer, const node::Credentials& identity,
                              std::string_view method, const doc::Value& arguments,
                              const Context& /*context*/) override {
    TRY(CheckAlive());
    Host* other = world_.HostAt(peer.address.host);
    if (other == nullptr || !world_.Listening(*other, Listeners().at(peer.address.port)))
      return Unavailable("cannot connect to {}", peer.address.ToString());
    OneBoot remote(world_, *other);
    TRY_ASSIGN(const node::Credentials shown, node::IdentityCredentials(remote));
    if (!node::Proves(*crypto::Certificate::FromPem(shown.certificate), peer.identity))
      return Refused("it does not have the key that is pinned for it");
    SimulatedClock clock(world_, other);
    return node::PeerService(remote.system())
        .Answer(crypto::PrivateKey::FromPem(identity.key)->public_key().ToPem(), method, arguments,
                Context(clock));
  }
  Result<crypto::Certificate> Presented(const HostPort& address, const node::Credentials& credentials,
                                        const Context& /*context*/) override {
    if (const auto kubelet = host_.units.find(model::kKubelet);
        address.port == 10250 && kubelet != host_.units.end()) {
      if (const std::optional<Process>& process = kubelet->second.process)
        return crypto::Certificate::FromPem(process->shown_certificate);
    }
    return crypto::Certificate::FromPem(credentials.certificate);
  }
  void Log(std::string_view component, std::string_view line) override {
    host_.log.push_back(fmt::format("{}: {}", component, line));
  }
  Status CanConnect(const HostPort& address, const Context& /*context*/) override {
    TRY(CheckAlive());
    if (Listeners().contains(address.port) && world_.Listening(host_, Listeners().at(address.port)))
      return {};
    return Unavailable("cannot connect to {}: Connection refused", address.ToString());
  }
  Status CanConnectToSocket(const std::string& path, const Context& /*context*/) override {
    TRY(CheckAlive());
    if (path == model::kContainerdSocket && world_.Listening(host_, model::kContainerd)) return {};
    return Unavailable("cannot connect to {}: Connection refused", path);
  }

  Status CheckAlive() const {
    return alive() ? Status() : Error{ErrorKind::kCancelled, "it was killed, or the power is off"};
  }

  Status BeginChange(const std::string& path = "") {
    TRY(CheckAlive());
    BeforeChange(world_, host_);
    if (!path.ends_with("-lock.json")) ++world_.history.changes;
    killed_ = host_.agent_dies_at == host_.operations;
    if (host_.power_cut_at == host_.operations++) {
      world_.PowerOff(host_);
      host_.power_returns = world_.now + kPowerCutLength;
    }
    return CheckAlive();
  }

  Status BeginAddition(const std::string& path) {
    TRY(BeginChange(path));
    if (host_.disk_full && !IsWithin(path, "/run"))
      return Refused("cannot write {}: No space left on device", path);
    return {};
  }

  World& world_;
  Host& host_;
  int boot_;
  bool killed_ = false;
};

}  // namespace

std::unique_ptr<HostSystem> OpenHostSystem(World& world, Host& host) {
  return std::make_unique<OneBoot>(world, host);
}

}  // namespace slipway::sim
