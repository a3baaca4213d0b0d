// Hosts that come, go and are rebuilt, while the API must serve throughout.
#include "base/files.h"
#include "doc/yaml.h"
#include "observe/desire.h"
#include "plan/plan.h"
#include "render/layout.h"
#include "sim/etcd.h"
#include "sim/story.h"

namespace slipway::sim {
namespace {

using testing::Must;
using ::testing::UnorderedElementsAreArray;
using Kind = Fault::Kind;

constexpr const char* kBudget = "/apis/policy/v1/namespaces/default/poddisruptionbudgets/shop";

bool Exhaustive() { return EnvironmentVariable("SLIPWAY_LONG_TESTS").has_value(); }

World Serving(const ClusterFile& file) {
  World world = RunningCluster(file);
  world.history.must_serve = true;
  return world;
}

std::string PodPath(const std::string& name) { return "/api/v1/namespaces/default/pods/" + name; }

void AddPod(World& world, const std::string& name, const std::string& node, const std::string& more = "{}") {
  doc::Value& pod = EtcdOf(world).objects[PodPath(name)] = Must(doc::ParseYaml(fmt::format(
      "{{metadata: {{name: {0}, namespace: default, labels: {{app: {0}}}}}, spec: {{nodeName: {1}}}}}", name,
      node)));
  doc::Merge(pod, Must(doc::ParseYaml(more)));
}

void AddGuardedPod(World& world, const std::string& node) {
  AddPod(world, "till", node);
  EtcdOf(world).objects[kBudget] =
      Must(doc::ParseYaml("{metadata: {name: shop}, spec: {selector: {matchLabels: {app: till}}}, status: "
                          "{disruptionsAllowed: 0}}"));
}

// The file with cp-4 in the place of cp-1.
spec::Spec WithoutTheFirst(const ClusterFile& file, const std::string& address = "10.0.1.4") {
  const std::string first = "name: cp-1, address: 10.0.1.1";
  std::string text = file.Text();
  return SpecOf(text.replace(text.find(first), first.size(), "name: cp-4, address: " + address));
}

Operator KilledBefore(const std::string& id, World& world) {
  const auto reached = std::make_shared<bool>(false);
  return {.world = world,
          .meanwhile = [=](const model::Step& step) { *reached |= step.id == id; },
          .before_request =
              [=](const std::string&) { return *reached ? std::optional(Kind::kKillBefore) : std::nullopt; }};
}

std::uint64_t MemberOn(const Host& host) { return host.Running(model::kEtcd)->etcd_member; }

// What the plan says will stop, as Report::stopped has it.
Strings ListedStops(const Report& report) {
  Strings stops;
  for (const model::Step& step : report.plan.steps) {
    if (step.action == Action::kRestart) stops.push_back(*step.host + "/" + *step.target);
    if (!Contains(std::array{Action::kStop, Action::kLeaveEtcd, Action::kReset}, step.action)) continue;
    for (const std::string& item : step.items) stops.push_back(*step.host + "/" + item);
  }
  return stops;
}

// The file's hosts are a whole cluster with its data, and no other has a Node or anything of Slipway's.
::testing::AssertionResult IsAllThereIs(World world, const spec::Spec& spec) {
  const auto listed = render::ListedHosts(spec);
  for (const auto& [name, host] : world.hosts) {
    if (listed.contains(name)) continue;
    const bool runs = std::ranges::any_of(host.units, [](const auto& unit) { return unit.second.wanted; });
    if (runs || host.disk.Has("/var/lib/slipway") || host.disk.Has("/etc/slipway"))
      return ::testing::AssertionFailure() << name << " was not cleaned";
  }
  std::erase_if(world.hosts, [&](const auto& entry) { return !listed.contains(entry.first); });
  for (const auto& [path, object] : EtcdOf(world).objects) {
    if (IsWithin(path, "/api/v1/nodes") &&
        (!listed.contains(object["metadata"]["name"].text()) || object["spec"]["unschedulable"].flag())) {
      return ::testing::AssertionFailure() << path << " is left over or cordoned";
    }
  }
  if (!EtcdOf(world).objects.contains(kUsersSecret)) return ::testing::AssertionFailure() << "data was lost";
  return IsWhole(world, spec);
}

class Scaling : public Story {
 protected:
  void SetUp() override { world = Serving(file); }

  void ExpectDone(const Report& report, const spec::Spec& spec) {
    EXPECT_TRUE(Succeeds(report));
    EXPECT_THAT(report.stopped, UnorderedElementsAreArray(ListedStops(report)));
    EXPECT_TRUE(IsAllThereIs(world, spec));
  }
  std::string RefusalToReplace(const spec::Spec& spec, const std::string& host) {
    const Report report = alice.Replace(spec, host);
    EXPECT_TRUE(report.plan.forbidden());
    return report.errors;
  }
  doc::Value& NodeOf(const std::string& name) { return EtcdOf(world).objects.at("/api/v1/nodes/" + name); }
};
using Shrinking = Scaling;
using Replacing = Scaling;

TEST_F(Scaling, OneToThreeToFiveToThreeToOne) {
  for (const bool made : {false, true}) {
    if (made && !Exhaustive()) return;
    file = {.control = 1, .workers = 1, .made = made};
    world = Serving(file);
    alice.order_seed = made ? 1 : 0;
    for (const int control : {3, 5, 3, 1}) {
      SCOPED_TRACE(control);
      const std::string last = fmt::format("cp-{}", file.control);
      EtcdOf(world).leader = MemberOn(world[last]);
      const bool shrinks = control < std::exchange(file.control, control);
      AddGivenHosts(world, file);
      const Report report = alice.Apply(file);
      ExpectDone(report, file);
      EXPECT_THAT(report.plan.warnings, ElementsAre(HasSubstr(kNoBackups)));
      EXPECT_EQ(CountVoters(EtcdOf(world)), control);
      if (!shrinks) continue;
      EXPECT_EQ(report.plan.impact(), Impact::kDelete);
      EXPECT_THAT(report.shown, HasSubstr(last + "/leave-etcd: handed etcd's leadership to cp-1"));
      if (made) continue;
      EXPECT_THAT(world[last].disk.List("/var/lib/etcd"), ElementsAre(HasSubstr("member.aside-")));
    }
    EXPECT_EQ(world.hosts.size(), made ? 2 : 6);
  }
}

TEST_F(Scaling, TheOnlyControlPlaneHostIsExchangedForAnother) {
  file = {.control = 1, .workers = 1, .made = true};
  world = Serving(file);
  std::string text = file.Text();
  const spec::Spec renamed = SpecOf(text.replace(text.find("  cp:"), 5, "  main:"));
  ExpectDone(alice.Apply(renamed), renamed);
}

TEST_F(Scaling, TheFirstMemberRestartsOnlyOnceNoApiServerNeedsIt) {
  for (const unsigned order : {0, 1, 2}) {
    file = {.control = 1, .workers = 1};
    world = Serving(file);
    file = ClusterFile{.workers = 1}.With(kEtcdFlag);
    AddGivenHosts(world, file);
    alice.order_seed = order;
    const Report report = alice.Apply(file);
    EXPECT_THAT(report.stopped, ElementsAre("cp-1/kube-apiserver", "cp-1/etcd"));
    ExpectDone(report, file);
  }
}

TEST_F(Scaling, AProxyThatMustRestartLearnsOfNewApiServersBeforeTheFirstRestarts) {
  file = {.control = 1, .workers = 1};
  world = Serving(file);
  Disk& disk = world["worker-1"].disk;
  const std::string unit = "/etc/systemd/system/slipway-proxy.service";
  disk.Write(unit, disk.Text(unit) + "# edited\n");
  file.control = 3;
  AddGivenHosts(world, file);
  const Report report = alice.Apply(file);
  EXPECT_THAT(report.stopped, ElementsAre("worker-1/slipway-proxy", "cp-1/kube-apiserver"));
  ExpectDone(report, file);
}

TEST_F(Scaling, ANodeThatCannotBeToldOfNewApiServersIsWarnedOf) {
  file = {.control = 1, .workers = 1};
  world = Serving(file);
  file.control = 3;
  AddGivenHosts(world, file);
  const auto warning = ::testing::Contains(HasSubstr("worker-1: it uses only the API server of cp-1"));
  EXPECT_THAT(alice.Plan(file).plan.warnings, Not(warning));
  world["worker-1"].reachable = false;
  EXPECT_THAT(alice.Plan(file).plan.warnings, warning);
}

TEST_F(Scaling, ALearnerThatIsNoHostsMakesWayUnlessItHasRun) {
  file = {.control = 1, .workers = 0};
  world = Serving(file);
  EtcdOf(world).members.push_back(
      {.id = 0xabc, .peer_url = "https://10.0.9.9:2380", .name = "someones", .learner = true});
  EXPECT_THAT(StepsOf(alice.Plan(file)), IsEmpty());
  EtcdOf(world).members.back().name.clear();
  file.control = 3;
  AddGivenHosts(world, file);
  const Report report = alice.Apply(file);
  EXPECT_THAT(StepsOf(report, Action::kLeaveEtcd), ElementsAre(HasSubstr("https://10.0.9.9:2380")));
  ExpectDone(report, file);
}

TEST_F(Scaling, EtcdOnHostsOfItsOwnShrinks) {
  file = {.control = 2, .workers = 0, .etcd = 3};
  world = Serving(file);
  file.etcd = 1;
  ExpectDone(alice.Apply(file), file);
}

TEST_F(Scaling, AnUnreachableWorkerBlocksNoRestartRemovalOrAddition) {
  world["worker-1"].reachable = false;
  file = ClusterFile{.control = 5, .workers = 1}.With(kApiFlag);
  AddGivenHosts(world, file);
  EXPECT_EQ(alice.Apply(file).errors, "worker-1: could not be reached: ssh: No route to host\n");
  EXPECT_EQ(CountVoters(EtcdOf(world)), 5);
  world["worker-1"].reachable = true;
  const Report report = alice.Apply(file);
  EXPECT_THAT(report.stopped, IsEmpty());
  ExpectDone(report, file);
}

TEST_F(Scaling, NorDoesOneThatTheProviderMadeAndThatIsOn) {
  file.made = true;
  world = Serving(file);
  world["worker-1"].reachable = false;
  file.workers = 1;
  EXPECT_EQ(alice.Apply(file).errors, "worker-1: could not be reached: ssh: No route to host\n");
  EXPECT_FALSE(world.hosts.contains("worker-2"));
}

TEST_F(Shrinking, AWorkerIsDrainedOfWhatCanMoveAndThenCleaned) {
  AddPod(world, "web", "worker-2");
  AddPod(world, "elsewhere", "worker-1");
  AddPod(world, "daemon", "worker-2", "metadata: {ownerReferences: [{kind: DaemonSet, controller: true}]}");
  AddPod(world, "mirror", "worker-2", "metadata: {annotations: {kubernetes.io/config.mirror: x}}");
  AddPod(world, "job", "worker-2", "status: {phase: Succeeded}");
  file.workers = 1;
  const Report report = alice.Apply(file);
  ExpectDone(report, file);
  Strings ids;
  for (const model::Step& step : report.plan.steps) ids.push_back(step.id);
  EXPECT_THAT(
      ids, ElementsAre("cluster/write-record", "worker-2/cordon", "worker-2/drain", "worker-2/stop/kubelet",
                       "worker-2/delete-node", "worker-2/retire", "worker-2/reset", "worker-2/forget"));
  EXPECT_THAT(report.plan.steps.back().settings, ElementsAre("pools.worker"));
  EXPECT_FALSE(EtcdOf(world).objects.contains(PodPath("web")));
  for (const char* name : {"elsewhere", "daemon", "mirror", "job"})
    EXPECT_TRUE(EtcdOf(world).objects.at(PodPath(name))["metadata"]["deletionTimestamp"].is_null()) << name;

  file.workers = 2;
  ExpectDone(alice.Apply(file), file);
}

TEST_F(Shrinking, ABudgetThatBlocksIsNamedAndTheHostCanStay) {
  AddGuardedPod(world, "worker-2");
  const Duration began = world.now;
  alice.while_waiting = [&] { world.Advance(5s); };
  const Report report = alice.Apply(ClusterFile{.workers = 1});
  EXPECT_THAT(report.errors,
              HasSubstr("worker-2: drain failed: it is not empty after 5m (nodes.drainTimeout): "
                        "default/till: The disruption budget shop needs"));
  EXPECT_LT(world.now - began, 6min);
  EXPECT_THAT(report.stopped, IsEmpty());
  EXPECT_TRUE(NodeOf("worker-2")["spec"]["unschedulable"].flag());
  ExpectDone(alice.Apply(file), file);
}

TEST_F(Shrinking, ABudgetIsWaitedFor) {
  AddGuardedPod(world, "worker-2");
  alice.while_waiting = [&, until = world.now + 20s] {
    if (world.now > until) EtcdOf(world).objects.erase(kBudget);
  };
  file.workers = 1;
  ExpectDone(alice.Apply(file), file);
}

TEST_F(Shrinking, NoPodIsEvictedUntilAControllerManagerLeadsOrTheLeaseProvesUnused) {
  const std::string lease =
      "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-controller-manager";
  const World before = world;
  for (const auto& [renewed_after, evicted_after] : {std::pair<Duration, Duration>(30s, 30s), {1h, 90s}}) {
    world = before;
    AddPod(world, "web", "worker-2");
    EtcdOf(world).objects[lease] = Must(doc::ParseYaml("spec: {renewTime: then, leaseDurationSeconds: 45}"));
    const Duration renewal = world.now + renewed_after;
    Duration untouched_until = world.now;
    alice.while_waiting = [&] {
      auto& objects = EtcdOf(world).objects;
      if (world.now >= renewal) objects.at(lease).Member("spec").Set("renewTime", "now");
      if (objects.contains(PodPath("web")) &&
          objects.at(PodPath("web"))["metadata"]["deletionTimestamp"].is_null())
        untouched_until = world.now;
    };
    ASSERT_TRUE(Succeeds(alice.Apply(ClusterFile{.workers = 1})));
    EXPECT_GE(untouched_until - before.now, evicted_after - 2s);
    EXPECT_LT(untouched_until - before.now, evicted_after + 10s);
  }
}

TEST_F(Shrinking, ANodeThatRegistersAgainBeforeItsHostIsCleanedGoesToo) {
  const doc::Value node = NodeOf("worker-2");
  alice.meanwhile = [&](const model::Step& step) {
    if (step.action == Action::kReset) EtcdOf(world).objects["/api/v1/nodes/worker-2"] = node;
  };
  ASSERT_TRUE(Succeeds(alice.Apply(ClusterFile{.workers = 1})));
  EXPECT_FALSE(EtcdOf(world).objects.contains("/api/v1/nodes/worker-2"));
}

TEST_F(Shrinking, AnOperatorWhoWakesDoesNotCleanAHostThatHasJoinedAgain) {
  const World before = world;
  for (size_t pause = 0; pause < 20; ++pause) {
    world = before;
    size_t requests = 0;
    bool cleaning = false;
    bool slept = false;
    alice.meanwhile = [&](const model::Step& step) { cleaning = step.action == Action::kReset; };
    alice.before_request = [&](const std::string&) -> std::optional<Kind> {
      if (!cleaning || requests++ != pause) return std::nullopt;
      slept = true;
      for (const ClusterFile& edit : {ClusterFile{.workers = 1}, file})
        EXPECT_TRUE(Succeeds(Operator{world, "bob"}.Apply(edit)));
      return std::nullopt;
    };
    EXPECT_NE(alice.Apply(ClusterFile{.workers = 1}).ok(), slept);
    if (!slept) return;
    ASSERT_TRUE(IsAllThereIs(world, file)) << pause;
  }
  FAIL() << "the step never ended";
}

TEST_F(Shrinking, NoPlanRestsOnReportsFromBeforeAndAfterIt) {
  bool slept = false;
  alice.before_request = [&](const std::string& host) -> std::optional<Kind> {
    if (host == "cp-2" && !std::exchange(slept, true)) {
      EXPECT_TRUE(Succeeds(Operator{world, "bob"}.Apply(WithoutTheFirst(file))));
    }
    return std::nullopt;
  };
  AddGivenHosts(world, WithoutTheFirst(file));
  const Strings planned = StepsOf(alice.Plan(file));
  EXPECT_EQ(planned, StepsOf(Operator{world}.Plan(file)));
  EXPECT_THAT(planned, ::testing::Contains("cp-1/install/kubelet: it is not installed"));
}

TEST_F(Shrinking, SomeoneElsesCordonIsNotLifted) {
  NodeOf("worker-2").Member("spec").Set("unschedulable", true);
  AddGuardedPod(world, "worker-2");
  alice.while_waiting = [&] { world.Advance(5s); };
  EXPECT_FALSE(alice.Apply(ClusterFile{.workers = 1}).ok());
  EXPECT_THAT(StepsOf(alice.Apply(file)), IsEmpty());
  EXPECT_TRUE(NodeOf("worker-2")["spec"]["unschedulable"].flag());
}

TEST_F(Shrinking, ADeadWorkerGoesWithAWarning) {
  AddGuardedPod(world, "worker-2");
  world.PowerOff(world["worker-2"]);
  world.Settle();
  file.workers = 1;
  const Report report = alice.Apply(file);
  EXPECT_THAT(
      report.plan.warnings,
      ElementsAre(HasSubstr(kNoBackups), HasSubstr("worker-2: it has left the file and cannot be cleaned")));
  world.hosts.erase("worker-2");
  ExpectDone(report, file);
}

TEST_F(Shrinking, AMachineThatIsOffIsDeletedWithoutBeingStarted) {
  file.made = true;
  world = Serving(file);
  world.PowerOff(world["cp-3"]);
  file.control = 1;
  const Report report = alice.Apply(file);
  EXPECT_THAT(StepsOf(report, Action::kStartMachine), IsEmpty());
  ExpectDone(report, file);
}

TEST_F(Shrinking, TheFirstMemberIsExchangedAliveDeadOrWiped) {
  const spec::Spec edited = WithoutTheFirst(file);
  for (const std::string fate : {"alive", "dead", "wiped"}) {
    SCOPED_TRACE(fate);
    world = Serving(file);
    EtcdOf(world).leader = MemberOn(world["cp-1"]);
    if (fate == "dead") world.PowerOff(world["cp-1"]);
    if (fate == "wiped") world.Wipe(world["cp-1"]);
    world.Settle();
    AddGivenHosts(world, edited);
    const Report report = alice.Apply(edited);
    if (fate == "dead") world.hosts.erase("cp-1");
    ExpectDone(report, edited);
  }
}

TEST_F(Shrinking, ALeavingMemberWhoseRestartWasCutShortCountsForTheQuorum) {
  file = {.control = 1, .workers = 0, .etcd = 3};
  world = RunningCluster(file);
  Host& leaver = world["etcd-3"];
  alice.meanwhile = [&](const model::Step& step) {
    if (step.id == "etcd-3/restart/etcd") leaver.power_cut_at = leaver.operations + 2;
  };
  ASSERT_FALSE(alice.Apply(file.With(kEtcdFlag)).ok());
  world.Settle();
  ASSERT_THAT(StepsOf(alice.Plan(file.With(kEtcdFlag))), ::testing::Contains(HasSubstr("was cut short")));
  std::string text = file.With("etcd: {quotaBackendBytes: 5Gi}").Text();
  const std::string third = "etcd-3, address: " + leaver.address.ToString();
  const spec::Spec exchanged =
      SpecOf(text.replace(text.find(third), third.size(), "etcd-4, address: 10.0.9.4"));
  AddGivenHosts(world, exchanged);
  ExpectDone(alice.Apply(exchanged), exchanged);
}

TEST_F(Shrinking, ASilentLeaverThatMayHaveTheLastApiServerIsWarnedOf) {
  const auto warning = ::testing::Contains(HasSubstr("cp-1: it does not answer, and no other API server"));
  const spec::Spec edited = WithoutTheFirst(file);
  AddGivenHosts(world, edited);
  world["cp-1"].reachable = false;
  EXPECT_THAT(alice.Plan(edited).plan.warnings, Not(warning));
  world["cp-1"].reachable = true;
  file.control = 1;
  ASSERT_FALSE(KilledBefore("cp-2/leave-etcd", world).Apply(file).ok());
  world["cp-1"].reachable = false;
  EXPECT_THAT(alice.Plan(edited).plan.warnings, warning);
}

TEST_F(Shrinking, ADeadLeaverCountsAgainstARebootUntilItsMemberIsRemoved) {
  file.control = 1;
  ASSERT_FALSE(KilledBefore("cp-2/leave-etcd", world).Apply(file).ok());
  world.history.must_serve = false;
  world.PowerOff(world["cp-2"]);
  world.Settle();
  EXPECT_THAT(alice.Reboot(file, "cp-1").errors, HasSubstr("because cp-2 does not answer"));
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  const Report report = alice.Reboot(file, "cp-1");
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(StepsOf(report, Action::kReboot),
              ElementsAre("cp-1/reboot: it was asked for; the API will be down meanwhile"));
}

TEST_F(Shrinking, AMachineThatIsAnotherClustersNowIsNotTouched) {
  const Host other = RunningCluster({.control = 1, .workers = 2, .name = "other"})["worker-2"];
  world.Wipe(world["worker-2"]);
  world["worker-2"].disk = other.disk;
  world.Settle();
  file.workers = 1;
  const Report report = alice.Apply(file);
  EXPECT_THAT(report.plan.warnings,
              ElementsAre(HasSubstr(kNoBackups), HasSubstr("belongs to another cluster, other")));
  for (const Request& request : report.requests)
    EXPECT_FALSE(request.host == "worker-2" && !request.step.empty());
  world.hosts.erase("worker-2");
  ExpectDone(report, file);
}

TEST_F(Shrinking, WhatWouldEndangerTheClusterIsRefused) {
  EXPECT_THAT(RefusalOf(WithoutTheFirst(file, "10.0.1.1")), HasSubstr("cp-4 has its address"));
  const ClusterFile one{.control = 1};
  world.history.must_serve = false;
  world["cp-2"].reachable = world["cp-3"].reachable = false;
  EXPECT_THAT(RefusalOf(one), HasSubstr("a change takes 2 of the 3 hosts that hold the record"));
  world["cp-2"].reachable = world["cp-3"].reachable = true;
  for (const char* name : {"cp-2", "cp-3"}) world.Stop(world[name], model::kEtcd);
  EXPECT_THAT(RefusalOf(one), HasSubstr("cp-2: it cannot be removed: etcd has no quorum"));
}

TEST_F(Shrinking, AFounderStaysUntilTheClusterIsFounded) {
  world = EmptyHostsFor(file);
  world["cp-2"].broken["etcd"] = world["cp-3"].broken["etcd"] = "out of order";
  ASSERT_FALSE(alice.Apply(file).ok());
  EXPECT_THAT(RefusalOf(ClusterFile{.control = 1}), HasSubstr("it is one of etcd's first members"));
}

TEST_F(Shrinking, ComparingTwoFilesShowsIt) {
  const model::Observed before = plan::AsIfApplied(Must(observe::DesireOffline(file, {}, {})), false);
  const Report report{
      .plan = plan::MakePlan(Must(observe::DesireOffline(ClusterFile{.control = 1}, before, {})), before)};
  EXPECT_EQ(report.plan.impact(), Impact::kDelete);
  for (const Action action : {Action::kDrain, Action::kLeaveEtcd, Action::kReset, Action::kForget})
    EXPECT_EQ(StepsOf(report, action).size(), 2);
}

TEST_F(Replacing, AnyHostIsRebuiltAndNoOtherIsTouched) {
  for (const bool made : {false, true}) {
    for (const std::string name : {"cp-1", "worker-1"}) {
      SCOPED_TRACE(name);
      file.made = made;
      world = Serving(file);
      EtcdOf(world).leader = MemberOn(world["cp-1"]);
      AddPod(world, "web", name);
      const std::string identity = world[name].disk.Text("/var/lib/slipway/identity.key");
      alice.meanwhile = [&](const model::Step& step) {
        if (step.action != Action::kJoinEtcd) return;
        EXPECT_TRUE(world["cp-2"].disk.Has("/var/lib/slipway/permit.json"));
      };
      ++alice.order_seed;
      const Report report = alice.Replace(file, name);
      ExpectDone(report, file);
      EXPECT_EQ(report.plan.impact(), Impact::kReplace);
      for (const model::Step& step : report.plan.steps) EXPECT_EQ(step.host.value_or(name), name);
      EXPECT_NE(world[name].disk.Text("/var/lib/slipway/identity.key"), identity);
      EXPECT_FALSE(EtcdOf(world).objects.contains(PodPath("web")));
    }
  }
}

TEST_F(Replacing, TheFirstMemberIsRebuiltDeadOrWiped) {
  world.Wipe(world["cp-1"]);
  ExpectDone(alice.Replace(file, "cp-1"), file);

  file.made = true;
  world = Serving(file);
  world.PowerOff(world["cp-1"]);
  const Report report = alice.Replace(file, "cp-1");
  EXPECT_THAT(StepsOf(report, Action::kStartMachine), IsEmpty());
  ExpectDone(report, file);
}

TEST_F(Replacing, AHostThatLosesPowerWhileItIsCleanedStartsNothingWithoutItsData) {
  const World before = world;
  int halfway = 0;
  for (int operation = 0; halfway < 2 && operation < 60; operation += 4) {
    world = before;
    world.history.must_serve = false;
    Host& host = world["cp-1"];
    alice.meanwhile = [&](const model::Step& step) {
      if (step.action == Action::kReset) host.power_cut_at = host.operations + operation;
    };
    ASSERT_FALSE(alice.Replace(file, "cp-1").ok());
    world.Settle();
    if (host.disk.Has("/var/lib/etcd/member")) continue;
    ++halfway;
    for (const auto& [name, unit] : host.units) EXPECT_FALSE(unit.wanted) << name;
  }
  EXPECT_EQ(halfway, 2);
}

TEST_F(Replacing, NoOtherHostIsRebootedWhileTheRebuiltOnesApiServerHasNeverWorked) {
  const ClusterFile bad =
      file.With(fmt::format("apiServer: {{extraArgs: {{event-ttl: {}}}}}", kCrashingValue));
  ASSERT_FALSE(alice.Replace(bad, "cp-2").ok());
  EXPECT_THAT(alice.Reboot(file, "cp-3").errors, HasSubstr("cp-2 was disrupted earlier"));
  ExpectDone(alice.Apply(file), file);
}

TEST_F(Replacing, EditsForOtherHostsWaitForAnApply) {
  file = file.With(kApiFlag);
  const Report report = alice.Replace(file, "cp-2");
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(alice.Apply(file).stopped, ElementsAre("cp-1/kube-apiserver", "cp-3/kube-apiserver"));
  EXPECT_TRUE(IsAllThereIs(world, file));
}

TEST_F(Replacing, WhatCannotBeSparedOrReachedIsRefused) {
  EXPECT_THAT(RefusalToReplace(ClusterFile{.workers = 1}, "cp-1"), HasSubstr("also removes worker-2"));
  EXPECT_THAT(alice.Replace(file, "cp-9").errors, HasSubstr("has no host named 'cp-9'"));
  world.Stop(world["cp-3"], model::kEtcd);
  EXPECT_THAT(RefusalToReplace(file, "cp-1"), HasSubstr("the one on cp-3 is not seen to vote"));
  world["cp-3"].reachable = false;
  EXPECT_THAT(RefusalToReplace(file, "cp-1"), HasSubstr("a change takes 2 of the 3"));
  EXPECT_THAT(RefusalToReplace(file, "cp-3"), HasSubstr("this provider makes no machines"));
  file = {.control = 1, .workers = 1};
  world = Serving(file);
  EXPECT_THAT(RefusalToReplace(file, "cp-1"), HasSubstr("the only control-plane host"));
}

TEST_F(Replacing, NoHostGoesOutWhileAnotherKnowsOnlyItsServer) {
  struct Growth {
    ClusterFile from, to;
    std::string cut_before, host, complaint;
  };
  for (const Growth& growth : {Growth{{.control = 1, .workers = 1, .etcd = 3},
                                      {.workers = 1, .etcd = 3},
                                      "worker-1/update/slipway-proxy",
                                      "cp-1",
                                      "worker-1 knows no other API server"},
                               Growth{{.control = 1, .workers = 0, .etcd = 1},
                                      {.control = 1, .workers = 0, .etcd = 3},
                                      "cp-1/restart/kube-apiserver",
                                      "etcd-1",
                                      "cp-1 knows no other etcd member"}}) {
    world = RunningCluster(growth.from);
    AddGivenHosts(world, growth.to);
    ASSERT_FALSE(KilledBefore(growth.cut_before, world).Apply(growth.to).ok());
    world.Settle();
    EXPECT_THAT(RefusalToReplace(growth.to, growth.host), HasSubstr(growth.complaint));
    EXPECT_THAT(alice.Reboot(growth.to, growth.host).errors, HasSubstr(growth.complaint));
    ASSERT_TRUE(Succeeds(alice.Apply(growth.to)));
    EXPECT_TRUE(Succeeds(alice.Reboot(growth.to, growth.host)));
  }
}

using Command = std::function<Report(const Operator&)>;

// Strikes `command` at one of every `stride` requests that matter, or at each with SLIPWAY_LONG_TESTS. After
// each, `next` must finish the job.
void Interrupt(const World& before, const Command& command, Kind kind, int stride, const Command& next,
               const ClusterFile& file) {
  World rehearsal = before;
  const std::vector<Request> requests = command(Operator{rehearsal}).requests;
  int points = 0;
  for (size_t n = 0; n < requests.size() && !::testing::Test::HasFailure(); ++n) {
    const Request& request = requests[n];
    const bool matters = kind == Kind::kKillDuring ? request.waited : request.changed;
    if (!matters || (!Exhaustive() && points++ % stride != 0)) continue;
    SCOPED_TRACE(fmt::format("fault {} at request {}: {} to {} in {}", static_cast<int>(kind), n,
                             request.method, request.host, request.step));
    World world = before;
    std::ignore = command(Operator{.world = world, .fault = Fault{kind, n}});
    ASSERT_TRUE(Succeeds(next(Operator{world, "bob"})));
    ASSERT_TRUE(IsAllThereIs(world, file));
  }
}

Command Applying(const ClusterFile& file) {
  return [file](const Operator& person) { return person.Apply(file); };
}

Command ReplacingTheFirst(const ClusterFile& file) {
  return [file](const Operator& person) { return person.Replace(file, "cp-1"); };
}

World LedBy(const std::string& host, const ClusterFile& file) {
  World world = Serving(file);
  EtcdOf(world).leader = MemberOn(world[host]);
  return world;
}

TEST(AKill, AnywhereInShrinkingIsFinishedByTheNextApply) {
  const ClusterFile one{.control = 1, .workers = 0};
  const World three = LedBy("cp-3", {.workers = 0});
  Interrupt(three, Applying(one), Kind::kKillAfter, 11, Applying(one), one);
  Interrupt(three, Applying(one), Kind::kKillDuring, 5, Applying(one), one);
  Interrupt(three, Applying(one), Kind::kLoseReply, 31, Applying(one), one);
}

TEST(AKill, AnywhereInDeletingMachinesIsFinishedByTheNextApply) {
  const ClusterFile one{.control = 1, .workers = 0, .made = true};
  Interrupt(LedBy("cp-2", {.made = true}), Applying(one), Kind::kKillAfter, 41, Applying(one), one);
}

TEST(AKill, AnywhereInShrinkingIsUndoneByTheOldFile) {
  const ClusterFile three{.workers = 0};
  Interrupt(LedBy("cp-3", three), Applying({.control = 1, .workers = 0}), Kind::kKillAfter, 19,
            Applying(three), three);
}

TEST(AKill, AnywhereInReplacingIsFinishedByTheNextApply) {
  const ClusterFile given{.workers = 0};
  const ClusterFile made{.workers = 0, .made = true};
  Interrupt(LedBy("cp-1", given), ReplacingTheFirst(given), Kind::kKillAfter, 13, Applying(given), given);
  Interrupt(LedBy("cp-1", made), ReplacingTheFirst(made), Kind::kLoseReply, 53, Applying(made), made);
}

TEST(AKill, AnywhereInReplacingIsFinishedByReplacingAgain) {
  const ClusterFile made{.workers = 0, .made = true};
  Interrupt(LedBy("cp-1", made), ReplacingTheFirst(made), Kind::kKillAfter, 31, ReplacingTheFirst(made),
            made);
}

}  // namespace
}  // namespace slipway::sim
