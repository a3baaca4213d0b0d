// Upgrades. The world itself checks upstream's rules of skew whenever a component starts.
#include "plan/only.h"
#include "plan/plan.h"
#include "plan/skew.h"
#include "sim/backup_story.h"

namespace slipway::sim {
namespace {

using ::testing::Contains;

std::string Kubernetes(std::string_view version) {
  return fmt::format("kubernetes: {{version: {}}}", version);
}

std::set<std::string> VersionsOf(const World& world, std::string_view component) {
  std::set<std::string> versions;
  for (const auto& [name, host] : world.hosts) {
    if (const Process* process = host.Running(component)) versions.insert(process->version->ToString());
  }
  return versions;
}

Strings HostsOf(const Report& report, Action action) {
  Strings hosts;
  for (const model::Step& step : report.plan.steps) {
    if (step.action == action) hosts.push_back(*step.host);
  }
  return hosts;
}

class Upgrade : public BackupStory {
 protected:
  doc::Value& Node(const std::string& name) { return world.Etcd().objects.at("/api/v1/nodes/" + name); }
};

TEST_F(Upgrade, CrossesTwoMinorVersionsWithTheApiUpInAnyOrderThatThePlanAllows) {
  Create(Kubernetes("1.32.3"));
  world.history.must_serve = true;
  const ClusterFile newer = file.With(Kubernetes("1.34.3"));
  alice.order_seed = 7;
  size_t stops = world.history.stops.size();
  alice.meanwhile = [&](const model::Step& step) {
    if (step.action == Action::kBackUp || step.action == Action::kSendArtifacts) {
      EXPECT_EQ(world.history.stops.size(), stops) << "something had stopped before " << step.id;
    }
  };
  const Report report = alice.Apply(newer);
  ASSERT_TRUE(Succeeds(report));
  EXPECT_EQ(Backups().size(), 1);
  EXPECT_EQ(std::ranges::count(report.stopped, "cp-1/kube-apiserver"), 2);
  EXPECT_EQ(std::ranges::count(report.stopped, "worker-1/kubelet"), 1);
  for (const auto component : plan::kKubernetesParts)
    EXPECT_THAT(VersionsOf(world, component), ElementsAre("1.34.3"));
  EXPECT_TRUE(IsWhole(world, newer));
  EXPECT_THAT(plan::WithinOneMinor(report.plan).steps.at(0).reason, HasSubstr("--stepwise"));
}

// What the step waits for.
Strings After(const Report& report, const std::string& id) {
  const auto found = std::ranges::find(report.plan.steps, id, &model::Step::id);
  return found == report.plan.steps.end() ? Strings{"no step is " + id} : found->after;
}

TEST_F(Upgrade, PartsOfOneHostGoSideBySideAndTheNextHostWaitsForAll) {
  Create(Kubernetes("1.33.4"));
  const Report report = alice.Plan(file.With(Kubernetes("1.34.3")));
  for (const std::string part : {"kube-controller-manager", "kube-scheduler"}) {
    EXPECT_THAT(After(report, "cp-1/restart/" + part), ElementsAre("cp-3/restart/kube-apiserver"));
    EXPECT_THAT(After(report, "cp-2/restart/" + part),
                ElementsAre("cp-1/restart/kube-controller-manager", "cp-1/restart/kube-scheduler"));
  }
  for (const std::string part : {"kubelet", "kube-proxy"})
    EXPECT_THAT(After(report, "worker-1/restart/" + part), ElementsAre("worker-1/drain"));
  EXPECT_THAT(After(report, "worker-1/await-node/kubelet/upgraded"),
              ElementsAre("worker-1/restart/kube-proxy", "worker-1/restart/kubelet"));
}

TEST_F(Upgrade, LeaversCoverForTheFirstRestartAndStopBeforeAnyNewerControllerStarts) {
  Create(Kubernetes("1.33.4"));
  world.history.must_serve = true;
  file.control = 1;
  const Report report = alice.Apply(file.With(Kubernetes("1.34.3")));
  ASSERT_TRUE(Succeeds(report));
  EXPECT_THAT(report.plan.warnings, Not(Contains(HasSubstr("takes the API down"))));
  const auto place = [&](const char* stop) {
    return std::ranges::find(report.stopped, stop) - report.stopped.begin();
  };
  EXPECT_LT(place("cp-1/kube-apiserver"), place("cp-2/kube-apiserver"));
  EXPECT_LT(place("cp-3/kube-apiserver"), place("cp-1/kube-controller-manager"));
}

TEST_F(Upgrade, ALeaverThatItHasPassedStaysStoppedAndComesBackAtTheClustersVersion) {
  Create(Kubernetes("1.32.3"));
  const ClusterFile three = file.With(Kubernetes("1.34.3"));
  file.control = 1;
  alice.fault = Fault{.kind = Fault::Kind::kKillBefore, .within = Action::kLeaveEtcd};
  ASSERT_FALSE(alice.Apply(file.With(Kubernetes("1.34.3"))).ok());
  world.PowerOff(world["cp-2"]);
  world.PowerOn(world["cp-2"]);
  world.Settle();
  EXPECT_THAT(VersionsOf(world, model::kApiServer), ElementsAre("1.34.3"));
  ASSERT_TRUE(Succeeds(Operator{world, "bob"}.Apply(three)));
  EXPECT_TRUE(IsWhole(world, three));
}

TEST_F(Upgrade, ALeaversControllersStopBeforeTheyAreTwoVersionsBehind) {
  Create(Kubernetes("1.32.3"));
  world.history.must_serve = true;
  bool reached = false;
  alice.meanwhile = [&](const model::Step& step) {
    reached |= step.id.starts_with("cp-2/restart/kube-controller-manager") ||
               step.id.starts_with("cp-2/restart/kube-scheduler");
  };
  alice.before_request = [&](const std::string&) {
    return reached ? std::optional(Fault::Kind::kKillBefore) : std::nullopt;
  };
  ASSERT_FALSE(alice.Apply(file.With(Kubernetes("1.34.3"))).ok());
  ASSERT_THAT(VersionsOf(world, model::kScheduler), ElementsAre("1.32.3", "1.33.4"));
  file.control = 1;
  ASSERT_TRUE(Succeeds(Operator{world, "bob"}.Apply(file.With(Kubernetes("1.34.3")))));
  EXPECT_THAT(VersionsOf(world, model::kScheduler), ElementsAre("1.34.3"));
}

TEST_F(Upgrade, ALeaverThatWasRetiredWhileSilentStopsBeforeAnyNewerControllerStarts) {
  Create(Kubernetes("1.33.4"));
  file.control = 1;
  world["cp-3"].reachable = false;
  alice.fault = Fault{.kind = Fault::Kind::kKillBefore, .within = Action::kForget};
  ASSERT_FALSE(alice.Apply(file.With(Kubernetes("1.33.4"))).ok());
  world["cp-3"].reachable = true;
  ASSERT_NE(world["cp-3"].Running(model::kApiServer), nullptr);
  const Report report = Operator{world, "bob"}.Apply(file.With(Kubernetes("1.34.3")));
  ASSERT_TRUE(Succeeds(report));
  EXPECT_LT(std::ranges::find(report.stopped, "cp-3/kube-apiserver"),
            std::ranges::find(report.stopped, "cp-1/kube-controller-manager"));
}

TEST_F(Upgrade, OnlyDoesNotTakeControllersPastALeaverThatItLeavesRunning) {
  Create(Kubernetes("1.33.4"));
  file.control = 1;
  const model::Plan plan = testing::Must(alice.Prepare(file.With(Kubernetes("1.34.3")))).plan;
  const Report part{.plan = plan::Only(plan, {.hosts = {"cp-1"}})};
  EXPECT_THAT(StepsOf(part), AllOf(Contains(HasSubstr("cp-1/restart/kube-apiserver")),
                                   Not(Contains(HasSubstr("cp-1/restart/kube-scheduler")))));
}

TEST_F(Upgrade, WarnsOfALeaverThatCannotBeStopped) {
  Create(Kubernetes("1.33.4"));
  world.PowerOff(world.hosts.at("cp-3"));
  file.control = 1;
  const auto warning = Contains(HasSubstr("cp-3: it does not answer, so it cannot be stopped"));
  EXPECT_THAT(testing::Must(alice.Prepare(file.With(Kubernetes("1.33.4")))).plan.warnings, Not(warning));
  EXPECT_THAT(testing::Must(alice.Prepare(file.With(Kubernetes("1.34.3")))).plan.warnings, warning);
}

TEST_F(Upgrade, AKillAnywhereIsFinishedByTheNextApply) {
  Create(Kubernetes("1.32.3"));
  world.history.must_serve = true;
  const ClusterFile newer = file.With(Kubernetes("1.34.3"));
  KillAtEachPoint(
      world, 23, [&](const Operator& person) { return person.Apply(newer); },
      [&](World& struck) {
        ASSERT_TRUE(Succeeds(Operator{struck, "bob"}.Apply(newer)));
        EXPECT_TRUE(IsWhole(struck, newer));
        EXPECT_THAT(VersionsOf(struck, model::kKubelet), ElementsAre("1.34.3"));
      });
}

TEST_F(Upgrade, OneThatIsTakenUpAgainMakesNoBackupOfHalfUpgradedData) {
  Create(Kubernetes("1.33.4"));
  const ClusterFile newer = file.With(Kubernetes("1.34.3"));
  alice.meanwhile = [&](const model::Step& step) {
    if (step.wave && step.host == "cp-2") world["cp-2"].broken[std::string(model::kApiServer)] = "it exits";
  };
  ASSERT_FALSE(alice.Apply(newer).ok());
  alice.meanwhile = nullptr;
  world["cp-2"].broken.clear();
  world.Advance(1min);
  ASSERT_TRUE(Succeeds(alice.Apply(newer)));
  EXPECT_EQ(Backups().size(), 1);
}

TEST_F(Upgrade, ApplyFinishesARestoreToAnOlderVersion) {
  Create(Kubernetes("1.33.4"));
  ASSERT_TRUE(Succeeds(alice.Apply(file.With(Kubernetes("1.34.3")))));
  const apply::BackupFile backup{world.backup_folder + "/" + Backups().at(0), {BackupKey()}};
  const ClusterFile older = file.With(Kubernetes("1.33.4"));
  int finished = 0;
  KillAtEachPoint(
      world, 29, [&](const Operator& person) { return person.Restore(older, backup); },
      [&](World& struck) {
        if (struck["cp-3"].disk.Text("/var/lib/slipway/record.json").find("\"epoch\": 2") ==
            std::string::npos)
          return;
        ASSERT_TRUE(Succeeds(Operator{struck, "bob"}.Apply(older)));
        EXPECT_TRUE(IsWhole(struck, older));
        EXPECT_THAT(VersionsOf(struck, model::kKubelet), ElementsAre("1.33.4"));
        ++finished;
      });
  EXPECT_GT(finished, 0);
}

TEST_F(Upgrade, ReplaceTakesAPoolBackHostByHost) {
  Create(Kubernetes("1.34.3"));
  ClusterFile held = file.With(Kubernetes("1.34.3"));
  held.pool_settings = Kubernetes("1.33.4");
  EXPECT_THAT(RefusalOf(held), HasSubstr("slipway replace worker-1"));
  for (const char* name : {"worker-1", "worker-2"}) ASSERT_TRUE(Succeeds(alice.Replace(held, name)));
  EXPECT_TRUE(IsWhole(world, held));
}

TEST_F(Upgrade, NothingStopsIfTheBackupFails) {
  Create(Kubernetes("1.33.4"));
  world.backup_folder.clear();
  const Report report = alice.Apply(file.With(Kubernetes("1.34.3")));
  EXPECT_THAT(report.errors, HasSubstr("the folder is not there"));
  EXPECT_THAT(report.stopped, IsEmpty());
}

TEST_F(Upgrade, ABackupFromBeforeItBringsTheOldVersionBack) {
  Create(Kubernetes("1.33.4"));
  ASSERT_TRUE(Succeeds(alice.Apply(file.With(Kubernetes("1.34.3")))));
  const apply::BackupFile backup{world.backup_folder + "/" + Backups().at(0), {BackupKey()}};
  EXPECT_THAT(alice.Restore(file.With(Kubernetes("1.34.3")), backup).errors,
              HasSubstr("set kubernetes.version to 1.33.4"));
  const ClusterFile older = file.With(Kubernetes("1.33.4"));
  ASSERT_TRUE(Succeeds(alice.Restore(older, backup)));
  for (const auto component : plan::kKubernetesParts)
    EXPECT_THAT(VersionsOf(world, component), ElementsAre("1.33.4"));
  EXPECT_TRUE(IsWhole(world, older));
}

TEST_F(Upgrade, APatchDrainsNothingAndMayGoBack) {
  Create(Kubernetes("1.34.3"));
  const ClusterFile older = file.With(Kubernetes("1.34.1"));
  const Report report = alice.Apply(older);
  ASSERT_TRUE(Succeeds(report));
  EXPECT_EQ(report.plan.impact(), Impact::kRestart);
  EXPECT_THAT(VersionsOf(world, model::kKubelet), ElementsAre("1.34.1"));
  EXPECT_TRUE(IsWhole(world, older));
}

TEST_F(Upgrade, WhatUpstreamDoesNotSupportIsRefused) {
  Create(Kubernetes("1.34.3") + "\netcd: {version: 3.5.16}");
  EXPECT_THAT(RefusalOf(file.With(Kubernetes("1.33.4"))), HasSubstr("cannot go back from 1.34.3 to 1.33.4"));
  EXPECT_THAT(RefusalOf(file.With("etcd: {version: 3.6.5}")), HasSubstr("First apply 3.5.32"));
}

TEST_F(Upgrade, IsRefusedWhileTheOnlyApiServerIsOnAHostThatDoesNotAnswer) {
  file.control = 1;
  Create(Kubernetes("1.33.4"));
  file.control = 3;
  AddGivenHosts(world, file);
  alice.fault = Fault{.kind = Fault::Kind::kKillBefore, .within = Action::kJoinEtcd};
  ASSERT_FALSE(alice.Apply(file.With(Kubernetes("1.33.4"))).ok());
  alice.fault.reset();
  world.hosts.at("cp-1").reachable = false;
  EXPECT_THAT(RefusalOf(file.With(Kubernetes("1.34.3"))), HasSubstr("must reach every such host"));
}

TEST_F(Upgrade, EtcdGoesOneMemberAtATimeAfterABackup) {
  Create("etcd: {version: 3.5.32}");
  world.history.must_serve = true;
  const ClusterFile newer = file.With("etcd: {version: 3.6.5}");
  const Report report = alice.Apply(newer);
  ASSERT_TRUE(Succeeds(report));
  EXPECT_THAT(report.stopped, ::testing::UnorderedElementsAre("cp-1/etcd", "cp-2/etcd", "cp-3/etcd"));
  EXPECT_THAT(VersionsOf(world, model::kEtcd), ElementsAre("3.6.5"));
  EXPECT_EQ(Backups().size(), 1);
  EXPECT_TRUE(IsWhole(world, newer));
  EXPECT_THAT(RefusalOf(file.With("etcd: {version: 3.5.32}")), HasSubstr("etcd cannot go back"));
}

TEST_F(Upgrade, ContainerdDrainsForAMinorVersionAndRuncStopsNothing) {
  Create("containerd: {version: 2.0.5, runcVersion: 1.2.6}");
  const Report runc = alice.Apply(file.With("containerd: {version: 2.0.5, runcVersion: 1.3.0}"));
  ASSERT_TRUE(Succeeds(runc));
  EXPECT_THAT(runc.stopped, IsEmpty());
  const ClusterFile newer = file.With("containerd: {version: 2.1.4, runcVersion: 1.3.0}");
  const Report report = alice.Apply(newer);
  ASSERT_TRUE(Succeeds(report));
  EXPECT_EQ(HostsOf(report, Action::kDrain).size(), 5);
  EXPECT_THAT(VersionsOf(world, model::kContainerd), ElementsAre("2.1.4"));
  EXPECT_TRUE(IsWhole(world, newer));
}

TEST_F(Upgrade, AHeldPoolStaysUntilItIsLetGo) {
  Create(Kubernetes("1.33.4"));
  ClusterFile newer = file.With(Kubernetes("1.34.3"));
  newer.pool_settings = Kubernetes("1.33.4");
  const Report held = alice.Apply(newer);
  ASSERT_TRUE(Succeeds(held));
  EXPECT_THAT(held.stopped, Not(Contains("worker-1/kubelet")));
  EXPECT_TRUE(IsWhole(world, newer));
  newer.pool_settings.clear();
  EXPECT_THAT(HostsOf(alice.Apply(newer), Action::kDrain), ElementsAre("worker-1", "worker-2"));
  EXPECT_THAT(VersionsOf(world, model::kKubelet), ElementsAre("1.34.3"));
}

TEST_F(Upgrade, WorkersGoAtThePoolsPaceAndKeepOthersCordons) {
  file = {.control = 1, .workers = 5};
  Create(Kubernetes("1.33.4"));
  Node("worker-5").Member("spec").Set("unschedulable", true);
  const ClusterFile newer =
      file.With(Kubernetes("1.34.3")).With("upgrade: {maxUnavailable: 2, pauseAfterFirstHost: 1m}");
  std::set<std::string> out;
  size_t most_out = 0;
  alice.order_seed = 3;
  alice.meanwhile = [&](const model::Step& step) {
    if (step.action == Action::kCordon) out.insert(*step.host);
    if (step.action == Action::kUncordon) out.erase(*step.host);
    most_out = std::max(most_out, out.size());
  };
  const Report report = alice.Apply(newer);
  ASSERT_TRUE(Succeeds(report));
  EXPECT_EQ(most_out, 2);
  EXPECT_THAT(HostsOf(report, Action::kPause), ElementsAre("worker-1"));
  EXPECT_FALSE(Node("worker-4")["spec"]["unschedulable"].flag());
  EXPECT_TRUE(Node("worker-5")["spec"]["unschedulable"].flag());
}

TEST_F(Upgrade, StopsIfTheFirstWorkerFailsDuringThePause) {
  Create(Kubernetes("1.33.4"));
  alice.meanwhile = [&](const model::Step& step) {
    if (step.action == Action::kPause) world.PowerOff(world["worker-1"]);
  };
  const Report report =
      alice.Apply(file.With(Kubernetes("1.34.3")).With("upgrade: {pauseAfterFirstHost: 1m}"));
  EXPECT_THAT(report.errors, HasSubstr("worker-1 has not stayed well"));
  EXPECT_THAT(report.stopped, Not(Contains("worker-2/kubelet")));
}

TEST_F(Upgrade, AHostThatIsWipedOrAddedJoinsWithinTheSkew) {
  Create(Kubernetes("1.32.3"));
  world.Wipe(world["cp-2"]);
  world.Settle();
  ClusterFile newer = file.With(Kubernetes("1.34.3"));
  ++newer.workers;
  AddGivenHosts(world, newer);
  ASSERT_TRUE(Succeeds(alice.Apply(newer)));
  EXPECT_TRUE(IsWhole(world, newer));
}

TEST_F(Upgrade, WarnsOfRemovedApisThatAreInUseAndOfTheEndOfSupport) {
  Create(Kubernetes("1.33.4"));
  const auto asked = [](std::string_view resource, std::string_view release) {
    return fmt::format(
        R"(apiserver_requested_deprecated_apis{{group="a.k8s.io",removed_release="{}",resource="{}",subresource="",version="v1beta1"}} 1)"
        "\n",
        release, resource);
  };
  world.api_metrics = asked("olds", "1.34") + asked("laters", "1.35") + asked("stays", "");
  EXPECT_THAT(alice.Plan(file.With(Kubernetes("1.34.3"))).plan.warnings,
              ElementsAre(HasSubstr("1.34 ended on 2026-10-27"),
                          HasSubstr("olds in a.k8s.io/v1beta1, which Kubernetes 1.34 removes")));
}

}  // namespace
}  // namespace slipway::sim
