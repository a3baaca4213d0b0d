// Real routes and real packets, between two network namespaces that lead nowhere else.
#include "node/network/kernel.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sched.h>
#include <unistd.h>

#include <future>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "node/network/daemon.h"
#include "support/http_server.h"
#include "support/testing.h"

namespace slipway::node {
namespace {

using ::testing::ElementsAre;
using testing::Eventually;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::Must;
using ::testing::Not;
using testing::Patiently;
using ::testing::SizeIs;

IpAddress Address(const std::string& text) { return Must(IpAddress::Parse(text)); }
IpRange Pods(const std::string& text) { return Must(IpRange::Parse(text)); }
Fd CurrentNamespace() { return Fd(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)); }
std::string IpCommand(const std::string& arguments) {
  return Must(RunChecked(Words("ip " + arguments), Patiently()));
}

// Hosts 1 and 2 share a link. Each has a bridge with the address of a pod. A test begins on host 1.
class KernelTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!RunChecked({"ip", "-V"}, Patiently()).ok()) GTEST_SKIP() << "iproute2 is not installed";
    for (const int host : {2, 1}) {
      if (unshare(CLONE_NEWNET) != 0) GTEST_SKIP() << "cannot make a network namespace";
      hosts_[host] = CurrentNamespace();
    }
    const std::string second = fmt::format("/proc/{}/fd/{}", getpid(), hosts_[2].get());
    if (!RunChecked(Words("ip link add name wire type veth peer name wire netns " + second), Patiently())
             .ok()) {
      GTEST_SKIP() << "the kernel has no veth links";
    }
    for (const int host : {2, 1}) {
      Enter(host);
      Must(RunChecked(
          {"ip", "-batch", "-"}, Patiently(),
          fmt::format("link set lo up\nlink set wire up\nlink add name slipway0 up type bridge\n"
                      "address add 192.0.2.{0}/24 dev wire\naddress add 2001:db8::{0}/64 dev wire nodad\n"
                      "address add 10.244.{0}.1/24 dev slipway0\n"
                      "address add fd00:0:0:{0}::1/64 dev slipway0 nodad\n",
                      host)));
    }
  }
  void TearDown() override { setns(home_.get(), CLONE_NEWNET); }

  void Enter(int host) {
    if (setns(hosts_.at(host).get(), CLONE_NEWNET) != 0) throw std::runtime_error("cannot enter a namespace");
  }

  model::NetworkConfig Config(int host, const std::string& routing) const {
    std::vector addresses{Address(fmt::format("192.0.2.{}", host)),
                          Address(fmt::format("2001:db8::{}", host))};
    if (v6_first_) std::ranges::reverse(addresses);
    return {
        .host = fmt::format("host-{}", host),
        .addresses = addresses,
        .own_pods = {Pods(fmt::format("10.244.{}.0/24", host)), Pods(fmt::format("fd00:0:0:{}::/64", host))},
        .all_pods = {Pods("10.244.0.0/16"), Pods("fd00::/56")},
        .routing = routing,
        .firewall = "nftables"};
  }

  void InstallOnBoth(const std::string& routing) {
    for (const int host : {2, 1}) {
      Enter(host);
      const model::NetworkConfig own = Config(host, routing), other = Config(3 - host, routing);
      const RoutePlan plan = PlanRoutes(own, {{other.host, {other.addresses, other.own_pods}}});
      EXPECT_THAT(Must(InstallRoutes(own, plan.routes)), IsEmpty());
    }
  }

  // Connects from host 1 to an address of host 2's pods, and gives the address that the call came from.
  std::string SourceOfCallTo(const std::string& pod) {
    Enter(2);
    const Fd listener = Must(net::Listen({pod, 0}));
    Enter(1);
    const Fd socket = Must(net::Connect({pod, Must(net::LocalPort(listener.get()))}, Patiently()));
    const std::vector<std::string> route = Words(IpCommand("route get " + pod));
    return *std::next(std::ranges::find(route, "src"));
  }

  static std::vector<Route> OurRoutes() { return Must(Must(Netlink::Open()).Routes()); }

  Fd home_ = CurrentNamespace();
  std::map<int, Fd> hosts_;
  bool v6_first_ = false;
};

TEST_F(KernelTest, PodsAreReachedInEachModeAndAfterEachSwitch) {
  InstallOnBoth("direct");
  EXPECT_EQ(SourceOfCallTo("10.244.2.1"), "192.0.2.1");
  EXPECT_EQ(SourceOfCallTo("fd00:0:0:2::1"), "2001:db8::1");

  for (const bool v6_first : {false, true}) {
    v6_first_ = v6_first;
    InstallOnBoth("vxlan");
    EXPECT_EQ(SourceOfCallTo("10.244.2.1"), "10.244.1.0");
    EXPECT_EQ(SourceOfCallTo("fd00:0:0:2::1"), "fd00:0:0:1::");
    EXPECT_THAT(IpCommand("link show slipway-vxlan"), HasSubstr(v6_first ? "mtu 1430" : "mtu 1450"));
    EXPECT_THAT(OurRoutes(), SizeIs(2));
  }

  InstallOnBoth("direct");
  EXPECT_EQ(SourceOfCallTo("10.244.2.1"), "192.0.2.1");
  EXPECT_THAT(IpCommand("link"), Not(HasSubstr("slipway-vxlan")));
}

TEST_F(KernelTest, ARouteWithNoGatewayReadsBackAsItWasAdded) {
  Netlink netlink = Must(Netlink::Open());
  const int wire = Must(LinkWith(netlink, Address("192.0.2.1"))).index;
  for (const std::string pods : {"10.244.0.0/16", "fd00::/56"}) {
    const Route route{Pods(pods), std::nullopt, wire};
    ASSERT_OK(netlink.Add(route));
    EXPECT_THAT(OurRoutes(), ElementsAre(route));
    ASSERT_OK(netlink.Remove(route));
    EXPECT_THAT(OurRoutes(), IsEmpty());
  }
}

TEST_F(KernelTest, PodsAreReachedThroughWireGuardUntilItIsSwitchedOff) {
  if (!std::filesystem::exists("/sys/module/wireguard")) GTEST_SKIP() << "the kernel has no WireGuard";
  const testing::TempDir folder;
  InstallOnBoth("vxlan");
  std::map<int, model::NetworkConfig> configs;
  Peers peers;
  for (const int host : {2, 1}) {
    Enter(host);
    model::NetworkConfig& config = configs[host] = Config(host, "vxlan");
    config.wireguard = model::WireGuardConfig{.key_file = folder / config.host};
    peers[config.host] = {config.addresses, config.own_pods, Base64(Must(PrepareWireGuard(config)))};
  }
  for (const int host : {2, 1, 1}) {
    Enter(host);
    EXPECT_THAT(Must(InstallRoutes(configs[host], PlanRoutes(configs[host], peers).routes)), IsEmpty());
  }
  EXPECT_EQ(SourceOfCallTo("10.244.2.1"), "10.244.1.0");
  EXPECT_EQ(SourceOfCallTo("fd00:0:0:2::1"), "fd00:0:0:1::");
  EXPECT_THAT(IpCommand("route get 10.244.9.1"), HasSubstr("slipway-wg"));
  EXPECT_THAT(IpCommand("link show slipway-wg"), HasSubstr("mtu 1440"));
  EXPECT_THAT(IpCommand("link"), Not(HasSubstr("slipway-vxlan")));

  InstallOnBoth("direct");
  EXPECT_THAT(IpCommand("link"), Not(HasSubstr("slipway-wg")));
}

TEST_F(KernelTest, ASecondSyncRemovesNothing) {
  for (const std::string routing : {"direct", "vxlan"}) {
    SCOPED_TRACE(routing);
    InstallOnBoth(routing);
    // A route that was made anew would lose this mark, and so would one whose link or address was.
    for (const std::string family : {"-4", "-6"}) {
      const std::string route = Lines(IpCommand(family + " route show proto 83")).at(0);
      IpCommand(fmt::format("{} route change {} proto 83 advmss 1234", family, route));
    }
    const auto state = [] {
      return IpCommand("-4 route show proto 83") + IpCommand("-6 route show proto 83");
    };
    const std::string before = state();
    InstallOnBoth(routing);
    EXPECT_THAT(before, HasSubstr("advmss 1234"));
    EXPECT_EQ(state(), before);
  }
}

TEST_F(KernelTest, RepairsDriftAndForgetsAPeerThatHasGone) {
  InstallOnBoth("vxlan");
  IpCommand("link set slipway-vxlan down mtu 1300");
  InstallOnBoth("vxlan");
  EXPECT_EQ(SourceOfCallTo("10.244.2.1"), "10.244.1.0");
  EXPECT_EQ(SourceOfCallTo("fd00:0:0:2::1"), "fd00:0:0:1::");

  Netlink netlink = Must(Netlink::Open());
  const int tunnel = OurRoutes().at(0).link;
  EXPECT_THAT(Must(netlink.Neighbours(tunnel)), SizeIs(3));
  EXPECT_THAT(Must(InstallRoutes(Config(1, "vxlan"), {})), IsEmpty());
  EXPECT_THAT(Must(netlink.Neighbours(tunnel)), IsEmpty());
  EXPECT_THAT(OurRoutes(), IsEmpty());
}

TEST_F(KernelTest, SaysWhichPeersItCannotRouteToAndLeavesOthersRoutesAlone) {
  IpCommand("route add 10.244.4.0/24 via 192.0.2.99");
  IpCommand("route add default via 192.0.2.99");
  const auto failures =
      Must(InstallRoutes(Config(1, "direct"), {{"far", Pods("10.244.3.0/24"), Address("198.51.100.3")},
                                               {"far", Pods("fd00:0:0:3::/64"), Address("2001:db8:1::3")},
                                               {"taken", Pods("10.244.4.0/24"), Address("192.0.2.4")},
                                               {"near", Pods("10.244.2.0/24"), Address("192.0.2.2")}}));
  EXPECT_THAT(failures, ElementsAre(HasSubstr("far (198.51.100.3) is not on a link of this host"),
                                    HasSubstr("far (2001:db8:1::3) is not on a link of this host"),
                                    "taken: cannot route 10.244.4.0/24 via 192.0.2.4: File exists"));
  EXPECT_THAT(OurRoutes(), SizeIs(1));

  ASSERT_OK(RemovePodNetwork());
  EXPECT_THAT(OurRoutes(), IsEmpty());
  EXPECT_THAT(IpCommand("route"), HasSubstr("10.244.4.0/24 via 192.0.2.99"));
  EXPECT_THAT(IpCommand("link"), Not(HasSubstr("slipway")));
}

// Puts a folder first on the PATH.
class PathOverride {
 public:
  explicit PathOverride(const std::string& folder) { setenv("PATH", (folder + ":" + before_).c_str(), 1); }
  ~PathOverride() { setenv("PATH", before_.c_str(), 1); }

 private:
  std::string before_ = EnvironmentVariable("PATH").value_or("");
};

TEST_F(KernelTest, TheDaemonWaitsForItsRightsThenFollowsTheApiAndLeavesItsRoutes) {
  const testing::TempDir folder;
  // The firewall's programs are stand-ins.
  for (const char* program : {"nft", "iptables-save", "ip6tables-save"}) {
    ASSERT_OK(WriteFileAtomically(folder / program, "#!/bin/sh\ncat >>\"$0.input\"\n", 0755));
  }
  const PathOverride path(folder.path());

  const auto node = [](int n) {
    return fmt::format(
        R"({{"metadata":{{"name":"host-{0}","resourceVersion":"{0}"}},"spec":{{"podCIDRs":["10.244.{0}.0/24"]}},)"
        R"("status":{{"addresses":[{{"type":"InternalIP","address":"192.0.2.{0}"}}]}}}})",
        n);
  };
  std::atomic<bool> allowed = false, joined = false;
  const testing::TestCa ca;
  net::TlsOptions tls = ca.Server();
  tls.ca_pem = ca.pem();
  const testing::HttpServer api(
      [&](const net::HttpRequest& request) -> testing::Reply {
        if (!allowed) return {.status = 403};
        if (request.target.find("watch") == std::string::npos) {
          return {.body =
                      R"({"metadata":{"resourceVersion":"2"},"items":[)" + node(1) + "," + node(2) + "]}"};
        }
        return {.body = joined ? R"({"type":"ADDED","object":)" + node(3) + "}\n" : ""};
      },
      tls);

  model::NetworkConfig config = Config(1, "direct");
  config.api = api.where();
  config.trust_file = folder / "ca.crt";
  config.certificate_file = folder / "client.crt";
  config.key_file = folder / "client.key";
  const net::TlsOptions client = ca.Identity({.common_name = "network", .client = true});
  ASSERT_OK(WriteFileAtomically(config.trust_file, ca.pem(), 0600));
  ASSERT_OK(WriteFileAtomically(config.certificate_file, client.certificate_pem, 0600));
  ASSERT_OK(WriteFileAtomically(config.key_file, client.key_pem, 0600));
  ASSERT_OK(InstallRoutes(config, {{"from-the-last-run", Pods("10.244.9.0/24"), Address("192.0.2.9")}}));

  const std::string ready = folder / "ready";
  const Context running = Context().WithTimeout(10min);
  std::vector<std::string> log;
  auto daemon = std::async(std::launch::async, [&] {
    return RunNetworkDaemon(
        config, [&log](std::string_view line) { log.emplace_back(line); }, running, ready);
  });
  EXPECT_TRUE(Eventually([&] { return api.requests().size() >= 2; }));
  EXPECT_FALSE(std::filesystem::exists(ready));
  EXPECT_THAT(OurRoutes(), ElementsAre(Route{Pods("10.244.9.0/24"), Address("192.0.2.9")}));

  allowed = true;
  EXPECT_TRUE(Eventually([&] { return std::filesystem::exists(ready); }));
  EXPECT_THAT(OurRoutes(), ElementsAre(Route{Pods("10.244.2.0/24"), Address("192.0.2.2")}));
  EXPECT_THAT(ReadFile(folder / "nft.input").ValueOr(""), HasSubstr("masquerade"));

  joined = true;
  EXPECT_TRUE(Eventually([&] { return OurRoutes().size() == 2; }));
  running.Cancel();
  EXPECT_OK(daemon.get());
  EXPECT_THAT(OurRoutes(), SizeIs(2));
  EXPECT_THAT(log, ::testing::Contains(HasSubstr("403")).Times(1));
}

}  // namespace
}  // namespace slipway::node
