// The operating system as the agent uses it. Everything here is thread-safe.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/context.h"
#include "doc/value.h"
#include "model/facts.h"
#include "model/protocol.h"

namespace slipway::backup {
struct Job;
struct JobResult;
struct Unpacking;
}  // namespace slipway::backup

namespace slipway::model {
struct Detour;
}  // namespace slipway::model

namespace slipway::node {

struct FileInfo {
  enum class Kind { kFile, kFolder, kLink, kSpecial };
  Kind kind = Kind::kFile;
  int mode = 0;
  std::string link_target;
  std::string version;  // Differs whenever the content may have changed.
  std::int64_t owner = 0;
  std::int64_t group = 0;
};

// A file that appears under its name only when committed.
class Upload {
 public:
  virtual ~Upload() = default;
  virtual Status Append(std::string_view data) = 0;
  virtual Status Commit() = 0;
};

// Holds a lock until it is destroyed, or its process dies.
class Guard {
 public:
  virtual ~Guard() = default;
};

// Changes are atomic and durable, and make missing folders. A missing path is kNotFound.
class Files {
 public:
  virtual ~Files() = default;
  // Does not follow a link.
  virtual Result<FileInfo> Stat(const std::string& path) = 0;
  virtual Result<std::string> Read(const std::string& path) = 0;
  // At most the first `size` bytes.
  virtual Result<std::string> ReadStart(const std::string& path, size_t size) = 0;
  virtual Result<std::string> Sha256(const std::string& path) = 0;
  // Sorted names.
  virtual Result<std::vector<std::string>> List(const std::string& folder) = 0;
  virtual Status Write(const std::string& path, std::string_view content, int mode) = 0;
  virtual Result<std::unique_ptr<Upload>> BeginUpload(const std::string& path, int mode) = 0;
  virtual Status Link(const std::string& path, const std::string& target) = 0;
  virtual Status MakeFolder(const std::string& path, int mode) = 0;
  // Of a file. The mode is set afterwards, since a change of owner clears the set-ID bits.
  virtual Status SetOwner(const std::string& path, std::int64_t owner, std::int64_t group, int mode) = 0;
  virtual Status Rename(const std::string& from, const std::string& to) = 0;
  // A file, a link or a tree; absent is success. It never descends into a mount: it empties `path` if that is
  // itself one, and refuses if one lies below.
  virtual Status Remove(const std::string& path) = 0;
  // Excludes other threads and processes that ask for the same name. Waits until the deadline, then
  // kUnavailable.
  virtual Result<std::unique_ptr<Guard>> Lock(const std::string& name, const Context& context) = 0;
};

class Services {
 public:
  virtual ~Services() = default;
  // Names the unit's current run, or is empty while it is not running. Cheap: it is polled.
  virtual Result<std::string> Invocation(const std::string& unit, const Context& context) = 0;
  // Makes systemd read unit files again.
  virtual Status Reload(const Context& context) = 0;
  // Stops the unit if it runs, then starts it. Returns once the new process exists. A unit file that is new
  // needs no Reload first.
  virtual Status Restart(const std::string& unit, const Context& context) = 0;
  // Runs a oneshot unit to its end, and never a second time if it fails.
  virtual Status RunOnce(const std::string& unit, const Context& context) = 0;
  // The path of the program of each process of the unit, containerd's shims aside. Empty if any cannot be
  // told. Starts no process.
  virtual std::vector<std::string> Programs(const std::string& unit) = 0;
  // Unknown units are passed over.
  virtual Status Stop(const std::vector<std::string>& units, const Context& context) = 0;
  // Stops it without letting it finish anything.
  virtual Status Kill(const std::string& unit, const Context& context) = 0;
  // Returns once the shutdown is ordered.
  virtual Status Reboot(const Context& context) = 0;
  virtual Result<model::ReadLogs::Reply> Logs(const model::ReadLogs& request, const Context& context) = 0;
};

using model::Credentials;

// What a block device holds.
struct DeviceInfo {
  std::string identity;   // Tells it from another that gets its name after a reboot.
  std::string signature;  // As blkid names it, such as ext4 or LVM2_member.
  std::string uuid;
  std::string partition_table;
  bool unfinished = false;  // Its filesystem says that it is still being made.
  bool zeroed = false;      // Its first and last MiB.
  bool in_use = false;
};

class Machine {
 public:
  virtual ~Machine() = default;
  // Starts no process.
  virtual Result<model::Facts> ReadFacts() = 0;
  // A module that is built into the kernel counts as loaded.
  virtual Status LoadModule(const std::string& name, const Context& context) = 0;
  virtual Result<std::string> ReadSysctl(const std::string& name) = 0;
  virtual Status WriteSysctl(const std::string& name, const std::string& value) = 0;

  // Of the distribution's packages, those that are not installed. Cheap.
  virtual Result<std::vector<std::string>> MissingPackages(const std::vector<std::string>& names,
                                                           const Context& context) = 0;
  virtual Status InstallPackages(const std::vector<std::string>& names, const Context& context) = 0;
  // One that is absent, or that another package needs, is passed over.
  virtual Status RemovePackages(const std::vector<std::string>& names, const Context& context) = 0;

  // Refuses what is not a block device.
  virtual Result<DeviceInfo> ExamineDevice(const std::string& device, const Context& context) = 0;
  // Overwrites whatever is there.
  virtual Status Format(const model::Disk& disk, const std::string& uuid, const Context& context) = 0;
  // What is mounted on this very folder, or empty. With `device`, that name if it is that device.
  virtual Result<std::string> MountedOn(const std::string& folder, const std::string& device) = 0;

  // On its folder, which exists.
  virtual Status Mount(const model::Disk& disk, const Context& context) = 0;

  // Loads an archive into Kubernetes' namespace of containerd, safe from the kubelet's garbage collection.
  virtual Status LoadImage(const std::string& archive, const Context& context) = 0;
  // With the kubelet and containerd stopped: ends the pods' processes and undoes their mounts, and removes
  // the links, routes and firewall rules of the pod network and of kube-proxy.
  virtual Status RemovePods(const Context& context) = 0;

  // Sends new connections from other hosts on to another API server, or stops doing so. Those that are open
  // stay where they are.
  virtual Status SetDetour(const model::Detour& detour, bool on, const Context& context) = 0;

  // The snapshot comes from the first of `members` that has a leader.
  virtual backup::JobResult RunBackup(const backup::Job& job, const std::vector<HostPort>& members,
                                      const Context& context) = 0;
  // Makes a snapshot from a copy of a stopped member's folder.
  virtual Status SalvageSnapshot(const std::string& member_folder, const std::string& path,
                                 const Context& context) = 0;
  virtual Status UnpackSnapshot(const backup::Unpacking& how, const Context& context) = 0;

  // Runs Helm with the agent's own credentials. It is killed at the deadline.
  virtual Result<std::string> RunHelm(const std::vector<std::string>& arguments, const std::string& input,
                                      const Context& context) = 0;

  // Keeps connections for the next call with the same address and credentials.
  virtual Result<model::Http::Reply> Send(const model::Http& request, const Credentials& credentials,
                                          const Context& context) = 0;
  // One request to another host, which must prove the key that is pinned for it.
  virtual Result<doc::Value> CallPeer(const model::Peer& peer, const Credentials& identity,
                                      std::string_view method, const doc::Value& arguments,
                                      const Context& context) = 0;
  // The certificate that a TLS server shows to a new connection, whoever has signed it.
  virtual Result<crypto::Certificate> Presented(const HostPort& address, const Credentials& credentials,
                                                const Context& context) = 0;
  // Adds a line to the journal of the component's unit, from any process.
  virtual void Log(std::string_view component, std::string_view line) = 0;
  virtual Status CanConnect(const HostPort& address, const Context& context) = 0;
  virtual Status CanConnectToSocket(const std::string& path, const Context& context) = 0;
};

struct System {
  Files& files;
  Services& services;
  Machine& machine;
};

}  // namespace slipway::node
