// Usage: keep-formats FOLDER
// Writes a set of fixtures. A simulated cluster lives through enough that the product writes each of its
// stored files, and commands are cut short for those that last only a moment.
#include <cstdio>
#include <filesystem>
#include <stdexcept>

#include "backup/payload.h"
#include "base/files.h"
#include "base/text.h"
#include "compatibility/set.h"
#include "crypto/digest.h"
#include "crypto/library.h"
#include "doc/json.h"
#include "model/paths.h"
#include "node/adoption/takeover_note.h"
#include "node/host_store.h"
#include "plan/addon_notes.h"
#include "render/boot_configs.h"
#include "render/versions.h"
#include "sim/cluster_file.h"
#include "sim/kubeadm.h"
#include "sim/operator.h"
#include "spec/catalog.h"
#include "spec/starter.h"

namespace slipway::compatibility {
namespace {

using sim::Operator;
using sim::World;

constexpr std::string_view kFile = R"(apiVersion: slipway/v1
name: kept
id: k3e7p2t9f4x8
machines: {{provider: ssh, ssh: {{user: admin}}}}
pools:
  control:
    roles: [control-plane, etcd, ca]
    hosts:
      - {{name: cp-1, address: 192.0.2.11}}
      - {{name: cp-2, address: 192.0.2.12}}
      - {{name: cp-3, address: 192.0.2.13}}
  workers:
    roles: [worker]
    labels: {{tier: general}}
    kubelet: {{maxPods: 60}}
    hosts: [{{name: worker-1, address: 192.0.2.21}}{more_workers}]
network: {{pods: 10.32.0.0/16, services: 10.112.0.0/20}}
etcd: {{quotaBackendBytes: 4Gi}}
containerd:
  credentials: [{{host: mirror.example, username: puller, password: {{env: SLIPWAY_TEST_PASSWORD}}}}]
pki:
  ca: {{lifetime: 2160h}}
  signer: {{dataDisk: /dev/keys}}
os:
  files: [{{path: /etc/motd, content: "A host of the cluster\n"}}]
  packages: [nfs-common]
  sysctls: {{vm.max_map_count: 300000}}
  updates: {{reboot: true}}
access:
  user: admin
  admins: {{operator: {ssh_key}}}
backup: {{recipients: [{recipient}]}}
addons:
  web:
    chart: web
    repository: https://charts.test
    version: 1.0.0
    values:
      objects: [{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: data}}}}]
    manifests: "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: page}}, data: {{text: kept}}}}"
)";

constexpr const char* kBootFile = R"(apiVersion: slipway/v1
name: kept
machines: {provider: boot}
pools:
  all: {roles: [control-plane, etcd, worker], hosts: [{name: cp-3, address: 192.0.2.13}]}
containerd:
  credentials: [{host: mirror.example, username: puller, password: {env: SLIPWAY_TEST_PASSWORD}}]
os:
  files: [{path: /etc/motd, content: "A host of the cluster\n"}]
)";

template <class T>
void Check(const Result<T>& result) {
  if (!result.ok()) throw std::runtime_error(result.error().message);
}

void Check(const sim::Report& report) {
  if (!report.ok()) throw std::runtime_error(report.errors);
}

template <class T>
T Checked(Result<T> result) {
  Check(result);
  return std::move(*result);
}

doc::Value Stored(World& world, std::string_view name) {
  return doc::ParseJson(world[kHost].disk.Text(node::HostStore::PathOf(name))).ValueOr({});
}

class Keeper {
 public:
  explicit Keeper(std::string folder) : folder_(std::move(folder)) {}

  void KeepAll() {
    KeepDeclarations();
    Create();
    Age();
    KeepHostAtRest();
    KeepMoments();
    KeepFirstBoot();
    KeepTakeover();
  }

 private:
  std::string FileText(std::string_view more_workers = "") const {
    return fmt::format(fmt::runtime(kFile), fmt::arg("more_workers", more_workers),
                       fmt::arg("ssh_key", kSshKey), fmt::arg("recipient", key_.recipient().ToString()));
  }

  void Keep(const std::string& name, std::string_view content) const {
    Check(WriteFileAtomically(folder_ + "/" + name, content, 0644));
  }

  void KeepFromHost(World& world, const std::string& moment, const std::string& path) const {
    Keep(fmt::format("{}/{}{}", kHostFolder, moment, path), world[kHost].disk.Text(path));
  }

  // Cuts the host's power at each of its writes in turn, until that leaves the file as wanted.
  void KeepCutShort(const std::string& moment, const std::string& name,
                    const std::function<void(World&)>& work,
                    const std::function<bool(const doc::Value&)>& wanted) {
    for (int writes = 0; writes < 300; ++writes) {
      World struck = world_;
      struck[kHost].power_cut_at = struck[kHost].operations + writes;
      work(struck);
      if (wanted(Stored(struck, name))) return KeepFromHost(struck, moment, node::HostStore::PathOf(name));
      if (struck[kHost].operations <= world_[kHost].operations + writes) break;
    }
    throw std::runtime_error(fmt::format("no power cut left {} as it is when {}", name, moment));
  }

  void KeepDeclarations() const {
    Keep(kClusterFile, FileText());
    Keep(kBackupKeyFile, key_.ToFile());
    for (const char* provider : {"local", "ssh", "hetzner"}) {
      Keep(fmt::format("{}/{}.yaml", kStartersFolder, provider),
           spec::StarterFile(
               {"kept", "k3e7p2t9f4x8", render::PinnedKubernetes(), provider, key_.recipient().ToString()}));
    }
    std::string keys;
    for (const spec::Place* place : spec::AllPlaces()) keys += place->path + "\n";
    Keep(kKeysFile, keys);
  }

  void Create() {
    const spec::Spec larger = sim::SpecOf(FileText(", {name: worker-2, address: 192.0.2.22}"));
    sim::AddGivenHosts(world_, larger);
    world_.backup_folder = backups_.PathOf("");
    for (auto& entry : world_.hosts) PrepareHost(entry.second);
    KeepCutShort(
        "formatting", fmt::format("formatting/{}.json", model::DiskComponent(model::kSignerFolder)),
        [&](World& world) { Operator{world}.Apply(larger); }, std::mem_fn(&doc::Value::is_map));
    Check(Operator{world_}.Apply(larger));
    world_.Etcd().objects[kUsersObject] = doc::Object();
  }

  // The host misses a removal and hears of it from the others, and the CAs are prolonged.
  void Age() {
    const spec::Spec spec = sim::SpecOf(FileText());
    world_.PowerOff(world_[kHost]);
    Operator{world_}.Apply(spec);
    world_.PowerOn(world_[kHost]);
    world_.Settle();
    Check(sim::RunRenewer(world_, kHost));
    Check(Operator{world_}.Apply(spec));
    for (int day = 0; day < 70; day += 5) {
      world_.Advance(120h);
      for (const char* name : {"cp-1", "cp-2", "cp-3", "worker-1"}) Check(sim::RunRenewer(world_, name));
    }
    for (const char* name : {"cp-3", "cp-2", "cp-1"}) Check(sim::RunUpkeep(world_, name));
  }

  void KeepHostAtRest() {
    for (const auto& [path, entry] : world_[kHost].disk.entries()) {
      if (!entry.content.empty() &&
          (IsWithin(path, model::kStateFolder) || IsWithin(path, model::kSignerFolder)))
        KeepFromHost(world_, kAtRest, path);
    }
    const doc::Value& note =
        world_.Etcd().objects.at("/api/v1/namespaces/kube-system/configmaps/slipway-addon-web");
    Keep(kAddonNoteFile, note["data"][plan::kNoteKey].text());
    Keep(kBackupFile, Checked(ReadFile(backups_.PathOf(Checked(ListDirectory(backups_.PathOf(""))).at(0)))));
    const auto opened =
        Checked(backup::OpenBackup(folder_ + "/" + kBackupFile, {key_}, {"kept"}, nullptr, Context()));
    Keep(kManifestFile, doc::ToPrettyJson(doc::Encode(opened.manifest)));
  }

  void KeepMoments() {
    const spec::Spec spec = sim::SpecOf(FileText());
    const auto has = [](const char* member) {
      return [member](const doc::Value& stored) { return !stored[member].is_null(); };
    };
    const auto edit = [&](World& world) {
      Operator{world}.Apply(sim::SpecOf(FileText() + "scheduler: {extraArgs: {v: 1}}\n"));
    };
    KeepCutShort("changing", "components/kube-scheduler.json", edit, has("pending"));
    KeepCutShort("changing", "permit.json", edit, has("host"));
    KeepCutShort(
        "rebooting", "reboot.json",
        [](World& world) {
          world[kHost].disk.Write(std::string(model::kRebootRequiredFile), "");
          std::ignore = sim::RunUpkeep(world, kHost);
        },
        [](const doc::Value& note) { return note["turnSince"].integer() != 0; });
    KeepCutShort(
        "rotating", "record.json", [&](World& world) { Operator{world}.Rotate(spec, "all"); },
        [](const doc::Value& record) { return record["pki"]["rotation"].is_map(); });
    KeepCutShort(
        "restoring", "record.json",
        [&](World& world) { Operator{world}.Restore(spec, {folder_ + "/" + kBackupFile, {key_}}); },
        has("restore"));
  }

  void KeepFirstBoot() const {
    render::BootKeys keys;
    const auto configs = Checked(
        render::BootConfigs(sim::SpecOf(kBootFile), render::BootFormat::kIgnition, crypto::Sha256(""), keys));
    Keep(kBootKeysFile, doc::ToPrettyJson(doc::Encode(keys)));
    const doc::Value config = Checked(doc::ParseJson(configs.at(fmt::format("hosts/{}.ign", kHost))));
    for (const doc::Value& file : config["storage"]["files"].list()) {
      const std::string& path = file["path"].text();
      if (path != model::kBootConfigFile && path != model::kFirstSignerFile) continue;
      Keep(fmt::format("{}/{}{}", kHostFolder, kFirstBoot, path),
           DecodeBase64(Split(file["contents"]["source"].text(), ',').at(1)).value_or(""));
    }
  }

  void KeepTakeover() {
    sim::ClusterFile file{.workers = 1};
    file = file.With(fmt::format("backup: {{recipients: [{}]}}", key_.recipient().ToString()));
    world_ = World();
    world_.backup_folder = backups_.PathOf("");
    sim::AddGivenHosts(world_, file);
    Check(Operator{world_}.Apply(file));
    file = file.With("network: {plugin: none}").With("id: " + sim::HandToKubeadm(world_));
    KeepCutShort(
        "taking-over", std::string(node::kTakeoverNoteFile),
        [&](World& world) { Operator{world}.Apply(file); }, std::mem_fn(&doc::Value::is_map));
  }

  const std::string folder_;
  const crypto::AgeIdentity key_ = Checked(crypto::AgeIdentity::Generate());
  const ScratchFolder backups_ = Checked(ScratchFolder::Make());
  World world_;
};

}  // namespace
}  // namespace slipway::compatibility

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: keep-formats FOLDER");
  if (std::filesystem::exists(argv[1]))
    throw std::runtime_error("that folder exists, and a set is never rewritten");
  slipway::crypto::Initialize();
  slipway::compatibility::GivePassword();
  slipway::compatibility::Keeper(argv[1]).KeepAll();
} catch (const std::exception& error) {
  std::ignore = std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
