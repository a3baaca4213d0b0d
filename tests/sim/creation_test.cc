// Founding a cluster, what stands in the way of that, and destroying it.
#include "crypto/key.h"
#include "model/protocol.h"
#include "sim/story.h"

namespace slipway::sim {
namespace {

using testing::MessageOf;
using testing::Must;

using Creation = Story;
using Founded = ClusterStory;
using Destroy = ClusterStory;

// The files and processes that are left on the host.
Strings RemainsOn(const Host& host) {
  Strings remains;
  for (const auto& [path, entry] : host.disk.entries()) {
    const bool own_folder = path.find("slipway") != std::string::npos && !IsWithin(path, "/run");
    if (entry.info.kind != node::FileInfo::Kind::kFolder || own_folder) remains.push_back(path);
  }
  for (const auto& [component, unit] : host.units) {
    if (unit.wanted || unit.process) remains.push_back(component);
  }
  return remains;
}

TEST_F(Creation, GivesAHealthyClusterOfAnyShape) {
  for (const ClusterFile& shape :
       {ClusterFile{.control = 1, .workers = 0}, ClusterFile{},
        ClusterFile{.control = 2, .workers = 1, .etcd = 3},
        ClusterFile{.control = 1, .workers = 0, .made = true}, ClusterFile{.made = true}}) {
    SCOPED_TRACE(shape.Text());
    world = EmptyHostsFor(shape);
    ASSERT_TRUE(Succeeds(alice.Apply(shape)));
    EXPECT_TRUE(IsWhole(world, shape));
    EXPECT_EQ(world.hosts.size(), shape.control + shape.workers + shape.etcd);
    EXPECT_EQ(EtcdOf(world).members.size(), shape.etcd > 0 ? shape.etcd : shape.control);
    EXPECT_EQ(world.api_published, shape.made);
  }
}

TEST_F(Creation, WorksInAnyOrderThatThePlanAllows) {
  for (alice.order_seed = 1; alice.order_seed <= 6; ++alice.order_seed) {
    SCOPED_TRACE(alice.order_seed);
    file.made = alice.order_seed % 2 == 0;
    world = EmptyHostsFor(file);
    EXPECT_TRUE(Succeeds(alice.Apply(file)));
    EXPECT_TRUE(IsWhole(world, file));
  }
}

TEST_F(Creation, PreflightReportsAllProblemsTogetherAndTouchesNothing) {
  world = EmptyHostsFor(file);
  world["cp-1"].clock_ahead = -10min;
  world["cp-1"].facts.listening_ports.push_back(6443);
  world["cp-2"].facts.data_free_bytes = 1 << 20;
  world["cp-3"].facts.cgroup_v2 = false;
  world["worker-1"].facts.resolver.clear();
  world["worker-2"].facts.cluster_traces = {"/etc/kubernetes/kubelet.conf exists"};

  EXPECT_THAT(Lines(RefusalOf(file)),
              ElementsAre(HasSubstr("cp-1: its clock is 10m behind this computer's"),
                          "cp-1: port 6443 is in use, and kube-apiserver needs it",
                          HasSubstr("cp-2: the disk of /var/lib has 1"), HasSubstr("cp-3: it uses cgroup v1"),
                          HasSubstr("worker-1: its resolver lists no server"),
                          HasSubstr("worker-2: it already runs, or has run, part of another cluster")));
}

TEST_F(Creation, SwapIsOnlyAWarning) {
  file = {.control = 1, .workers = 0};
  world = EmptyHostsFor(file);
  world["cp-1"].facts.swap = {"/swapfile is on"};
  const Report report = alice.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(report.plan.warnings,
              ElementsAre(HasSubstr(kNoBackups), HasSubstr("cp-1: it has swap (/swapfile is on)")));
}

TEST_F(Creation, WaitsUntilEveryHostIsKnownToBeEmpty) {
  world = EmptyHostsFor(file);
  world["worker-2"].reachable = false;
  EXPECT_THAT(RefusalOf(file), HasSubstr("worker-2: a new cluster is founded only when every host is known"));
}

TEST_F(Creation, AFullDiskNamesTheHostAndIsFinishedOnceThereIsRoom) {
  world = EmptyHostsFor(file);
  alice.meanwhile = [&](const model::Step& step) {
    world["cp-2"].disk_full |= step.id == "cp-2/install/kubelet";
  };
  EXPECT_THAT(alice.Apply(file).errors,
              AllOf(HasSubstr("cp-2: install kubelet failed"), HasSubstr("No space left on device")));

  world["cp-2"].disk_full = false;
  EXPECT_TRUE(Succeeds(Operator{world}.Apply(file)));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Creation, AFlagThatKeepsEtcdFromFormingCanBeTakenBack) {
  world = EmptyHostsFor(file);
  EXPECT_THAT(alice.Apply(file.With("etcd: {extraArgs: {log-level: crash}}")).errors,
              HasSubstr("invalid argument \"crash\" for --log-level"));
  EXPECT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Creation, AHostThatWasReadBeforeAnotherOperatorFoundedIsNotTakenToBeWiped) {
  world = EmptyHostsFor(file);
  bool slept = false;
  alice.before_request = [&](const std::string& host) -> std::optional<Fault::Kind> {
    if (host == "cp-2" && !std::exchange(slept, true)) {
      EXPECT_TRUE(Succeeds(Operator{world, "bob"}.Apply(file)));
    }
    return std::nullopt;
  };
  const Report report = alice.Plan(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(StepsOf(report), IsEmpty());
}

TEST_F(Creation, OfTwoOperatorsWhoBothSawEmptyHostsOnlyOneFounds) {
  world = EmptyHostsFor(file);
  const Operator bob{world, "bob"};
  const apply::Prepared late = Must(bob.Prepare(file));
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_THAT(bob.Execute(file, late).errors, HasSubstr("another apply has changed the cluster"));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Founded, ASecondApplyIsEmptyAndChangesNoFile) {
  const Strings before = FilesOf(world);
  const Report report = alice.Apply(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(StepsOf(report), IsEmpty());
  EXPECT_TRUE(FilesOf(world) == before);
}

TEST_F(Founded, CommentsAndOrderPlanNothing) {
  EXPECT_TRUE(IsWhole(world, file.With("# Only a remark.")));
  EXPECT_TRUE(IsWhole(world, SpecOf(R"(
pools:
  worker:
    hosts: [{name: worker-2, address: 10.0.3.2}, {name: worker-1, address: 10.0.3.1}]
    roles: [worker]
  cp:
    hosts: [{name: cp-3, address: 10.0.1.3}, {name: cp-1, address: 10.0.1.1}, {name: cp-2, address: 10.0.1.2}]
    roles: [etcd, control-plane]
machines: {provider: ssh}
name: prod
apiVersion: slipway/v1
)")));
}

TEST_F(Founded, AFreshOperatorNeedsNoArtifactSource) {
  const Operator bob{.world = world, .who = "bob", .has_artifacts = false};
  const Report report = bob.Plan(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(StepsOf(report), IsEmpty());
  EXPECT_TRUE(Succeeds(bob.Apply(file.With(kApiFlag))));
}

TEST_F(Founded, ItIsNotFoundedAgainWhileAWorkerRemembersIt) {
  for (const char* name : {"cp-1", "cp-2", "cp-3", "worker-1"}) world.Wipe(world[name]);
  EXPECT_THAT(RefusalOf(file), HasSubstr("worker-2: it belongs to the cluster prod"));
}

TEST_F(Founded, UnreachableIsNotEmpty) {
  for (const char* name : {"cp-1", "cp-2", "worker-1", "worker-2"}) world.Wipe(world[name]);
  world["cp-3"].reachable = false;
  EXPECT_THAT(RefusalOf(file), HasSubstr("cp-3: a new cluster is founded only when every host is known"));
}

TEST_F(Founded, AHostOfAnotherClusterIsRefused) {
  world["worker-2"].disk = RunningCluster({.name = "other"})["worker-2"].disk;
  EXPECT_THAT(RefusalOf(file), HasSubstr("worker-2: it belongs to the cluster other"));
}

TEST_F(Founded, AFileWithAnotherIdIsRefused) {
  EXPECT_THAT(RefusalOf(file.With("id: k3v9x2m7q4w8")),
              HasSubstr("is for the cluster with the id k3v9x2m7q4w8"));
  EXPECT_TRUE(IsWhole(world, file.With("id: '" + world.history.founded_id + "'")));
}

TEST_F(Founded, OnlyTheControlPlaneHoldsTheClustersKeys) {
  world = RunningCluster({.control = 2, .workers = 1, .etcd = 3});
  ASSERT_EQ(world.history.secrets.size(), 6);
  for (const auto& [name, host] : world.hosts) {
    std::string everything;
    for (const auto& [path, entry] : host.disk.entries()) everything += entry.content;
    for (const auto& [piece, secret] : world.history.secrets) {
      EXPECT_EQ(everything.find(piece) != std::string::npos, name.starts_with("cp-"))
          << secret << " on " << name;
    }
  }
}

TEST_F(Founded, TheSignerRefusesAnUnpinnedKeyAndAnUnlistedLeaf) {
  const auto signer = Must(alice.Connect("cp-1"));
  const auto worker = Must(alice.Connect("worker-1"));
  SimulatedClock clock(world);
  const Context context(clock);
  const model::Stamp stamp = Must(Call(*worker, model::Inspect(), context)).enrolment->stamp;
  const auto ask = [&](const std::string& leaf) {
    return Must(Call(*worker, model::RequestLeaves{stamp, {leaf}}, context));
  };
  EXPECT_OK(Call(*signer, ask("kubelet-client"), context));
  EXPECT_EQ(MessageOf(Call(*signer, ask("agent-admin"), context)),
            "the record grants worker-1 no certificate named agent-admin");

  model::Sign as_another = ask("kubelet-client");
  as_another.host = "worker-2";
  EXPECT_EQ(MessageOf(Call(*signer, as_another, context)),
            "the request is not signed by the key that is pinned for worker-2");

  world["worker-1"].disk.Write("/var/lib/slipway/identity.key", Must(crypto::PrivateKey::Generate()).ToPem());
  EXPECT_EQ(MessageOf(Call(*signer, ask("kubelet-client"), context)),
            "the request is not signed by the key that is pinned for worker-1");
}

TEST_F(Destroy, LeavesNothingAndTheHostsCanBeUsedAgain) {
  world["worker-1"].disk.Write("/var/lib/slipway/components/kubelet.json", "damaged");
  world["worker-1"].disk.Write("/var/lib/slipway/components/base.json", "damaged");
  ASSERT_TRUE(Succeeds(alice.Destroy(file)));
  for (const auto& [name, host] : world.hosts) EXPECT_THAT(RemainsOn(host), IsEmpty()) << name;
  EXPECT_THAT(StepsOf(alice.Destroy(file)), IsEmpty());

  EXPECT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Destroy, CanBeKilledAnywhere) {
  const std::vector<Request> requests = alice.Destroy(file).requests;
  for (size_t n = 0; n < requests.size(); ++n) {
    world = RunningCluster(file);
    const Report killed = Operator{.world = world, .fault = Fault{Fault::Kind::kKillAfter, n}}.Destroy(file);
    // By the time that the locks are given up, all is done.
    ASSERT_EQ(killed.ok(), requests[n].method == model::Unlock::kMethod) << n;
    ASSERT_TRUE(Succeeds(alice.Destroy(file))) << n;
    for (const auto& [name, host] : world.hosts) ASSERT_THAT(RemainsOn(host), IsEmpty()) << name << " " << n;
  }
}

TEST_F(Destroy, IsFinishedAfterAPowerCutAnywhere) {
  file = {.control = 1, .workers = 0};
  for (int n = 0;; ++n) {
    world = RunningCluster(file);
    world["cp-1"].power_cut_at = world["cp-1"].operations + n;
    if (alice.Destroy(file).ok()) {
      EXPECT_GT(n, 20);
      break;
    }
    world.Settle();
    ASSERT_TRUE(Succeeds(alice.Destroy(file))) << n;
    ASSERT_THAT(RemainsOn(world["cp-1"]), IsEmpty()) << n;
  }
}

TEST_F(Destroy, NeverTouchesAnotherClustersHost) {
  // Even one of the same name.
  world["worker-2"].disk = RunningCluster(file.With("# Another."))["worker-2"].disk;
  const Strings before = FilesOf(world);
  EXPECT_THAT(alice.Destroy(file).errors, HasSubstr("worker-2: it belongs to the cluster prod"));
  EXPECT_TRUE(FilesOf(world) == before);
}

TEST_F(Destroy, DeletesTheMachinesThatTheProviderMade) {
  file.made = true;
  world = RunningCluster(file);
  const Report report = alice.Destroy(file);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_EQ(report.plan.impact(), Impact::kDelete);
  EXPECT_TRUE(world.hosts.empty());
}

}  // namespace
}  // namespace slipway::sim
