// Today's readers open all that each release has written. A reader passes over members that it does not
// know, so opening proves little: what was read is written again, and must have all that the file had.
#include "backup/payload.h"
#include "base/files.h"
#include "compatibility/set.h"
#include "crypto/digest.h"
#include "node/adoption/takeover_note.h"
#include "node/formatting_note.h"
#include "node/given.h"
#include "node/host_store.h"
#include "node/originals.h"
#include "node/pki/identity.h"
#include "node/pki/peer_service.h"
#include "node/upkeep/reboot_note.h"
#include "render/boot_configs.h"
#include "sim/host_system.h"
#include "sim/story.h"
#include "spec/catalog.h"
#include "spec/load.h"

namespace slipway::compatibility {
namespace {

using node::HostStore;
using sim::Strings;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using testing::Must;

// The path of each value of `stored` that `read` lacks or has otherwise.
Strings Lost(const doc::Value& stored, const doc::Value& read, const std::string& path = "") {
  Strings lost;
  const auto add = [&lost](const Strings& more) { lost.insert(lost.end(), more.begin(), more.end()); };
  if (stored.is_map() && read.is_map()) {
    for (const auto& [name, member] : stored.map()) add(Lost(member, read[name], path + "." + name));
  } else if (stored.is_list() && read.is_list() && stored.list().size() == read.list().size()) {
    for (size_t i = 0; i < stored.list().size(); ++i)
      add(Lost(stored.list()[i], read.list()[i], fmt::format("{}[{}]", path, i)));
  } else if (stored != read) {
    lost.push_back(path);
  }
  return lost;
}

TEST(Lost, NamesWhatWasDroppedOrChangedAndNotWhatWasAdded) {
  const doc::Value stored =
      Must(doc::ParseJson(R"({"same": 1, "off": false, "none": [], "in": [{"a": "x"}]})"));
  const doc::Value read = Must(doc::ParseJson(R"({"same": 1, "new": 2, "in": [{"a": "y"}]})"));
  EXPECT_THAT(Lost(stored, read), ElementsAre(".in[0].a", ".none", ".off"));
}

template <class T>
doc::Value Reread(node::Files& files, const std::string& path) {
  return doc::Encode(Must(HostStore(files).Load<T>(path)));
}

// By path, or by name under the state folder. One that ends in a slash stands for all in that folder.
const std::map<std::string, doc::Value (*)(node::Files&, const std::string&)> kReaders{
    {"record.json", Reread<model::Record>},
    {"permit.json", Reread<model::Permit>},
    {"enrolment.json", Reread<model::Enrolment>},
    {"values.json", Reread<node::StoredMap>},
    {std::string(model::kSignerKeysFile), Reread<node::StoredMap>},
    {"adopted.json", Reread<node::Adopted>},
    {"members.json", Reread<node::Members>},
    {"components/", Reread<node::StoredComponent>},
    {"originals.json", Reread<node::Originals>},
    {"formatting/", Reread<node::Formatting>},
    {"backups.json", Reread<model::BackupNote>},
    {"reboot.json", Reread<node::RebootNote>},
    {"verified.json", Reread<node::StoredMap>},
    {"takeover.json", Reread<node::TakeoverNote>},
    {"/etc/slipway-boot/config.json", Reread<model::BootConfig>},
    {"/etc/slipway-boot/first-signer.json", Reread<model::FirstSigner>},
};

class Release : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { GivePassword(); }

  std::string PathOf(const std::string& name) const {
    return fmt::format("{}/{}/{}", kSetsFolder, GetParam(), name);
  }
  std::string Text(const std::string& name) const { return Must(ReadFile(PathOf(name))); }
  spec::Spec File() const { return sim::SpecOf(Text(kClusterFile)); }
  apply::BackupFile Backup() const {
    return {PathOf(kBackupFile), Must(crypto::AgeIdentity::FromFile(Text(kBackupKeyFile)))};
  }

  // Puts that moment's files on the host, and gives their paths there.
  Strings Lay(const std::string& moment) {
    const std::string root = PathOf(fmt::format("{}/{}", kHostFolder, moment));
    Strings paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
      if (!entry.is_regular_file()) continue;
      paths.push_back(entry.path().string().substr(root.size()));
      host.disk.Write(paths.back(), Must(ReadFile(entry.path())), 0600);
    }
    return paths;
  }

  sim::World world;
  sim::Host& host = world.AddHost(kHost, Must(IpAddress::Parse("192.0.2.13")));
  const std::unique_ptr<sim::HostSystem> system = OpenHostSystem(world, host);
  node::Files& files = system->system().files;
};

TEST_P(Release, ClusterFileMeansWhatItMeant) {
  const spec::Spec spec = File();
  EXPECT_EQ(spec.Get(spec::kName), "kept");
  EXPECT_EQ(spec.Get(spec::kKubeletMaxPods, "workers"), 60);
  EXPECT_EQ(spec.Get(spec::kKubeletMaxPods, "control"), 110);
  EXPECT_EQ(spec.pools().at(1).hosts.at(0).addresses.at(0).ToString(), "192.0.2.21");
  const Strings starters = Must(ListDirectory(PathOf(kStartersFolder)));
  EXPECT_THAT(starters, ::testing::Contains("ssh.yaml"));
  for (const std::string& name : starters) {
    const spec::LoadResult loaded = spec::LoadFile(PathOf(fmt::format("{}/{}", kStartersFolder, name)));
    EXPECT_TRUE(loaded.spec) << loaded.diagnostics.Format();
  }
}

TEST_P(Release, KeysAreAllStillKnown) {
  const Strings keys = Lines(Text(kKeysFile));
  EXPECT_THAT(keys, ::testing::Contains("kubelet.maxPods"));
  for (const std::string& key : keys) EXPECT_NE(spec::FindPlace(key), nullptr) << key;
}

TEST_P(Release, EveryMemberOfEveryStoredFileIsRead) {
  std::set<std::string> used;
  for (const std::string& moment : Must(ListDirectory(PathOf(kHostFolder)))) {
    for (const std::string& path : Lay(moment)) {
      if (!path.ends_with(".json")) continue;
      SCOPED_TRACE(moment + path);
      const auto reader = std::ranges::find_if(
          kReaders, [&](const auto& entry) { return path.starts_with(HostStore::PathOf(entry.first)); });
      ASSERT_NE(reader, kReaders.end()) << "it has no reader here";
      used.insert(reader->first);
      EXPECT_THAT(Lost(Must(doc::ParseJson(host.disk.Text(path))), reader->second(files, path)), IsEmpty());
    }
  }
  // A format that a later release brings is not in the earlier sets.
  if (GetParam() == Must(ListDirectory(kSetsFolder)).back()) {
    for (const auto& entry : kReaders) EXPECT_TRUE(used.contains(entry.first)) << entry.first;
  }
}

TEST_P(Release, AgentFindsItsStateWhereThatReleaseLeftIt) {
  Lay(kAtRest);
  Lay("changing");
  sim::SimulatedClock clock(world);
  const auto session = Must(sim::Operator{world}.Connect(kHost));
  const model::HostReport report = Must(Call(*session, model::Inspect(), Context(clock)));
  EXPECT_THAT(report.damaged, IsEmpty());
  ASSERT_TRUE(report.record && report.enrolment && report.permit && report.backups);
  EXPECT_EQ(report.enrolment->host, kHost);
  EXPECT_EQ(report.enrolment->stamp, report.record->stamp);
  EXPECT_EQ(report.record->stamp.phase, model::Phase::kFounded);
  EXPECT_EQ(report.record->file, Text(kClusterFile));
  EXPECT_EQ(report.record->hosts.at(kHost).identity, report.identity);
  EXPECT_EQ(report.values, report.record->values);
  EXPECT_EQ(report.permit->component, model::kScheduler);
  EXPECT_TRUE(report.components.at("etcd").settled);
  EXPECT_FALSE(report.components.at("kube-scheduler").settled);

  const model::Values given = node::WithGiven(files, {}, report.components.at("containerd").current, {});
  ASSERT_EQ(given.size(), 1);
  EXPECT_THAT(given.begin()->second, ::testing::HasSubstr(kPassword));
  EXPECT_EQ(Must(node::LoadOriginals(files)).files.at("/etc/motd").content, Base64("From the image\n"));
  EXPECT_NE(Must(HostStore(files).Values()), Must(HostStore(files).StoredValues())) << "no CA is prolonged";
}

TEST_P(Release, BootConfigsTokenStillAdmitsItsHost) {
  Lay(kFirstBoot);
  const auto config = Must(HostStore(files).Load<model::BootConfig>(model::kBootConfigFile));
  const auto first = Must(HostStore(files).Load<model::FirstSigner>(model::kFirstSignerFile));
  ASSERT_TRUE(config && first);
  EXPECT_TRUE(model::IsTokenFor(config->token, model::HostClaim(kHost), first->token_key));

  const doc::Value stored = Must(doc::ParseJson(Text(kBootKeysFile)));
  auto keys = Must(doc::Decode<render::BootKeys>(stored));
  ASSERT_OK(render::BootConfigs(sim::SpecOf(first->file), render::BootFormat::kIgnition, "", keys));
  EXPECT_THAT(Lost(stored, doc::Encode(keys)), IsEmpty());
  EXPECT_THAT(keys.tokens, ElementsAre(::testing::Pair(model::HostClaim(kHost), config->token)));
}

TEST_P(Release, AddonsNoteIsReadWhole) {
  const doc::Value stored = Must(doc::ParseJson(Text(kAddonNoteFile)));
  const auto note = Must(doc::Decode<model::AddonNote>(stored));
  EXPECT_EQ(note.name, "web");
  EXPECT_THAT(Lost(stored, doc::Encode(note)), IsEmpty());
}

TEST_P(Release, BackupIsReadWhole) {
  const apply::BackupFile kept = Backup();
  const auto& [path, keys] = kept;
  const backup::Opened opened = Must(backup::OpenBackup(path, keys, {"kept"}, nullptr, Context()));
  std::map<std::string, std::string> texts;
  const auto gather = [&texts](const std::string& name) -> Result<backup::Sink> {
    return [&text = texts[name]](std::string_view piece) -> Status {
      text += piece;
      return {};
    };
  };
  ASSERT_OK(backup::ReadBackup(path, keys, {"kept"}, gather, Context()));
  EXPECT_THAT(Lost(Must(doc::ParseJson(texts["record.json"])), doc::Encode(opened.payload.record)),
              IsEmpty());
  EXPECT_THAT(Lost(Must(doc::ParseJson(texts["keys.json"])), doc::Encode(opened.payload.values)), IsEmpty());
  EXPECT_THAT(Lost(Must(doc::ParseJson(Text(kManifestFile))), doc::Encode(opened.manifest)), IsEmpty());
  EXPECT_EQ(texts["cluster.yaml"], Text(kClusterFile));
  EXPECT_EQ(crypto::Sha256(texts["etcd.db"]), opened.manifest.files.at("etcd.db").sha256);
}

TEST_P(Release, BackupBringsTheClusterBackOnEmptyHosts) {
  const spec::Spec spec = File();
  const apply::BackupFile kept = Backup();
  world.now = Must(doc::ParseJson(Text(kManifestFile)))["madeAt"].integer() * 1s + 1h;
  AddGivenHosts(world, spec);
  for (auto& entry : world.hosts) PrepareHost(entry.second);
  ASSERT_TRUE(Succeeds(sim::Operator{world}.Restore(spec, kept)));
  EXPECT_TRUE(IsWhole(world, spec));
  EXPECT_TRUE(world.Etcd().objects.contains(kUsersObject));
}

INSTANTIATE_TEST_SUITE_P(Kept, Release, ::testing::ValuesIn(Must(ListDirectory(kSetsFolder))));

}  // namespace
}  // namespace slipway::compatibility
