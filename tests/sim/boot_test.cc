// Provider boot: what a signer does with no operator. Its doors are tested in src/node/boot.
#include "sim/addon_story.h"

namespace slipway::sim {
namespace {

using testing::Must;

constexpr const char* kSignersKey = "what every signer of this cluster shows";

spec::Spec FileWith(const std::string& more = "") {
  return SpecOf(R"(
apiVersion: slipway/v1
name: edge
machines: {provider: boot, boot: {forgetAfter: 10m}}
pools:
  ca: {roles: ca, hosts: [{name: ca-1, address: 192.0.2.5}]}
  etcd:
    roles: etcd
    hosts: [{name: etcd-1, address: 192.0.2.6}, {name: etcd-2, address: 192.0.2.7}, {name: etcd-3, address: 192.0.2.8}]
  control: {roles: control-plane, hosts: [{name: cp-1, address: 192.0.2.11}]}
  workers: {roles: worker, maxCount: 3}
)" + more);
}

class Booting : public Story {
 protected:
  void SetUp() override { AddGivenHosts(world, spec); }

  model::Candidate Boot(int number) {
    const std::string name = fmt::format("ip-{}", number);
    const IpAddress address = Must(IpAddress::Parse(fmt::format("192.0.2.{}", number)));
    world.AddHost(name, address);
    return {name, "workers", address};
  }
  void FoundWithWorkers() {
    ASSERT_TRUE(Succeeds(signer.Found(spec, kSignersKey)));
    ASSERT_TRUE(Succeeds(signer.Admit(spec, {Boot(21), Boot(22)})));
    world.Settle();
  }
  bool IsNode(const std::string& name) { return EtcdOf(world).objects.contains("/api/v1/nodes/" + name); }
  bool HoldsSignersKey(const std::string& name) {
    return std::ranges::any_of(world[name].disk.entries(), [&](const auto& entry) {
      return world[name].disk.Text(entry.first).find(kSignersKey) != std::string::npos;
    });
  }

  const spec::Spec spec = FileWith();
  Operator signer{world, "ca-1"};
};

TEST_F(Booting, AnOperatorFoundsNothing) {
  EXPECT_THAT(RefusalOf(spec), HasSubstr("the first signer founds"));
}

TEST_F(Booting, FoundingWaitsForEveryNamedHost) {
  world.PowerOff(world["etcd-3"]);
  EXPECT_FALSE(signer.Found(spec, kSignersKey).ok());
  EXPECT_THAT(world.etcds, IsEmpty());
  world.PowerOn(world["etcd-3"]);
  FoundWithWorkers();
  EXPECT_TRUE(IsNode("ip-21") && IsNode("ip-22"));
  EXPECT_TRUE(IsWhole(world, spec));
}

TEST_F(Booting, AddonsComeWithTheFirstWorker) {
  const spec::Spec with_addon = FileWith("addons: " + Web("one"));
  ASSERT_TRUE(Succeeds(signer.Found(with_addon, kSignersKey)));
  EXPECT_FALSE(EtcdOf(world).objects.contains(kPage));
  ASSERT_TRUE(Succeeds(signer.Admit(with_addon, {Boot(21)})));
  EXPECT_TRUE(EtcdOf(world).objects.contains(kPage));
  world.Settle();
  EXPECT_TRUE(IsWhole(world, with_addon));
}

TEST_F(Booting, OnlySignersHoldTheirKeyAndARotationKeepsIt) {
  FoundWithWorkers();
  EXPECT_TRUE(Succeeds(alice.Rotate(spec, "ca", /*drop_old=*/true)));
  for (const auto& [name, host] : world.hosts) EXPECT_EQ(HoldsSignersKey(name), name == "ca-1") << name;
  EXPECT_TRUE(Succeeds(signer.Admit(spec, {Boot(23)})));
  EXPECT_TRUE(IsWhole(world, spec));
}

TEST_F(Booting, AnOperatorsChangeReachesHostsThatJoined) {
  FoundWithWorkers();
  const spec::Spec changed = FileWith("kubelet: {maxPods: 50}");
  const Report report = alice.Apply(changed);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(report.stopped,
              ::testing::UnorderedElementsAre("cp-1/kubelet", "ip-21/kubelet", "ip-22/kubelet"));
  EXPECT_TRUE(IsWhole(world, changed));
}

TEST_F(Booting, AnAdmissionThatIsKilledIsFinishedByTheNextRound) {
  FoundWithWorkers();
  const model::Candidate late = Boot(23);
  const World before = world;
  const size_t requests = signer.Admit(spec, {late}).requests.size();
  for (size_t request = requests % 3; request < requests; request += 3) {
    world = before;
    std::ignore = Operator{world, "ca-1", Fault{.request = request}}.Admit(spec, {late});
    // Once a host is enrolled it no longer asks.
    const bool asks = !world["ip-23"].disk.Has("/var/lib/slipway/enrolment.json");
    EXPECT_TRUE(Succeeds(signer.Admit(spec, asks ? std::vector{late} : std::vector<model::Candidate>())))
        << request;
    world.Settle();
    EXPECT_TRUE(IsWhole(world, spec)) << request;
  }
}

TEST_F(Booting, AnUnfitMachineHoldsUpNoOther) {
  ASSERT_TRUE(Succeeds(signer.Found(spec, kSignersKey)));
  const std::vector candidates{Boot(21), Boot(22)};
  world["ip-21"].clock_ahead = 1h;
  const Report report = signer.Admit(spec, candidates);
  EXPECT_TRUE(Succeeds(report));
  EXPECT_THAT(report.plan.warnings, ElementsAre(HasSubstr("ip-21 cannot join: its clock")));
  EXPECT_TRUE(!IsNode("ip-21") && IsNode("ip-22"));
}

TEST_F(Booting, AReprovisionedHostIsInstalledAgain) {
  FoundWithWorkers();
  for (const auto& [name, pool] : {std::pair{"ip-21", "workers"}, {"cp-1", "control"}}) {
    const std::string path = "/var/lib/slipway/identity.key";
    const std::string key = world[name].disk.Text(path);
    world.Wipe(world[name]);
    world[name].disk.Write(path, key, 0600);
    EXPECT_TRUE(Succeeds(signer.Admit(spec, {{name, pool, world[name].address}}))) << name;
    world.Settle();
    EXPECT_TRUE(IsWhole(world, spec)) << name;
    EXPECT_EQ(world[name].disk.Text(path), key);
  }
}

TEST_F(Booting, AMachineThatHasGoneIsForgottenInTime) {
  FoundWithWorkers();
  world.PowerOff(world["ip-22"]);
  world.Settle();
  world.Advance(5min);
  EXPECT_THAT(StepsOf(signer.Admit(spec, {})), IsEmpty());
  world.Advance(7min);
  EXPECT_TRUE(Succeeds(signer.Admit(spec, {})));
  EXPECT_FALSE(IsNode("ip-22"));
  world.hosts.erase("ip-22");
  world.Settle();
  EXPECT_TRUE(IsWhole(world, spec));
}

TEST_F(Booting, AHostThatOnlyTheSignerCannotReachIsKept) {
  FoundWithWorkers();
  world["ip-22"].reachable = false;
  world.Advance(1h);
  EXPECT_THAT(StepsOf(signer.Admit(spec, {})), IsEmpty());
}

TEST_F(Booting, WipedEtcdHostsFormNothing) {
  FoundWithWorkers();
  world.Wipe(world["etcd-1"]);
  world.Wipe(world["etcd-2"]);
  std::ignore = signer.Admit(spec, {});
  EXPECT_FALSE(signer.Found(spec, kSignersKey).ok());
  EXPECT_EQ(world.etcds.size(), 1);
  for (const char* name : {"etcd-1", "etcd-2"}) EXPECT_EQ(world[name].Running(model::kEtcd), nullptr);
}

}  // namespace
}  // namespace slipway::sim
