// Edits to a running cluster, and operators who get in each other's way.
#include <set>

#include "sim/etcd.h"
#include "sim/story.h"

namespace slipway::sim {
namespace {

using testing::Must;

using Change = ClusterStory;
using Operators = ClusterStory;

// The fault, at the first request of that kind which applying the file would make.
Fault AtFirst(Fault::Kind kind, std::string_view method, World rehearsal, const ClusterFile& file) {
  const std::vector<Request> requests = Operator{rehearsal}.Apply(file).requests;
  return {kind,
          static_cast<size_t>(std::ranges::find(requests, method, &Request::method) - requests.begin())};
}

Strings TaintsOf(const doc::Value& node) {
  Strings keys;
  for (const doc::Value& taint : node["spec"]["taints"].list()) keys.push_back(taint["key"].text());
  return keys;
}

TEST_F(Change, AnApiFlagRollsOneHostAtATimeAndRestartsNothingElse) {
  const Report report = alice.Apply(file.With(kApiFlag));
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(report.stopped,
              ElementsAre("cp-1/kube-apiserver", "cp-2/kube-apiserver", "cp-3/kube-apiserver"));
  EXPECT_EQ(report.plan.impact(), Impact::kRestart);
  for (const model::Step& step : report.plan.steps) {
    if (step.action != Action::kRestart) continue;
    EXPECT_THAT(step.settings, ElementsAre("apiServer.extraArgs"));
    EXPECT_EQ(world[*step.host].Running(model::kApiServer)->Flag("event-ttl"), "2h");
  }
  EXPECT_TRUE(IsWhole(world, file.With(kApiFlag)));

  EXPECT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_EQ(world["cp-3"].Running(model::kApiServer)->Flag("event-ttl"), "");
}

TEST_F(Change, EtcdsLeaderGoesLast) {
  for (const std::string leader : {"cp-1", "cp-2"}) {
    world = RunningCluster(file);
    EtcdOf(world).leader = world[leader].Running(model::kEtcd)->etcd_member;
    const Report report = alice.Apply(file.With(kEtcdFlag));
    EXPECT_TRUE(Succeeds(report));
    EXPECT_THAT(report.stopped,
                ElementsAre(leader == "cp-1" ? "cp-2/etcd" : "cp-1/etcd", "cp-3/etcd", leader + "/etcd"));
    EXPECT_TRUE(IsWhole(world, file.With(kEtcdFlag)));
  }
}

TEST_F(Change, ManySettingsAtOnceRollSafelyInAnyOrder) {
  file = file.With(kApiFlag)
             .With(kEtcdFlag)
             .With("kubernetes: {featureGates: {ImageVolume: true}}")
             .With("network: {routing: direct, dnsReplicas: 3}\ncontainerd: {logLevel: debug}");
  for (alice.order_seed = 1; alice.order_seed <= 3; ++alice.order_seed) {
    world = RunningCluster({});
    EXPECT_TRUE(Succeeds(alice.Apply(file)));
    EXPECT_TRUE(IsWhole(world, file));
  }
}

TEST_F(Change, ACrashingFlagIsUndoneOnTheFirstHostAndGoesNoFurther) {
  for (const auto& [section, first] : std::map<std::string, std::string>{
           {"apiServer", "cp-1/kube-apiserver"}, {"etcd", "cp-2/etcd"}, {"kubelet", "cp-1/kubelet"}}) {
    world = RunningCluster(file);
    EtcdOf(world).leader = world["cp-1"].Running(model::kEtcd)->etcd_member;
    const Report report = alice.Apply(file.With(section + ": {extraArgs: {v: crash}}"));
    EXPECT_THAT(report.errors,
                AllOf(HasSubstr("it keeps exiting; its last good state was put back and is healthy"),
                      HasSubstr("invalid argument \"crash\" for --v")));
    EXPECT_THAT(report.stopped, AllOf(Not(IsEmpty()), ::testing::Each(first)));
    world.Settle();
    EXPECT_TRUE(IsWhole(world, file));
  }
}

TEST_F(Change, ASingleHostDeclaresItsDowntime) {
  file = {.control = 1, .workers = 0};
  world = RunningCluster(file);
  const Report report = alice.Apply(file.With(kApiFlag).With(kEtcdFlag));
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(
      report.plan.warnings,
      ElementsAre(HasSubstr(kNoBackups), HasSubstr("restarting the only etcd member takes the API down"),
                  HasSubstr("restarting the only API server takes the API down")));
}

TEST_F(Change, NoVoterIsRestartedWhileAnotherIsOff) {
  world.PowerOff(world["cp-3"]);
  EXPECT_THAT(RefusalOf(file.With(kEtcdFlag)),
              HasSubstr("would take the API down, because cp-3 does not answer"));
}

TEST_F(Change, NoVoterIsRestartedIfAnotherFailsAfterPlanning) {
  alice.meanwhile = [&](const model::Step& step) {
    if (step.action == Action::kRestart)
      world.Stop(world[step.host == "cp-3" ? "cp-2" : "cp-3"], model::kEtcd);
  };
  const Report report = alice.Apply(file.With(kEtcdFlag));
  EXPECT_THAT(report.errors, HasSubstr("it is not safe to restart"));
  EXPECT_THAT(report.stopped, IsEmpty());
}

TEST_F(Change, AServerThatMissedAProbeWhilePlannedRestartsUnderThePermit) {
  for (const auto& [flag, component] : {std::pair(kEtcdFlag, model::kEtcd), {kApiFlag, model::kApiServer}}) {
    world = RunningCluster(file);
    world.Stop(world["cp-2"], component);
    ASSERT_TRUE(world.Start(world["cp-2"], component).ok());
    const apply::Prepared while_starting = Must(alice.Prepare(file.With(flag)));
    const auto& steps = while_starting.plan.steps;
    ASSERT_TRUE(std::ranges::any_of(steps, [](const model::Step& step) {
      return step.action == Action::kRestart && step.preconditions.empty();
    }));
    const Report report = alice.Execute(file.With(flag), while_starting);
    EXPECT_TRUE(Succeeds(report));
    EXPECT_TRUE(std::ranges::any_of(report.requests, [&](const Request& request) {
      return request.step.starts_with("cp-2/") && request.method == model::WritePermit::kMethod;
    }));
    EXPECT_TRUE(IsWhole(world, file.With(flag)));
  }
}

// Carries out a plan that was made while every host was booting.
Report ApplyAfterRecovery(World& world, Operator& who, const ClusterFile& file) {
  for (auto& [name, host] : world.hosts) world.PowerOff(host);
  for (auto& [name, host] : world.hosts) world.PowerOn(host);
  const apply::Prepared while_booting = Must(who.Prepare(file));
  world.Settle();
  return who.Execute(file, while_booting);
}

TEST_F(Change, WhatWasDownWhenPlannedAndHasRecoveredGetsABadFlagOnOneHostOnly) {
  const Report report = ApplyAfterRecovery(world, alice, file.With("apiServer: {extraArgs: {v: crash}}"));
  EXPECT_THAT(report.errors, HasSubstr("since a restart on another host has failed"));
  EXPECT_THAT(report.stopped, ::testing::Each("cp-1/kube-apiserver"));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Change, TheOnlyApiServerIsNotRestartedOnceItHasRecovered) {
  file = {.control = 1, .workers = 0};
  world = RunningCluster(file);
  const Report report = ApplyAfterRecovery(world, alice, file.With(kApiFlag));
  EXPECT_THAT(report.errors, HasSubstr("it has recovered since the plan was made"));
  EXPECT_THAT(report.stopped, IsEmpty());
}

TEST_F(Change, WhatWasDownWhenPlannedAndHasRecoveredIsNotRestartedAllAtOnce) {
  for (const char* flag : {kEtcdFlag, kApiFlag}) {
    world = RunningCluster(file);
    const Report report = ApplyAfterRecovery(world, alice, file.With(flag));
    EXPECT_TRUE(Succeeds(report));
    EXPECT_EQ(report.stopped.size(), 3);
    std::set<std::string> permitted;
    for (const Request& request : report.requests) {
      if (request.method == model::WritePermit::kMethod) permitted.insert(request.step);
    }
    EXPECT_EQ(permitted.size(), 3);
    EXPECT_TRUE(IsWhole(world, file.With(flag)));
  }
}

TEST_F(Change, AnUnreachableWorkerDoesNotBlockTheOthers) {
  file = file.With("kubelet: {maxPods: 50}");
  world["worker-1"].reachable = false;
  const Report report = alice.Apply(file);
  EXPECT_EQ(report.errors, "worker-1: could not be reached: ssh: No route to host\n");
  EXPECT_THAT(report.stopped,
              ElementsAre("cp-1/kubelet", "cp-2/kubelet", "cp-3/kubelet", "worker-2/kubelet"));

  world["worker-1"].reachable = true;
  EXPECT_THAT(alice.Apply(file).stopped, ElementsAre("worker-1/kubelet"));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Change, OneHostGrowsToThreeWithWorkers) {
  for (const bool made : {false, true}) {
    file.made = made;
    world = RunningCluster({.control = 1, .workers = 0, .made = made});
    AddGivenHosts(world, file);
    const Report report = alice.Apply(file);
    EXPECT_TRUE(Succeeds(report));
    EXPECT_THAT(report.stopped, ElementsAre("cp-1/kube-apiserver"));
    EXPECT_TRUE(IsWhole(world, file));
    EXPECT_EQ(CountVoters(EtcdOf(world)), 3);
    EXPECT_TRUE(EtcdOf(world).objects.contains(kUsersSecret));
  }
}

TEST_F(Change, AddingAWorkerRestartsNothing) {
  file.workers = 3;
  AddGivenHosts(world, file);
  const Report report = alice.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_EQ(report.plan.impact(), Impact::kLive);
  EXPECT_THAT(report.stopped, IsEmpty());
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Change, LabelsAndTaintsComeAndGoAndThoseOfOthersAreKept) {
  const auto node = [&]() -> doc::Value& { return EtcdOf(world).objects.at("/api/v1/nodes/worker-1"); };
  node().Member("metadata").Member("labels").Set("theirs", "kept");
  node().Member("spec").Member("taints").Append(doc::Object({{"key", "theirs"}, {"effect", "NoSchedule"}}));

  file.pool_settings = "labels: {tier: gold}, taints: ['dedicated=gpu:NoSchedule']";
  const Report report = alice.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(report.stopped, IsEmpty());
  EXPECT_EQ(node()["metadata"]["labels"]["tier"].text(), "gold");
  EXPECT_THAT(TaintsOf(node()), ElementsAre("dedicated", "theirs"));

  file.pool_settings = "";
  EXPECT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_TRUE(node()["metadata"]["labels"]["tier"].is_null());
  EXPECT_EQ(node()["metadata"]["labels"]["theirs"].text(), "kept");
  EXPECT_THAT(TaintsOf(node()), ElementsAre("theirs"));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Change, ForbiddenEditsAreRefusedWithTheirReason) {
  EXPECT_THAT(
      RefusalOf(file.With("network: {services: 10.112.0.0/20}")),
      AllOf(HasSubstr("network.services cannot change"), HasSubstr("Every Service holds an address")));
  EXPECT_THAT(RefusalOf(ClusterFile{.name = "renamed"}), HasSubstr("name cannot change"));
  EXPECT_THAT(RefusalOf(ClusterFile{.etcd = 1}), HasSubstr("cp-1: pools.cp.roles cannot change"));
}

TEST_F(Change, AHostThatDoesNotAnswerIsNotAdded) {
  ClusterFile larger = file;
  ++larger.workers;
  EXPECT_THAT(RefusalOf(larger), HasSubstr("worker-3: a host is added only when it answers"));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Change, DirectRoutingIsRefusedForHostsOnDifferentLinks) {
  world["worker-2"].facts.addresses.at(0).prefix = 32;
  EXPECT_THAT(RefusalOf(file.With("network: {routing: direct}")),
              HasSubstr("worker-2: direct routing needs all nodes on one link"));
}

TEST_F(Change, EachKubeletMustLastAndBeReadyBeforeTheNextIsRestarted) {
  const Duration started = world.now;
  alice.meanwhile = [&](const model::Step& step) {
    if (step.action == Action::kAwaitNode) {
      EXPECT_GE(world.now - world[*step.host].Running(model::kKubelet)->started, 10s);
    }
  };
  const Report report = alice.Apply(file.With("kubelet: {maxPods: 100}"));
  EXPECT_TRUE(Succeeds(report));
  EXPECT_EQ(StepsOf(report, Action::kAwaitNode).size(), 5U);
  EXPECT_GE(world.now - started, 50s);
}

TEST_F(Change, ANodeThatRegistersAgainTakesNoPodsUntilItHasItsRange) {
  EtcdOf(world).objects.erase("/api/v1/nodes/worker-1");
  world.PowerOff(world["worker-1"]);
  world.PowerOn(world["worker-1"]);
  world.Settle();
  EXPECT_THAT(TaintsOf(EtcdOf(world).objects.at("/api/v1/nodes/worker-1")),
              ElementsAre("slipway.dev/unconfigured"));
  EXPECT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_THAT(TaintsOf(EtcdOf(world).objects.at("/api/v1/nodes/worker-1")), IsEmpty());
}

TEST_F(Change, AKubeletWhoseNodeWasDeletedIsRestartedToRegisterAgain) {
  EtcdOf(world).objects.erase("/api/v1/nodes/worker-1");
  world.Settle();
  const Report report = alice.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(report.stopped, ElementsAre("worker-1/kubelet"));
  EXPECT_THAT(report.shown, HasSubstr("it has no Node, and registers only as it starts"));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Change, AHostLeftOverFromAnEarlierClusterWithTheSameIdIsRefused) {
  file = ClusterFile{.control = 1, .workers = 1}.With("id: 0123456789");
  const Host leftover = RunningCluster(file)["worker-1"];
  world = RunningCluster(file.With("# Founded again."));
  world["worker-1"].disk = leftover.disk;
  EXPECT_THAT(RefusalOf(file),
              HasSubstr("worker-1: it is left over from another cluster that had the same id"));
}

TEST_F(Operators, APermitOnAnUnhealthyHostIsNotTakenOver) {
  const ClusterFile edited = file.With(kApiFlag);
  Operator killed{world};
  killed.fault = AtFirst(Fault::Kind::kKillAfter, model::Converge::kMethod, world, edited);
  EXPECT_FALSE(killed.Apply(edited).ok());
  world["cp-1"].broken.emplace(model::kScheduler, "out of order");
  world.Stop(world["cp-1"], model::kScheduler);
  const Report report = alice.Apply(edited);
  EXPECT_THAT(report.errors,
              HasSubstr("cp-1 was disrupted earlier, and must be healthy before another host is"));
  EXPECT_THAT(report.stopped, ::testing::Each(::testing::StartsWith("cp-1/")));
}

TEST_F(Operators, ASecondOneIsToldWhoHoldsTheCluster) {
  // A run of width 1 has no heartbeat, so this plays one.
  const auto session = Must(alice.Connect("cp-2"));
  SimulatedClock clock(world);
  const auto heartbeat = [&] { Must(Call(*session, model::Lock{"owner", "alice"}, Context(clock))); };
  heartbeat();
  const Operator bob{.world = world, .who = "bob", .while_waiting = heartbeat};

  const Strings before = FilesOf(world);
  EXPECT_THAT(bob.Apply(file.With(kApiFlag)).errors, HasSubstr("the cluster is being changed by alice"));
  EXPECT_TRUE(FilesOf(world) == before);
}

TEST_F(Operators, ADeadOnesLockLapses) {
  file = file.With(kApiFlag);
  alice.fault = AtFirst(Fault::Kind::kVanishAfter, "write-record", world, file);
  ASSERT_FALSE(alice.Apply(file).ok());

  const Report report = Operator{world, "bob"}.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(report.shown, HasSubstr("waiting for the lock of alice"));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Operators, OneWhoWasOvertakenChangesNothingMore) {
  const ClusterFile hers = file.With("kubelet: {maxPods: 50}");
  const ClusterFile his = file.With("kubelet: {maxPods: 60}");
  // She stalls for longer than her lock lasts.
  alice.meanwhile = [&](const model::Step& step) {
    if (step.id == "cp-2/restart/kubelet") std::ignore = Operator{world, "bob"}.Apply(his);
  };
  EXPECT_THAT(alice.Apply(hers).errors, HasSubstr("another apply has changed the cluster"));
  EXPECT_TRUE(IsWhole(world, his));
}

TEST_F(Operators, AStalePlanIsRefused) {
  const apply::Prepared stale = Must(alice.Prepare(file.With(kEtcdFlag)));
  ASSERT_TRUE(Succeeds(Operator{world, "bob"}.Apply(file.With(kApiFlag))));
  const Strings before = FilesOf(world);
  EXPECT_THAT(alice.Execute(file.With(kEtcdFlag), stale).errors,
              HasSubstr("another apply has changed the cluster since this one was planned"));
  EXPECT_TRUE(FilesOf(world) == before);
}

TEST_F(Operators, APermitLeftByAKilledApplyStandsUntilItsHostIsHealthy) {
  alice.fault = AtFirst(Fault::Kind::kKillAfter, "converge", world, file.With(kApiFlag));
  ASSERT_FALSE(alice.Apply(file.With(kApiFlag)).ok());
  world.PowerOff(world["cp-1"]);

  const Operator bob{world, "bob"};
  const Report blocked = bob.Apply(file.With(kApiFlag));
  EXPECT_THAT(blocked.errors, HasSubstr("cannot restart until cp-1 is back"));
  EXPECT_THAT(blocked.stopped, IsEmpty());

  world.PowerOn(world["cp-1"]);
  world.Settle();
  const Report report = bob.Apply(file.With(kApiFlag));
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(StepsOf(report, Action::kReleasePermit),
              ElementsAre(HasSubstr("alice took it to restart kube-apiserver")));
  EXPECT_TRUE(IsWhole(world, file.With(kApiFlag)));
}

}  // namespace
}  // namespace slipway::sim
