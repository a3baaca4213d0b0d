// Taking a cluster over from kubeadm.
#include "model/adoption.h"

#include "crypto/digest.h"
#include "plan/only.h"
#include "sim/backup_story.h"
#include "sim/kubeadm.h"

namespace slipway::sim {
namespace {

constexpr const char* kServerManifest = "/etc/kubernetes/manifests/kube-apiserver.yaml";

// All that kubeadm's programs are started from. Slipway's own services may stand beside them.
Texts KubeadmFiles(const Host& host) {
  Texts files;
  for (const auto& [path, entry] : host.disk.entries()) {
    const bool is_slipways =
        path.find("slipway") != std::string::npos && !path.ends_with("slipway-proxy.service");
    if (IsWithin(path, "/etc") && !is_slipways && entry.info.kind != node::FileInfo::Kind::kFolder)
      files[path] = fmt::format("{}{}{:o}", entry.content, entry.info.link_target, entry.info.mode);
  }
  return files;
}

class Adoption : public BackupStory {
 protected:
  void SetUp() override { Inherit(); }
  void Inherit() {
    Create();
    id = HandToKubeadm(world);
    file = file.With("network: {plugin: none}");
    plain = file;
    file = file.With("id: " + id);
    world.history.must_serve = file.control > 1;
  }

  void ExpectFinishedByTheNextApply(World& struck) {
    struck.Settle();
    ASSERT_TRUE(Succeeds(Operator{struck, "bob"}.Apply(file)));
    struck.Settle();
    ASSERT_TRUE(IsWhole(struck, file));
    EXPECT_TRUE(EtcdOf(struck).objects.contains(kUsersSecret));
    EXPECT_FALSE(EtcdOf(struck).objects.contains(std::string(model::kProxyDaemonSetPath)));
  }

  static Strings TakeoversOf(const model::Plan& plan) {
    Strings hosts;
    for (const model::Step& step : plan.steps) {
      if (step.action == Action::kTakeOver && !step.target) hosts.push_back(*step.host);
    }
    return hosts;
  }

  std::string id;
  ClusterFile plain;  // Without the id.
};

TEST_F(Adoption, KeepsTheKeysAndTheDataAndTakesTheLeaderLast) {
  const std::string ca_key = world["cp-1"].disk.Text("/etc/kubernetes/pki/ca.key");
  const std::uint64_t etcd = EtcdOf(world).id;
  const doc::Value ranges = EtcdOf(world).objects.at("/api/v1/nodes/worker-2")["spec"]["podCIDRs"];
  alice.meanwhile = [&](const model::Step& step) {
    if (step.action == Action::kTakeOver) {
      EXPECT_EQ(Backups().size(), 1U);
    }
  };
  const Report report = alice.Apply(file);
  ASSERT_TRUE(Succeeds(report));
  EXPECT_THAT(TakeoversOf(report.plan), ElementsAre("cp-2", "cp-3", "cp-1", "worker-1", "worker-2"));
  world.Settle();
  EXPECT_TRUE(IsWhole(world, file));
  EXPECT_EQ(EtcdOf(world).id, etcd);
  EXPECT_EQ(world.history.founded_values.at("ca/kubernetes/key"), crypto::Sha256(ca_key));
  EXPECT_EQ(EtcdOf(world).objects.at("/api/v1/nodes/worker-2")["spec"]["podCIDRs"], ranges);
  EXPECT_THAT(world["worker-1"].disk.Text("/etc/slipway/containerd/config.toml"),
              HasSubstr("root = \"/var/lib/containerd\""));
  EXPECT_THAT(world["worker-1"].disk.Text("/etc/systemd/system/kubelet.service.d/10-kubeadm.conf"),
              HasSubstr("empty"));
  EXPECT_NE(world["cp-1"].Running(model::kApiServer)->Flag("kubelet-certificate-authority"), "");
  EXPECT_FALSE(world["cp-1"].disk.Has(kServerManifest));
  EXPECT_TRUE(world["cp-1"].disk.Has(std::string("/var/lib/slipway/kubeadm") + kServerManifest));
}

TEST_F(Adoption, HoldsInAnyOrderThatItsStepsAllow) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    World copy = world;
    ASSERT_TRUE(Succeeds(Operator{.world = copy, .order_seed = seed}.Apply(file)));
    copy.Settle();
    EXPECT_TRUE(IsWhole(copy, file));
  }
}

TEST_F(Adoption, NeedsTheIdOfThatCluster) {
  EXPECT_THAT(RefusalOf(plain), HasSubstr("see `slipway adopt`"));
  EXPECT_THAT(RefusalOf(plain.With("id: another0cluster")), HasSubstr("part of another cluster"));
}

TEST_F(Adoption, RefusesAFileThatWouldChangeWhatRuns) {
  EXPECT_THAT(RefusalOf(file.With("apiServer: {etcdPrefix: /other}")),
              HasSubstr("the cluster has /registry"));
  EXPECT_THAT(RefusalOf(file.With("apiServer: {serviceAccount: {issuer: 'https://id.example.com'}}")),
              HasSubstr("must stay the issuer"));
  EXPECT_THAT(RefusalOf(file.With("etcd: {dataDir: /srv/etcd}")),
              HasSubstr("keeps its data in /var/lib/etcd"));
  EXPECT_THAT(RefusalOf(file.With("scheduler: {runAs: pod}")),
              HasSubstr("only once the adoption is finished"));
  EXPECT_THAT(RefusalOf(ClusterFile().With("id: " + id)),
              AllOf(HasSubstr("without a backup"), HasSubstr("must be none")));
  ClusterFile fewer = file;
  fewer.workers = 1;
  EXPECT_THAT(RefusalOf(fewer), HasSubstr("the file has no node worker-2"));
  fewer = file;
  fewer.control = 1;
  EXPECT_THAT(RefusalOf(fewer), HasSubstr("etcd has 3 members, and the file 1"));
}

TEST_F(Adoption, RefusesAClusterThatItCouldNotKeepRunning) {
  const World before = world;
  for (auto& [name, host] : world.hosts) host.disk.Remove("/etc/kubernetes/pki/etcd/ca.key");
  EXPECT_THAT(RefusalOf(file), HasSubstr("no host has the key of the etcd CA"));
  world = before;
  world["cp-3"].disk.Write("/etc/kubernetes/pki/encryption.yaml",
                           "{resources: [{resources: [secrets], providers: [identity: {}]}]}");
  EXPECT_THAT(RefusalOf(file), HasSubstr("cp-3: its encryption/key is not that of the other hosts"));
  world = before;
  world["worker-1"].disk.Write("/etc/kubernetes/manifests/balancer.yaml",
                               "{metadata: {name: balancer}, spec: {containers: [name: a]}}");
  EXPECT_THAT(RefusalOf(file), HasSubstr("worker-1: its static pods balancer would end"));
  EXPECT_FALSE(alice.Plan(file.With("kubelet: {config: {staticPodPath: /etc/kubernetes/manifests}}"))
                   .plan.forbidden());
  world = before;
  world["worker-2"].reachable = false;
  EXPECT_THAT(RefusalOf(file), HasSubstr("worker-2: "));
}

TEST_F(Adoption, GivesAHostThatFailsBackAndTouchesNoOther) {
  const World before = world;
  for (const char* section : {"etcd", "apiServer", "scheduler", "kubelet"}) {
    SCOPED_TRACE(section);
    world = before;
    const char* flag = section == std::string("etcd") ? "logger" : "vmodule";
    const Report failed =
        alice.Apply(file.With(fmt::format("{}: {{extraArgs: {{{}: {}}}}}", section, flag, kCrashingValue)));
    EXPECT_THAT(failed.errors, HasSubstr("cp-2: take-over failed: it is back on its kubeadm files"));
    world.Settle();
    for (auto& [name, host] : world.hosts) {
      EXPECT_EQ(KubeadmFiles(host), KubeadmFiles(before.hosts.at(name))) << name;
      EXPECT_TRUE(host.Running(model::kKubelet)->is_kubeadms) << name;
    }
    EXPECT_EQ(world.Problem(world["cp-2"], model::kApiServer), "");
    for (const std::string& stopped : failed.stopped) EXPECT_TRUE(stopped.starts_with("cp-2/")) << stopped;
    ExpectFinishedByTheNextApply(world);
  }
}

TEST_F(Adoption, GivesBackAWorkerWhoseKubeletDoesNotReachTheApi) {
  const Texts files = KubeadmFiles(world["worker-1"]);
  world["worker-1"].renews_lease = false;
  EXPECT_THAT(alice.Apply(file).errors,
              HasSubstr("worker-1: take-over failed: it is back on its kubeadm files, since timed out: its "
                        "kubelet has not reached the API"));
  EXPECT_EQ(KubeadmFiles(world["worker-1"]), files);
  EXPECT_TRUE(world["worker-2"].Running(model::kKubelet)->is_kubeadms);
  EXPECT_THAT(alice.Rotate(file, "certificates").errors, HasSubstr("still being adopted"));
  EXPECT_THAT(alice.Replace(file, "cp-1").errors, HasSubstr("still being adopted"));
  world["worker-1"].renews_lease = true;
  ExpectFinishedByTheNextApply(world);
}

TEST_F(Adoption, NamesTheMemberThatKeepsAHostFromBeingTakenOver) {
  const Texts files = KubeadmFiles(world["cp-2"]);
  alice.meanwhile = [&](const model::Step& step) {
    if (step.action == Action::kTakeOver) world["cp-3"].reachable = false;
  };
  EXPECT_THAT(alice.Apply(file).errors,
              HasSubstr("etcd's other members are not a healthy majority: it is not healthy on cp-3"));
  EXPECT_EQ(KubeadmFiles(world["cp-2"]), files);
  world["cp-3"].reachable = true;
  ExpectFinishedByTheNextApply(world);
}

TEST_F(Adoption, GoesOnWithoutAWorkerThatHasDiedOnceItLeavesTheFile) {
  Operator{.world = world, .fault = Fault{Fault::Kind::kKillBefore, 0, Action::kTakeOver}}.Apply(file);
  world.PowerOff(world["worker-2"]);
  world.Settle();
  const Report without = alice.Apply(file);
  EXPECT_THAT(TakeoversOf(without.plan), ElementsAre("cp-2", "cp-3", "cp-1", "worker-1"));
  EXPECT_THAT(StepsOf(without, Action::kFinishAdoption), IsEmpty());
  file.workers = 1;
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  world.hosts.erase("worker-2");
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Adoption, CanBeCalledOffUntilAHostIsTakenOver) {
  const World before = world;
  for (const bool given_back : {false, true}) {
    SCOPED_TRACE(given_back);
    world = before;
    if (given_back) {
      alice.Apply(file.With(fmt::format("scheduler: {{extraArgs: {{vmodule: {}}}}}", kCrashingValue)));
    } else {
      Operator{.world = world, .fault = Fault{Fault::Kind::kKillBefore, 0, Action::kTakeOver}}.Apply(file);
    }
    const Report report = alice.Destroy(file);
    ASSERT_TRUE(Succeeds(report));
    EXPECT_THAT(StepsOf(report), ::testing::Each(HasSubstr("what is still kubeadm's stays")));
    world.Settle();
    EXPECT_EQ(KubeadmFiles(world["cp-2"]), KubeadmFiles(before.hosts.at("cp-2")));
    EXPECT_NE(world["cp-2"].disk.Find("/var/lib/etcd/member"), nullptr);
    EXPECT_EQ(world.Problem(world["cp-2"], model::kApiServer), "");
  }
}

TEST_F(Adoption, TakesNoWorkerBeforeTheControlPlane) {
  const apply::Prepared prepared = testing::Must(alice.Prepare(file));
  const auto only = [&](const Strings& names) {
    return TakeoversOf(
        plan::Only(prepared.plan, testing::Must(plan::Select(names, prepared.desired, prepared.plan))));
  };
  EXPECT_THAT(only({"cp-2"}), ElementsAre("cp-2"));
  EXPECT_THAT(only({"worker-1"}), IsEmpty());
  EXPECT_THAT(only({"cp", "worker-2"}), ElementsAre("cp-2", "cp-3", "cp-1", "worker-2"));
}

TEST_F(Adoption, IsFinishedAfterAKillAnywhere) {
  KillAtEachPoint(
      world, 23, [&](const Operator& killed) { return killed.Apply(file); },
      [&](World& struck) { ExpectFinishedByTheNextApply(struck); });
}

TEST_F(Adoption, IsFinishedAfterAPowerCutAnywhereInATakeover) {
  world.history.must_serve = false;
  World undisturbed = world;
  int first = 0;
  int last = 0;
  Operator{.world = undisturbed,
           .meanwhile =
               [&](const model::Step& step) {
                 if (step.id == "cp-2/take-over") first = undisturbed["cp-2"].operations;
                 if (step.id == "cp-3/take-over") last = undisturbed["cp-2"].operations;
               }}
      .Apply(file);
  ASSERT_GT(last, first + 50);
  for (int n = first; n < last && !HasFailure(); n += EnvironmentVariable("SLIPWAY_LONG_TESTS") ? 1 : 19) {
    SCOPED_TRACE(fmt::format("power cut at operation {}", n));
    World struck = world;
    struck["cp-2"].power_cut_at = n;
    std::ignore = Operator{struck}.Apply(file);
    ExpectFinishedByTheNextApply(struck);
  }
}

TEST_F(Adoption, LeavesAClusterThatRotatesGrowsAndRestores) {
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  const apply::BackupFile before_takeover{world.backup_folder + "/" + Backups().at(0), {BackupKey()}};
  ASSERT_TRUE(Succeeds(alice.Rotate(file, "encryption-key")));
  EXPECT_THAT(world["cp-1"].disk.Text("/etc/slipway/kube-apiserver/encryption.yaml"),
              AllOf(HasSubstr("secretbox"), Not(HasSubstr("aescbc"))));
  file.workers = 3;
  AddGivenHosts(world, file);
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_THAT(world["worker-3"].disk.Text("/etc/slipway/containerd/config.toml"),
              HasSubstr("slipway-containerd"));
  world.Settle();
  EXPECT_TRUE(IsWhole(world, file));

  world.history.must_serve = false;
  world.history.founded_values.clear();
  for (auto& [name, host] : world.hosts) world.Wipe(host);
  ASSERT_TRUE(Succeeds(alice.Restore(file, before_takeover)));
  world.Settle();
  EXPECT_TRUE(IsWhole(world, file));
  EXPECT_TRUE(EtcdOf(world).objects.contains(kUsersSecret));
  EXPECT_FALSE(EtcdOf(world).objects.contains(std::string(model::kProxyDaemonSetPath)));
}

TEST_F(Adoption, GoesOnAfterItsControlPlaneWasLostAndRestored) {
  Operator{.world = world, .fault = Fault{Fault::Kind::kKillBefore, 0, Action::kTakeOver}}.Apply(file);
  world.history.must_serve = false;
  for (const char* name : {"cp-1", "cp-2", "cp-3"}) world.Wipe(world[name]);
  const apply::BackupFile backup{world.backup_folder + "/" + Backups().at(0), {BackupKey()}};
  const World lost = world;
  const Report restored = alice.Restore(file, backup);
  ASSERT_TRUE(Succeeds(restored));
  EXPECT_THAT(restored.shown, HasSubstr("worker-1, worker-2 may still be kubeadm's"));
  EXPECT_TRUE(world["worker-1"].Running(model::kKubelet)->is_kubeadms);
  ExpectFinishedByTheNextApply(world);

  world = lost;
  Operator{.world = world, .fault = Fault{Fault::Kind::kKillBefore, 0, Action::kJoinEtcd}}.Restore(file,
                                                                                                   backup);
  ExpectFinishedByTheNextApply(world);
}

TEST_F(Adoption, KeepsTheValueOfARolesLabelThatTheFileGives) {
  constexpr const char* kLabel = "node-role.kubernetes.io/worker";
  doc::Value& labels = EtcdOf(world).objects.at("/api/v1/nodes/worker-1").Member("metadata").Member("labels");
  labels.Set(kLabel, "true");
  file.pool_settings = fmt::format("labels: {{{}: 'true'}}", kLabel);
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_EQ(EtcdOf(world).objects.at("/api/v1/nodes/worker-1")["metadata"]["labels"][kLabel].text(), "true");
}

TEST_F(Adoption, LeavesNoTraceThatKeepsAReplacedHostOut) {
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  world["worker-1"].facts.cluster_traces = {"kubeadm (/etc/kubernetes/kubelet.conf)"};
  Operator{.world = world, .fault = Fault{Fault::Kind::kKillBefore, 0, Action::kWriteRecord}}.Replace(
      file, "worker-1");
  ASSERT_FALSE(world["worker-1"].disk.Has("/var/lib/slipway/enrolment.json"));
  ExpectFinishedByTheNextApply(world);
}

class AdoptionOfOneHost : public Adoption {
 protected:
  void SetUp() override {
    file = {.control = 1, .workers = 1};
    Inherit();
  }
};

TEST_F(AdoptionOfOneHost, DeclaresItsDowntime) {
  const Report report = alice.Apply(file);
  ASSERT_TRUE(Succeeds(report));
  EXPECT_THAT(StepsOf(report, Action::kTakeOver).at(0), HasSubstr("the API will be down meanwhile"));
  world.Settle();
  EXPECT_TRUE(IsWhole(world, file));
}

}  // namespace
}  // namespace slipway::sim
