// Reboots, and what the hosts do by themselves besides renewing.
#include "model/paths.h"
#include "sim/backup_story.h"

namespace slipway::sim {
namespace {

using ::testing::UnorderedElementsAre;

Report RebootAll(const Operator& person, const spec::Spec& spec) {
  return person.Chore(spec, [](const model::Desired& desired, const model::Observed& observed) {
    std::set<std::string> hosts;
    for (const auto& entry : desired.hosts) hosts.insert(entry.first);
    return plan::MakeRebootPlan(desired, observed, hosts, false);
  });
}

size_t CountCordoned(const World& world) {
  return std::ranges::count_if(
      world.Etcd().objects, [](const auto& entry) { return entry.second["spec"]["unschedulable"].flag(); });
}

class Upkeep : public BackupStory {
 protected:
  // Gives the most nodes that were cordoned at once.
  size_t LetHostsWork(int rounds) {
    size_t most = 0;
    for (int round = 0; round < rounds; ++round) {
      for (const auto& [name, host] : world.hosts) {
        if (host.on) complaints[name] = testing::MessageOf(RunUpkeep(world, name));
        most = std::max(most, CountCordoned(world));
      }
      for (int second = 0; second < 5; ++second) world.Advance(1s);
    }
    return most;
  }

  void AskForReboots() {
    for (auto& [name, host] : world.hosts) host.disk.Write(std::string(model::kRebootRequiredFile), "");
  }

  std::map<std::string, std::string> complaints;  // Each host's last.
};

TEST_F(Upkeep, NoVoterIsRebootedIfAnotherFailsAsTheLockIsRenewed) {
  world = RunningCluster(file);
  const World before = world;
  for (int operation = 0; operation < 8; ++operation) {
    world = before;
    alice.meanwhile = [&](const model::Step& step) {
      if (step.action == Action::kReboot) world["cp-2"].power_cut_at = world["cp-2"].operations + operation;
    };
    std::ignore = alice.Reboot(file, "cp-3");
    ASSERT_THAT(world.history.violations, IsEmpty()) << operation;
  }
}

TEST_F(Upkeep, RebootGoesThroughEveryHostOnceEvenIfItIsKilled) {
  Create();
  world.history.must_serve = true;
  KillAtEachPoint(
      world, 5, [&](const Operator& person) { return RebootAll(person, file); },
      [&](World& struck) {
        ASSERT_TRUE(Succeeds(RebootAll({struck, "bob"}, file)));
        EXPECT_TRUE(IsWhole(struck, file));
        EXPECT_EQ(CountCordoned(struck), 0);
        EXPECT_THAT(struck.history.reboots,
                    UnorderedElementsAre("cp-1", "cp-2", "cp-3", "worker-1", "worker-2"));
      });
}

TEST_F(Upkeep, ARebootWhoseOrderWasNeverGivenIsOrderedAgain) {
  Create("os: {updates: {reboot: true}}", "interval: 0s");
  const auto leave_mark = [&](const char* host) {
    world[host].disk.Write(std::string(model::kRebootingFile), "");
  };
  alice.meanwhile = [&](const model::Step& step) {
    if (step.action == Action::kReboot && step.host == "cp-2") leave_mark("cp-2");
  };
  ASSERT_TRUE(Succeeds(RebootAll(alice, file.With("os: {updates: {reboot: true}}"))));
  EXPECT_EQ(world.history.reboots.size(), 5);

  // The same for a host that reboots by itself: its renewer dies at each point in turn.
  for (int operation = 0; operation < 8; ++operation) {
    World struck = world;
    Host& host = struck["worker-1"];
    host.disk.Write(std::string(model::kRebootRequiredFile), "");
    host.agent_dies_at = host.operations + operation;
    for (int round = 0; round < 4 && host.on; ++round) std::ignore = RunUpkeep(struck, "worker-1");
    EXPECT_EQ(struck.history.reboots.size(), 6) << operation;
  }
}

TEST_F(Upkeep, AnOperatorWhoWakesAfterAnotherHasAppliedRebootsNothing) {
  Create();
  const World before = world;
  size_t requests = 0;
  std::string step;
  alice.meanwhile = [&](const model::Step& started) { step = started.id; };
  // She sleeps before each request in turn, until the one that has the host reboot.
  for (size_t pause = 0; pause < 20; ++pause) {
    world = before;
    requests = 0;
    step.clear();
    bool ordered = false;
    alice.before_request = [&](const std::string&) -> std::optional<Fault::Kind> {
      if (step != "worker-1/reboot" || requests++ != pause) return std::nullopt;
      ordered = Contains(world.history.reboots, "worker-1");
      if (!ordered) {
        EXPECT_TRUE(Succeeds(Operator{world, "bob"}.Apply(file)));
      }
      return std::nullopt;
    };
    const Report report = RebootAll(alice, file);
    if (ordered) return;
    EXPECT_THAT(report.errors, HasSubstr("plan again")) << pause;
    ASSERT_FALSE(Contains(world.history.reboots, "worker-1")) << pause;
  }
  FAIL() << "the order was never reached";
}

TEST_F(Upkeep, HostsThatWantARebootTakeTurns) {
  Create("os: {updates: {reboot: true}}", "interval: 0s");
  world.history.must_serve = true;
  AskForReboots();
  EXPECT_EQ(LetHostsWork(40), 1) << ::testing::PrintToString(complaints);
  EXPECT_THAT(world.history.reboots, UnorderedElementsAre("cp-1", "cp-2", "cp-3", "worker-1", "worker-2"));
  EXPECT_EQ(CountCordoned(world), 0);
  EXPECT_TRUE(IsWhole(world, file.With("os: {updates: {reboot: true}}")));
}

TEST_F(Upkeep, NoHostRebootsOutsideTheWindowOrAtTheCostOfTheQuorum) {
  // The world begins at 08:00.
  Create("os: {updates: {reboot: true, window: 09:00-10:00}}", "interval: 0s");
  AskForReboots();
  EXPECT_EQ(LetHostsWork(3), 0);
  world.PowerOff(world["cp-3"]);
  world.Advance(1h);
  LetHostsWork(10);
  EXPECT_THAT(world.history.reboots, ::testing::AllOf(Not(IsEmpty()), ::testing::Each(HasSubstr("worker"))))
      << ::testing::PrintToString(complaints);
}

TEST_F(Upkeep, BackupsKeepToTheirIntervalAndTheirNumber) {
  Create("", "interval: 1h, keep: 2");
  LetHostsWork(2);
  const Strings first = Backups();
  ASSERT_EQ(first.size(), 1);
  for (int hour = 0; hour < 2; ++hour) {
    world.Advance(1h);
    LetHostsWork(1);
    EXPECT_EQ(Backups().size(), 2);
  }
  EXPECT_THAT(Backups(), Not(::testing::Contains(first[0])));

  const Strings kept = Backups();
  for (const char* name : {"cp-2", "cp-3"}) world.PowerOff(world[name]);
  world.Advance(1h);
  EXPECT_THAT(testing::MessageOf(RunUpkeep(world, "cp-1")), HasSubstr("no etcd member gives a snapshot"));
  EXPECT_EQ(Backups(), kept);
}

TEST_F(Upkeep, AMemberDefragmentsOnlyWhenThatIsWorthwhileAndTheOthersServe) {
  Create("", "interval: 0s");
  std::vector<EtcdMember>& members = world.Etcd().members;
  members[0].unused_bytes = members[1].unused_bytes = 500 << 20;
  members[2].unused_bytes = 50 << 20;
  world.Stop(world["cp-3"], model::kEtcd);
  LetHostsWork(1);
  EXPECT_EQ(members[0].unused_bytes + members[1].unused_bytes, 1000 << 20);
  ASSERT_OK(world.Start(world["cp-3"], model::kEtcd));
  LetHostsWork(3);
  EXPECT_EQ(members[0].unused_bytes + members[1].unused_bytes, 0);
  EXPECT_EQ(members[2].unused_bytes, 50 << 20);
  EXPECT_TRUE(IsWhole(world, file));
}

}  // namespace
}  // namespace slipway::sim
