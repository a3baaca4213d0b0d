#include "fuzz/kept_host.h"

#include <filesystem>

#include "backup/job.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "fuzz/files.h"
#include "fuzz/target.h"
#include "node/host_store.h"
#include "node/pki/leaves.h"
#include "node/pki/signer.h"

namespace slipway::fuzz {
namespace {

using std::string;
using Strings = std::vector<string>;

class Discarded final : public node::Upload {
  Status Append(std::string_view /*data*/) override { return {}; }
  Status Commit() override { return {}; }
};

class Inert final : node::Files, node::Services, node::Machine, public node::System {
 public:
  explicit Inert(KeptHost& host) : node::System{*this, *this, *this}, host_(host) {}

 private:
  Result<node::FileInfo> Stat(const string& path) override {
    if (!host_.disk.Has(path)) return NotFound("there is no {}", path);
    return host_.disk.Find(path)->info;
  }
  Result<string> Read(const string& path) override { return ReadStart(path, string::npos); }
  Result<string> ReadStart(const string& path, size_t size) override {
    TRY_ASSIGN(const node::FileInfo info, Stat(path));
    if (Stat(info.link_target).ValueOr({}).kind == node::FileInfo::Kind::kLink)
      return Refused("too many links");
    return host_.disk.Text(path).substr(0, size);
  }
  Result<string> Sha256(const string& path) override {
    TRY_ASSIGN(const string content, Read(path));
    return crypto::Sha256(content);
  }
  Result<Strings> List(const string& folder) override {
    TRY(Stat(folder));
    return host_.disk.List(folder);
  }
  Status Write(const string& path, std::string_view content, int mode) override {
    host_.disk.Write(path, content, mode);
    return Changed();
  }
  Status Link(const string& path, const string& target) override {
    host_.disk.Link(path, target);
    return Changed();
  }
  Status MakeFolder(const string& path, int mode) override {
    host_.disk.MakeFolder(path, mode);
    return Changed();
  }
  Status Rename(const string& from, const string& to) override {
    TRY(Stat(from));
    host_.disk.Rename(from, to);
    return Changed();
  }
  Status Remove(const string& path) override {
    host_.disk.Remove(path);
    return Changed();
  }
  Result<std::unique_ptr<node::Upload>> BeginUpload(const string&, int) override {
    TRY(Changed());
    return std::make_unique<Discarded>();
  }
  Status SetOwner(const string&, std::int64_t, std::int64_t, int) override { return Changed(); }
  Result<std::unique_ptr<node::Guard>> Lock(const string&, const Context&) override {
    return std::make_unique<node::Guard>();
  }

  Result<string> Invocation(const string&, const Context&) override { return "running"; }
  Status Reload(const Context&) override { return Changed(); }
  Status Restart(const string&, const Context&) override { return Changed(); }
  Status RunOnce(const string&, const Context&) override { return Changed(); }
  Strings Programs(const string&) override { return {}; }
  Status Stop(const Strings&, const Context&) override { return Changed(); }
  Status Kill(const string&, const Context&) override { return Changed(); }
  Status Reboot(const Context&) override { return Changed(); }
  Result<model::ReadLogs::Reply> Logs(const model::ReadLogs&, const Context&) override {
    return model::ReadLogs::Reply();
  }

  Result<model::Facts> ReadFacts() override {
    return model::Facts{
        .addresses = {{KeptRecord().hosts.at(kKeptHostName).host.addresses.front(), "eth0", 1500, 24}},
        .resolver = "/etc/resolv.conf"};
  }
  Status LoadModule(const string&, const Context&) override { return Changed(); }
  Result<string> ReadSysctl(const string&) override { return "1"; }
  Status WriteSysctl(const string&, const string&) override { return Changed(); }
  Result<Strings> MissingPackages(const Strings&, const Context&) override { return Strings(); }
  Status InstallPackages(const Strings&, const Context&) override { return Changed(); }
  Status RemovePackages(const Strings&, const Context&) override { return Changed(); }
  Result<node::DeviceInfo> ExamineDevice(const string&, const Context&) override {
    return node::DeviceInfo{.signature = "ext4"};
  }
  Status Format(const model::Disk&, const string&, const Context&) override { return Changed(); }
  Result<string> MountedOn(const string&, const string& device) override { return device; }
  Status Mount(const model::Disk&, const Context&) override { return Changed(); }
  Status LoadImage(const string&, const Context&) override { return Changed(); }
  Status RemovePods(const Context&) override { return Changed(); }
  Status SetDetour(const model::Detour&, bool, const Context&) override { return Changed(); }
  backup::JobResult RunBackup(const backup::Job&, const std::vector<HostPort>&, const Context&) override {
    return {};
  }
  Status SalvageSnapshot(const string&, const string&, const Context&) override { return Changed(); }
  Status UnpackSnapshot(const backup::Unpacking&, const Context&) override { return Changed(); }
  Result<string> RunHelm(const Strings&, const string&, const Context&) override {
    TRY(Changed());
    return "";
  }
  Result<model::Http::Reply> Send(const model::Http& request, const node::Credentials&,
                                  const Context&) override {
    // etcd is read by POST too.
    if (request.method != "GET" && request.endpoint != model::LocalEtcd()) TRY(Changed());
    return model::Http::Reply{200, R"({"health": "true"})"};
  }
  Result<doc::Value> CallPeer(const model::Peer&, const node::Credentials&, std::string_view,
                              const doc::Value&, const Context&) override {
    return Refused("this host is alone");
  }
  Result<crypto::Certificate> Presented(const HostPort&, const node::Credentials& own,
                                        const Context&) override {
    return crypto::Certificate::FromPem(own.certificate);
  }
  void Log(std::string_view, std::string_view) override {}
  Status CanConnect(const HostPort&, const Context&) override { return {}; }
  Status CanConnectToSocket(const string&, const Context&) override { return {}; }

  Status Changed() {
    ++host_.changes;
    return {};
  }

  KeptHost& host_;
};

sim::Disk LoadDisk() {
  KeptHost host;
  const string root = kKeptSet + "/host/at-rest";
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (entry.is_regular_file())
      host.disk.Write(entry.path().string().substr(root.size()), TextAt(entry.path()), 0600);
  }
  KeptClock clock;
  const Context context(clock);
  node::Files& files = host.system().files;
  const model::Record& record = KeptRecord();
  for (const model::Artifact& artifact : record.catalog.artifacts) {
    // What stood for the program in the world that wrote the set.
    const string content = Join({artifact.component, artifact.version, artifact.arch, artifact.name}, " ");
    host.disk.Write(model::In(model::kStoreFolder, crypto::Sha256(content)), content, 0755);
    Must(node::HostStore(files).NoteIntact(crypto::Sha256(content), context));
  }
  model::RequestLeaves wanted{.stamp = record.stamp};
  for (const model::Leaf& leaf : record.hosts.at(kKeptHostName).leaves) wanted.names.push_back(leaf.name);
  const model::Sign request = Must(node::RequestLeaves(files, wanted, context));
  Must(node::InstallLeaves(
      files, {record.stamp, Must(node::SignForHost(host.system(), record, request, context))}, context));
  host.disk.Write("/etc/passwd", "admin:x:1000:1000::/home/admin:/bin/sh\n", 0644);
  host.disk.Write("/run/slipway-network/ready", "", 0644);
  host.disk.Write(string(model::kUpkeepFile),
                  doc::ToJson(doc::Encode(model::UpkeepConfig{.backup = model::BackupConfig()})), 0600);
  return host.disk;
}

}  // namespace

KeptHost::KeptHost() : system_(std::make_shared<Inert>(*this)) {}

const sim::Disk& KeptDisk() {
  static const sim::Disk disk = LoadDisk();
  return disk;
}

const model::Record& KeptRecord() {
  static const auto record =
      Must(doc::DecodeJson<model::Record>(TextAt(kKeptSet + "/host/at-rest/var/lib/slipway/record.json")));
  return record;
}

}  // namespace slipway::fuzz
