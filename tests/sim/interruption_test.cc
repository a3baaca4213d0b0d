// Stop it anywhere: after a kill, a lost reply or a power cut, the next apply finishes the job.
// The points are sampled, for speed. With SLIPWAY_LONG_TESTS=1 every fault strikes at every point.
#include "base/files.h"
#include "sim/addon_story.h"

namespace slipway::sim {
namespace {

using Kind = Fault::Kind;

bool Exhaustive() { return EnvironmentVariable("SLIPWAY_LONG_TESTS").has_value(); }

// Applying `file` to `before`.
struct Job {
  World before;
  ClusterFile file;
  // Of a run that nothing disturbs.
  World after = before;
  std::vector<Request> requests = Operator{after}.Apply(file).requests;

  void ExpectFinishedByTheNextApply(World& world) const {
    ASSERT_TRUE(Succeeds(Operator{world, "bob"}.Apply(file)));
    ASSERT_TRUE(IsWhole(world, file));
    EXPECT_EQ(EtcdOf(world).objects.contains(kUsersSecret), !before.etcds.empty());
  }
};

Job Creation(const ClusterFile& file) { return {EmptyHostsFor(file), file}; }
Job Edit(const std::string& settings) { return {RunningCluster({}), ClusterFile().With(settings)}; }

Job Rejoin() {
  World world = RunningCluster({});
  world.Wipe(world["cp-1"]);
  world.Settle();
  return {world, {}};
}

Job Growth() {
  const ClusterFile grown{.workers = 0};
  World world = RunningCluster({.control = 1, .workers = 0});
  AddGivenHosts(world, grown);
  return {world, grown};
}

// A kill before a request, or after one that changed nothing, leaves the world as the previous point does.
bool IsDistinct(Kind kind, const Request& request) {
  if (kind == Kind::kKillDuring) return request.waited;
  return kind == Kind::kLoseReply || (kind != Kind::kKillBefore && request.changed);
}

// As a stride: the first distinct point of each step.
constexpr int kOncePerStep = 0;

std::vector<size_t> PointsOf(const std::vector<Request>& requests, Kind kind, int stride) {
  std::vector<size_t> points;
  int distinct = 0;
  for (size_t n = 0; n < requests.size(); ++n) {
    const bool new_step = points.empty() || requests[points.back()].step != requests[n].step;
    if (Exhaustive() ||
        (IsDistinct(kind, requests[n]) && (stride == kOncePerStep ? new_step : distinct++ % stride == 0))) {
      points.push_back(n);
    }
  }
  return points;
}

// Strikes at one of every `stride` distinct points.
void Interrupt(const Job& job, Kind kind, int stride) {
  const std::vector<size_t> points = PointsOf(job.requests, kind, stride);
  for (const size_t n : points) {
    if (::testing::Test::HasFailure()) return;
    const Request& request = job.requests[n];
    SCOPED_TRACE(fmt::format("fault {} at request {}: {} to {} in {}", static_cast<int>(kind), n,
                             request.method, request.host, request.step));
    World world = job.before;
    const Report struck = Operator{.world = world, .fault = Fault{kind, n}}.Apply(job.file);
    ASSERT_GE(struck.requests.size(), n);
    job.ExpectFinishedByTheNextApply(world);
  }
  ::testing::Test::RecordProperty(fmt::format("points_of_fault_{}", static_cast<int>(kind)),
                                  std::to_string(points.size()));
}

void Kill(const Job& job, int stride) {
  for (const Kind kind : {Kind::kKillBefore, Kind::kKillDuring, Kind::kKillAfter})
    Interrupt(job, kind, stride);
}

// The host loses power instead of its nth change to a file or a service.
void CutPower(const Job& job, const std::string& host, int stride) {
  const Host& undisturbed = job.after.hosts.at(host);
  int points = 0;
  for (int n = job.before.hosts.at(host).operations;
       n < undisturbed.operations && !::testing::Test::HasFailure(); n += Exhaustive() ? 1 : stride) {
    SCOPED_TRACE(fmt::format("power cut at operation {}", n));
    World world = job.before;
    world[host].power_cut_at = n;
    std::ignore = Operator{world}.Apply(job.file);
    world.Settle();
    ASSERT_NE(world[host].boots, undisturbed.boots);
    job.ExpectFinishedByTheNextApply(world);
    ++points;
  }
  ::testing::Test::RecordProperty("points_of_power_cut", points);
}

// The same for the agent alone, so the services run on with what they have read.
void KillAgent(const Job& job, const std::string& host) {
  ASSERT_LT(job.before.hosts.at(host).operations, job.after.hosts.at(host).operations);
  for (int n = job.before.hosts.at(host).operations;
       n < job.after.hosts.at(host).operations && !::testing::Test::HasFailure(); ++n) {
    SCOPED_TRACE(fmt::format("the agent dies at operation {}", n));
    World world = job.before;
    world[host].agent_dies_at = n;
    std::ignore = Operator{world}.Apply(job.file);
    world.Settle();
    ASSERT_GT(world[host].operations, n);
    job.ExpectFinishedByTheNextApply(world);
  }
}

ClusterFile OneHost() { return {.control = 1, .workers = 0}; }

TEST(AKill, AnywhereInCreatingOneHostIsFinishedByTheNextApply) { Kill(Creation(OneHost()), 5); }
TEST(AKill, AtEveryStepOfCreatingFiveHostsIsFinishedByTheNextApply) {
  const Job job = Creation({});
  Interrupt(job, Kind::kKillBefore, kOncePerStep);
  Interrupt(job, Kind::kKillDuring, 11);
  Interrupt(job, Kind::kKillAfter, kOncePerStep);
}
TEST(AKill, AnywhereInCreatingMadeMachinesIsFinishedByTheNextApply) {
  Kill(Creation({.control = 1, .workers = 1, .etcd = 1, .made = true}), 17);
}
TEST(AKill, AnywhereInRollingAnApiFlagIsFinishedByTheNextApply) { Kill(Edit(kApiFlag), 5); }
TEST(AKill, AnywhereInRollingAnEtcdFlagIsFinishedByTheNextApply) { Kill(Edit(kEtcdFlag), 4); }
TEST(AKill, AnywhereInARejoinIsFinishedByTheNextApply) { Kill(Rejoin(), 7); }
TEST(AKill, AnywhereInGrowingIsFinishedByTheNextApply) { Kill(Growth(), 29); }

TEST(AKill, OfTheAgentAnywhereInRollingAnApiFlagIsFinishedByTheNextApply) {
  KillAgent(Edit(kApiFlag), "cp-2");
}

TEST(AKill, WhileTheFirstMembersStartDoesNotKeepAnEditFromRestartingThem) {
  World world = EmptyHostsFor({});
  ASSERT_FALSE((Operator{.world = world, .fault = Fault{Kind::kKillBefore, 0, Action::kAwait}}
                    .Apply(ClusterFile())
                    .ok()));
  world.Settle();
  Job{World(), ClusterFile().With(kEtcdFlag), World(), {}}.ExpectFinishedByTheNextApply(world);
}

Strings ObjectPaths(World& world) {
  Strings paths;
  for (const auto& [path, object] : EtcdOf(world).objects) {
    if (path.find("sh.helm.release") == std::string::npos)
      paths.push_back(path + object["data"]["text"].text());
  }
  return paths;
}

// Whichever of the two files is applied next, the cluster gets just what that gives.
void InterruptAddon(const std::string& from, const std::string& to) {
  const ClusterFile first = SmallCluster().With("addons: " + from);
  const Job job{RunningCluster(first), SmallCluster().With("addons: " + to)};
  World forward = job.after;
  World back = job.after;
  ASSERT_TRUE(Succeeds(Operator{back}.Apply(first)));
  for (const Kind kind : {Kind::kKillDuring, Kind::kKillAfter, Kind::kLoseReply}) {
    for (const size_t n : PointsOf(job.requests, kind, kind == Kind::kLoseReply ? 11 : 2)) {
      SCOPED_TRACE(
          fmt::format("fault {} at request {}, in {}", static_cast<int>(kind), n, job.requests[n].step));
      World world = job.before;
      std::ignore = Operator{.world = world, .fault = Fault{kind, n}}.Apply(job.file);
      World regretted = world;
      job.ExpectFinishedByTheNextApply(world);
      ASSERT_EQ(ObjectPaths(world), ObjectPaths(forward));
      ASSERT_TRUE(Succeeds(Operator{regretted}.Apply(first)));
      ASSERT_TRUE(IsWhole(regretted, first));
      ASSERT_THAT(ObjectPaths(regretted), ::testing::IsSubsetOf(ObjectPaths(back)));
      ASSERT_EQ(EtcdOf(regretted).objects.contains(kPage), EtcdOf(back).objects.contains(kPage));
    }
  }
}

TEST(AKill, AnywhereInInstallingAnAddonLeavesBothWaysOpen) { InterruptAddon("{}", Web("one")); }
TEST(AKill, AnywhereInChangingAnAddonLeavesBothWaysOpen) { InterruptAddon(Web("one"), Web("two")); }
TEST(AKill, AnywhereInRemovingAnAddonLeavesBothWaysOpen) { InterruptAddon(Web("one"), "{}"); }
TEST(AKill, AnywhereInPurgingAnAddonLeavesBothWaysOpen) { InterruptAddon(Web("one"), kPurge); }

TEST(ALostReply, AnywhereInCreationIsFinishedByTheNextApply) {
  Interrupt(Creation({}), Kind::kLoseReply, 41);
}
TEST(ALostReply, AnywhereInRollingAFlagIsFinishedByTheNextApply) {
  Interrupt(Edit(kEtcdFlag), Kind::kLoseReply, 23);
}
TEST(ALostReply, AnywhereInARejoinIsFinishedByTheNextApply) { Interrupt(Rejoin(), Kind::kLoseReply, 23); }

TEST(APowerCut, AnywhereInCreatingOneHostIsFinishedByTheNextApply) {
  CutPower(Creation(OneHost()), "cp-1", 13);
}
TEST(APowerCut, AnywhereInCreatingFiveHostsIsFinishedByTheNextApply) { CutPower(Creation({}), "cp-2", 47); }
TEST(APowerCut, AnywhereInRollingAFlagIsFinishedByTheNextApply) { CutPower(Edit(kEtcdFlag), "cp-2", 6); }
TEST(APowerCut, AnywhereInARejoinIsFinishedByTheNextApply) { CutPower(Rejoin(), "cp-1", 47); }

}  // namespace
}  // namespace slipway::sim
