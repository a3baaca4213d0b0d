// Stop it anywhere: after a kill, a lost reply or a power cut, the next apply finishes the job.
// The larger jobs are sampled. With SLIPWAY_LONG_TESTS=1 every fault strikes at every point.
#include "base/files.h"
#include "sim/story.h"

namespace slipway::sim {
namespace {

using Kind = Fault::Kind;

bool Exhaustive() { return EnvironmentVariable("SLIPWAY_LONG_TESTS").has_value(); }

// Applying `file` to `before`.
struct Job {
  World before;
  ClusterFile file;

  void ExpectFinishedByTheNextApply(World& world) const {
    ASSERT_TRUE(Succeeds(Operator{world, "bob"}.Apply(file)));
    ASSERT_TRUE(IsWhole(world, file));
    EXPECT_EQ(EtcdOf(world).objects.contains(kUsersSecret), !before.etcds.empty());
  }

  std::vector<Request> Requests() const {
    World world = before;
    return Operator{world}.Apply(file).requests;
  }
};

Job Creation(const ClusterFile& file) { return {EmptyHostsFor(file), file}; }
Job Edit(const std::string& settings) { return {RunningCluster({}), ClusterFile().With(settings)}; }

Job Rejoin() {
  Job job{RunningCluster({}), {}};
  job.before.Wipe(job.before["cp-1"]);
  job.before.Settle();
  return job;
}

Job Growth() {
  Job job{RunningCluster({.control = 1, .workers = 0}), {.workers = 0}};
  AddGivenHosts(job.before, job.file);
  return job;
}

// A kill before a request, or after one that changed nothing, leaves the world as the previous point does.
bool IsDistinct(Kind kind, const Request& request) {
  if (kind == Kind::kKillDuring) return request.waited;
  return kind == Kind::kLoseReply || (kind != Kind::kKillBefore && request.changed);
}

// Strikes at one of every `stride` distinct points.
void Interrupt(const Job& job, Kind kind, int stride = 1) {
  const std::vector<Request> requests = job.Requests();
  int distinct = 0;
  int points = 0;
  for (size_t n = 0; n < requests.size() && !::testing::Test::HasFailure(); ++n) {
    if (!Exhaustive() && (!IsDistinct(kind, requests[n]) || distinct++ % stride != 0)) continue;
    SCOPED_TRACE(fmt::format("fault {} at request {}: {} to {} in {}", static_cast<int>(kind), n,
                             requests[n].method, requests[n].host, requests[n].step));
    World world = job.before;
    const Report struck = Operator{.world = world, .fault = Fault{kind, n}}.Apply(job.file);
    ASSERT_GE(struck.requests.size(), n);
    job.ExpectFinishedByTheNextApply(world);
    ++points;
  }
  ::testing::Test::RecordProperty(fmt::format("points_of_fault_{}", static_cast<int>(kind)), points);
}

void Kill(const Job& job, int stride = 1) {
  for (const Kind kind : {Kind::kKillBefore, Kind::kKillDuring, Kind::kKillAfter})
    Interrupt(job, kind, stride);
}

// The host loses power instead of its nth change to a file or a service.
void CutPower(const Job& job, const std::string& host, int stride = 1) {
  World rehearsal = job.before;
  ASSERT_TRUE(Succeeds(Operator{rehearsal}.Apply(job.file)));
  int points = 0;
  for (int n = job.before.hosts.at(host).operations;
       n < rehearsal[host].operations && !::testing::Test::HasFailure(); n += Exhaustive() ? 1 : stride) {
    SCOPED_TRACE(fmt::format("power cut at operation {}", n));
    World world = job.before;
    world[host].power_cut_at = n;
    std::ignore = Operator{world}.Apply(job.file);
    world.Settle();
    ASSERT_NE(world[host].boots, rehearsal[host].boots);
    job.ExpectFinishedByTheNextApply(world);
    ++points;
  }
  ::testing::Test::RecordProperty("points_of_power_cut", points);
}

ClusterFile OneHost() { return {.control = 1, .workers = 0}; }

TEST(AKill, AnywhereInCreatingOneHostIsFinishedByTheNextApply) { Kill(Creation(OneHost())); }
TEST(AKill, AnywhereInCreatingFiveHostsIsFinishedByTheNextApply) { Kill(Creation({})); }
TEST(AKill, AnywhereInCreatingMadeMachinesIsFinishedByTheNextApply) {
  Kill(Creation({.control = 1, .workers = 1, .etcd = 1, .made = true}), 5);
}
TEST(AKill, AnywhereInRollingAnApiFlagIsFinishedByTheNextApply) { Kill(Edit(kApiFlag)); }
TEST(AKill, AnywhereInRollingAnEtcdFlagIsFinishedByTheNextApply) { Kill(Edit(kEtcdFlag)); }
TEST(AKill, AnywhereInARejoinIsFinishedByTheNextApply) { Kill(Rejoin()); }
TEST(AKill, AnywhereInGrowingIsFinishedByTheNextApply) { Kill(Growth(), 3); }

TEST(ALostReply, AnywhereInCreationIsFinishedByTheNextApply) { Interrupt(Creation({}), Kind::kLoseReply, 7); }
TEST(ALostReply, AnywhereInRollingAFlagIsFinishedByTheNextApply) {
  Interrupt(Edit(kEtcdFlag), Kind::kLoseReply, 5);
}
TEST(ALostReply, AnywhereInARejoinIsFinishedByTheNextApply) { Interrupt(Rejoin(), Kind::kLoseReply, 5); }

TEST(APowerCut, AnywhereInCreatingOneHostIsFinishedByTheNextApply) {
  CutPower(Creation(OneHost()), "cp-1", 3);
}
TEST(APowerCut, AnywhereInCreatingFiveHostsIsFinishedByTheNextApply) { CutPower(Creation({}), "cp-2", 11); }
TEST(APowerCut, AnywhereInRollingAFlagIsFinishedByTheNextApply) { CutPower(Edit(kEtcdFlag), "cp-2"); }
TEST(APowerCut, AnywhereInARejoinIsFinishedByTheNextApply) { CutPower(Rejoin(), "cp-1", 11); }

}  // namespace
}  // namespace slipway::sim
