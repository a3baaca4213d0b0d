// Settings that reach beyond a component's own flags: secrets, the user's files and units, and etcd's data.
#include "doc/json.h"
#include "plan/plan.h"
#include "sim/story.h"

namespace slipway::sim {
namespace {

constexpr const char* kLogin =
    "containerd: {credentials: [{host: mirror.example, username: a, password: {env: "
    "SLIPWAY_TEST_PASSWORD}}]}";
constexpr const char* kContainerdConfig = "/etc/slipway/containerd/config.toml";

class Settings : public ClusterStory {
 protected:
  void TearDown() override {
    unsetenv("SLIPWAY_TEST_PASSWORD");
    ClusterStory::TearDown();
  }
  spec::Spec WithPassword(const char* password) {
    setenv("SLIPWAY_TEST_PASSWORD", password, 1);
    return file.With(kLogin);
  }
};

TEST_F(Settings, ASecretsNewValueRollsOutAndIsNeverShown) {
  ASSERT_TRUE(Succeeds(alice.Apply(WithPassword("first-secret"))));
  const spec::Spec changed = WithPassword("second \"secret\"");
  const Report report = alice.Apply(changed);
  ASSERT_TRUE(Succeeds(report));
  EXPECT_THAT(StepsOf(report, Action::kRestart),
              ::testing::Contains("worker-1/restart/containerd: containerd.credentials changed"));
  EXPECT_EQ(report.stopped.size(), 5);
  EXPECT_THAT(world["worker-1"].disk.Text(kContainerdConfig), HasSubstr(R"(password = "second \"secret\"")"));
  EXPECT_THAT(report.shown + doc::ToJson(report.plan.ToValue()), Not(HasSubstr("secret")));
  for (const auto& [path, entry] : world["worker-1"].disk.entries()) {
    EXPECT_THAT(world["worker-1"].disk.Text(path), Not(HasSubstr("first-secret"))) << path;
  }
  EXPECT_TRUE(IsWhole(world, changed));
}

TEST_F(Settings, AnAbsentSecretStopsALivePlan) {
  EXPECT_THAT(
      alice.Plan(file.With(kLogin)).errors,
      HasSubstr(
          "containerd.credentials[0].password needs the variable SLIPWAY_TEST_PASSWORD, which is not set"));
}

TEST_F(Settings, WhatLeavesTheFileLeavesTheHosts) {
  Host& host = world["worker-1"];
  ASSERT_TRUE(Succeeds(alice.Apply(file.With(R"(os:
  files: [{path: /etc/site/motd, content: hello}]
  packages: [nfs-common]
  units: [{name: idle.service, content: "[Service]\nExecStart=/bin/sleep 1d\n"}])"))));
  EXPECT_EQ(host.disk.Text("/etc/site/motd"), "hello");
  const Strings paths{"/etc/site/motd", "/var/lib/dpkg/info/nfs-common", "/etc/systemd/system/idle.service"};
  for (const std::string& path : paths) EXPECT_TRUE(host.disk.entries().contains(path)) << path;

  const Report report = alice.Apply(file);
  ASSERT_TRUE(Succeeds(report));
  EXPECT_THAT(StepsOf(report, Action::kUninstall), ::testing::SizeIs(5));
  for (const std::string& path : paths) EXPECT_FALSE(host.disk.entries().contains(path)) << path;
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Settings, AChangeToTheSystemGoesHostByHost) {
  const model::Plan plan = alice.Plan(file.With("os: {sysctls: {vm.swappiness: 1}}")).plan;
  std::string previous;
  for (const model::Step& step : plan.steps) {
    if (step.target != model::kBase) continue;
    EXPECT_TRUE(previous.empty() || Contains(step.after, previous)) << step.id;
    previous = step.id;
  }
  EXPECT_EQ(previous, "worker-2/update/base");
}

TEST_F(Settings, ANewUnitThatFailsIsRemovedAgainAndGoesNoFurther) {
  for (auto& [name, host] : world.hosts) host.broken["job.service"] = "it exits with 1";
  const Report report = alice.Apply(file.With(
      R"(os: {units: [{name: job.service, content: "[Service]\nType=oneshot\n[Install]\nWantedBy=multi-user.target\n"}]})"));
  EXPECT_THAT(Lines(report.errors), ElementsAre(AllOf(HasSubstr("cp-1"), HasSubstr("it was removed again")),
                                                HasSubstr("did not run")));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Settings, AFileThatTwoComponentsNameRestartsBothAndOutlivesAnUndo) {
  const auto with = [&](std::string_view content, std::string_view flags) {
    return file.With(fmt::format("os: {{files: [{{path: /etc/site/f, content: {}}}]}}\n{}", content, flags));
  };
  constexpr std::string_view kBoth =
      "scheduler: {extraArgs: {vmodule: /etc/site/f}}\ncontrollerManager: {extraArgs: {vmodule: "
      "/etc/site/f}}";
  ASSERT_TRUE(Succeeds(alice.Apply(with("a", ""))));
  EXPECT_FALSE(alice.Apply(with("a", "scheduler: {extraArgs: {vmodule: /etc/site/f, v: crash}}")).ok());
  for (auto& [name, host] : world.hosts) EXPECT_EQ(host.disk.Text("/etc/site/f"), "a") << name;

  ASSERT_TRUE(Succeeds(alice.Apply(with("a", kBoth))));
  EXPECT_THAT(alice.Apply(with("b", kBoth)).stopped,
              ::testing::IsSupersetOf({"cp-3/kube-controller-manager", "cp-3/kube-scheduler"}));
  EXPECT_TRUE(IsWhole(world, with("b", kBoth)));
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_FALSE(world["cp-1"].disk.entries().contains("/etc/site/f"));
}

TEST_F(Settings, AnIssuerChangesOnlyOnceEveryServerAcceptsIt) {
  const auto accounts = [&](std::string_view settings) {
    return file.With(fmt::format("apiServer: {{serviceAccount: {{{}}}}}", settings));
  };
  EXPECT_THAT(RefusalOf(accounts("issuer: 'https://id.example'")), HasSubstr("First apply it under"));
  ASSERT_TRUE(Succeeds(alice.Apply(accounts("acceptedIssuers: 'https://id.example'"))));
  ASSERT_TRUE(Succeeds(alice.Apply(accounts("issuer: 'https://id.example'"))));
  EXPECT_THAT(RefusalOf(file), HasSubstr("running pods hold tokens from https://id.example"));
}

TEST_F(Settings, ADiskIsNotMountedOverDataThatIsInUse) {
  EXPECT_THAT(RefusalOf(file.With("os: {disks: [{device: /dev/sdb, folder: /var/lib/etcd}]}")),
              HasSubstr("would hide the data of etcd. Rebuild the host with `slipway replace cp-1`"));
}

TEST_F(Settings, AMemberKeepsItsFolderUntilItIsRebuilt) {
  const Report report = alice.Apply(file.With("etcd: {dataDir: /data/etcd}"));
  ASSERT_TRUE(Succeeds(report));
  EXPECT_EQ(report.plan.impact(), Impact::kNewHostsOnly);
  EXPECT_THAT(report.stopped, IsEmpty());
  EXPECT_THAT(report.plan.warnings,
              ::testing::Contains("cp-2: etcd's data stays in /var/lib/etcd until `slipway replace cp-2`"));
}

TEST_F(Settings, ARecordFromBeforeASettingExistedStillForbidsChangingIt) {
  apply::Prepared prepared = testing::Must(alice.Prepare(file.With("apiServer: {etcdPrefix: /other}")));
  prepared.observed.record->fixed.erase("apiServer.etcdPrefix");
  EXPECT_THAT(plan::MakePlan(prepared.desired, prepared.observed).steps.at(0).reason,
              HasSubstr(R"(apiServer.etcdPrefix cannot change from "/registry" to "/other")"));
}

TEST_F(Settings, AVersionThatTheFileLeavesOpenIsCheckedByThePlan) {
  EXPECT_THAT(alice.Plan(file.With("apiServer: {extraArgs: {cloud-provider: external}}")).errors,
              HasSubstr("has no flag 'cloud-provider'"));
}

TEST_F(Settings, AProgramThatIsNotThePinnedOneStopsThePlan) {
  EXPECT_THAT(
      alice.Plan(file.With(fmt::format("artifacts: {{digests: {{kubelet: {}}}}}", std::string(64, 'a'))))
          .errors,
      HasSubstr("artifacts.digests pins kubelet to aaaa"));
}

}  // namespace
}  // namespace slipway::sim
