// The rules and limits of each kind of object.
#include "hetzner/fixture.h"

namespace slipway::fake {
namespace {

constexpr const char* kPrivateOnly = "'public_net':{'enable_ipv4':false,'enable_ipv6':false}";

TEST_F(StandIn, ChecksANewServer) {
  MakeServer("'name':'taken'");
  EXPECT_EQ(TryServer("'name':'taken'"), "uniqueness_error");
  EXPECT_EQ(TryServer("'name':'a_b'"), "invalid_input");
  EXPECT_EQ(TryServer("'labels':{'sum':'" + std::string(64, 'a') + "'}"), "invalid_input");
  EXPECT_EQ(TryServer("'labels':{'hetzner.cloud/a':'b'}"), "invalid_input");
  EXPECT_EQ(TryServer("'user_data':'" + std::string(32768, 'a') + "'"), "ok");
  EXPECT_EQ(TryServer("'user_data':'" + std::string(32769, 'a') + "'"), "invalid_input");
  EXPECT_EQ(TryServer("'server_type':'cpx11'"), "invalid_input");
  EXPECT_EQ(TryServer("'server_type':'cpx11','location':'ash'"), "ok");
  EXPECT_EQ(TryServer("'server_type':'cx33','location':'hel1'"), "resource_unavailable");
  EXPECT_EQ(TryServer(kPrivateOnly), "invalid_input");
  EXPECT_EQ(Act(MakeServer(std::string(kPrivateOnly) + ",'start_after_create':false"), "poweron"),
            "invalid_input");
}

TEST_F(StandIn, ReusesPublicAddressesButNotTheirReverseNames) {
  const std::string first = MakeServer();
  MakeServer();
  const doc::Value before = Get(first)["server"]["public_net"];
  EXPECT_EQ(before["ipv4"]["ip"].text(), "198.51.100.10");
  EXPECT_EQ(Act(first, "change_dns_ptr", "{'ip':'198.51.100.11','dns_ptr':'a.test'}"), "invalid_input");
  EXPECT_EQ(Act(first, "change_dns_ptr", "{'ip':'198.51.100.10','dns_ptr':'a.test'}"), "ok");
  EXPECT_EQ(Act(first, "change_dns_ptr", "{'ip':'2001:db8:0:1::1','dns_ptr':'a.test'}"), "ok");
  EXPECT_EQ(Get(first)["server"]["public_net"]["ipv4"]["dns_ptr"].text(), "a.test");
  EXPECT_EQ(Act(first, "change_protection", "{'delete':true,'rebuild':true}"), "ok");
  EXPECT_EQ(Do("DELETE", first), "protected");
  EXPECT_EQ(Act(first, "change_protection", "{'delete':false,'rebuild':false}"), "ok");
  EXPECT_EQ(Do("DELETE", first), "ok");
  const doc::Value after = Get(MakeServer())["server"]["public_net"];
  EXPECT_EQ(after["ipv4"]["dns_ptr"], before["ipv4"]["dns_ptr"]);
  EXPECT_EQ(after["ipv6"]["ip"], before["ipv6"]["ip"]);
}

TEST_F(StandIn, ChangesTheTypeOfAStoppedServer) {
  const std::string server = MakeServer();
  const auto change = [&](const std::string& type) {
    return Act(server, "change_type", "{'upgrade_disk':false,'server_type':'" + type + "'}");
  };
  EXPECT_EQ(change("cpx32"), "server_not_stopped");
  Act(server, "poweroff");
  EXPECT_EQ(change("cx23"), "invalid_server_type");
  EXPECT_EQ(change("cax31"), "invalid_server_type");
  EXPECT_EQ(change("cpx32"), "ok");
  EXPECT_EQ(StatusOf(server), "running");
  Act(server, "poweroff");
  EXPECT_EQ(change("cpx22"), "ok");
}

TEST_F(StandIn, APlacementGroupHoldsTen) {
  const std::string group =
      "'placement_group':" + IdOf(Make("placement_group", "{'name':'a','type':'spread'}"));
  EXPECT_EQ(Do("POST", "/placement_groups", "{'name':'a','type':'spread'}"), "uniqueness_error");
  std::string member;
  for (int i = 0; i < 10; ++i) member = MakeServer(group);
  EXPECT_EQ(TryServer(group), "placement_error");
  EXPECT_EQ(Act(member, "remove_from_placement_group"), "ok");
  EXPECT_EQ(Act(member, "add_to_placement_group", "{" + group + "}"), "server_not_stopped");
  Act(member, "poweroff");
  EXPECT_EQ(Act(member, "add_to_placement_group", "{" + group + "}"), "ok");
}

TEST_F(StandIn, AttachesOneAtATimeAndAtMostAHundred) {
  const std::string network = MakeNetwork();
  const auto at = [&](const std::string& ip) {
    return "{'network':" + IdOf(network) + ",'ip':'" + ip + "'}";
  };
  const std::string first = MakeServer(), second = MakeServer();
  EXPECT_EQ(Act(first, "attach_to_network", at("10.0.0.1")), "ip_not_available");
  EXPECT_EQ(Begin("POST", first + "/actions/attach_to_network", at("10.0.0.5")), "ok");
  EXPECT_EQ(Act(second, "attach_to_network", at("10.0.0.6")), "conflict");
  EXPECT_EQ(Act(second, "attach_to_network", at("10.0.0.5")), "ip_not_available");
  EXPECT_EQ(Act(first, "attach_to_network", at("10.0.0.6")), "server_already_attached");
  EXPECT_EQ(Act(network, "delete_subnet", "{'ip_range':'10.0.0.0/24'}"), "service_error");
  EXPECT_EQ(TryServer("'location':'sin','networks':[" + IdOf(network) + "]"), "no_subnet_available");
  for (int i = 0; i < 98; ++i) MakeServer("'networks':[" + IdOf(network) + "]");
  EXPECT_EQ(Act(MakeBalancer(), "attach_to_network", at("10.0.0.200")), "ok");
  EXPECT_EQ(Act(second, "attach_to_network", at("10.0.0.201")), "resource_limit_exceeded");
  EXPECT_EQ(Get("/servers?per_page=50&page=2")["servers"].list().size(), 50);
  EXPECT_EQ(Act(first, "detach_from_network", "{'network':" + IdOf(network) + "}"), "ok");
  EXPECT_EQ(Get(network)["network"]["servers"].list().size(), 98);
  EXPECT_EQ(Do("DELETE", network), "ok");
}

TEST_F(StandIn, ChecksSubnetsAndRoutes) {
  MakeNetwork();
  const std::string network = MakeNetwork();
  const auto subnet = [&](const std::string& range, const std::string& zone = "eu-central") {
    return Act(network, "add_subnet",
               "{'type':'cloud','network_zone':'" + zone + "','ip_range':'" + range + "'}");
  };
  const auto route = [&](const std::string& to, const std::string& gateway = "10.0.0.2") {
    return Act(network, "add_route", "{'destination':'" + to + "','gateway':'" + gateway + "'}");
  };
  EXPECT_EQ(Do("POST", "/networks", "{'name':'a','ip_range':'100.64.0.0/16'}"), "invalid_input");
  for (const char* range : {"10.1.0.0/24", "10.0.0.128/25", "10.0.1.0/31"})
    EXPECT_EQ(subnet(range), "invalid_input");
  EXPECT_EQ(subnet("10.0.1.0/24", "us-east"), "invalid_input");
  for (const char* to : {"10.0.0.0/25", "8.8.8.0/24", "172.31.0.0/16"}) EXPECT_EQ(route(to), "invalid_input");
  EXPECT_EQ(route("10.9.0.0/24", "10.0.0.1"), "invalid_input");
  EXPECT_EQ(route("0.0.0.0/0"), "ok");
  for (int i = 1; i < 50; ++i) ASSERT_EQ(subnet(fmt::format("10.0.{}.0/24", i)), "ok");
  EXPECT_EQ(subnet("10.0.50.0/24"), "resource_limit_exceeded");
  for (int i = 1; i < 100; ++i) ASSERT_EQ(route(fmt::format("10.9.{}.0/24", i)), "ok");
  EXPECT_EQ(route("10.9.100.0/24"), "resource_limit_exceeded");
  EXPECT_EQ(Act(network, "delete_route", "{'destination':'0.0.0.0/0','gateway':'10.0.0.2'}"), "ok");
  EXPECT_EQ(Get(network)["network"]["subnets"].list().back()["gateway"].text(), "10.0.0.1");
}

TEST_F(StandIn, ChecksFirewalls) {
  const std::string firewall = Make("firewall", "{'name':'a'}");
  const auto allow = [&](const std::string& rest) {
    return Act(firewall, "set_rules", "{'rules':[{'direction':'in'," + rest + "}]}");
  };
  EXPECT_EQ(Do("POST", "/firewalls", "{'name':'a'}"), "uniqueness_error");
  EXPECT_EQ(allow("'protocol':'icmp','port':'1','source_ips':['::/0']"), "invalid_input");
  EXPECT_EQ(allow("'protocol':'tcp','port':'22','source_ips':['10.0.0.1/8']"), "invalid_input");
  EXPECT_EQ(allow("'protocol':'tcp','port':'22-23','source_ips':['2001:DB8:0::/48']"), "ok");
  EXPECT_EQ(Get(firewall)["firewall"]["rules"].list().at(0)["source_ips"], Json("['2001:db8::/48']"));

  const std::string named = "'firewalls':[{'firewall':" + IdOf(firewall) + "}]";
  EXPECT_EQ(TryServer(named + ",'start_after_create':false," + kPrivateOnly), "private_net_only_server");
  const std::string server = "[{'type':'server','server':{'id':" + IdOf(MakeServer(named)) + "}}]";
  EXPECT_EQ(Act(firewall, "apply_to_resources", "{'apply_to':" + server + "}"), "firewall_already_applied");
  for (int i = 0; i < 4; ++i) Make("firewall", fmt::format("{{'name':'f{}','apply_to':{}}}", i, server));
  EXPECT_EQ(Do("POST", "/firewalls", "{'name':'sixth','apply_to':" + server + "}"),
            "resource_limit_exceeded");
  EXPECT_EQ(Do("DELETE", firewall), "resource_in_use");
  EXPECT_EQ(Act(firewall, "remove_from_resources", "{'remove_from':" + server + "}"), "ok");
  EXPECT_EQ(Do("DELETE", firewall), "ok");

  MakeServer("'labels':{'a':'b'}");
  const std::string selecting = Make(
      "firewall", "{'name':'b','apply_to':[{'type':'label_selector','label_selector':{'selector':'a=b'}}]}");
  EXPECT_EQ(Get(selecting)["firewall"]["applied_to"].list().at(0)["applied_to_resources"].list().size(), 1);
}

TEST_F(StandIn, ChecksLoadBalancers) {
  const std::string network = IdOf(MakeNetwork());
  const std::string balancer = MakeBalancer();
  const std::string masters =
      "{'type':'label_selector','label_selector':{'selector':'master'},'use_private_ip':true}";
  EXPECT_EQ(Act(balancer, "disable_public_interface"), "load_balancer_not_attached_to_network");
  EXPECT_EQ(Act(balancer, "add_target", masters), "load_balancer_not_attached_to_network");
  EXPECT_EQ(Act(balancer, "attach_to_network", "{'network':" + network + "}"), "ok");
  EXPECT_EQ(Act(balancer, "attach_to_network", "{'network':" + network + "}"),
            "load_balancer_already_attached");
  EXPECT_EQ(Act(balancer, "add_target", masters), "ok");
  EXPECT_EQ(Act(balancer, "add_target", masters), "target_already_defined");
  for (int port = 1; port <= 5; ++port) EXPECT_EQ(Act(balancer, "add_service", Service(port)), "ok");
  EXPECT_EQ(Act(balancer, "add_service", Service(1)), "source_port_already_used");
  EXPECT_EQ(Act(balancer, "add_service", Service(6)), "resource_limit_exceeded");
  EXPECT_EQ(Act(balancer, "update_service", "{'listen_port':2,'protocol':'http'}"), "ok");
  EXPECT_EQ(Act(balancer, "delete_service", "{'listen_port':3}"), "ok");

  const std::string master = MakeServer("'labels':{'master':''},'networks':[" + network + "]");
  const auto health = [&] {
    const doc::Value selector = Get(balancer)["load_balancer"]["targets"].list().at(0);
    return selector["targets"].list().at(0)["health_status"].list().at(0)["status"].text();
  };
  EXPECT_EQ(health(), "healthy");
  Act(master, "poweroff");
  EXPECT_EQ(health(), "unhealthy");

  const auto add_server = [&] {
    return Act(balancer, "add_target", "{'type':'server','server':{'id':" + IdOf(MakeServer()) + "}}");
  };
  for (int i = 0; i < 24; ++i) ASSERT_EQ(add_server(), "ok");
  EXPECT_EQ(add_server(), "resource_limit_exceeded");
  EXPECT_EQ(Act(balancer, "disable_public_interface"), "targets_without_use_private_ip");
  EXPECT_EQ(Act(balancer, "change_type", "{'load_balancer_type':'lb21'}"), "ok");
  EXPECT_EQ(add_server(), "ok");
  EXPECT_EQ(Act(balancer, "change_type", "{'load_balancer_type':'lb11'}"), "invalid_load_balancer_type");
  EXPECT_EQ(Act(balancer, "change_algorithm", "{'type':'least_connections'}"), "ok");
  EXPECT_EQ(Get("/load_balancers")["load_balancers"].list().at(0)["targets"].list().size(), 26);
  EXPECT_EQ(Send("DELETE", balancer)["action"]["status"].text(), "running");
}

TEST_F(StandIn, ChecksVolumes) {
  EXPECT_EQ(Do("POST", "/volumes", "{'name':'a','size':9,'location':'fsn1'}"), "invalid_input");
  const std::string volume = Make("volume", "{'name':'a','size':20,'location':'fsn1'}");
  EXPECT_EQ(Do("POST", "/volumes", "{'name':'a','size':10,'location':'fsn1'}"), "uniqueness_error");
  EXPECT_EQ(TryServer("'location':'nbg1','volumes':[" + IdOf(volume) + "]"), "invalid_input");
  const std::string server = MakeServer("'volumes':[" + IdOf(volume) + "]");
  EXPECT_EQ(Do("DELETE", volume), "resource_in_use");
  EXPECT_EQ(Act(volume, "resize", "{'size':10}"), "invalid_input");
  EXPECT_EQ(Begin("POST", volume + "/actions/resize", "{'size':30}"), "ok");
  EXPECT_EQ(Act(volume, "detach"), "locked");
  EXPECT_EQ(Act(volume, "detach"), "ok");
  EXPECT_EQ(Act(volume, "attach", "{'server':" + IdOf(server) + "}"), "ok");
  Make("volume", "{'name':'b','size':10,'server':" + IdOf(server) + "}");
  EXPECT_EQ(Get(server)["server"]["volumes"].list().size(), 2);
  EXPECT_EQ(Do("DELETE", server), "ok");
  EXPECT_EQ(Do("DELETE", volume), "ok");
}

TEST_F(StandIn, StoresAKeyOnce) {
  const std::string key = Make("ssh_key", "{'name':'a','public_key':'ssh-ed25519 YWJj one'}");
  EXPECT_EQ(Do("POST", "/ssh_keys", "{'name':'b','public_key':'ssh-ed25519 YWJj two'}"), "uniqueness_error");
  // The MD5 of "abc".
  EXPECT_EQ(
      Get("/ssh_keys?fingerprint=90:01:50:98:3c:d2:4f:b0:d6:96:3f:7d:28:e1:7f:72")["ssh_keys"].list().size(),
      1);
  EXPECT_TRUE(
      Send("POST", "/servers", ServerBody("'ssh_keys':[" + IdOf(key) + "]"))["root_password"].is_null());
  EXPECT_TRUE(Send("POST", "/servers", ServerBody())["root_password"].is_text());
}

}  // namespace
}  // namespace slipway::fake
