// A simulated world of hosts, the processes on them, and time. It is a value: a copy goes its own way.
// Slipway's real code acts on it through sim::Operator; a test acts on it directly.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/context.h"
#include "base/units.h"
#include "doc/value.h"
#include "sim/disk.h"

namespace slipway::sim {

// A process that is given this as the value of any flag exits as it starts.
inline constexpr std::string_view kCrashingValue = "crash";

using Texts = std::map<std::string, std::string, std::less<>>;

// What a process has is what it was given at its start. Only certificates and their keys are read anew.
struct Process {
  int id = 0;
  Duration started{};
  Texts flags;
  Texts environment;
  Texts files;                     // By path, its unit's among them.
  std::string fatal;               // If set, it serves nothing, and soon exits with this in its log.
  std::optional<Version> version;  // Of its program.
  std::string shown_certificate;   // A kubelet goes on showing the one that it started with.
  std::uint64_t etcd_member = 0;
  std::uint64_t etcd_cluster = 0;
  bool is_kubeadms = false;

  // Each is empty if the flag was not given.
  const std::string& Flag(std::string_view name) const;
  const std::string& FileAt(std::string_view flag) const;
};

struct Unit {
  std::string loaded;   // Its file, as of the last reload or its first use.
  bool wanted = false;  // It is started again whenever it exits.
  std::optional<Process> process;
  Duration next_start{};
  std::vector<std::string> journal;
  bool is_pod = false;     // One of kubeadm's static pods, of which systemd knows nothing.
  bool disrupted = false;  // Slipway stopped it while it was healthy, and it has not been healthy since.
};

struct Host {
  std::string name;
  IpAddress address;
  Disk disk;
  std::map<std::string, Unit, std::less<>> units;  // By component.
  Texts sysctls;
  model::Facts facts;  // To these are added the ports and traces of what runs.
  bool on = false;
  int boots = 0;
  Duration booted{};
  int registered_kubelet = 0;    // The process that has had its Node. It does not register again.
  int operations = 0;            // The changes to files and services that agents have asked for.
  std::vector<std::string> log;  // What the signer and the renewer have said.
  std::string key_disk;          // The device that is mounted on the signer's folder.
  std::string unmounted_keys;    // What that held when the system was wiped.
  std::string login_key;         // The fingerprint of the SSH key that operators log in with.
  bool detoured = false;         // New connections to its API server go to another.

  bool foreign = false;  // It is another cluster's.

  // Faults.
  bool renews_lease = true;
  bool reachable = true;  // By SSH. The other hosts reach it all the same.
  bool disk_full = false;
  Duration clock_ahead{};
  Texts broken;                     // Components that exit as they start, and what they log.
  std::optional<int> power_cut_at;  // Instead of that operation. Power returns a little later.
  std::optional<Duration> power_returns;
  std::optional<int> agent_dies_at;  // Likewise, but all else on the host runs on.

  // nullptr unless the component runs and is not about to exit.
  const Process* Running(std::string_view component) const;
};

struct EtcdMember {
  std::uint64_t id = 0;
  std::string peer_url;
  std::string name;  // Empty until it has run with a quorum behind it.
  bool learner = false;
  std::int64_t unused_bytes = 0;  // What defragmenting it would free.
};

struct EtcdCluster {
  std::uint64_t id = 0;
  std::vector<EtcdMember> members;
  std::uint64_t leader = 0;  // 0 without a quorum.
  bool superseded = false;   // A restore has made another.
  std::int64_t live_bytes = 1 << 20;
  std::int64_t history_bytes = 0;  // What compacting would leave unused.
  bool full = false;               // The alarm, which stands until it is lifted.
  // What Kubernetes keeps in it.
  std::map<std::string, doc::Value> objects;  // By path.
  std::int64_t revision = 0;
  Texts
      sealed;  // By path, the key that each Secret was written with, as an encryption configuration lists it.
};

// What Slipway has done to the world, as the invariants need it.
struct History {
  struct Stop {
    std::string host;
    std::string component;
    bool was_healthy = false;
  };
  std::vector<Stop> stops;  // Of running processes, restarts included.
  std::vector<std::string> reboots;
  std::string founded_id;
  std::int64_t epoch = 1;  // The latest of any record.
  Texts founded_values;    // The digests of the keys that it was founded with, but for those being rotated.
  Texts secrets;           // A telling piece of every secret that has been made, and its name.
  std::set<std::string> foreign_paths;  // Of the users' own files on hosts, and objects in Kubernetes.
  std::vector<std::string> warnings;    // Of the plans whose commands are running.
  bool destroying = false;
  bool surprised = false;   // A host has failed since the step began, perhaps after it had looked.
  bool overtaken = false;   // Another apply has run since the step last looked, and a cloud cannot know that.
  bool must_serve = false;  // Set by a story in which the API may not be out of reach for a moment.
  bool must_trust = false;  // Nor may any certificate be refused, or any Secret be unreadable.
  int changes = 0;          // Anything that outlasts a session counts.
  std::vector<std::string> violations;
};

class Cloud;

struct World {
  Duration now = 1'800'000'000s;
  std::map<std::string, Host> hosts;
  // Sessions may still refer to them.
  std::vector<std::shared_ptr<decltype(hosts)::node_type>> deleted_hosts;
  std::map<std::uint64_t, EtcdCluster> etcds;
  bool api_published = false;
  int last_id = 0;
  std::string backup_folder;  // A real one, which all hosts have as theirs.
  std::string api_metrics;
  History history;
  Cloud* cloud = nullptr;  // Where its machines are, with provider hetzner. A copy must not use it.
  std::set<std::string> api_balancers;  // The addresses of that cloud's, which lead to every API server.

  // The one that no restore has superseded.
  EtcdCluster& Etcd();
  const EtcdCluster& Etcd() const;

  // A fit, empty host that is on.
  Host& AddHost(const std::string& name, const IpAddress& address);
  Host& operator[](const std::string& name) { return hosts.at(name); }
  // nullptr if no host has it.
  Host* HostAt(std::string_view address);

  // One step of time, in which processes exit, start again, elect a leader and register.
  void Advance(Duration duration);
  // Enough small steps for all that recovers by itself to do so.
  void Settle();

  void PowerOff(Host& host);
  void PowerOn(Host& host);
  // A new, empty system at the same address.
  void Wipe(Host& host);
  // What a provider does.
  void Delete(Host& host);

  // What systemctl does.
  void Reload(Host& host);
  Status Start(Host& host, std::string_view component);
  void Stop(Host& host, std::string_view component);

  // Whether the component runs and has had time to open its ports.
  bool Listening(const Host& host, std::string_view component) const;
  // Empty if it would pass its health check, or else why not.
  std::string Problem(const Host& host, std::string_view component) const;
  // Whether the host's proxy leads to the API server of `server`.
  bool Proxies(const Host& host, const Host& server) const;
  // Whether `host` would accept the certificate just now, with the help of any that follows it.
  bool Trusts(const Host& host, const std::string& trust, const std::string& certificate) const;
};

// The world's time as the operator sees it, or as one host does. Sleeping is what makes it pass.
class SimulatedClock : public Clock {
 public:
  explicit SimulatedClock(World& world, const Host* host = nullptr) : world_(world), host_(host) {}
  Duration Monotonic() const override { return world_.now - (host_ != nullptr ? host_->booted : 0ms); }
  Duration Wall() const override { return world_.now + (host_ != nullptr ? host_->clock_ahead : 0ms); }
  void Sleep(Duration duration) override { world_.Advance(duration); }

 private:
  World& world_;
  const Host* host_;
};

}  // namespace slipway::sim
