// Real addresses and real packets, between two network namespaces that lead nowhere else.
#include "node/address/daemon.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sched.h>
#include <unistd.h>

#include <future>

#include "base/process.h"
#include "base/text.h"
#include "node/address/heartbeat_socket.h"
#include "node/network/netlink.h"
#include "support/http_server.h"
#include "support/testing.h"

namespace slipway::node {
namespace {

using testing::Eventually;
using ::testing::HasSubstr;
using testing::Must;
using testing::Patiently;

Fd CurrentNamespace() { return Fd(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)); }

// Hosts 1 and 2 share a link. The parameter is how its addresses begin.
class AddressTest : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (!RunChecked({"ip", "-V"}, Patiently()).ok()) GTEST_SKIP() << "iproute2 is not installed";
    for (const int host : {2, 1}) {
      if (unshare(CLONE_NEWNET) != 0) GTEST_SKIP() << "cannot make a network namespace";
      hosts_[host] = CurrentNamespace();
    }
    const std::string add = fmt::format("ip link add name wire type veth peer name wire netns /proc/{}/fd/{}",
                                        getpid(), hosts_[2].get());
    if (!RunChecked(Words(add), Patiently()).ok()) GTEST_SKIP() << "the kernel has no veth links";
    for (const int host : {2, 1}) {
      Ip(host, fmt::format("link set wire up address 02:00:00:00:00:0{}", host));
      Ip(host,
         fmt::format("address add {}/{} dev wire", At(host).ToString(), shared_.is_v6() ? "64 nodad" : "24"));
    }
  }
  void TearDown() override {
    for (const auto& [host, context] : running_) context.Cancel();
    daemons_.clear();
    setns(home_.get(), CLONE_NEWNET);
  }

  static IpAddress At(int host) { return Must(IpAddress::Parse(GetParam() + std::to_string(host))); }
  void Enter(int host) {
    if (setns(hosts_.at(host).get(), CLONE_NEWNET) != 0) throw std::runtime_error("cannot enter a namespace");
  }
  std::string Ip(int host, const std::string& arguments) {
    Enter(host);
    return Must(RunChecked(Words("ip " + arguments), Patiently()));
  }
  bool Holds(int host) {
    Enter(host);
    Netlink netlink = Must(Netlink::Open());
    return LinkWith(netlink, shared_).ok();
  }

  void Start(int host) {
    Enter(host);
    const AddressDaemonOptions options{.config = [this, host]() -> Result<model::VirtualAddressConfig> {
                                         model::VirtualAddressConfig config{
                                             .address = shared_, .own = At(host), .peers = {At(2)}};
                                         if (host == 1 || listed_) config.peers.push_back(At(1));
                                         return config;
                                       },
                                       .log = [](std::string_view /*line*/) {},
                                       .check =
                                           [this, host](const HostPort& /*api*/, const Context& /*context*/) {
                                             return failing_ == host ? Unavailable("failing") : Status();
                                           },
                                       .ready_file = folder_ / std::to_string(host)};
    daemons_[host] = std::async(std::launch::async, RunAddressDaemon, options, running_[host]);
    EXPECT_TRUE(Eventually([&] { return std::filesystem::exists(options.ready_file); }));
  }

  const IpAddress shared_ = At(9);
  const testing::TempDir folder_;
  Fd home_ = CurrentNamespace();
  std::map<int, Fd> hosts_;
  std::atomic<int> failing_ = 0;
  std::atomic<bool> listed_ = false;
  std::map<int, Context> running_;
  std::map<int, std::future<Status>> daemons_;
};

TEST_P(AddressTest, StaysPutWhenAHostJoinsAndMovesWhenItsHolderFailsOrStops) {
  Start(2);
  Start(1);
  EXPECT_TRUE(Holds(2));
  EXPECT_FALSE(Holds(1));
  EXPECT_THAT(Ip(2, "route get " + At(1).ToString()), HasSubstr("src " + At(2).ToString()));

  listed_ = true;
  failing_ = 2;
  EXPECT_TRUE(Eventually([&] { return Holds(1) && !Holds(2); }));
  Ip(2, "neighbour replace " + shared_.ToString() + " dev wire lladdr 02:00:00:00:00:07 nud stale");
  EXPECT_TRUE(Eventually(
      [&] { return Contains(Words(Ip(2, "neighbour show " + shared_.ToString())), "02:00:00:00:00:01"); }));

  running_[1].Cancel();
  EXPECT_OK(daemons_[1].get());
  EXPECT_FALSE(Holds(1));
  EXPECT_OK(WaitUntil(Context().WithTimeout(2s), 20ms,
                      [&] { return Holds(2) ? Status() : Unavailable("not yet"); }));
}

TEST_P(AddressTest, LapsesUnlessItIsRenewed) {
  Netlink netlink = Must(Netlink::Open());
  ASSERT_OK(netlink.Lease({Must(LinkWith(netlink, At(1))).index, shared_, shared_.bits()}, 2s));
  EXPECT_THAT(Ip(1, "address"), HasSubstr("deprecated"));
  EXPECT_TRUE(Eventually([&] { return !Holds(1); }));
}

TEST_P(AddressTest, IgnoresHeartbeatsFromAfarOrForAnotherAddress) {
  const HeartbeatSocket listener = Must(HeartbeatSocket::Open(At(1), shared_));
  Enter(2);
  ASSERT_OK(Must(HeartbeatSocket::Open(At(2), At(8))).Send(At(1), {}));
  const HeartbeatSocket sender = Must(HeartbeatSocket::Open(At(2), shared_));
  for (const int hops : {254, 255}) {
    const bool v6 = shared_.is_v6();
    setsockopt(sender.fd(), v6 ? IPPROTO_IPV6 : IPPROTO_IP, v6 ? IPV6_UNICAST_HOPS : IP_TTL, &hops,
               sizeof hops);
    ASSERT_OK(sender.Send(At(1), {.holds = hops == 255}));
  }
  std::vector<std::pair<IpAddress, Heartbeat>> heard;
  ASSERT_TRUE(Eventually([&] { return !(heard = listener.Receive()).empty(); }));
  EXPECT_TRUE(heard.front() == std::pair(At(2), Heartbeat{.holds = true}));
}

INSTANTIATE_TEST_SUITE_P(Families, AddressTest, ::testing::Values("192.0.2.", "2001:db8::"));

}  // namespace
}  // namespace slipway::node
