#include "sim/world.h"

#include <unordered_map>

#include "base/text.h"
#include "crypto/certificate.h"
#include "crypto/digest.h"
#include "model/daemon_config.h"
#include "model/paths.h"
#include "sim/etcd.h"
#include "sim/invariants.h"
#include "sim/kubeadm.h"
#include "sim/kubernetes.h"

namespace slipway::sim {
namespace {

constexpr Duration kWarmUp = 700ms;
constexpr Duration kTimeToExit = 500ms;
constexpr Duration kRestartDelay = 2s;

const std::string& TextOr(const Texts& texts, std::string_view key) {
  static const std::string nothing;
  const auto found = texts.find(key);
  return found == texts.end() ? nothing : found->second;
}

std::string UnitPath(std::string_view component) {
  return model::In(model::kUnitFolder, model::UnitOf(component));
}

void Assign(Texts& texts, std::string_view assignment) {
  const size_t equals = assignment.find('=');
  texts[std::string(assignment.substr(0, equals))] = assignment.substr(equals + 1);
}

// Fills in the flags and the environment, and gives the words of the command.
std::vector<std::string> ReadUnit(const Disk& disk, const std::string& text, Process& process) {
  std::vector<std::string> command;
  for (const std::string& line : Lines(text)) {
    const std::string value = line.substr(line.find('=') + 1);
    if (line.starts_with("ExecStart=")) command.push_back(Words(value).at(0));
    if (line.starts_with("  ")) command.push_back(Words(line).at(0));
    if (line.starts_with("Environment=")) Assign(process.environment, value);
    if (line.starts_with("EnvironmentFile=-")) {
      for (const std::string& entry : Lines(disk.Text(value.substr(1)))) Assign(process.environment, entry);
    }
  }
  for (const std::string& word : command) {
    if (word.starts_with("--")) Assign(process.flags, std::string_view(word).substr(2));
  }
  return command;
}

// Reads the configuration that `text` names, and what that names in turn.
void ReadNamedFiles(const Disk& disk, const std::string& text, Process& process) {
  const std::string folder =
      process.is_kubeadms ? model::In(kKubeadmFolder, "pki") : std::string(model::kConfigFolder);
  for (size_t at = text.find(folder); at != std::string::npos; at = text.find(folder, at + 1)) {
    const std::string path = text.substr(at, text.find_first_of(" \"\n", at) - at);
    const Disk::Entry* entry = disk.Find(path);
    if (entry == nullptr) {
      process.fatal = "open " + path + ": no such file or directory";
    } else if (!IsWithin(path, model::kLeafFolder) && process.files.emplace(path, entry->content).second) {
      ReadNamedFiles(disk, entry->content, process);
    }
  }
}

void Launch(World& world, Host& host, std::string_view component, Unit& unit) {
  Process process{.id = ++world.last_id, .started = world.now, .files = {{UnitPath(component), unit.loaded}}};
  const std::vector<std::string> command = ReadUnit(host.disk, unit.loaded, process);
  process.is_kubeadms = !command.empty() && command[0].starts_with("/usr/bin/");
  if (process.is_kubeadms && !unit.is_pod) {
    host.disk.Write(fmt::format("/proc/{}/comm", process.id), component);
    host.disk.Write(fmt::format("/proc/{}/cmdline", process.id), Join(command, std::string(1, '\0')));
  }
  // These read their files as they run.
  if (component != model::kApiProxy && component != model::kProjects)
    ReadNamedFiles(host.disk, unit.loaded, process);
  const Disk::Entry* program = command.empty() ? nullptr : host.disk.Find(command[0]);
  if (program == nullptr ||
      !program->info.link_target.ends_with(crypto::Sha256(host.disk.Text(command[0])))) {
    process.fatal = "Failed to execute: Exec format error";
  }
  const bool only_mounts = component.starts_with(model::kDiskPrefix);
  if (only_mounts) process.fatal.clear();
  // A simulated program is its release's name, its version, and more.
  if (process.fatal.empty() && !only_mounts) {
    if (const auto version = Version::Parse(Words(host.disk.Text(command[0])).at(1)); version.ok())
      process.version = *version;
  }
  for (const auto& [name, value] : process.flags) {
    if (value == kCrashingValue) process.fatal = fmt::format("invalid argument \"{}\" for --{}", value, name);
  }
  if (host.broken.contains(component)) process.fatal = TextOr(host.broken, component);
  if (process.fatal.empty() && component == model::kEtcd) process.fatal = StartEtcd(world, host, process);
  if (component == model::kKubelet) {
    host.disk.MakeFolder("/var/lib/kubelet");
    process.shown_certificate = host.disk.Text(model::CertificatePath("kubelet-server"));
  }
  if (!process.is_kubeadms) BeforeStart(world, host, component);
  unit.journal.push_back("Started " + model::UnitOf(component));
  unit.process = std::move(process);
  if (component.starts_with("kube")) CheckSkew(world);
}

void End(Host& host, std::string_view component, Unit& unit) {
  if (unit.process && unit.process->is_kubeadms) host.disk.Remove(fmt::format("/proc/{}", unit.process->id));
  unit.process.reset();
  if (component == model::kPodNetwork) host.disk.Remove(std::string(model::kNetworkReadyFile));
}

void Supervise(World& world, Host& host) {
  for (auto& [component, unit] : host.units) {
    if (unit.process && !unit.process->fatal.empty() && world.now >= unit.process->started + kTimeToExit) {
      unit.journal.push_back(unit.process->fatal);
      unit.next_start = world.now + kRestartDelay;
      End(host, component, unit);
    } else if (!unit.process && unit.wanted && world.now >= unit.next_start) {
      Launch(world, host, component, unit);
    }
  }
}

// When the certificate is valid, if the bundle vouches for it. Remembered, since it is asked at every step.
crypto::Validity ValidityUnder(const std::string& trust, const std::string& pem) {
  static std::unordered_map<std::string, std::unordered_map<std::string, crypto::Validity>> known;
  const auto [entry, fresh] = known[trust].try_emplace(pem);
  if (!fresh) return entry->second;
  const auto chain = crypto::Certificate::AllFromPem(pem).ValueOr({});
  for (const auto& root : crypto::Certificate::AllFromPem(trust).ValueOr({})) {
    for (size_t i = 0; i < chain.size() && (i == 0 || chain[i - 1].IsSignedBy(chain[i])); ++i) {
      if (!chain[i].IsSignedBy(root)) continue;
      entry->second = chain[0].validity();
      entry->second.not_after = std::min(entry->second.not_after, root.validity().not_after);
    }
  }
  return entry->second;
}

// That warning excuses a skew, which it must not do for the next host of the same name.
void ForgetOlderServer(History& history, const Host& host) {
  std::erase_if(history.warnings, [&](const std::string& warning) {
    return warning.starts_with(host.name + ":") && warning.ends_with("its older API server");
  });
}

}  // namespace

const std::string& Process::Flag(std::string_view name) const { return TextOr(flags, name); }
const std::string& Process::FileAt(std::string_view flag) const { return TextOr(files, Flag(flag)); }

const Process* Host::Running(std::string_view component) const {
  const auto found = units.find(component);
  if (found == units.end() || !found->second.process || !found->second.process->fatal.empty()) return nullptr;
  return &*found->second.process;
}

Host& World::AddHost(const std::string& name, const IpAddress& address) {
  constexpr std::int64_t kGibibyte = std::int64_t{1} << 30;
  Host& host = hosts[name] = {.name = name, .address = address};
  host.facts = {.arch = "amd64",
                .kernel = "6.1.0-28-amd64",
                .systemd = true,
                .memory_bytes = 4 * kGibibyte,
                .addresses = {{address, "eth0", 1500}},
                .listening_ports = {22},
                .install_free_bytes = 40 * kGibibyte,
                .data_free_bytes = 40 * kGibibyte,
                .one_file_system = true,
                .cgroup_v2 = true,
                .cgroup_controllers = {"cpu", "memory", "pids"},
                .resolver = "/etc/resolv.conf",
                .programs = {"nft", "iptables", "mount"}};
  PowerOn(host);
  return host;
}

const EtcdCluster& World::Etcd() const {
  for (const auto& [id, cluster] : etcds) {
    if (!cluster.superseded) return cluster;
  }
  throw std::logic_error("there is no etcd");
}

EtcdCluster& World::Etcd() { return etcds.at(std::as_const(*this).Etcd().id); }

Host* World::HostAt(std::string_view address) {
  for (auto& [name, host] : hosts) {
    if (host.address.ToString() == address) return &host;
  }
  return nullptr;
}

void World::Advance(Duration duration) {
  now += duration;
  for (auto& [name, host] : hosts) {
    if (host.power_returns && now >= *host.power_returns) PowerOn(host);
    Supervise(*this, host);
    RunStaticPods(*this, host);
  }
  RunEtcd(*this);
  RunKubernetes(*this);
  NoteRecoveries(*this);
  CheckServing(*this);
}

void World::Settle() {
  for (int second = 0; second < 20; ++second) Advance(1s);
}

void World::PowerOff(Host& host) {
  if (!std::exchange(host.on, false)) return;
  for (auto& [component, unit] : host.units)
    unit = {.journal = unit.journal, .disrupted = unit.disrupted && unit.wanted};
  host.sysctls.clear();
  host.detoured = false;
  host.disk.Remove("/run");
  host.disk.Remove("/proc");
  RunEtcd(*this);
}

void World::PowerOn(Host& host) {
  host.power_returns.reset();
  if (std::exchange(host.on, true)) return;
  host.boots = ++last_id;
  host.booted = now;
  for (const std::string& line : Lines(host.disk.Text("/etc/sysctl.d/99-zz-slipway.conf"))) {
    host.sysctls[Words(line).front()] = Words(line).back();
  }
  for (const std::string& unit : host.disk.List(model::In(model::kUnitFolder, "multi-user.target.wants"))) {
    std::ignore = Start(host, unit.substr(0, unit.rfind('.')));
  }
}

void World::Wipe(Host& host) {
  PowerOff(host);
  const Disk old = std::exchange(host.disk, {});
  if (const std::string device = std::exchange(host.key_disk, ""); !device.empty()) {
    host.disk.Write(device, old.Text(device));
    host.unmounted_keys = old.Text(std::string(model::kSignerKeysFile));
  }
  host.units.clear();
  ForgetOlderServer(history, host);
  PowerOn(host);
}

void World::Delete(Host& host) {
  BeforeDeletion(*this, host);
  PowerOff(host);
  ForgetOlderServer(history, host);
  deleted_hosts.push_back(std::make_shared<decltype(hosts)::node_type>(hosts.extract(host.name)));
  CheckServing(*this);
}

void World::Reload(Host& host) {
  for (auto& [component, unit] : host.units) {
    if (!unit.is_pod) unit.loaded = host.disk.Text(UnitPath(component));
  }
}

Status World::Start(Host& host, std::string_view component) {
  Unit& unit = host.units[std::string(component)];
  if (unit.loaded.empty()) unit.loaded = host.disk.Text(UnitPath(component));
  if (unit.loaded.empty()) return Refused("Unit {} not found.", model::UnitOf(component));
  unit.wanted = true;
  if (!unit.process) Launch(*this, host, component, unit);
  return {};
}

void World::Stop(Host& host, std::string_view component) {
  const auto found = host.units.find(component);
  if (found == host.units.end()) return;
  found->second.wanted = false;
  End(host, component, found->second);
  RunEtcd(*this);
}

bool World::Listening(const Host& host, std::string_view component) const {
  const Process* process = host.Running(component);
  return process != nullptr && now >= process->started + kWarmUp;
}

std::string World::Problem(const Host& host, std::string_view component) const {
  if (!Listening(host, component)) return "connection refused";
  if (component == model::kEtcd && ServedEtcd(*this, host) == nullptr) return "RAFT NO LEADER";
  if (component == model::kApiServer && StorageOf(*this, host) == 0) return "[-]etcd failed: reason withheld";
  if (component == model::kPodNetwork && !host.disk.Has(model::kNetworkReadyFile)) return "it has no routes";
  return "";
}

bool World::Proxies(const Host& host, const Host& server) const {
  const std::string& config = host.disk.Text("/etc/slipway/slipway-proxy/config.json");
  const std::string_view servers =
      std::string_view(config).substr(std::min(config.find("\"servers\""), config.size()));
  const auto lists = [&](const std::string& address) {
    return servers.find('"' + address + ":") != std::string::npos;
  };
  return lists(server.address.ToString()) || std::ranges::any_of(api_balancers, lists);
}

bool World::Trusts(const Host& host, const std::string& trust, const std::string& certificate) const {
  const crypto::Validity validity = ValidityUnder(trust, certificate);
  const std::int64_t seconds = (now + host.clock_ahead) / 1s;
  return validity.not_before <= seconds && seconds < validity.not_after;
}

}  // namespace slipway::sim
