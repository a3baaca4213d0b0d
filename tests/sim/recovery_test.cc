// Restoring from a backup or from one member, and an etcd that is full.
#include "model/paths.h"
#include "sim/addon_story.h"
#include "sim/backup_story.h"
#include "sim/kubernetes.h"

namespace slipway::sim {
namespace {

using ::testing::Contains;
using ::testing::Each;

constexpr const char* kLaterObject = "/api/v1/namespaces/default/configmaps/later";
constexpr std::int64_t kGibibyte = std::int64_t{1} << 30;

class Recovery : public BackupStory {
 protected:
  void SetUp() override { Create(); }

  void WipeControlPlane() {
    for (const char* name : {"cp-1", "cp-2", "cp-3"}) world.Wipe(world[name]);
    world.Settle();
  }

  void LoseQuorum() {
    for (const char* name : {"cp-1", "cp-2"}) world.PowerOff(world[name]);
    world.Settle();
  }

  Report RecoverSpace() {
    return alice.Chore(file, [](const model::Desired& desired, const model::Observed& observed) {
      return plan::MakeEtcdPlan(desired, observed, plan::EtcdChore::kRecoverSpace);
    });
  }
};

TEST_F(Recovery, BringsBackAWipedControlPlaneAndKeepsTheWorkersPods) {
  const apply::BackupFile backup = BackUp();
  world.Etcd().objects[kLaterObject] = doc::Object();
  const std::int64_t revision = world.Etcd().revision;
  WipeControlPlane();
  EXPECT_THAT(RefusalOf(file), HasSubstr("slipway restore"));
  const Report report = alice.Restore(file, backup);
  ASSERT_TRUE(Succeeds(report));
  EXPECT_TRUE(IsWhole(world, file));
  EXPECT_TRUE(world.Etcd().objects.contains(kUsersSecret));
  EXPECT_FALSE(world.Etcd().objects.contains(kLaterObject));
  EXPECT_GT(world.Etcd().revision, revision + 1'000'000);
  EXPECT_THAT(report.stopped, Each(Not(HasSubstr("containerd"))));
}

TEST_F(Recovery, BringsAddonsToWhatTheFileSaysNow) {
  ASSERT_TRUE(Succeeds(alice.Apply(file.With("addons: " + Web("one")))));
  const apply::BackupFile backup = BackUp();
  file = file.With("addons: " + Web("two"));
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  WipeControlPlane();
  ASSERT_TRUE(Succeeds(alice.Restore(file, backup)));
  EXPECT_TRUE(IsWhole(world, file));
  EXPECT_EQ(world.Etcd().objects.at(kPage)["data"]["text"].text(), "two");
}

TEST_F(Recovery, MovesTheDataOfARunningClusterAside) {
  const apply::BackupFile backup = BackUp();
  world.Etcd().objects[kLaterObject] = doc::Object();
  alice.order_seed = 5;
  ASSERT_TRUE(Succeeds(alice.Restore(file, backup)));
  EXPECT_TRUE(IsWhole(world, file));
  EXPECT_FALSE(world.Etcd().objects.contains(kLaterObject));
  for (const char* name : {"cp-1", "cp-2", "cp-3"})
    EXPECT_EQ(world[name].disk.List(std::string(model::kEtcdDataFolder)).size(), 2) << name;
}

TEST_F(Recovery, GoesOntoHostsWithOtherAddresses) {
  const apply::BackupFile backup = BackUp();
  for (const char* name : {"cp-1", "cp-2", "cp-3"}) world.hosts.erase(name);
  std::string text = file.Text();
  for (size_t at = text.find("10.0.1."); at != std::string::npos; at = text.find("10.0.1."))
    text[at + 5] = '9';
  const spec::Spec moved = SpecOf(text);
  AddGivenHosts(world, moved);
  ASSERT_TRUE(Succeeds(alice.Restore(moved, backup)));
  EXPECT_TRUE(IsWhole(world, moved));
  EXPECT_THAT(world["worker-1"].disk.Text("/etc/slipway/slipway-proxy/config.json"), HasSubstr("10.0.9.1:"));
}

TEST_F(Recovery, AKillAnywhereInARestoreIsFinishedByAnother) {
  const apply::BackupFile backup = BackUp();
  WipeControlPlane();
  KillAtEachPoint(
      world, 11, [&](const Operator& person) { return person.Restore(file, backup); },
      [&](World& struck) {
        ASSERT_TRUE(Succeeds(Operator{struck, "bob"}.Restore(file, backup)));
        EXPECT_TRUE(IsWhole(struck, file));
        EXPECT_TRUE(struck.Etcd().objects.contains(kUsersSecret));
      });
}

TEST_F(Recovery, AfterAKillApplyEitherFinishesTheRestoreOrLeavesTheClusterAsItWas) {
  const apply::BackupFile backup = BackUp();
  world.Etcd().objects[kLaterObject] = doc::Object();
  KillAtEachPoint(
      world, 7, [&](const Operator& person) { return person.Restore(file, backup); },
      [&](World& struck) {
        ASSERT_TRUE(Succeeds(Operator{struck, "bob"}.Apply(file)));
        EXPECT_TRUE(IsWhole(struck, file));
        EXPECT_EQ(struck.Etcd().objects.contains(kLaterObject), struck.history.epoch == 1);
      });
}

TEST_F(Recovery, ABadBackupIsRefusedBeforeAnythingChanges) {
  const apply::BackupFile good = BackUp();
  const std::string bytes = testing::Must(ReadFile(good.path));
  const auto refusal = [&](const apply::BackupFile& backup) {
    const Strings before = FilesOf(world);
    const Report report = alice.Restore(file, backup);
    EXPECT_TRUE(FilesOf(world) == before);
    return report.errors;
  };
  EXPECT_THAT(refusal({good.path, {testing::Must(crypto::AgeIdentity::Generate())}}), HasSubstr("key"));
  std::string altered = bytes;
  altered[altered.size() / 2] ^= 1;
  for (const std::string& damaged : {altered, bytes.substr(0, bytes.size() - 1)}) {
    ASSERT_OK(WriteFileAtomically(good.path, damaged, 0600));
    EXPECT_THAT(refusal(good), HasSubstr("altered"));
  }
  ASSERT_OK(WriteFileAtomically(good.path, bytes, 0600));
  world = RunningCluster({});
  EXPECT_THAT(refusal(good), HasSubstr("of another cluster"));
}

TEST_F(Recovery, WarnsBeforeRevivingARetiredKey) {
  const apply::BackupFile backup = BackUp();
  ASSERT_TRUE(Succeeds(alice.Rotate(file, "encryption-key")));
  const Report report = alice.Restore(file, backup);
  ASSERT_TRUE(Succeeds(report));
  EXPECT_THAT(report.plan.warnings, Contains(HasSubstr("retired since the backup: the encryption key.")));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Recovery, RebuildsFromASurvivorAndTakesTheOthersInAfresh) {
  EXPECT_THAT(alice.Rebuild(file, "cp-3").errors, HasSubstr("etcd has a quorum"));
  LoseQuorum();
  EXPECT_THAT(RefusalOf(file), HasSubstr("slipway restore --from-member cp-3"));
  const Report report = alice.Rebuild(file, "cp-3");
  EXPECT_THAT(report.errors, Not(HasSubstr("failed")));
  EXPECT_THAT(report.plan.warnings, Contains(HasSubstr("it may lag")));
  ASSERT_EQ(StorageOf(world, world["cp-3"]), world.Etcd().id);
  world.Etcd().objects[kLaterObject] = doc::Object();
  EXPECT_THAT(world["worker-1"].disk.Text("/etc/slipway/slipway-proxy/config.json"),
              Not(HasSubstr("10.0.1.1:")));

  for (const char* name : {"cp-1", "cp-2"}) world.PowerOn(world[name]);
  world.Settle();
  EXPECT_EQ(StorageOf(world, world["cp-3"]), world.Etcd().id);
  EXPECT_THAT(testing::MessageOf(RunRenewer(world, "cp-1")), HasSubstr("has been restored"));
  EXPECT_EQ(world["cp-1"].Running(model::kApiServer), nullptr);
  EXPECT_EQ(world["cp-1"].Running(model::kEtcd), nullptr);

  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_TRUE(IsWhole(world, file));
  EXPECT_EQ(world.Etcd().members.size(), 3);
  EXPECT_TRUE(world.Etcd().objects.contains(kUsersSecret) && world.Etcd().objects.contains(kLaterObject));
}

TEST_F(Recovery, AKillAnywhereInARebuildIsFinishedByAnother) {
  for (const char* name : {"cp-1", "cp-2"}) world.Wipe(world[name]);
  world.Settle();
  KillAtEachPoint(
      world, 11, [&](const Operator& person) { return person.Rebuild(file, "cp-3"); },
      [&](World& struck) {
        const Operator bob{struck, "bob"};
        if (!bob.Rebuild(file, "cp-3").ok()) {
          ASSERT_TRUE(Succeeds(bob.Apply(file)));
        }
        EXPECT_TRUE(IsWhole(struck, file));
        EXPECT_TRUE(struck.Etcd().objects.contains(kUsersSecret));
      });
}

TEST_F(Recovery, AFullEtcdGetsItsSpaceBackWithTheApiDown) {
  world.Etcd().history_bytes = 3 * kGibibyte;
  world.Settle();
  ASSERT_TRUE(world.Etcd().full);
  EXPECT_THAT(alice.Plan(file).plan.warnings, Contains(HasSubstr("recover-space")));
  for (const char* name : {"cp-1", "cp-2", "cp-3"}) world.Stop(world[name], model::kApiServer);
  ASSERT_TRUE(Succeeds(RecoverSpace()));
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Recovery, AnEtcdThatIsFullOfLiveDataTakesAHigherQuota) {
  world.Etcd().live_bytes = 3 * kGibibyte;
  world.Settle();
  EXPECT_THAT(RecoverSpace().errors, HasSubstr("Raise etcd.quotaBackendBytes"));
  world["cp-2"].broken[std::string(model::kApiServer)] = "database space exceeded";
  world.Stop(world["cp-2"], model::kApiServer);
  alice.meanwhile = [&](const model::Step& step) {
    if (step.action == Action::kDisarmEtcd) world["cp-2"].broken.clear();
  };
  ASSERT_TRUE(Succeeds(alice.Apply(file.With(kEtcdFlag))));
  EXPECT_TRUE(IsWhole(world, file.With(kEtcdFlag)));
}

}  // namespace
}  // namespace slipway::sim
