// Changing a cluster on Hetzner Cloud, with the API up throughout.
#include "render/layout.h"
#include "render/placement.h"
#include "sim/cloud_story.h"

namespace slipway::sim {
namespace {

using ::testing::Contains;
using ::testing::SizeIs;

class CloudChange : public CloudStory {
 protected:
  void Begin(const Strings& edits = {}) {
    Reach(CloudFile(edits));
    EtcdOf(world).objects[kUsersSecret] = doc::Object();
    world.history.must_serve = true;
  }

  static size_t PlaceOf(const Report& report, const std::string& id) {
    const auto& steps = report.plan.steps;
    const auto found = std::ranges::find(steps, id, &model::Step::id);
    EXPECT_TRUE(found != steps.end()) << id << " is not among\n" << Join(StepsOf(report), "\n");
    return static_cast<size_t>(found - steps.begin());
  }
  std::string ProxyOf(const std::string& host) {
    return world[host].disk.Text("/etc/slipway/slipway-proxy/config.json");
  }
};

const std::string kLarger = "pools: {control: {type: cpx32}, workers: {type: cpx42}}";

TEST_F(CloudChange, ANewTypeIsADrainedResizeOfOneHostAtATime) {
  Begin();
  const doc::Value before = Server("control-1");
  size_t most_out = 0;
  alice.while_waiting = [&] {
    most_out = std::max<size_t>(
        most_out, std::ranges::count_if(world.hosts, [](const auto& host) { return !host.second.on; }));
  };
  const Report report = Reach(CloudFile({kLarger, "upgrade: {maxUnavailable: 2}"}));
  EXPECT_EQ(report.plan.impact(), Impact::kReboot);
  EXPECT_GT(report.plan.cost.value().after, report.plan.cost->before);
  EXPECT_THAT(world.history.reboots, SizeIs(5));
  EXPECT_EQ(most_out, 1);
  EXPECT_EQ(Server("control-1")["id"], before["id"]);
  EXPECT_EQ(Server("control-1")["server_type"]["name"].text(), "cpx32");
  EXPECT_EQ(Node("workers-2")["metadata"]["labels"]["node.kubernetes.io/instance-type"].text(), "cpx42");
  // The disks did not grow, so the way back is open.
  Reach(CloudFile());
}

TEST_F(CloudChange, LeaversServeWhileTheOnlyHostThatStaysIsMadeAnew) {
  Begin();
  world.history.must_serve = false;
  Console("DELETE", PathOf("servers", Server("control-1")));
  Reach(CloudFile({"pools: {control: {count: 1}}"}));
  EXPECT_TRUE(EtcdOf(world).objects.contains(kUsersSecret));
}

TEST_F(CloudChange, AStrayServerThatOnlyClaimsAnAddressIsNotTakenForItsOwner) {
  Begin();
  doc::Value stray = doc::Object({{"name", "stray"},
                                  {"server_type", "cpx22"},
                                  {"image", "debian-13"},
                                  {"location", "nbg1"},
                                  {"start_after_create", false},
                                  {"labels", Server("workers-2")["labels"]}});
  const doc::Value other = Server("workers-1");
  for (const auto& [label, value] : other["labels"].map()) {
    if (label.starts_with("slipway.dev/host-key")) stray.Member("labels").Set(label, value);
  }
  stray.Member("labels").Set("slipway.dev/name", "workers-0");
  stray.Member("labels").Set("slipway.dev/slot", "7");
  cloud.api().Console("POST", "/servers", stray);
  Reach(CloudFile());
  EXPECT_THAT(All("servers"), SizeIs(5));
}

TEST_F(CloudChange, AServerThatWillNotShutDownIsPoweredOff) {
  Begin();
  cloud.api().IgnoreShutdowns(true);
  Reach(CloudFile({"pools: {workers: {type: cpx42}}"}));
}

TEST_F(CloudChange, AResizeThatFailsBringsTheHostBackAndGoesNoFurther) {
  Begin();
  cloud.api().FailNextAction("change_server_type");
  EXPECT_THAT(alice.Apply(CloudFile({kLarger})).errors, HasSubstr("change_server_type failed"));
  ASSERT_THAT(world.history.reboots, SizeIs(1));
  EXPECT_TRUE(world[world.history.reboots[0]].on);
  Reach(CloudFile({kLarger}));
}

TEST_F(CloudChange, AResizeThatIsOvertakenDuringItsLastCheckPowersNothingOff) {
  Begin();
  size_t checks = 0;
  const Report rehearsal = Reach(CloudFile({kLarger}));
  for (const Request& request : rehearsal.requests) {
    if (!request.step.ends_with("/resize")) continue;
    if (request.host == "hetzner") break;
    ++checks;
  }
  bool resizing = false;
  size_t reboots = 0;
  alice.meanwhile = [&](const model::Step& step) { resizing = step.action == Action::kResize; };
  alice.before_request = [&](const std::string&) -> std::optional<Fault::Kind> {
    if (!resizing || reboots > 0 || --checks > 0) return std::nullopt;
    EXPECT_TRUE(Succeeds(Operator{world, "bob"}.Apply(CloudFile({"kubelet: {maxPods: 40}"}))));
    reboots = world.history.reboots.size();
    return std::nullopt;
  };
  EXPECT_THAT(alice.Apply(CloudFile()).errors, HasSubstr("another apply has changed the cluster"));
  EXPECT_EQ(world.history.reboots.size(), reboots);
}

TEST_F(CloudChange, AResizeThatARebootHasOvertakenPowersNothingOff) {
  Begin();
  const spec::Spec larger = CloudFile({kLarger});
  std::string resized;
  size_t reboots = 0;
  alice.meanwhile = [&](const model::Step& step) {
    resized = step.action == Action::kResize ? *step.host : "";
  };
  alice.before_request = [&](const std::string& host) -> std::optional<Fault::Kind> {
    if (resized.empty() || reboots > 0 || host == "hetzner") return std::nullopt;
    EXPECT_TRUE(Succeeds(Operator{world, "bob"}.Reboot(larger, resized)));
    reboots = world.history.reboots.size();
    return std::nullopt;
  };
  EXPECT_THAT(alice.Apply(larger).errors, HasSubstr("bob has worked on the cluster"));
  EXPECT_EQ(world.history.reboots.size(), reboots);
}

TEST_F(CloudChange, AnOperatorWhoWakesDoesNotDeleteAServerThatHasJoinedAgain) {
  Begin();
  bool deleting = false;
  bool slept = false;
  alice.meanwhile = [&](const model::Step& step) { deleting = step.action == Action::kDeleteMachine; };
  alice.before_request = [&](const std::string& host) -> std::optional<Fault::Kind> {
    if (deleting && host != "hetzner" && !std::exchange(slept, true)) {
      EXPECT_TRUE(Succeeds(Operator{world, "bob"}.Apply(CloudFile())));
    }
    return std::nullopt;
  };
  EXPECT_THAT(alice.Apply(CloudFile({"pools: {control: {count: 1}}"})).errors, HasSubstr("plan again"));
  EXPECT_TRUE(IsWhole(world, CloudFile()));
}

TEST_F(CloudChange, AServerThatWasMadeAfterTheServersWereListedIsNotTakenToBeGone) {
  Begin();
  Console("DELETE", PathOf("servers", Server("workers-2")));
  bool slept = false;
  alice.before_request = [&](const std::string& host) -> std::optional<Fault::Kind> {
    if (host != "hetzner" && !std::exchange(slept, true)) {
      EXPECT_TRUE(Succeeds(Operator{world, "bob"}.Apply(CloudFile())));
    }
    return std::nullopt;
  };
  EXPECT_THAT(StepsOf(alice.Plan(CloudFile())), IsEmpty());
  EXPECT_TRUE(slept);
}

TEST_F(CloudChange, NoHostIsTakenOutWhileAnOrderToShutAnotherDownIsOnItsWay) {
  Begin();
  const spec::Spec larger = CloudFile({kLarger});
  std::string resized;
  int calls = 0;
  alice.meanwhile = [&](const model::Step& step) {
    if (step.action == Action::kResize && resized.empty()) resized = *step.host;
  };
  alice.before_request = [&](const std::string& host) {
    const bool orders = !resized.empty() && host == "hetzner" && ++calls == 3;
    return orders ? std::optional(Fault::Kind::kKillAfter) : std::nullopt;
  };
  ASSERT_THAT(alice.Apply(larger).requests,
              Contains(::testing::Field(&Request::method, HasSubstr("/shutdown"))));
  ASSERT_TRUE(world[resized].on);
  const std::string other = resized == "control-1" ? "control-2" : "control-1";
  const Report report = Operator{world, "bob"}.Replace(larger, other);
  EXPECT_THAT(report.errors, HasSubstr(other + ": stop failed"));
  EXPECT_THAT(report.errors, HasSubstr(resized + ": ssh: No route to host"));
  Reach(larger);
}

TEST_F(CloudChange, AResizeIsFinishedAfterKills) {
  Begin();
  const spec::Spec larger = CloudFile({kLarger});
  // Each apply is killed a little further into its first resize than the one before.
  size_t kills = 0;
  while (!Operator{.world = world, .fault = Fault{.request = kills, .within = Action::kResize}}
              .Apply(larger)
              .ok()) {
    ASSERT_LT(++kills, 100);
    world.Advance(2min);
  }
  EXPECT_GT(kills, 10);
  EXPECT_TRUE(IsWhole(world, larger));
}

TEST_F(CloudChange, ATypeThatNoResizeReachesIsRefusedAndReplaceReachesIt) {
  Begin();
  EXPECT_THAT(Refusal(CloudFile({"pools: {workers: {type: cpx22}}"})),
              HasSubstr("its disk has 160 GB, and that type 80. `slipway replace workers-1`"));
  const spec::Spec arm = CloudFile({"pools: {workers: {type: cax41}}"});
  EXPECT_THAT(Refusal(arm), HasSubstr("it has another architecture"));
  for (const char* host : {"workers-1", "workers-2"}) ASSERT_TRUE(Succeeds(alice.Replace(arm, host)));
  EXPECT_TRUE(IsWhole(world, arm));
  EXPECT_EQ(Node("workers-1")["spec"]["providerID"].text(),
            fmt::format("hcloud://{}", Server("workers-1")["id"].integer()));
}

TEST_F(CloudChange, ANewLocationIsAReplacementThatJoinsBeforeTheOldHostLeaves) {
  const std::string volumes = "pools: {workers: {volumes: [{name: data, size: 10Gi, folder: /data}]}}";
  Begin({volumes});
  EXPECT_TRUE(IsWhole(
      world,
      CloudFile(
          {volumes,
           "pools: {control: {locations: [hel1, nbg1, fsn1]}, workers: {locations: [hel1, nbg1, fsn1]}}"})));
  const Strings moved{volumes,
                      "pools: {control: {locations: [nbg1, hel1]}, workers: {locations: [nbg1, hel1]}}"};
  const model::Cloud found = testing::Must(alice.Prepare(CloudFile(moved))).observed.cloud.value().found;
  EXPECT_TRUE(render::ListedHosts(render::WithPresentNames(CloudFile(moved), found)).contains("control-1"));
  const Report report = Reach(CloudFile(moved));
  EXPECT_EQ(report.plan.impact(), Impact::kReplace);
  EXPECT_LT(PlaceOf(report, "control-1-hel1/join-etcd"), PlaceOf(report, "control-1/leave-etcd"));
  EXPECT_LT(PlaceOf(report, "workers-1-hel1/await-node"), PlaceOf(report, "workers-1/drain"));
  EXPECT_THAT(report.plan.warnings, Contains(HasSubstr("cannot follow workers-1 to another location")));
  EXPECT_TRUE(Server("control-1").is_null());
  EXPECT_THAT(All("servers"), SizeIs(5));
  EXPECT_THAT(All("volumes"), SizeIs(3));
  EXPECT_THAT(All("networks").at(0)["routes"].list(), SizeIs(5));
  EXPECT_TRUE(EtcdOf(world).objects.contains(kUsersSecret));
  // It takes its first name again, and finds its volume.
  Reach(CloudFile({volumes, "pools: {control: {locations: [nbg1, hel1]}}"}));
  EXPECT_EQ(Server("workers-1")["volumes"].list().at(0), All("volumes").at(0)["id"]);
}

TEST_F(CloudChange, TheOnlyControlPlaneHostMovesToo) {
  Begin({"pools: {control: {count: 1, locations: [nbg1]}}"});
  // Its API server restarts for the new member.
  world.history.must_serve = false;
  Reach(CloudFile({"pools: {control: {count: 1, locations: [hel1]}}"}));
  EXPECT_TRUE(EtcdOf(world).objects.contains(kUsersSecret));
}

TEST_F(CloudChange, AServerDeletedInTheConsoleIsRebuiltAndRejoins) {
  const std::string volumes = "pools: {control: {volumes: [{name: data, size: 10Gi, folder: /data}]}}";
  Begin({volumes});
  for (const char* host : {"control-1", "workers-2"}) {
    const doc::Value before = Server(host);
    Console("DELETE", PathOf("servers", before));
    world.Settle();
    Reach(CloudFile({volumes}));
    const doc::Value after = Server(host);
    EXPECT_NE(after["id"], before["id"]);
    // With the same public address and another host key.
    for (const char* same : {"location", "volumes", "name"}) EXPECT_EQ(after[same], before[same]);
    EXPECT_EQ(after["public_net"]["ipv4"]["ip"], before["public_net"]["ipv4"]["ip"]);
    EXPECT_EQ(after["private_net"].list().at(0)["ip"], before["private_net"].list().at(0)["ip"]);
    EXPECT_EQ(Node(host)["spec"]["providerID"].text(), fmt::format("hcloud://{}", after["id"].integer()));
  }
  EXPECT_TRUE(EtcdOf(world).objects.contains(kUsersSecret));
}

TEST_F(CloudChange, WhatElseIsChangedInTheConsoleIsPutBack) {
  Begin();
  const doc::Value firewall = All("firewalls").at(0);
  const doc::Value network = All("networks").at(0);
  const std::string worker = PathOf("servers", Server("workers-1"));
  Console("POST", PathOf("firewalls", firewall) + "/actions/remove_from_resources",
          fmt::format("{{remove_from: [{{type: server, server: {{id: {}}}}}]}}",
                      Server("control-2")["id"].integer()));
  Console("POST", PathOf("firewalls", firewall) + "/actions/set_rules", "{rules: []}");
  Console("POST", PathOf("networks", network) + "/actions/delete_route",
          doc::ToJson(network["routes"].list().at(0)));
  doc::Value labels = Server("workers-2")["labels"];
  labels.Erase("slipway.dev/worker");
  labels.Set("team", "blue");
  cloud.api().Console("PUT", PathOf("servers", Server("workers-2")), doc::Object({{"labels", labels}}));
  Console("POST", worker + "/actions/poweroff");
  Console("POST", worker + "/actions/detach_from_network",
          fmt::format("{{network: {}}}", network["id"].integer()));
  Console("DELETE", PathOf("load_balancers", Named("load_balancers", "nbg")));
  Console("POST", PathOf("load_balancers", Named("load_balancers", "web")) + "/actions/delete_service",
          "{listen_port: 80}");
  Reach(CloudFile());
  EXPECT_EQ(Server("workers-2")["labels"]["slipway.dev/worker"].text(), "true");
  EXPECT_EQ(Server("workers-2")["labels"]["team"].text(), "blue");
  EXPECT_EQ(All("firewalls").at(0)["rules"], firewall["rules"]);
  EXPECT_THAT(All("firewalls").at(0)["applied_to"].list(), SizeIs(5));
  EXPECT_THAT(All("networks").at(0)["routes"].list(), SizeIs(5));
  EXPECT_THAT(Named("load_balancers", "web")["services"].list(), SizeIs(2));
}

TEST_F(CloudChange, AFirewallThatShutsTheOperatorOutCanBeOpenedAgain) {
  Begin({Hetzner("firewall: {ssh: [203.0.113.0/24]}")});
  cloud.operators_address = *IpAddress::Parse("192.0.2.99");
  const spec::Spec wider =
      CloudFile({Hetzner("firewall: {ssh: [192.0.2.0/24, 203.0.113.0/24], api: 192.0.2.0/24, rules: [{ports: "
                         "30000-32767, from: 0.0.0.0/0}]}")});
  EXPECT_TRUE(alice.Plan(wider).plan.partial);
  Reach(wider);
  EXPECT_THAT(All("firewalls").at(0)["rules"].list(), SizeIs(4));
}

TEST_F(CloudChange, WhileNoRecordCanBeReadNeitherRoutesNorLoadBalancersChange) {
  Begin();
  const doc::Value before = cloud.api().State();
  for (auto& entry : world.hosts) entry.second.reachable = false;
  const Report report =
      alice.Apply(CloudFile({"{apiServer: {port: 8443}, pools: {batch: {roles: worker, count: 1, type: "
                             "cpx22, locations: nbg1}}}"}));
  EXPECT_THAT(StepsOf(report), AllOf(SizeIs(5), ::testing::Each(HasSubstr("start-machine"))));
  EXPECT_TRUE(cloud.api().State() == before);
}

TEST_F(CloudChange, APlanThatAnotherApplyHasOvertakenChangesNothing) {
  Begin();
  const spec::Spec stale = CloudFile({Hetzner("ingressProxyProtocol: false")});
  const apply::Prepared prepared = testing::Must(alice.Prepare(stale));
  Reach(CloudFile({"pools: {workers: {count: 3}}"}));
  const doc::Value before = cloud.api().State();
  EXPECT_FALSE(alice.Execute(stale, prepared).ok());
  EXPECT_TRUE(cloud.api().State() == before);
}

TEST_F(CloudChange, HostsAreMovedOffALoadBalancerBeforeItGoes) {
  const std::string both =
      "hostsUseLoadBalancer: true, apiLoadBalancers: [{name: nbg, location: nbg1}, {name: fsn, location: "
      "fsn1}]";
  Begin({Hetzner(both)});
  EXPECT_THAT(ProxyOf("control-1"), HasSubstr("10.8.2.2:6443")) << "it is in fsn1";
  EXPECT_THAT(ProxyOf("control-2"), HasSubstr("10.8.2.1:6443")) << "hel1 has none";
  const Report moved = Reach(
      CloudFile({Hetzner("hostsUseLoadBalancer: true, apiLoadBalancers: [{name: nbg, location: hel1}]")}));
  EXPECT_THAT(ProxyOf("control-1"), HasSubstr("10.8.2.3:6443"));
  EXPECT_THAT(moved.stopped, IsEmpty());
  EXPECT_THAT(All("load_balancers"), SizeIs(2));

  const spec::Spec none = CloudFile({Hetzner("apiLoadBalancers: null")});
  world["workers-1"].reachable = false;
  EXPECT_THAT(alice.Apply(none).plan.warnings,
              Contains(HasSubstr("api-nbg-hel1 stays until every host answers")));
  world["workers-1"].reachable = true;
  EXPECT_EQ(Reach(none).plan.impact(), Impact::kDelete);
  EXPECT_THAT(All("load_balancers"), SizeIs(1));
}

TEST_F(CloudChange, LoadBalancersNamesAndSubnetsChangeLive) {
  Begin();
  const doc::Value before = Named("load_balancers", "web");
  const Report report = Reach(CloudFile({Hetzner(
      "domain: example.com, ingressProxyProtocol: false, network: {subnets: {ingressLoadBalancers: "
      "10.8.4.0/24}}, apiLoadBalancers: [{name: nbg, location: nbg1, type: lb21, public: false}]")}));
  EXPECT_EQ(report.plan.impact(), Impact::kLive);
  const doc::Value after = Named("load_balancers", "web");
  EXPECT_EQ(after["public_net"]["ipv4"]["ip"], before["public_net"]["ipv4"]["ip"]);
  EXPECT_EQ(after["public_net"]["ipv4"]["dns_ptr"].text(), "ingress-web.example.com");
  EXPECT_EQ(after["private_net"].list().at(0)["ip"].text(), "10.8.4.1");
  EXPECT_FALSE(after["services"].list().at(0)["proxyprotocol"].flag());
  EXPECT_EQ(Named("load_balancers", "nbg")["load_balancer_type"]["name"].text(), "lb21");
  Reach(CloudFile());
  EXPECT_EQ(Server("control-1")["name"].text(), "cloud-k3v9x2m7q4w8-control-1");
}

TEST_F(CloudChange, PlacementGroupsHoldTenAndAreJoinedWhileOff) {
  const std::string many = "pools: {workers: {count: 11}}";
  Begin({many});
  EXPECT_THAT(All("placement_groups"), SizeIs(3));
  EXPECT_EQ(Reach(CloudFile({many, Hetzner("placementGroups: false")})).plan.impact(), Impact::kLive);
  EXPECT_THAT(All("placement_groups"), IsEmpty());
  Reach(CloudFile());
  EXPECT_THAT(world.history.reboots, SizeIs(5));
  EXPECT_THAT(All("servers"), SizeIs(5));
  EXPECT_THAT(All("networks").at(0)["routes"].list(), SizeIs(5));
}

TEST_F(CloudChange, VolumesAreAddedGrownAndDeletedButNeverShrunk) {
  Begin();
  const auto sized = [](const std::string& size) {
    return CloudFile({"pools: {workers: {volumes: [{name: data, size: " + size + ", folder: /data}]}}"});
  };
  Reach(sized("10Gi"));
  Reach(sized("20G"));
  EXPECT_EQ(All("volumes").at(1)["size"].real(), 19);
  EXPECT_THAT(Refusal(sized("10Gi")), HasSubstr("A volume cannot shrink"));
  EXPECT_EQ(Reach(CloudFile()).plan.impact(), Impact::kDelete);
  EXPECT_THAT(All("volumes"), IsEmpty());
}

TEST_F(CloudChange, ListedHostsHaveTheirOwnTypeLocationAndAddress) {
  const auto with = [](const std::string& location) {
    return CloudFile(
        {"pools: {workers: {count: null, hosts: [{name: plain}, {name: big, type: ccx23, address: "
         "10.8.11.50, location: " +
         location + "}]}}"});
  };
  Reach(with("hel1"));
  EXPECT_EQ(Server("big")["server_type"]["name"].text(), "ccx23");
  EXPECT_EQ(Server("big")["location"]["name"].text(), "hel1");
  EXPECT_EQ(world["big"].address.ToString(), "10.8.11.50");
  EXPECT_THAT(Refusal(with("nbg1")), HasSubstr("Leave the address out of the file"));
}

TEST_F(CloudChange, KeysRotateAndAnUpgradeGoesWithAResize) {
  Begin({"kubernetes: {version: 1.33.4}"});
  ASSERT_TRUE(Succeeds(alice.Rotate(CloudFile({"kubernetes: {version: 1.33.4}"}), "all", /*drop_old=*/true)));
  Reach(CloudFile({"kubernetes: {version: 1.34.3}", kLarger}));
}

}  // namespace
}  // namespace slipway::sim
