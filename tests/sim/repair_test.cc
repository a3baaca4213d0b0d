// Hosts that were lost, damaged or meddled with, and what apply makes of them.
#include "model/paths.h"
#include "sim/etcd.h"
#include "sim/story.h"

namespace slipway::sim {
namespace {

using ::testing::StartsWith;

using Rejoin = ClusterStory;
using Drift = ClusterStory;
using Outage = ClusterStory;

std::uint64_t MemberOn(const Host& host) { return host.Running(model::kEtcd)->etcd_member; }

TEST_F(Rejoin, AnyOneWipedControlPlaneHostRejoinsEvenIfItLed) {
  for (const std::string name : {"cp-1", "cp-2", "cp-3"}) {
    world = RunningCluster(file);
    const std::uint64_t old_member = EtcdOf(world).leader = MemberOn(world[name]);
    world.Wipe(world[name]);
    bool was_learner = false;
    alice.while_waiting = [&] { was_learner |= EtcdOf(world).members.back().learner; };

    const Report report = alice.Apply(file);
    EXPECT_TRUE(Succeeds(report));
    EXPECT_THAT(report.stopped, IsEmpty());
    ASSERT_TRUE(IsWhole(world, file));
    EXPECT_TRUE(was_learner);
    EXPECT_NE(MemberOn(world[name]), old_member);
    EXPECT_TRUE(EtcdOf(world).objects.contains(kUsersSecret));
  }
}

TEST_F(Rejoin, AWipedWorkerKeepsItsPodRange) {
  const auto range = [&] {
    return EtcdOf(world).objects.at("/api/v1/nodes/worker-1")["spec"]["podCIDR"].text();
  };
  const std::string before = range();
  world.Wipe(world["worker-1"]);
  world.Settle();
  EXPECT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_TRUE(IsWhole(world, file));
  EXPECT_EQ(range(), before);
}

TEST_F(Rejoin, TheDataOfARemovedMemberIsMovedAside) {
  const std::uint64_t removed = MemberOn(world["cp-2"]);
  std::erase_if(EtcdOf(world).members, [&](const EtcdMember& member) { return member.id == removed; });
  world.Settle();

  const Report report = alice.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(StepsOf(report, Action::kJoinEtcd), ElementsAre(HasSubstr("will be moved aside")));
  EXPECT_THAT(world["cp-2"].disk.List("/var/lib/etcd"), ElementsAre("member", StartsWith("member.aside-")));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Rejoin, AMemberThatLostOnlyItsDataDoesNotFormAClusterOfItsOwn) {
  world.PowerOff(world["cp-1"]);
  world["cp-1"].disk.Remove("/var/lib/etcd");
  world.PowerOn(world["cp-1"]);
  world.Settle();
  EXPECT_EQ(world["cp-1"].Running(model::kEtcd), nullptr);
  EXPECT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Rejoin, ALearnerThatNeverStartsGivesTheTrueReasonAndItsEntryIsReused) {
  world.Wipe(world["cp-3"]);
  world["cp-3"].broken["etcd"] = "listen tcp 10.0.1.3:2380: bind: permission denied";
  EXPECT_THAT(alice.Apply(file).errors,
              AllOf(HasSubstr("cp-3: join-etcd failed: the new member never started"),
                    HasSubstr("bind: permission denied")));
  const EtcdMember entry = EtcdOf(world).members.back();
  EXPECT_TRUE(entry.learner);

  world.PowerOff(world["cp-3"]);
  world["cp-3"].broken.clear();
  world.PowerOn(world["cp-3"]);
  EXPECT_TRUE(Succeeds(alice.Apply(file)));
  ASSERT_TRUE(IsWhole(world, file));
  EXPECT_EQ(MemberOn(world["cp-3"]), entry.id);
}

TEST_F(Rejoin, TwoWipedOfThreeIsRefused) {
  world.Wipe(world["cp-1"]);
  world.Wipe(world["cp-2"]);
  EXPECT_THAT(RefusalOf(file), HasSubstr("etcd has no quorum, and only 1 of its 3 hosts"));
}

TEST_F(Rejoin, TwoWipedOfThreeIsRefusedAlsoInAClusterThatGrewFromOne) {
  world = RunningCluster({.control = 1});
  AddGivenHosts(world, file);
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  world.Wipe(world["cp-2"]);
  world.Wipe(world["cp-3"]);
  EXPECT_THAT(RefusalOf(file), HasSubstr("etcd has no quorum, and only 1 of its 3 hosts"));
}

TEST_F(Rejoin, TwoWipedOfFiveBothRejoin) {
  file = {.control = 1, .workers = 0, .etcd = 5};
  world = RunningCluster(file);
  world.Wipe(world["etcd-1"]);
  world.Wipe(world["etcd-4"]);
  EXPECT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_TRUE(IsWhole(world, file));
  EXPECT_TRUE(EtcdOf(world).objects.contains(kUsersSecret));
}

TEST_F(Rejoin, AMemberThatSshCannotReachKeepsItsSeat) {
  const std::uint64_t member = MemberOn(world["cp-2"]);
  world["cp-2"].reachable = false;
  EXPECT_THAT(StepsOf(alice.Apply(file)), IsEmpty());
  EXPECT_TRUE(IsVoter(EtcdOf(world), member));
}

TEST_F(Outage, TheClusterRecoversFromLosingAllPowerWithNoCommandRun) {
  for (auto& [name, host] : world.hosts) world.PowerOff(host);
  for (auto& [name, host] : world.hosts) world.PowerOn(host);
  world.Settle();
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Outage, MachinesThatAreOffAreStartedAndNothingIsRestarted) {
  file.made = true;
  world = RunningCluster(file);
  for (auto& [name, host] : world.hosts) world.PowerOff(host);
  const Report report = alice.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(report.stopped, IsEmpty());
  world.Settle();
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Outage, NothingChangesWithoutAMajorityOfTheControlPlane) {
  world["cp-1"].reachable = world["cp-2"].reachable = false;
  EXPECT_THAT(RefusalOf(file.With(kApiFlag)),
              HasSubstr("a change takes 2 of the 3 hosts that hold the record"));
}

TEST_F(Outage, CertificatesNearExpiryAreRenewedWithoutARestart) {
  world.Advance(6 * 24h);
  const Report report = alice.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_EQ(StepsOf(report, Action::kIssueCertificates).size(), 5);
  EXPECT_THAT(report.stopped, IsEmpty());
  world.Advance(2 * 24h);
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Outage, ExpiredCertificatesAreRenewedWithTheApiDown) {
  world.Advance(400 * 24h);
  ASSERT_NE(world.Problem(world["cp-1"], model::kApiServer), "");
  EXPECT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Drift, AnEditedFileIsPutBack) {
  const std::string path = "/etc/slipway/kubelet/config.yaml";
  const std::string right = world["worker-1"].disk.Text(path);
  world["worker-1"].disk.Write(path, "maxPods: 1\n");
  const Report report = alice.Apply(file);
  EXPECT_THAT(StepsOf(report, Action::kRestart), ElementsAre("worker-1/restart/kubelet: it has drifted"));
  EXPECT_EQ(world["worker-1"].disk.Text(path), right);
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Drift, StoppedUnitsAreStarted) {
  world.Stop(world["cp-1"], model::kEtcd);
  world.Stop(world["cp-2"], model::kEtcd);
  world.Stop(world["worker-2"], model::kKubelet);
  world.Settle();
  const Report report = alice.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_EQ(StepsOf(report, Action::kStart).size(), 3);
  EXPECT_THAT(report.stopped, IsEmpty());
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Drift, ARuntimeThatLostItsDataGetsItsImagesAgain) {
  Host& host = world["worker-2"];
  const std::string image = model::In(model::kContainerdDataFolder, "coredns");
  world.Stop(host, model::kContainerd);
  host.disk.Remove(image);
  world.Settle();
  EXPECT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_TRUE(host.disk.Has(image));
}

TEST_F(Drift, ADamagedProgramIsSentAgain) {
  Host& host = world["cp-2"];
  host.disk.Write(host.disk.Find("/opt/slipway/bin/kube-apiserver")->info.link_target, "bit rot", 0755);
  world.PowerOff(host);
  world.PowerOn(host);
  world.Settle();
  const Report report = alice.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(StepsOf(report, Action::kSendArtifacts),
              ElementsAre(StartsWith("cp-2/send-artifacts: it lacks 1 file")));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Drift, AMissingCertificateIsIssuedAgain) {
  world["cp-1"].disk.Remove("/etc/slipway/pki/leaf/api-server.crt");
  world["worker-1"].disk.Remove("/etc/slipway/pki/leaf/kubelet-client.key");
  const Report report = alice.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(StepsOf(report, Action::kIssueCertificates),
              ElementsAre("cp-1/issue-certificates: api-server is missing",
                          "worker-1/issue-certificates: kubelet-client is missing"));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Drift, DeletedAndEditedObjectsArePutBack) {
  EtcdOf(world).objects.erase("/api/v1/namespaces/kube-system/configmaps/coredns");
  EtcdOf(world).objects.at(std::string(model::kDnsDeploymentPath)).Member("spec").Set("replicas", 0);
  EXPECT_EQ(StepsOf(alice.Apply(file), Action::kApplyObject).size(), 2);
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Drift, AnyOneDamagedFileOfTheStoredStateIsRepaired) {
  const World healthy = world;
  int damaged = 0;
  for (const auto& [path, entry] : healthy.hosts.at("cp-1").disk.entries()) {
    if (!IsWithin(path, "/var/lib/slipway") || entry.content.empty()) continue;
    SCOPED_TRACE(path);
    world = healthy;
    world["cp-1"].disk.Write(path, "{\"form", 0600);
    const Report report = alice.Apply(file);
    EXPECT_TRUE(Succeeds(report));
    EXPECT_THAT(StepsOf(report, Action::kApplyObject), IsEmpty());
    EXPECT_TRUE(IsWhole(world, file));
    ++damaged;
  }
  EXPECT_GE(damaged, 15);
}

TEST_F(Drift, KeysThatNoHostHoldsAreNeverMadeAnew) {
  for (const char* name : {"cp-1", "cp-2", "cp-3"}) world[name].disk.Remove("/var/lib/slipway/values.json");
  EXPECT_THAT(RefusalOf(file), HasSubstr("New keys would lock the cluster out of its own data"));
}

}  // namespace
}  // namespace slipway::sim
