// Replacing keys on a running cluster, with every certificate accepted and every Secret readable throughout.
#include <fstream>

#include "base/files.h"
#include "base/units.h"
#include "crypto/certificate.h"
#include "doc/yaml.h"
#include "model/paths.h"
#include "sim/kubernetes.h"
#include "sim/story.h"

namespace slipway::sim {
namespace {

using model::Stage;
using ::testing::Contains;
using testing::Must;

class Rotation : public ClusterStory {
 protected:
  void SetUp() override {
    ClusterStory::SetUp();
    Watch();
  }
  void Watch() { world.history.must_serve = world.history.must_trust = true; }

  doc::Value Record() { return *doc::ParseJson(world["cp-1"].disk.Text("/var/lib/slipway/record.json")); }
  std::string Trust(const std::string& host = "cp-1") {
    return world[host].disk.Text("/etc/slipway/kubelet/kubernetes-ca.crt");
  }
  std::string LeafOf(const std::string& host, std::string_view leaf) {
    return world[host].disk.Text(model::CertificatePath(leaf));
  }

  // The names of the record's values whose digests are no longer those of `before`.
  Strings Changed(const doc::Value& before) {
    Strings names;
    const doc::Value after = Record();
    for (const auto& [name, digest] : after["values"].map()) {
      if (before["values"][name] != digest) names.push_back(name);
    }
    return names;
  }

  void StartPod(const std::string& name) {
    EtcdOf(world).objects["/api/v1/namespaces/default/pods/" + name] =
        Must(doc::ParseYaml(fmt::format(R"(
metadata:
  name: {0}-abc-1
  namespace: default
  labels: {{pod-template-hash: abc}}
  ownerReferences: [{{kind: ReplicaSet, name: {0}-abc, controller: true}}]
spec: {{volumes: [{{projected: {{sources: [{{configMap: {{name: kube-root-ca.crt}}}}]}}}}]}}
status: {{containerStatuses: [{{state: {{running: {{startedAt: "{1}"}}}}}}]}})",
                                        name, FormatTime(world.now / 1s))));
    world.Advance(1s);
  }

  // An intermediate under a root, as `pki` for the file.
  std::string OwnCa(const std::string& name, crypto::KeyAlgorithm algorithm) {
    const crypto::Validity always{0, 4'000'000'000};
    const auto root = Must(crypto::MakeAuthority(name + " root", always));
    const auto ca = Must(crypto::MakeAuthority(name, always, algorithm));
    std::ofstream(folder / (name + ".crt"))
        << root.certificate.ToPem() << Must(Certify(root, ca.certificate, always)).ToPem();
    std::ofstream(folder / (name + ".key")) << ca.key.ToPem();
    return fmt::format("pki: {{ca: {{certificate: {{file: '{0}.crt'}}, key: {{file: '{0}.key'}}}}}}",
                       (folder / name).string());
  }

  testing::TempDir folder;
};

Strings PlannedRestarts(const Report& report) {
  Strings restarts;
  for (const model::Step& step : report.plan.steps) {
    if (step.action == Action::kRestart) restarts.push_back(*step.host + "/" + *step.target);
  }
  return restarts;
}

TEST_F(Rotation, AllReplacesEveryKeyAndRestartsJustWhatItPlanned) {
  for (int i = 0; i < 120; ++i)
    EtcdOf(world).objects[fmt::format("/api/v1/namespaces/a/secrets/s{}", i)] = doc::Object();
  world.Settle();
  const doc::Value before = Record();
  const std::string old_admin = LeafOf("cp-1", "agent-admin");
  const std::string old_key = EtcdOf(world).sealed.at(kUsersSecret);

  const Report report = alice.Rotate(file, "all");
  ASSERT_TRUE(Succeeds(report));
  EXPECT_EQ(report.stopped, PlannedRestarts(report));
  EXPECT_EQ(Changed(before).size(), before["values"].map().size() - 4) << "only the empty chains stay";
  EXPECT_EQ(Record()["values"].map().size(), before["values"].map().size());
  EXPECT_FALSE(world.Trusts(world["cp-2"], world["cp-2"].Running(model::kApiServer)->FileAt("client-ca-file"),
                            old_admin));
  for (const auto& [path, key] : EtcdOf(world).sealed) EXPECT_NE(key, old_key) << path;
  for (const auto& [name, host] : world.hosts) {
    EXPECT_NE(Record()["hosts"][name]["identity"], before["hosts"][name]["identity"]);
    for (const auto& [path, entry] : host.disk.entries())
      EXPECT_THAT(entry.content, Not(HasSubstr(old_key))) << path;
    world.Advance(26h);
    EXPECT_OK(RunRenewer(world, name));
  }
  world.history.must_trust = false;
  for (const auto& entry : world.hosts) EXPECT_OK(RunRenewer(world, entry.first));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Rotation, EachSubjectTouchesOnlyItsOwn) {
  doc::Value before = Record();
  Report report = alice.Rotate(file, "encryption-key");
  EXPECT_THAT(Changed(before), ElementsAre("encryption/key", "encryption/keys")) << report.errors;
  EXPECT_THAT(report.stopped, AllOf(::testing::SizeIs(9), ::testing::Each(HasSubstr("kube-apiserver"))));

  before = Record();
  report = alice.Rotate(file, "ca etcd");
  EXPECT_THAT(Changed(before), ::testing::Each(HasSubstr("ca/etcd/"))) << report.errors;
  EXPECT_THAT(report.stopped, AllOf(::testing::SizeIs(12), Not(Contains(HasSubstr("worker")))));

  before = Record();
  report = alice.Rotate(file, "service-account-key");
  EXPECT_THAT(Changed(before),
              ElementsAre("service-account/key", "service-account/public", "service-account/series"));
  EXPECT_THAT(report.stopped, AllOf(Contains("worker-1/kubelet"), Not(Contains(HasSubstr("etcd")))));

  before = Record();
  const std::string leaf = LeafOf("worker-1", "network");
  report = alice.Rotate(file, "certificates");
  EXPECT_THAT(Changed(before), IsEmpty());
  EXPECT_THAT(report.stopped, IsEmpty());
  EXPECT_NE(LeafOf("worker-1", "network"), leaf);
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Rotation, IsKilledAnywhereAndGoesOn) {
  file = {.workers = 1};
  const World start = RunningCluster(file);
  world = start;
  const Report whole = alice.Rotate(file, "all");
  ASSERT_TRUE(Succeeds(whole));
  // The first request that changes something in each kind of step of each stage, or else every one.
  const bool all = EnvironmentVariable("SLIPWAY_LONG_TESTS").has_value();
  std::set<std::string> tried;
  for (size_t i = 0; i < whole.requests.size(); ++i) {
    const Request& request = whole.requests[i];
    const Strings parts = Split(request.step, '/');
    if (!request.changed || parts.size() < 3 || parts[0] == "finish") continue;
    if (!tried.insert(parts[0] + parts[2] + request.method).second && !all) continue;
    if (!all &&
        (request.method == model::WritePermit::kMethod || request.method == model::RequestLeaves::kMethod))
      continue;
    world = start;
    Watch();
    const auto kind = request.waited ? Fault::Kind::kKillDuring : Fault::Kind::kKillAfter;
    ASSERT_FALSE((Operator{.world = world, .fault = Fault{kind, i}}.Rotate(file, "all").ok()));
    world.Settle();
    ASSERT_TRUE(Succeeds(alice.Rotate(file, "all"))) << request.step << " " << request.method;
    ASSERT_TRUE(IsWhole(world, file)) << request.step << " " << request.method;
    ASSERT_EQ(Record()["pki"]["keyGeneration"].integer(), 5) << "it began again after " << request.step;
  }
}

TEST_F(Rotation, TheOnlyHolderLosesPowerAtEachWriteOfNewKeys) {
  file = {.control = 1, .workers = 0};
  const World start = RunningCluster(file);
  for (int write = 0; write < 6; ++write) {
    world = start;
    const auto cut = [&](const model::Step& step) {
      if (step.action == Action::kRotate && step.stage == Stage::kSwitch)
        world["cp-1"].power_cut_at = world["cp-1"].operations + write;
    };
    ASSERT_FALSE((Operator{.world = world, .meanwhile = cut}.Rotate(file, "all").ok()));
    world.Settle();
    ASSERT_TRUE(Succeeds(alice.Rotate(file, "all"))) << write;
    EXPECT_TRUE(IsWhole(world, file));
  }
}

TEST_F(Rotation, NoStageBeginsWithoutTheSigner) {
  file = {.workers = 1, .ca = 1};
  for (const Stage stage : {Stage::kTrust, Stage::kSwitch}) {
    world = RunningCluster(file);
    const auto drop = [&](const model::Step& step) {
      if (step.action == Action::kRotate && step.stage == stage) world["ca-1"].reachable = false;
    };
    EXPECT_THAT((Operator{.world = world, .meanwhile = drop}.Rotate(file, "ca etcd").errors),
                HasSubstr("the signer ca-1 must get"));
    world["ca-1"].reachable = true;
    EXPECT_TRUE(Succeeds(alice.Rotate(file, "ca etcd")));
    EXPECT_TRUE(IsWhole(world, file));
  }
}

TEST_F(Rotation, ReplacesCoreDnsOnlyOnceThePodsHaveTheNewCa) {
  const auto check = [&](const model::Step& step) {
    if (step.action != Action::kRotate || step.stage != Stage::kSwitch) return;
    EXPECT_EQ(EtcdOf(world).objects.at(std::string(kPublishedCaPath))["data"]["ca.crt"].text(), Trust());
  };
  EXPECT_TRUE(Succeeds(Operator{.world = world, .meanwhile = check}.Rotate(file, "ca kubernetes")));
}

TEST_F(Rotation, ANewEditionOfTheUsersCaNeedsNoneEvenAfterItHasExpired) {
  const auto ca =
      Must(crypto::MakeAuthority("own", {0, std::max(world.now / 1s, Clock::Real().UnixSeconds()) + 86400}));
  std::ofstream(folder / "ca.crt") << ca.certificate.ToPem();
  std::ofstream(folder / "ca.key") << ca.key.ToPem();
  file = file.With(fmt::format("pki: {{ca: {{certificate: {{file: '{0}.crt'}}, key: {{file: '{0}.key'}}}}}}",
                               (folder / "ca").string()));
  world = RunningCluster(file);
  world.Advance(std::chrono::seconds(ca.certificate.validity().not_after + 3600) - world.now);
  const std::string edition = Must(Certify(ca, ca.certificate, {0, 4'000'000'000})).ToPem();
  std::ofstream(folder / "ca.crt") << edition;
  std::erase_if(world.history.founded_values, [](const auto& value) {
    return value.first.starts_with("ca/kubernetes/") && !value.first.ends_with("/key");
  });
  EXPECT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_EQ(Trust("worker-1"), edition);
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Rotation, KeepsTheOldCaUntilItsWorkloadsHaveRestarted) {
  StartPod("web");
  StartPod("db");
  const std::string old_trust = Trust();
  Report report = alice.Rotate(file, "ca kubernetes");
  ASSERT_TRUE(Succeeds(report));
  EXPECT_THAT(report.plan.held_back,
              AllOf(HasSubstr("Deployment default/web needs a restart"), HasSubstr("default/db")));
  EXPECT_TRUE(world.Trusts(world["worker-1"], old_trust, LeafOf("cp-1", "api-server")))
      << "an old pod is cut off";
  EXPECT_THAT(alice.Rotate(file, "encryption-key").errors,
              HasSubstr("`slipway rotate ca kubernetes` was begun"));
  EXPECT_THAT(alice.Apply(file.With(kApiFlag)).plan.warnings,
              Contains(HasSubstr("stopped at the stage `refresh`")));
  file = file.With(kApiFlag);

  StartPod("web");
  report = alice.Rotate(file, "ca kubernetes");
  EXPECT_THAT(report.plan.held_back, AllOf(Not(HasSubstr("web")), HasSubstr("default/db")));
  EXPECT_THAT(Trust(), HasSubstr(old_trust));
  report = alice.Rotate(file, "ca kubernetes", /*drop_old=*/true);
  EXPECT_THAT(report.plan.warnings, Contains(AllOf(HasSubstr("may fail"), HasSubstr("default/db"))));
  EXPECT_THAT(Trust(), Not(HasSubstr(old_trust)));
  EXPECT_FALSE(world.Trusts(world["worker-1"], old_trust, LeafOf("cp-1", "api-server")));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Rotation, LooksAgainBeforeItDropsAnything) {
  const auto late_pod = [&](const model::Step& step) {
    if (step.action == Action::kWriteRecord) StartPod("late");
  };
  EXPECT_THAT((Operator{.world = world, .meanwhile = late_pod}.Rotate(file, "ca").errors),
              HasSubstr("Deployment default/late"));
  ASSERT_TRUE(Succeeds(alice.Rotate(file, "ca", /*drop_old=*/true)));

  const std::string old_key = EtcdOf(world).sealed.at(kUsersSecret);
  const auto restored = [&](const model::Step& step) {
    if (step.action == Action::kRotate && step.stage == Stage::kDrop)
      EtcdOf(world).sealed[kUsersSecret] = old_key;
  };
  EXPECT_THAT((Operator{.world = world, .meanwhile = restored}.Rotate(file, "encryption-key").errors),
              HasSubstr("etcd still has 1 Secret under it, such as default/precious"));
  EXPECT_TRUE(Succeeds(alice.Rotate(file, "encryption-key")));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Rotation, AWorkerThatWasOffCatchesUpByItselfOrByAnApply) {
  file.workers = 3;
  world = RunningCluster(file);
  world.PowerOff(world["worker-1"]);
  world.PowerOff(world["worker-2"]);
  world.Settle();
  EXPECT_THAT(Lines(alice.Rotate(file, "all").errors), ::testing::Each(HasSubstr("could not be reached")));
  ASSERT_TRUE(Record()["pki"]["rotation"].is_null());
  world.PowerOn(world["worker-1"]);
  world.PowerOn(world["worker-2"]);
  world.Settle();
  ASSERT_OK(RunRenewer(world, "worker-1"));
  EXPECT_EQ(Trust("worker-1"), Trust());
  const Report report = alice.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(StepsOf(report),
              AllOf(Contains(HasSubstr("worker-2/issue")), Not(Contains(HasSubstr("worker-1")))));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Rotation, TheNodeOfAWorkerThatWasOffIsNotAwaitedBeforeItsKubeletHasTheNewCa) {
  world.history.must_trust = false;
  world.PowerOff(world["worker-1"]);
  world.Settle();
  ASSERT_FALSE(alice.Rotate(file, "all").ok());
  world.PowerOn(world["worker-1"]);
  world.Settle();
  const Report report = alice.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  const auto await = std::ranges::find(report.plan.steps, "worker-1/await-node", &model::Step::id);
  ASSERT_NE(await, report.plan.steps.end());
  EXPECT_THAT(await->after, Contains(HasSubstr("worker-1/restart/kubelet")));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Rotation, WaitsForAControlPlaneHostAndSharesNoPlanWithAnEdit) {
  EXPECT_THAT(alice.Rotate(file.With(kApiFlag), "all").errors, HasSubstr("Run `slipway apply` first"));
  const auto cut = [&](const model::Step& step) {
    if (step.id == "trust/cp-3/restart/kube-apiserver") world.PowerOff(world["cp-3"]);
  };
  const std::string key = EtcdOf(world).sealed.at(kUsersSecret);
  EXPECT_FALSE((Operator{.world = world, .meanwhile = cut}.Rotate(file, "encryption-key").ok()));
  EXPECT_THAT(alice.Rotate(file, "encryption-key").errors,
              HasSubstr("cp-3: each stage must reach every host"));
  EXPECT_EQ(EtcdOf(world).sealed.at(kUsersSecret), key);
  world.PowerOn(world["cp-3"]);
  world.Settle();
  EXPECT_TRUE(Succeeds(alice.Rotate(file, "encryption-key")));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Rotation, MovesToTheUsersOwnCaAndOnToAnother) {
  const ClusterFile first = file.With(OwnCa("first", crypto::KeyAlgorithm::kRsa2048));
  EXPECT_THAT(RefusalOf(first), HasSubstr("`slipway rotate ca kubernetes` moves the cluster to it"));
  ASSERT_TRUE(Succeeds(alice.Rotate(first, "ca kubernetes")));
  // The root signs for others too, so only pods and people are given it.
  const auto trusted = Must(crypto::Certificate::AllFromPem(Trust()));
  ASSERT_EQ(trusted.size(), 1);
  EXPECT_EQ(trusted[0].spec().common_name, "first");
  EXPECT_THAT(LeafOf("cp-1", "api-server"), ::testing::EndsWith(Trust()));
  EXPECT_EQ(Must(crypto::Certificate::AllFromPem(
                     world["cp-1"].Running(model::kControllerManager)->FileAt("root-ca-file")))
                .size(),
            2);
  ASSERT_OK(RemoveAll(folder / "first.key"));
  EXPECT_TRUE(IsWhole(world, first));
  EXPECT_THAT(alice.Rotate(first, "ca kubernetes").errors, HasSubstr("the Kubernetes CA is your own"));

  // Nothing bridges from a user's CA, so its workloads must restart before the switch.
  StartPod("web");
  const ClusterFile second = file.With(OwnCa("second", crypto::KeyAlgorithm::kP384));
  EXPECT_THAT(alice.Rotate(second, "ca kubernetes").plan.held_back, HasSubstr("not yet safe to switch"));
  StartPod("web");
  ASSERT_TRUE(Succeeds(alice.Rotate(second, "ca kubernetes")));
  EXPECT_EQ(Must(crypto::Certificate::FromPem(Trust())).spec().common_name, "second");
  EXPECT_TRUE(IsWhole(world, second));
}

}  // namespace
}  // namespace slipway::sim
