// Making a cluster on Hetzner Cloud and destroying it, whatever goes wrong and whoever else is in the
// project.
#include "base/files.h"
#include "crypto/certificate.h"
#include "model/paths.h"
#include "sim/cloud_story.h"

namespace slipway::sim {
namespace {

using ::testing::Contains;
using ::testing::SizeIs;
using CloudCreation = CloudStory;

const std::string kWithEverything =
    "{pools: {workers: {volumes: [{name: data, size: 20Gi, folder: /data}]}}, machines: {hetzner: {domain: "
    "k8s.example.com}}}";

// The project without what differs from one creation to the next: IDs, public addresses and keys.
Strings Essence(fake::Hetzner& api) {
  const doc::Value state = api.State();
  Strings lines;
  for (const auto& [kind, items] : state.map()) {
    for (const doc::Value& item : items.list()) {
      doc::Value kept = doc::Array(
          {kind, item["name"], item["status"], item["location"]["name"], item["server_type"]["name"],
           item["placement_group"]["name"], item["public_net"]["firewalls"].list().size(),
           item["volumes"].list().size(), item["rules"], item["subnets"], item["routes"], item["services"],
           item["targets"].list().size(), item["labels"].map().size(),
           item["public_net"]["ipv4"]["dns_ptr"].text().ends_with("example.com")});
      for (const doc::Value& net : item["private_net"].list()) kept.Append(net["ip"]);
      lines.push_back(doc::ToJson(kept));
    }
  }
  std::ranges::sort(lines);
  return lines;
}

TEST_F(CloudCreation, TellsTheIngressControllerTheAddressThatItsLoadBalancerGot) {
  Reach(CloudFile({"addons: {traefik: true}"}));
  const std::string address = Named("load_balancers", "web")["public_net"]["ipv4"]["ip"].text();
  ASSERT_FALSE(address.empty());
  const doc::Value& note =
      EtcdOf(world).objects.at("/api/v1/namespaces/kube-system/configmaps/slipway-addon-traefik");
  EXPECT_THAT(doc::ToJson(note), ::testing::HasSubstr(address));
}

TEST_F(CloudCreation, GoesFromAnEmptyProjectToReadyNodes) {
  const Report report = Reach(CloudFile({kWithEverything}));
  EXPECT_THAT(All("servers"), SizeIs(5));
  EXPECT_THAT(All("placement_groups"), SizeIs(2));
  EXPECT_THAT(All("networks").at(0)["routes"].list(), SizeIs(5));
  const doc::Value server = Server("control-2");
  EXPECT_EQ(server["name"].text(), "control-2.k8s.example.com");
  EXPECT_EQ(server["public_net"]["ipv4"]["dns_ptr"].text(), "control-2.k8s.example.com");
  EXPECT_EQ(server["private_net"].list().at(0)["ip"].text(), "10.8.10.2");
  EXPECT_EQ(Node("control-2")["spec"]["providerID"].text(),
            fmt::format("hcloud://{}", server["id"].integer()));
  EXPECT_EQ(Node("control-2")["metadata"]["labels"]["topology.kubernetes.io/zone"],
            server["location"]["name"]);
  EXPECT_FALSE(cloud.HasFirstKey(server["id"].integer()));

  const auto certificate = testing::Must(
      crypto::Certificate::FromPem(world["control-1"].disk.Text(model::CertificatePath("api-server"))));
  EXPECT_THAT(certificate.spec().addresses,
              Contains(*IpAddress::Parse(Named("load_balancers", "nbg")["public_net"]["ipv4"]["ip"].text())));
  EXPECT_THAT(world["workers-1"].disk.Text(All("volumes").at(0)["linux_device"].text()), HasSubstr("ext4"));
  EXPECT_TRUE(Named("load_balancers", "web")["services"].list().at(0)["proxyprotocol"].flag());

  double sum = 0;
  const doc::Value pricing = Console("GET", "/pricing")["pricing"];
  const auto price = [](const doc::Value& priced, const doc::Value& item) {
    const auto& prices = priced["prices"].list();
    return std::stod(
        (*std::ranges::find(prices, item["location"]["name"],
                            [](const doc::Value& one) { return one["location"]; }))["price_monthly"]["net"]
            .text());
  };
  for (const doc::Value& item : All("servers"))
    sum += price(item["server_type"], item) + price(pricing["primary_ips"].list().at(0), item);
  for (const doc::Value& item : All("load_balancers")) sum += price(item["load_balancer_type"], item);
  sum += 40 * std::stod(pricing["volume"]["price_per_gb_month"]["net"].text());
  EXPECT_NEAR(report.plan.cost.value().after, sum, 0.001);
  EXPECT_EQ(report.plan.cost->before, 0);
  EXPECT_NEAR(alice.Plan(CloudFile({kWithEverything})).plan.cost.value().before, sum, 0.001);
}

TEST_F(CloudCreation, TheFirewallIsClosedToAllButSshAndIcmp) {
  Reach(CloudFile());
  Strings open;
  const doc::Value firewall = All("firewalls").at(0);
  for (const doc::Value& rule : firewall["rules"].list())
    open.push_back(rule["protocol"].text() + rule["port"].text());
  EXPECT_THAT(open, ElementsAre("icmp", "tcp22"));
  EXPECT_THAT(All("firewalls").at(0)["applied_to"].list(), SizeIs(5));
}

// As far as `apply --stage` goes, which takes in every request to Hetzner. Every tenth point goes on to the
// end.
void StrikeAtEveryRequest(const spec::Spec& spec, Fault::Kind kind) {
  const bool exhaustive = EnvironmentVariable("SLIPWAY_LONG_TESTS").has_value();
  World calm;
  Cloud calm_cloud({&calm});
  const std::vector<Request> requests = Operator{.world = calm, .stage = true}.Apply(spec).requests;
  size_t points = 0;
  for (size_t i = 0; i < requests.size(); ++i) {
    if (requests[i].host != "hetzner") continue;
    SCOPED_TRACE(fmt::format("request {}: {} in {}", i, requests[i].method, requests[i].step));
    World world;
    Cloud cloud({&world});
    const Report struck = Operator{.world = world, .fault = Fault{kind, i}, .stage = true}.Apply(spec);
    ASSERT_EQ(struck.ok(), kind == Fault::Kind::kLoseReply) << struck.errors;
    const bool whole = ++points % 10 == 0 || exhaustive;
    if (!struck.ok() || whole) {
      ASSERT_TRUE(Succeeds(Operator{.world = world, .stage = !whole}.Apply(spec)));
    }
    ASSERT_EQ(Essence(cloud.api()), Essence(calm_cloud.api()));
    const doc::Value state = cloud.api().State();
    for (const doc::Value& server : state["servers"].list())
      ASSERT_FALSE(cloud.HasFirstKey(server["id"].integer()));
    ASSERT_THAT(cloud.api().violations(), IsEmpty());
    ASSERT_THAT(world.history.violations, IsEmpty());
    if (whole) {
      ASSERT_TRUE(IsWhole(world, spec));
    }
  }
  EXPECT_GT(points, 80);
  fmt::print("struck at {} requests\n", points);
}

TEST(CloudFaults, EveryLostReplyEndsWithExactlyWhatIsWanted) {
  StrikeAtEveryRequest(CloudFile({kWithEverything}), Fault::Kind::kLoseReply);
}
TEST(CloudFaults, EveryKillEndsWithExactlyWhatIsWanted) {
  StrikeAtEveryRequest(CloudFile({kWithEverything}), Fault::Kind::kKillAfter);
}
TEST(CloudFaults, SoDoesEveryKillOfAFileWithoutAnId) {
  StrikeAtEveryRequest(CloudFile({"id: null"}), Fault::Kind::kKillAfter);
}

TEST_F(CloudCreation, AFailedActionIsReportedAndTheNextApplyGoesOn) {
  for (const char* command : {"create_server", "attach_to_network", "start_server"}) {
    cloud.api().FailNextAction(command);
    EXPECT_THAT(alice.Apply(CloudFile()).errors, HasSubstr(fmt::format("Hetzner's {} failed", command)));
  }
  Reach(CloudFile());
  EXPECT_THAT(All("servers"), SizeIs(5));
}

TEST_F(CloudCreation, ASpentRateLimitOnlySlowsItDown) {
  cloud.api().SetRateBudget(0);
  Reach(CloudFile());
  const auto calls = cloud.api().calls();
  EXPECT_THAT(std::ranges::count(calls, 429, &fake::Call::status), AllOf(::testing::Gt(0), ::testing::Lt(4)));
}

TEST_F(CloudCreation, AnApiThatStaysDownEndsItAndIsNeverTakenForAnEmptyProject) {
  Reach(CloudFile());
  const size_t before = cloud.api().calls().size();
  cloud.api().RefuseNext(1000, 502, "");
  EXPECT_THAT(alice.Apply(CloudFile()).errors, HasSubstr("listing firewalls: Hetzner answered 502"));
  EXPECT_EQ(cloud.api().calls().size() - before, 5);
}

TEST_F(CloudCreation, AReadOnlyTokenPlansFromAnotherAddressWithNoKnownHosts) {
  Reach(CloudFile());
  ASSERT_OK(RemoveAll(cloud.cache()));
  cloud.token = fake::Hetzner::kReadOnlyToken;
  cloud.operators_address = *IpAddress::Parse("192.0.2.99");
  EXPECT_TRUE(IsWhole(world, CloudFile()));
  const spec::Spec larger = CloudFile({"pools: {workers: {count: 3}}"});
  EXPECT_THAT(StepsOf(alice.Plan(larger), Action::kCreateMachine), SizeIs(1));
  EXPECT_THAT(alice.Apply(larger).errors, HasSubstr("a read-only token can plan"));
}

TEST_F(CloudCreation, AnotherHostKeyAtAServersAddressIsFatal) {
  Reach(CloudFile());
  cloud.ChangeHostKey(Server("workers-1")["id"].integer());
  EXPECT_THAT(alice.Plan(CloudFile()).errors,
              HasSubstr("workers-1: could not be reached: Host key verification failed"));
}

TEST_F(CloudCreation, NeighboursAreNeverTouched) {
  const spec::Spec similar =
      CloudFile({"{name: cloud-2, id: null, pools: {control: {count: 1}, workers: {count: 1}}}"});
  const spec::Spec namesake =
      CloudFile({"{id: another-cluster, pools: {control: {count: 1}, workers: {count: 1}}}"});
  ASSERT_TRUE(Succeeds(Operator{second}.Apply(similar)));
  ASSERT_TRUE(Succeeds(Operator{third}.Apply(namesake)));
  // Enough for a second page.
  for (int i = 0; i < 55; ++i) AddStranger(fmt::format("cloud-control-{}", i + 10));
  const doc::Value before = cloud.api().State();
  const auto calls = static_cast<std::ptrdiff_t>(cloud.api().calls().size());

  for (const char* identity : {"id: k3v9x2m7q4w8", "id: null"}) {
    Reach(CloudFile({identity}));
    Reach(CloudFile({identity, "pools: {control: {type: cpx32}, workers: {count: 1}}",
                     Hetzner("ingressLoadBalancers: null")}));
    ASSERT_TRUE(Succeeds(alice.Destroy(CloudFile({identity}))));
    EXPECT_TRUE(cloud.api().State() == before);
  }
  const std::vector<fake::Call> made = cloud.api().calls();
  for (const auto& [kind, items] : before.map()) {
    for (const doc::Value& item : items.list()) {
      const auto changes_it = [path = PathOf(kind, item) + "/"](const fake::Call& call) {
        return call.method != "GET" && (call.target + "/").find(path) != std::string::npos;
      };
      EXPECT_TRUE(std::none_of(made.begin() + calls, made.end(), changes_it)) << item["name"].text();
    }
  }
  EXPECT_TRUE(IsWhole(second, similar));
  EXPECT_TRUE(IsWhole(third, namesake));
}

TEST_F(CloudCreation, AFileWithoutAnIdMayBeGivenTheClustersOwn) {
  Reach(CloudFile({"id: null"}));
  const std::string id = Server("control-1")["labels"]["slipway.dev/id"].text();
  EXPECT_EQ(id, world.history.founded_id);
  EXPECT_TRUE(IsWhole(world, CloudFile({"id: " + id})));
  EXPECT_THAT(Refusal(CloudFile({"{name: other, id: " + id + "}"})), HasSubstr("name cannot change"));
}

TEST_F(CloudCreation, WhatCannotBeHadIsRefusedBeforeAnythingIsMade) {
  AddStranger("cloud-k3v9x2m7q4w8-workers-3");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"pools: {control: {type: cx21}}", "cx21 is not offered in nbg1, which offers cax11, "},
      {"pools: {control: {type: cx22}}", "cx22 is not offered in fsn1"},
      {"pools: {control: {type: cx33}}", "cx33 is sold out in hel1"},
      {"pools: {workers: {locations: [nbg2]}}", "no location named nbg2. Hetzner has ash, fsn1"},
      {"pools: {workers: {locations: [ash]}}", "ash is in the network zone us-east"},
      {"pools: {workers: {count: 3}}", "not this cluster's has the name cloud-k3v9x2m7q4w8-workers-3"},
      {"pools: {more: {roles: worker, count: 24, type: cpx22, locations: nbg1}}",
       "would have 26 targets, and lb11 takes 25"},
      {"pools: {workers: {publicAddress: false}}", "no jump host can be on a network that is not made yet"},
      {Hetzner("sshKeys: [mykye]"), "no SSH key named 'mykye'. It has mykey"},
      {Hetzner("image: debian-9"), "no image 'debian-9' for amd64"},
      {Hetzner("flatcarSnapshot: '7'"), "no snapshot '7'"},
      {Hetzner("network: {existing: shared}"), "no network named shared"},
      {Hetzner("existingPlacementGroup: spread"), "no placement group named spread"},
      {Hetzner("apiLoadBalancers: [{name: a, type: lb99, location: nbg1}]"),
       "lb99 is not offered in nbg1, which offers lb11"}};
  for (const auto& [edit, reason] : cases) EXPECT_THAT(Refusal(CloudFile({edit})), HasSubstr(reason)) << edit;
}

TEST_F(CloudCreation, PrivateServersOfFlatcarInAnExistingNetworkAreReachedThroughAJumpHost) {
  const doc::Value network =
      Console("POST", "/networks",
              "{name: shared, ip_range: 10.8.0.0/14, subnets: [{type: cloud, network_zone: eu-central, "
              "ip_range: 10.8.10.0/24}], routes: [{destination: 0.0.0.0/0, gateway: 10.8.10.1}]}")["network"];
  Console("POST", PathOf("servers", AddStranger("bastion")) + "/actions/attach_to_network",
          fmt::format("{{network: {}, ip: 10.8.10.1}}", network["id"].integer()));
  Console("POST", "/placement_groups", "{name: spread, type: spread}");
  cloud.api().AddSnapshot("x86", {{"os", "flatcar"}});
  const std::int64_t newest = cloud.api().AddSnapshot("x86", {{"os", "flatcar"}});
  const std::int64_t arm = cloud.api().AddSnapshot("arm", {{"os", "flatcar"}});
  const spec::Spec spec =
      CloudFile({"{machines: {ssh: {jumpHost: bastion}}, pools: {control: {publicAddress: false}, workers: "
                 "{publicAddress: false, type: cax21}}}",
                 Hetzner("network: {existing: shared}, existingPlacementGroup: spread, flatcarSnapshot: "
                         "os=flatcar, apiLoadBalancers: [{name: a, location: nbg1, public: false}]")});
  Reach(spec);
  EXPECT_TRUE(Server("control-1")["public_net"]["ipv4"].is_null());
  EXPECT_EQ(Server("control-1")["private_net"].list().at(0)["ip"].text(), "10.8.10.2");
  EXPECT_EQ(Server("control-1")["image"]["id"].integer(), newest);
  EXPECT_EQ(Server("workers-1")["image"]["id"].integer(), arm);
  EXPECT_FALSE(Named("load_balancers", "a")["public_net"]["enabled"].flag());
  EXPECT_THAT(All("placement_groups").at(0)["servers"].list(), SizeIs(5));

  // Its pods would be routed to our nodes.
  const spec::Spec rival = CloudFile({"id: another-cluster", Hetzner("network: {existing: shared}")});
  EXPECT_THAT(Operator{second}.Apply(rival).errors, HasSubstr("which is not this cluster's"));

  ASSERT_TRUE(Succeeds(alice.Destroy(spec)));
  EXPECT_THAT(All("servers"), SizeIs(1));
  EXPECT_THAT(All("placement_groups"), SizeIs(1));
  EXPECT_EQ(All("networks").at(0)["routes"], network["routes"]);
}

TEST_F(CloudCreation, WithACloudControllerNodesAndRoutesAreLeftToIt) {
  const spec::Spec spec = CloudFile({"kubernetes: {cloudProvider: external}"});
  ASSERT_TRUE(Succeeds(alice.Apply(spec)));
  EXPECT_EQ(Server("control-1")["name"].text(), "control-1");
  EXPECT_TRUE(Node("control-1")["spec"]["providerID"].is_null());
  EXPECT_TRUE(Node("control-1")["metadata"]["labels"]["topology.kubernetes.io/zone"].is_null());
  EXPECT_THAT(All("networks").at(0)["routes"].list(), IsEmpty());
  Console("POST", PathOf("networks", All("networks").at(0)) + "/actions/add_route",
          "{destination: 10.10.9.0/24, gateway: 10.8.10.1}");
  EXPECT_TRUE(IsWhole(world, spec));
}

TEST_F(CloudCreation, DestroyListsAllAndReportsWhatControllersMade) {
  const spec::Spec spec = CloudFile({kWithEverything});
  Reach(spec);
  const doc::Value worker = Server("workers-1");
  Console("POST", "/volumes",
          fmt::format("{{name: pvc-used, size: 10, server: {}}}", worker["id"].integer()));
  const doc::Value idle = Console("POST", "/volumes", "{name: pvc-idle, size: 10, location: nbg1}")["volume"];
  Console("POST", "/volumes", "{name: pvc-of-another-cluster, size: 10, location: nbg1}");
  EtcdOf(world).objects["/api/v1/persistentvolumes/idle"].Member("spec").Set(
      "csi",
      doc::Object({{"driver", "csi.hetzner.cloud"}, {"volumeHandle", std::to_string(idle["id"].integer())}}));
  const doc::Value service = Console("POST", "/load_balancers",
                                     fmt::format("{{name: a-service, load_balancer_type: lb11, location: "
                                                 "nbg1, labels: {{hcloud-ccm/service-uid: x}}, network: {}}}",
                                                 All("networks").at(0)["id"].integer()))["load_balancer"];

  Console("POST", PathOf("servers", worker) + "/actions/change_protection", "{delete: true, rebuild: true}");
  EXPECT_THAT(alice.Destroy(spec).errors,
              HasSubstr("workers-1.k8s.example.com is to be deleted, and is protected"));
  EXPECT_THAT(All("servers"), SizeIs(5));
  Console("POST", PathOf("servers", worker) + "/actions/change_protection",
          "{delete: false, rebuild: false}");

  const Report report = alice.Destroy(spec);
  ASSERT_TRUE(Succeeds(report));
  EXPECT_THAT(StepsOf(report, Action::kDeleteResource), SizeIs(12));
  EXPECT_THAT(report.plan.warnings,
              ElementsAre(HasSubstr("the network cloud-k3v9x2m7q4w8 is kept"), HasSubstr("pvc-used"),
                          HasSubstr("pvc-idle"), HasSubstr("a-service")));
  EXPECT_EQ(report.plan.cost.value().after, 0);
  EXPECT_THAT(All("volumes"), SizeIs(3));
  Console("DELETE", PathOf("load_balancers", service));
  ASSERT_TRUE(Succeeds(alice.Destroy(spec)));
  for (const char* kind : {"servers", "networks", "firewalls", "placement_groups", "load_balancers"})
    EXPECT_THAT(All(kind), IsEmpty());
  EXPECT_THAT(alice.Destroy(spec).plan.steps, IsEmpty());
}

TEST(CloudFaults, DestroyIsFinishedAfterAnyKill) {
  const spec::Spec spec = CloudFile({kWithEverything, "pools: {control: {count: 1}, workers: {count: 1}}"});
  for (size_t point = 0;; ++point) {
    World world;
    Cloud cloud({&world});
    ASSERT_TRUE(Succeeds(Operator{.world = world, .stage = true}.Apply(spec)));
    const bool struck = !Operator{.world = world, .fault = Fault{.request = point}}.Destroy(spec).ok();
    ASSERT_TRUE(Succeeds(Operator{world}.Destroy(spec))) << point;
    ASSERT_THAT(Essence(cloud.api()), IsEmpty()) << point;
    if (!struck) break;
  }
}

TEST_F(CloudCreation, AFounderWhoStalledLeavesNoSecondOfAnything) {
  alice.meanwhile = [&](const model::Step& step) {
    if (step.id != "cluster/create-resource/network") return;
    EXPECT_TRUE(Succeeds(Operator{world, "bob"}.Apply(CloudFile())));
  };
  EXPECT_THAT(alice.Apply(CloudFile()).errors, HasSubstr("another apply has made it"));
  EXPECT_EQ(All("networks").size(), 1);
  EXPECT_EQ(All("load_balancers").size(), 2);
  EXPECT_TRUE(IsWhole(world, CloudFile()));
}

}  // namespace
}  // namespace slipway::sim
