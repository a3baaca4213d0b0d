// The parts of the pod network that need no kernel: routes, firewall rules and following the API.
#include "node/network/routes.h"

#include <gmock/gmock.h>

#include <deque>

#include "base/text.h"
#include "node/network/firewall.h"
#include "node/network/node_watch.h"
#include "support/testing.h"

namespace slipway::node {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;
using testing::MessageOf;
using testing::Must;
using ::testing::Not;
using ::testing::SizeIs;

IpAddress Ip(const char* text) { return Must(IpAddress::Parse(text)); }
IpRange Range(const char* text) { return Must(IpRange::Parse(text)); }

model::NetworkConfig DualStack(const char* routing) {
  return {.host = "a",
          .addresses = {Ip("192.0.2.1"), Ip("2001:db8::1")},
          .own_pods = {Range("10.244.1.0/24"), Range("fd00:0:0:1::/64")},
          .all_pods = {Range("10.244.0.0/16"), Range("fd00::/56")},
          .routing = routing};
}

TEST(PlanRoutes, DirectRoutesKeepToTheirFamilyAndTunnelsToTheUnderlays) {
  const Peers peers{
      {"a", {{Ip("192.0.2.1")}, {Range("10.244.1.0/24")}}},
      {"b", {{Ip("2001:db8::2"), Ip("192.0.2.2")}, {Range("10.244.2.0/24"), Range("fd00:0:0:2::/64")}}}};
  EXPECT_THAT(PlanRoutes(DualStack("direct"), peers).routes,
              ElementsAre(PodRoute{"b", Range("10.244.2.0/24"), Ip("192.0.2.2")},
                          PodRoute{"b", Range("fd00:0:0:2::/64"), Ip("2001:db8::2")}));
  EXPECT_THAT(PlanRoutes(DualStack("vxlan"), peers).routes,
              ElementsAre(PodRoute{"b", Range("10.244.2.0/24"), Ip("192.0.2.2")},
                          PodRoute{"b", Range("fd00:0:0:2::/64"), Ip("192.0.2.2")}));
  EXPECT_THAT(PlanRoutes(DualStack("direct"), peers).warnings, IsEmpty());
}

TEST(PlanRoutes, NoNodeCanDrawOtherTrafficToItself) {
  const std::vector<IpAddress> address{Ip("192.0.2.2")};
  const RoutePlan plan =
      PlanRoutes(DualStack("direct"), {{"b", {address, {Range("10.244.2.0/24")}}},
                                       {"c", {address, {Range("10.244.2.128/25")}}},
                                       {"d", {address, {Range("10.244.0.0/23")}}},
                                       {"e", {address, {Range("10.244.5.0/24"), Range("::/0")}}},
                                       {"f", {address, {Range("10.244.0.0/15")}}},
                                       {"g", {address, {Range("fd00:0:0:7::/64")}}},
                                       {"just-registered", {{}, {Range("10.244.8.0/24")}}}});
  EXPECT_THAT(plan.routes, ElementsAre(PodRoute{"b", Range("10.244.2.0/24"), address[0]}));
  EXPECT_THAT(plan.warnings, ElementsAre("no route to 10.244.2.128/25 of c: it overlaps the pods of b",
                                         "no route to 10.244.0.0/23 of d: it overlaps the pods of a",
                                         "ignoring e: ::/0 is outside the cluster's pod range",
                                         "ignoring f: 10.244.0.0/15 is outside the cluster's pod range",
                                         "no route to fd00:0:0:7::/64: g has no IPv6 address"));
}

TEST(PlanRoutes, WithWireGuardOnlyANodeWithAKeyOfItsOwnGetsRoutes) {
  model::NetworkConfig config = DualStack("direct");
  config.wireguard.emplace();
  const std::vector<IpAddress> both{Ip("2001:db8::2"), Ip("192.0.2.2")};
  const std::string ours(32, 'a'), good(32, 'b'), shared(32, 'e');
  const RoutePlan plan =
      PlanRoutes(config, {{"a", {both, {}, Base64(ours)}},
                          {"b", {both, {Range("10.244.2.0/24"), Range("fd00:0:0:2::/64")}, Base64(good)}},
                          {"c", {both, {Range("10.244.3.0/24")}}},
                          {"d", {both, {Range("10.244.4.0/24")}, Base64("short")}},
                          {"e", {both, {Range("10.244.5.0/24")}, Base64(shared)}},
                          {"f", {both, {Range("10.244.6.0/24")}, Base64(shared)}},
                          {"g", {both, {Range("10.244.7.0/24")}, Base64(ours)}}});
  EXPECT_THAT(plan.routes, ElementsAre(PodRoute{"b", Range("10.244.2.0/24"), both[1], good},
                                       PodRoute{"b", Range("fd00:0:0:2::/64"), both[1], good}));
  EXPECT_THAT(plan.warnings,
              ElementsAre(HasSubstr("c: it has published no"), HasSubstr("malformed"), HasSubstr("key as f"),
                          HasSubstr("key as e"), HasSubstr("key as a")));
}

TEST(PublishKey, PatchesOnlyTheAnnotation) {
  net::HttpRequest sent;
  const auto api = [&sent](const net::HttpRequest& request, const net::BodySink& /*sink*/,
                           const Context& /*context*/) -> Result<net::HttpResponse> {
    sent = request;
    return net::HttpResponse{200};
  };
  ASSERT_OK(PublishKey(api, "a", "a2V5", Context()));
  EXPECT_EQ(sent.method + " " + sent.target, "PATCH /api/v1/nodes/a");
  EXPECT_EQ(sent.Header("Content-Type"), "application/merge-patch+json");
  EXPECT_EQ(sent.body, R"({"metadata":{"annotations":{"slipway.dev/wireguard-key":"a2V5"}}})");
}

TEST(TunnelMac, IsTheSameInEveryRelease) {
  EXPECT_THAT(TunnelMac(Ip("192.0.2.7")), ElementsAre(2, 83, 192, 0, 2, 7));
  EXPECT_THAT(TunnelMac(Ip("2001:db8::7")), ElementsAre(2, 183, 163, 190, 24, 174));
}

TEST(Firewall, NftablesMasqueradesOnlyWhatLeavesThePodNetwork) {
  EXPECT_EQ(NftablesRules(DualStack("direct")), R"(add table inet slipway
delete table inet slipway
table inet slipway {
  chain postrouting {
    type nat hook postrouting priority 100; policy accept;
    ip saddr 10.244.1.0/24 ip daddr != 10.244.0.0/16 ip daddr != 224.0.0.0/4 masquerade fully-random
    ip6 saddr fd00:0:0:1::/64 ip6 daddr != fd00::/56 ip6 daddr != ff00::/8 masquerade fully-random
  }
}
)");
}

TEST(Firewall, PodsGetOnlyNamesFromTheMetadataAddress) {
  model::NetworkConfig config = DualStack("direct");
  config.barred = *IpAddress::Parse("192.0.2.254");
  EXPECT_THAT(NftablesRules(config),
              ::testing::HasSubstr("tcp dport 53 accept\n    ip daddr 192.0.2.254 drop\n"));
  EXPECT_THAT(IptablesRules(config, IpFamily::kV4, ""),
              ::testing::ContainsRegex("--dport 53 -j ACCEPT\n[^\n]* -d 192.0.2.254 -j DROP\n.* -s "));
}

TEST(Firewall, IptablesAddsOnlyTheJumpsThatAreMissing) {
  EXPECT_EQ(
      IptablesRules(DualStack("direct"), IpFamily::kV4, "*filter\n-A FORWARD -j SLIPWAY-FORWARD\nCOMMIT\n"),
      R"(*nat
:SLIPWAY-POSTROUTING - [0:0]
-A SLIPWAY-POSTROUTING -d 10.244.0.0/16 -j RETURN
-A SLIPWAY-POSTROUTING -d 224.0.0.0/4 -j RETURN
-A SLIPWAY-POSTROUTING -s 10.244.1.0/24 -j MASQUERADE --random-fully
-A POSTROUTING -j SLIPWAY-POSTROUTING
COMMIT
*filter
:SLIPWAY-FORWARD - [0:0]
-A SLIPWAY-FORWARD -s 10.244.0.0/16 -j ACCEPT
-A SLIPWAY-FORWARD -d 10.244.0.0/16 -j ACCEPT
COMMIT
)");
}

TEST(Firewall, RemovalLeavesTheHostsOwnRules) {
  const std::string saved = R"(*filter
:INPUT DROP [0:0]
-A INPUT -p tcp --dport 22 -j ACCEPT
COMMIT
*nat
:OUTPUT ACCEPT [0:0]
:DOCKER - [0:0]
:KUBE-SERVICES - [0:0]
:KUBE-SVC-X - [0:0]
-A OUTPUT -m comment --comment "service portals" -j KUBE-SERVICES
-A OUTPUT -j DOCKER
-A KUBE-SERVICES -j KUBE-SVC-X
COMMIT
)";
  EXPECT_EQ(IptablesRemoval(saved, {"KUBE-"}), R"(*nat
:KUBE-SERVICES - [0:0]
:KUBE-SVC-X - [0:0]
-D OUTPUT -m comment --comment "service portals" -j KUBE-SERVICES
-X KUBE-SERVICES
-X KUBE-SVC-X
COMMIT
)");
  EXPECT_EQ(IptablesRemoval(saved, {"SLIPWAY-"}), "");
}

// An API server that gives prepared answers, a few bytes at a time.
class NodeWatchTest : public ::testing::Test {
 protected:
  static std::string Node(const std::string& name, int version, const std::string& address = "192.0.2.2") {
    return fmt::format(
        R"({{"metadata":{{"name":"{}","resourceVersion":"{}"}},"spec":{{"podCIDRs":["10.244.2.0/24"]}},)"
        R"("status":{{"addresses":[{{"type":"ExternalIP","address":"198.51.100.1"}},)"
        R"({{"type":"InternalIP","address":"{}"}}]}}}})",
        name, version, address);
  }
  static net::HttpResponse Page(const std::string& node, const std::string& next = "") {
    return {
        200,
        {},
        fmt::format(R"({{"metadata":{{"resourceVersion":"10","continue":"{}"}},"items":[{}]}})", next, node)};
  }
  static std::string Event(const std::string& type, const std::string& object) {
    return fmt::format("{{\"type\":\"{}\",\"object\":{}}}\n", type, object);
  }

  Status Follow(std::deque<net::HttpResponse> answers) {
    answers_ = std::move(answers);
    return watch_.Follow(30s, Context());
  }

  Result<net::HttpResponse> Answer(const net::HttpRequest& request, const net::BodySink& sink,
                                   const Context& /*context*/) {
    targets_.push_back(request.target);
    const net::HttpResponse response = answers_.at(0);
    answers_.pop_front();
    for (size_t i = 0; response.successful() && i < response.body.size(); i += 7)
      TRY(sink(response.body.substr(i, 7)));
    return response;
  }

  std::deque<net::HttpResponse> answers_;
  std::vector<std::string> targets_;
  std::vector<Peers> heard_;
  NodeWatch watch_{std::bind_front(&NodeWatchTest::Answer, this),
                   [this](const Peers& peers) { heard_.push_back(peers); }};
};

TEST_F(NodeWatchTest, ListsEveryPageFromTheCache) {
  ASSERT_OK(Follow({Page(Node("a", 1), "next="), Page(Node("b", 2))}));
  EXPECT_THAT(targets_, ElementsAre("/api/v1/nodes?limit=500&resourceVersion=0",
                                    "/api/v1/nodes?limit=500&continue=next%3D"));
  ASSERT_THAT(heard_, ElementsAre(ElementsAre(Key("a"), Key("b"))));
  EXPECT_EQ(heard_[0]["b"], (Peer{{Ip("192.0.2.2")}, {Range("10.244.2.0/24")}}));
}

TEST_F(NodeWatchTest, AFailedListIsNeverAShorterOne) {
  EXPECT_EQ(MessageOf(Follow({{403, {}, R"({"message":"forbidden"})"}})),
            "cannot list the nodes: the API server answered 403 forbidden");
  EXPECT_FALSE(Follow({Page(Node("a", 1), "next"), {410}}).ok());
  EXPECT_FALSE(Follow({{200, {}, "{}"}}).ok());
  EXPECT_THAT(heard_, IsEmpty());
}

TEST_F(NodeWatchTest, TellsOnlyOfEventsThatMatterAndResumesFromTheLast) {
  ASSERT_OK(Follow({Page(Node("a", 1))}));
  ASSERT_OK(Follow(
      {{200,
        {},
        Event("MODIFIED", Node("a", 11)) + Event("BOOKMARK", R"({"metadata":{"resourceVersion":"15"}})")}}));
  EXPECT_EQ(targets_.back(),
            "/api/v1/nodes?watch=true&allowWatchBookmarks=true&timeoutSeconds=30&resourceVersion=10");
  EXPECT_THAT(heard_, SizeIs(1));

  EXPECT_FALSE(Follow({{503}}).ok());
  ASSERT_OK(Follow({{200,
                     {},
                     Event("MODIFIED", Node("a", 16, "192.0.2.9")) + Event("ADDED", Node("b", 17)) +
                         Event("DELETED", Node("a", 18))}}));
  EXPECT_THAT(targets_.back(), HasSubstr("resourceVersion=15"));
  ASSERT_THAT(heard_, SizeIs(4));
  EXPECT_THAT(heard_[1]["a"].addresses, ElementsAre(Ip("192.0.2.9")));
  EXPECT_THAT(heard_[3], ElementsAre(Key("b")));
}

TEST_F(NodeWatchTest, ListsAgainWhenItsPlaceIsLost) {
  for (const net::HttpResponse& lost :
       std::vector<net::HttpResponse>{{410},
                                      {504},  // After a restore, our version is too new.

                                      {200, {}, Event("ERROR", R"({"code":410,"message":"too old"})")},
                                      {200, {}, "nonsense\n"}}) {
    ASSERT_OK(Follow({Page(Node("a", 1))}));
    EXPECT_THAT(targets_.back(), Not(HasSubstr("watch")));
    EXPECT_FALSE(Follow({lost}).ok());
  }
  ASSERT_OK(Follow({Page(Node("b", 1))}));
  EXPECT_THAT(heard_.back(), ElementsAre(Key("b")));
}

}  // namespace
}  // namespace slipway::node
