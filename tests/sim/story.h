// What the tests of the simulated world share.
#pragma once

#include <gmock/gmock.h>

#include "base/text.h"
#include "sim/cluster_file.h"
#include "sim/invariants.h"
#include "sim/operator.h"
#include "support/testing.h"

namespace slipway::sim {

using model::Action;
using model::Impact;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using Strings = std::vector<std::string>;

inline constexpr const char* kUsersSecret = "/api/v1/namespaces/default/secrets/precious";
inline constexpr const char* kApiFlag = "apiServer: {extraArgs: {event-ttl: 2h}}";
inline constexpr const char* kEtcdFlag = "etcd: {quotaBackendBytes: 4Gi}";
// The first warning of every plan whose file names no backup key.
inline constexpr const char* kNoBackups = "there are no backups";

inline ::testing::AssertionResult Succeeds(const Report& report) {
  return report.ok() ? ::testing::AssertionSuccess() : ::testing::AssertionFailure() << report.errors;
}

// "cp-1/restart/etcd: why" for each step, or only for those with the action.
inline Strings StepsOf(const Report& report, std::optional<Action> action = {}) {
  Strings steps;
  for (const model::Step& step : report.plan.steps) {
    if (!action || step.action == *action) steps.push_back(step.id + ": " + step.reason);
  }
  return steps;
}

// The cluster is healthy, no invariant was broken on the way, and nothing is left to plan.
inline ::testing::AssertionResult IsWhole(World& world, const spec::Spec& spec) {
  const Report next = Operator{world}.Plan(spec);
  const std::string wrong = Join(Ailments(world), "\n") + Join(world.history.violations, "\n") +
                            Join(StepsOf(next), "\n") + next.errors;
  return wrong.empty() ? ::testing::AssertionSuccess() : ::testing::AssertionFailure() << wrong;
}

inline EtcdCluster& EtcdOf(World& world) { return world.Etcd(); }

// Every path on every host with its version, so that even rewriting the same bytes shows.
inline Strings FilesOf(const World& world) {
  Strings files;
  for (const auto& [name, host] : world.hosts) {
    for (const auto& [path, entry] : host.disk.entries()) {
      if (!IsWithin(path, "/run")) files.push_back(name + ":" + path + "@" + entry.info.version);
    }
  }
  return files;
}

inline World EmptyHostsFor(const ClusterFile& file) {
  World world;
  AddGivenHosts(world, file);
  return world;
}

// A cluster that has run for a while and holds a user's Secret. Each is created once, and copied.
inline World RunningCluster(const ClusterFile& file) {
  static std::map<std::string, World> created;
  if (created.contains(file.Text())) return created.at(file.Text());
  World world = EmptyHostsFor(file);
  if (const Report report = Operator{world}.Apply(file); !report.ok())
    throw std::runtime_error(report.errors);
  EtcdOf(world).objects[kUsersSecret] = doc::Object();
  world.Settle();
  return created[file.Text()] = world;
}

// Every story ends with no invariant broken.
class Story : public ::testing::Test {
 protected:
  void TearDown() override { EXPECT_THAT(world.history.violations, IsEmpty()); }

  // Expects apply to refuse without touching anything, and gives the reasons.
  std::string RefusalOf(const spec::Spec& spec) {
    const Strings before = FilesOf(world);
    const Report report = alice.Apply(spec);
    EXPECT_EQ(report.plan.impact(), Impact::kForbidden) << Join(StepsOf(report), "\n");
    EXPECT_TRUE(FilesOf(world) == before) << "a refused apply changed files";
    return report.errors;
  }

  ClusterFile file;
  World world;
  Operator alice{world};
};

// A story that begins with three control-plane hosts and two workers.
class ClusterStory : public Story {
 protected:
  void SetUp() override { world = RunningCluster(file); }
};

}  // namespace slipway::sim
