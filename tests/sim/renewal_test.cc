// Certificates that look after themselves, and the signer that they come from.
#include "crypto/certificate.h"
#include "model/paths.h"
#include "node/pki/identity.h"
#include "node/pki/kubelet_server.h"
#include "node/pki/peer_service.h"
#include "sim/addon_story.h"
#include "sim/host_system.h"

namespace slipway::sim {
namespace {

using ::testing::Contains;
using testing::MessageOf;
using testing::Must;

constexpr Duration kDay = 24h;
constexpr const char* kShortCa = "pki: {ca: {lifetime: 2160h}}";

class Renewal : public ClusterStory {
 protected:
  crypto::Certificate LeafOf(const std::string& host, std::string_view leaf = "kubelet-client") {
    return Must(crypto::Certificate::FromPem(world[host].disk.Text(model::CertificatePath(leaf))));
  }
  void RenewAll() {
    for (const auto& [name, host] : world.hosts) {
      if (!host.on) continue;
      EXPECT_OK(RunRenewer(world, name)) << name;
    }
  }
  Status TendKubelet(const std::string& host) {
    const auto system = OpenHostSystem(world, world[host]);
    SimulatedClock own(world, &world[host]);
    return node::KubeletServer(system->system(), 1).RestartIfDue(Context(own));
  }
  std::int64_t SecondsLeftOnKubeletPort(const std::string& host) {
    const auto system = OpenHostSystem(world, world[host]);
    const auto shown = Must(system->system().machine.Presented({"127.0.0.1", 10250}, {}, context));
    return shown.validity().not_after - world.now / 1s;
  }
  // As the network would bring it to the signer.
  template <class Request>
  Result<doc::Value> Ask(const std::string& signer, const std::string& from, const Request& request) {
    const auto caller = OpenHostSystem(world, world[from]);
    const auto host = OpenHostSystem(world, world[signer]);
    return node::PeerService(host->system())
        .Answer(node::ReadIdentity(caller->system().files), Request::kMethod, doc::Encode(request), context);
  }
  model::Sign RequestOf(const std::string& host, const std::string& leaf) {
    const auto session = Must(alice.Connect(host));
    const model::Stamp stamp = Must(Call(*session, model::Inspect(), context)).enrolment->stamp;
    return Must(Call(*session, model::RequestLeaves{stamp, {leaf}}, context));
  }

  SimulatedClock clock{world};
  Context context{clock};
};

TEST_F(Renewal, ComesAfterADayWithANewKeyAndNoRestart) {
  const crypto::Certificate first = LeafOf("worker-1");
  EXPECT_EQ(first.validity().not_after - first.validity().not_before, 168 * 3600 + model::kBackdateSeconds);
  world.Advance(23h);
  const Strings files = FilesOf(world);
  RenewAll();
  EXPECT_TRUE(FilesOf(world) == files);

  world.Advance(2h + 1min);
  RenewAll();
  EXPECT_GT(LeafOf("worker-1").validity().not_after, first.validity().not_after + 24 * 3600);
  EXPECT_NE(LeafOf("worker-1").public_key(), first.public_key());
  EXPECT_THAT(world.history.stops, IsEmpty());
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Renewal, RestartsEachKubeletWellBeforeTheCertificateThatItShowsEnds) {
  world.history.must_serve = true;
  for (Duration passed = 0h; passed < 15 * kDay; passed += 3h) {
    ASSERT_TRUE(passed > 84h || world.history.stops.empty());
    world.Advance(3h);
    RenewAll();
    for (const auto& [name, host] : world.hosts) {
      ASSERT_OK(TendKubelet(name)) << name;
      ASSERT_GT(SecondsLeftOnKubeletPort(name), 38 * 3600) << name;
    }
  }
  for (const auto& stop : world.history.stops) EXPECT_EQ(stop.component, model::kKubelet);
  EXPECT_LE(world.history.stops.size(), 5 * world.hosts.size());
  world.Settle();
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Renewal, RestartsNoKubeletThatHasNothingNewerToShowOrIsStopped) {
  world.Advance(6 * kDay);
  EXPECT_OK(TendKubelet("worker-1"));
  RenewAll();
  world.Stop(world["worker-2"], model::kKubelet);
  EXPECT_OK(TendKubelet("worker-2"));
  EXPECT_FALSE(world.Listening(world["worker-2"], model::kKubelet));
  EXPECT_THAT(world.history.stops, IsEmpty());
  EXPECT_OK(TendKubelet("worker-1"));
  EXPECT_GT(SecondsLeftOnKubeletPort("worker-1"), 6 * model::kDaySeconds);
}

TEST_F(Renewal, AControlPlaneHostRestartsItsKubeletOnlyInItsTurn) {
  world.Advance(6 * kDay);
  RenewAll();
  world.PowerOff(world["cp-2"]);
  world.PowerOff(world["cp-3"]);
  EXPECT_FALSE(TendKubelet("cp-1").ok());
  EXPECT_LT(SecondsLeftOnKubeletPort("cp-1"), 2 * model::kDaySeconds);
  world.PowerOn(world["cp-2"]);
  world.PowerOn(world["cp-3"]);
  world.Settle();
  EXPECT_OK(TendKubelet("cp-1"));
  EXPECT_GT(SecondsLeftOnKubeletPort("cp-1"), 6 * model::kDaySeconds);
}

TEST_F(Renewal, NeedsOneSignerAndNeitherEtcdNorTheApi) {
  for (auto& [name, host] : world.hosts) world.PowerOff(host);
  world.Advance(30 * kDay);
  world.PowerOn(world["worker-1"]);
  EXPECT_THAT(MessageOf(RunRenewer(world, "worker-1")), HasSubstr("no signer answers"));
  world.PowerOn(world["cp-3"]);
  world.Settle();
  RenewAll();
  EXPECT_GT(LeafOf("worker-1").validity().not_after, world.now / 1s);
  EXPECT_THAT(world["cp-3"].log,
              Contains(HasSubstr("signed kubelet-client for worker-1: user=system:node:worker-1")));

  for (auto& [name, host] : world.hosts) world.PowerOn(host);
  world.Settle();
  RenewAll();
  world.Settle();
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Renewal, SurvivesAPowerCutAtEveryWrite) {
  world.Advance(2 * kDay);
  const World before = world;
  RenewAll();
  const int writes = world["worker-1"].operations - before.hosts.at("worker-1").operations;
  ASSERT_GT(writes, 10);
  for (int cut = 0; cut < writes; ++cut) {
    world = before;
    world["worker-1"].power_cut_at = world["worker-1"].operations + cut;
    EXPECT_FALSE(RunRenewer(world, "worker-1").ok());
    world.Settle();
    EXPECT_OK(RunRenewer(world, "worker-1"));
    world.Settle();
    ASSERT_TRUE(IsWhole(world, file)) << cut;
  }
}

TEST_F(Renewal, TakesNothingFromASignerWhoseClockIsWrong) {
  world.Advance(2 * kDay);
  for (const char* signer : {"cp-1", "cp-2", "cp-3"}) world[signer].clock_ahead = 400 * kDay;
  const crypto::Certificate before = LeafOf("worker-1");
  EXPECT_THAT(MessageOf(RunRenewer(world, "worker-1")), HasSubstr("and this host's clock says"));
  EXPECT_EQ(LeafOf("worker-1"), before);
  world["cp-2"].clock_ahead = {};
  EXPECT_OK(RunRenewer(world, "worker-1"));
  EXPECT_NE(LeafOf("worker-1"), before);
}

TEST_F(Renewal, FollowsTheFileAtOnceOrWhenTheHostIsBack) {
  world.PowerOff(world["worker-2"]);
  const ClusterFile edited = file.With("pki: {leafLifetime: 48h, keyAlgorithm: p384}");
  const Report report = alice.Apply(edited);
  EXPECT_EQ(report.plan.impact(), Impact::kLive);
  EXPECT_EQ(LeafOf("cp-1", "etcd-peer").public_key().algorithm(), crypto::KeyAlgorithm::kP384);
  world.PowerOn(world["worker-2"]);
  world.Settle();
  RenewAll();
  EXPECT_EQ(LeafOf("worker-2").public_key().algorithm(), crypto::KeyAlgorithm::kP384);
  EXPECT_EQ(LeafOf("worker-2").validity().not_after, world.now / 1s + 48 * 3600);
  EXPECT_TRUE(IsWhole(world, edited));
}

TEST_F(Renewal, ProlongsTheCasAndRestartsOneHostAtATime) {
  file = file.With(kShortCa);
  world = RunningCluster(file);
  world.history.must_serve = true;
  for (int day = 0; day < 200; day += 5) {
    world.Advance(5 * kDay);
    RenewAll();
    ASSERT_TRUE(day >= 55 || world.history.stops.empty()) << day;
    ASSERT_THAT(Ailments(world), IsEmpty()) << day;
  }
  EXPECT_EQ(
      std::ranges::count_if(world.history.stops, [](const auto& stop) { return stop.component == "etcd"; }),
      9);
  EXPECT_TRUE(IsWhole(world, file));

  // The record's own editions have long expired.
  file.workers = 3;
  AddGivenHosts(world, file);
  EXPECT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_TRUE(Succeeds(alice.Rotate(file, "ca")));
  EXPECT_TRUE(IsWhole(world, file));
}

// Helm has a CA in its kubeconfig, and no service.
TEST_F(Renewal, ProlongsTheCasOfAClusterWithAChart) {
  file = SmallCluster().With(kShortCa).With("addons: " + Web("one"));
  world = RunningCluster(file);
  for (int day = 0; day < 100; day += 5) {
    world.Advance(5 * kDay);
    RenewAll();
  }
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Renewal, RestartsNoMemberWhileAnotherIsDown) {
  file = file.With(kShortCa);
  world = RunningCluster(file);
  for (int day = 0; day < 60; day += 5) {
    RenewAll();
    world.Advance(5 * kDay);
  }
  world.Advance(1h);
  world.Stop(world["cp-3"], model::kEtcd);
  EXPECT_THAT(MessageOf(RunRenewer(world, "cp-1")),
              HasSubstr("etcd cannot restart while only 1 of the others"));
  EXPECT_THAT(world.history.stops, IsEmpty());
  ASSERT_OK(world.Start(world["cp-3"], model::kEtcd));
  world.Settle();
  RenewAll();
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Renewal, AWorkerGetsOnlyItsOwnAndCanDoNothingElse) {
  EXPECT_OK(Ask("cp-1", "worker-1", RequestOf("worker-1", "kubelet-client")));
  for (const char* leaf : {"agent-admin", "etcd-peer", "api-server", "api-etcd-client"})
    EXPECT_THAT(MessageOf(Ask("cp-1", "worker-1", RequestOf("worker-1", leaf))),
                HasSubstr("grants worker-1 no"));
  EXPECT_THAT(MessageOf(Ask("cp-1", "worker-1", RequestOf("worker-2", "kubelet-client"))),
              HasSubstr("in the name of another host"));
  EXPECT_THAT(MessageOf(Ask("cp-1", "worker-1", model::Lock{"me"})), HasSubstr("only hosts of etcd"));
  EXPECT_THAT(MessageOf(Ask("cp-1", "cp-2", model::ReadValues{{"ca/etcd/key"}})),
              HasSubstr("cannot ask each other"));
  EXPECT_THAT(MessageOf(Ask("cp-1", "cp-2", model::SignUser{"me"})), HasSubstr("cannot ask each other"));
  CheckNoSecretIn(world, doc::ToJson(Must(Ask("cp-1", "worker-1", model::AskForNews()))));
}

TEST_F(Renewal, ARemovedHostGetsNothingEvenFromASignerThatMissedIt) {
  world["worker-2"].reachable = false;
  world.PowerOff(world["cp-3"]);
  file.workers = 1;
  alice.Apply(file);
  world.PowerOn(world["cp-3"]);
  world.Settle();
  ASSERT_OK(RunRenewer(world, "cp-3"));
  world["worker-2"].reachable = true;
  for (const char* signer : {"cp-1", "cp-3"}) {
    EXPECT_EQ(MessageOf(Ask(signer, "worker-2", RequestOf("worker-2", "kubelet-client"))),
              "no host of the cluster has this identity key");
  }
  EXPECT_OK(Ask("cp-3", "worker-1", RequestOf("worker-1", "kubelet-client")));
}

TEST_F(Renewal, OneHostCannotKeepASignerBusy) {
  const auto host = OpenHostSystem(world, world["cp-1"]);
  node::PeerService service(host->system());
  const auto sign = [&](const std::string& from) {
    const std::string caller = node::ReadIdentity(OpenHostSystem(world, world[from])->system().files);
    return service.Answer(caller, model::Sign::kMethod, doc::Encode(RequestOf(from, "network")), context);
  };
  for (int i = 0; i < node::PeerService::kSigningBurst; ++i) ASSERT_OK(sign("worker-1"));
  EXPECT_EQ(MessageOf(sign("worker-1")), "worker-1 asks too often");
  EXPECT_OK(sign("worker-2"));
  world.Advance(node::PeerService::kSigningInterval);
  EXPECT_OK(sign("worker-1"));
}

class Signers : public Renewal {
 protected:
  // Those that have the key of any CA, in any file.
  Strings KeyHolders() {
    Strings names;
    for (const auto& [name, host] : world.hosts) {
      const bool holds = std::ranges::any_of(world.history.secrets, [&, &host = host](const auto& secret) {
        return secret.second.starts_with("ca/") &&
               std::ranges::any_of(host.disk.entries(), [&](const auto& entry) {
                 return entry.second.content.find(secret.first) != std::string::npos;
               });
      });
      if (holds) names.push_back(name);
    }
    return names;
  }
  bool SignsRequests() {
    return !world["cp-1"].Running(model::kControllerManager)->Flag("cluster-signing-key-file").empty();
  }
};

TEST_F(Signers, TheKeysMoveToTheRoleCaAndBack) {
  EXPECT_THAT(KeyHolders(), ElementsAre("cp-1", "cp-2", "cp-3"));
  file.ca = 1;
  AddGivenHosts(world, file);
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_THAT(KeyHolders(), ElementsAre("ca-1"));
  EXPECT_FALSE(SignsRequests());
  world.Advance(2 * kDay);
  RenewAll();
  ASSERT_TRUE(Succeeds(alice.Rotate(file, "all")));
  EXPECT_THAT(KeyHolders(), ElementsAre("ca-1"));
  EXPECT_TRUE(IsWhole(world, file));

  world.PowerOff(world["ca-1"]);
  EXPECT_THAT(alice.Apply(file.With(kApiFlag)).stopped, ::testing::SizeIs(3));
  file.ca = 0;
  EXPECT_THAT(RefusalOf(file), HasSubstr("no host that answers holds ca/etcd/key"));
  world.PowerOn(world["ca-1"]);
  world.Settle();
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_THAT(KeyHolders(), ElementsAre("cp-1", "cp-2", "cp-3"));
  EXPECT_TRUE(SignsRequests());
  world.hosts.erase("ca-1");
  world.Advance(2 * kDay);
  RenewAll();
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Signers, TheControlPlaneKeepsTheKeysUntilTheNewSignerHasThem) {
  file.ca = 1;
  AddGivenHosts(world, file);
  const auto lose = [&](const model::Step& step) {
    if (step.action == Action::kDropKeys) world["ca-1"].disk.Remove(std::string(model::kSignerKeysFile));
  };
  EXPECT_THAT((Operator{.world = world, .meanwhile = lose}.Apply(file).errors),
              HasSubstr("no other signer is seen to have"));
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_THAT(KeyHolders(), ElementsAre("ca-1"));
}

TEST_F(Signers, CreationIsKilledAtEachWriteOfTheRecord) {
  file = {.control = 1, .workers = 0, .ca = 1};
  world = EmptyHostsFor(file);
  const Report whole = alice.Apply(file);
  ASSERT_TRUE(Succeeds(whole));
  EXPECT_THAT(KeyHolders(), ElementsAre("ca-1"));
  for (size_t i = 0; i < whole.requests.size(); ++i) {
    if (whole.requests[i].method != model::WriteRecord::kMethod) continue;
    world = EmptyHostsFor(file);
    Operator{.world = world, .fault = Fault{.request = i}}.Apply(file);
    ASSERT_TRUE(Succeeds(alice.Apply(file))) << i;
    EXPECT_TRUE(IsWhole(world, file));
  }
}

TEST_F(Signers, ADataDiskOutlivesItsSystem) {
  file = ClusterFile{.workers = 1, .ca = 1}.With("pki: {signer: {dataDisk: /dev/keys}}");
  world = EmptyHostsFor(file);
  world["ca-1"].disk.Write("/dev/keys", "");
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_EQ(world["ca-1"].key_disk, "/dev/keys");
  EXPECT_THAT(alice.Replace(file, "ca-1").errors, HasSubstr("no host that answers holds ca/"));

  world.Wipe(world["ca-1"]);
  ASSERT_THAT(KeyHolders(), IsEmpty());
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  world.Advance(2 * kDay);
  RenewAll();
  EXPECT_TRUE(IsWhole(world, file));
}

}  // namespace
}  // namespace slipway::sim
