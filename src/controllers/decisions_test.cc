// What the controllers and the webhook work out without the API.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "controllers/addresses.h"
#include "controllers/defaults.h"
#include "controllers/ledger.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "support/testing.h"

namespace slipway::controllers {
namespace {

using testing::Must;

doc::Value Yaml(std::string_view text) { return Must(doc::ParseYaml(text)); }

RC_GTEST_PROP(Runs, GiveTheFirstFreeBlockHoweverTheRangeChanges, ()) {
  Runs runs;
  std::set<std::int64_t> used;
  for (int round = 0; round < 30; ++round) {
    const std::int64_t first = *rc::gen::inRange(0, 100);
    const std::int64_t last = first + *rc::gen::inRange(0, 100);
    const std::int64_t block = *rc::gen::inRange(1, 12);
    std::int64_t expected = first;
    while (used.lower_bound(expected) != used.lower_bound(expected + block)) expected += block;
    const bool fits = expected + block - 1 <= last;
    RC_ASSERT(runs.Take(first, last, block).value_or(-1) == (fits ? expected : -1));
    for (std::int64_t i = 0; fits && i < block; ++i) used.insert(expected + i);
  }
}

TEST(Ledger, StaysSmallAndReadsBack) {
  const model::ProjectsConfig config{
      .uids = {100000, 199999, 10}, .levels = {0, 2, 1024}, .levels_per_project = 5};
  Ledger ledger;
  for (int i = 0; i < 1000; ++i) ASSERT_OK(ledger.Take(config));
  ledger.Note({"nonsense", "s0:c9999"}, config);
  ledger.Note({"9223372036854775807/9223372036854775807", ""}, config);
  EXPECT_EQ(ledger.ToString(), R"({"format":1,"used":{"s0:/2":[[0,4999]],"uids":[[100000,109999]]}})");
  EXPECT_EQ(Must(Must(Ledger::Parse(ledger.ToString())).Take(config)).uids, "110000/10");
  EXPECT_FALSE(Ledger::Parse(R"({"format":1,"used":{"uids":[[5,1]]}})").ok());
}

class Balancers {
 public:
  // Each is younger than those before.
  void Add(const std::string& name, std::string_view more = "{}") {
    doc::Value service = Yaml("spec: {type: LoadBalancer, ipFamilies: [IPv4]}");
    service.Set("metadata",
                doc::Object({{"name", name}, {"creationTimestamp", fmt::format("{:04}", services.size())}}));
    doc::Merge(service, Yaml(more));
    services[name] = std::make_shared<doc::Value>(service);
  }
  // How many changed.
  size_t Assign(const std::vector<IpRange>& ranges) {
    const auto statuses = AssignAddresses(services, ranges, 0);
    for (const auto& [name, status] : statuses) {
      doc::Value service = *services.at(name);
      doc::Merge(service.Member("status"), status);
      services[name] = std::make_shared<doc::Value>(service);
    }
    return statuses.size();
  }
  // Its addresses, and why it lacks any.
  std::string Of(const std::string& name) const {
    std::string text;
    const doc::Value& status = (*services.at(name))["status"];
    for (const doc::Value& entry : status["loadBalancer"]["ingress"].list()) text += entry["ip"].text() + ";";
    for (const doc::Value& condition : status["conditions"].list()) text += condition["message"].text();
    return text;
  }

  Objects services;
};

IpRange Range(std::string_view text) { return Must(IpRange::Parse(text)); }

TEST(Addresses, GoToThoseWhoAskAndThenByAge) {
  Balancers all;
  all.Add("foreign", "status: {loadBalancer: {ingress: [{ip: 203.0.113.2}]}}");
  all.Add("classed", "spec: {loadBalancerClass: example.com/other}");
  all.Add("plain");
  all.Add("asks", "spec: {loadBalancerIP: 203.0.113.1}");
  all.Add("asks-too", "spec: {loadBalancerIP: 203.0.113.1}");
  all.Add("outside", "spec: {loadBalancerIP: 192.0.2.1}");
  all.Add("both", "spec: {ipFamilies: [IPv6, IPv4]}");
  all.Assign({Range("203.0.113.0/29"), Range("2001:db8::/32")});
  EXPECT_EQ(all.Of("foreign") + all.Of("classed"), "203.0.113.2;");
  EXPECT_EQ(all.Of("asks") + all.Of("plain") + all.Of("both"),
            "203.0.113.1;203.0.113.3;203.0.113.4;2001:db8::1;");
  EXPECT_EQ(all.Of("asks-too"), "another Service has its loadBalancerIP");
  EXPECT_EQ(all.Of("outside"), "its loadBalancerIP is outside projects.loadBalancerRange");

  all.Assign({Range("198.51.100.7/32")});
  EXPECT_EQ(all.Of("plain") + all.Of("both"), "198.51.100.7;198.51.100.7/32 has no address left");
  all.Assign({});
  EXPECT_EQ(all.Of("plain") + all.Of("both") + all.Of("foreign"), "203.0.113.2;");
  EXPECT_EQ(all.Assign({}), 0);
}

RC_GTEST_PROP(Addresses, AreDistinctAndSettleInOneStep, ()) {
  const IpRange range = IpRange::Around(Must(IpAddress::Parse("203.0.113.0")), *rc::gen::inRange(28, 33));
  Balancers all;
  const int count = *rc::gen::inRange(1, 20);
  for (int i = 0; i < count; ++i) {
    const std::string some = fmt::format("203.0.113.{}", *rc::gen::inRange(0, 20));
    all.Add(std::to_string(i),
            *rc::gen::element<std::string>("{}", "spec: {loadBalancerIP: " + some + "}",
                                           "status: {conditions: [{type: slipway.dev/AddressAssigned}], "
                                           "loadBalancer: {ingress: [{ip: " +
                                               some + "}]}}"));
  }
  all.Assign({range});
  std::set<std::string> seen;
  for (const auto& entry : all.services) {
    for (const doc::Value& given : (*entry.second)["status"]["loadBalancer"]["ingress"].list())
      RC_ASSERT(seen.insert(given["ip"].text()).second &&
                range.Contains(Must(IpAddress::Parse(given["ip"].text()))));
  }
  RC_ASSERT(all.Assign({range}) == 0U);
}

// From each path to what is put there.
doc::Value Defaults(std::string_view request, std::string_view annotations = "{}") {
  doc::Value space =
      Yaml("metadata: {annotations: {slipway.dev/uid-range: 70000/10, slipway.dev/mcs: 's0:c1,c0'}}");
  doc::Merge(space.Member("metadata").Member("annotations"), Yaml(annotations));
  const doc::Value patch = DefaultsFor(
      Yaml(request), space, {.node_selector = {{"tier", "apps"}}, .routing_subdomain = "apps.test"});
  doc::Value added = doc::Object();
  for (const doc::Value& operation : patch.list()) added.Set(operation["path"].text(), operation["value"]);
  return added;
}

TEST(Defaults, FillInWhatAPodLeavesOutAndChangeNothingThatItSays) {
  EXPECT_EQ(doc::ToYaml(Defaults(R"(
kind: {kind: Pod}
object:
  spec:
    securityContext: {runAsUser: 0}
    containers: [{name: a, securityContext: {privileged: true, seLinuxOptions: {}}}]
    initContainers: [{name: b}]
)")),
            doc::ToYaml(Yaml(R"(
/spec/securityContext: {runAsUser: 0, fsGroup: 70000, seLinuxOptions: {level: 's0:c1,c0'}}
/spec/nodeSelector: {tier: apps}
/spec/containers/0/securityContext: {privileged: true, capabilities: {drop: [ALL]}, seLinuxOptions: {level: 's0:c1,c0'}}
/spec/initContainers/0/securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
)")));
}

TEST(Defaults, ANamespacesOwnSelectorTakesThePlaceOfTheClusters) {
  const auto selector = [](std::string_view annotations) {
    return doc::ToJson(
        Defaults("{kind: {kind: Pod}, object: {spec: {}}}", annotations)["/spec/nodeSelector"]);
  };
  EXPECT_EQ(selector("slipway.dev/node-selector: 'a=b, c='"), R"({"a":"b","c":""})");
  EXPECT_EQ(selector("slipway.dev/node-selector: ''"), "null");
}

TEST(Defaults, OfARunningPodOnlyTheNewContainerIsTouched) {
  EXPECT_THAT(Defaults(R"(
kind: {kind: Pod}
oldObject: {spec: {containers: [{name: a}], ephemeralContainers: [{name: b}]}}
object: {spec: {containers: [{name: a}], ephemeralContainers: [{name: b}, {name: c}]}}
)")
                  .map(),
              ::testing::ElementsAre(::testing::Key("/spec/ephemeralContainers/1/securityContext")));
}

TEST(Defaults, AHostIsOneLabelUnderTheSubdomain) {
  EXPECT_EQ(doc::ToJson(Defaults("{kind: {kind: Ingress}, namespace: shop, object: {metadata: {name: a.b}, "
                                 "spec: {rules: [{host: own.test}, {}], tls: [{secretName: s}]}}}")),
            R"({"/spec/rules/1/host":"a-b-shop.apps.test","/spec/tls/0/hosts":["a-b-shop.apps.test"]})");
  const auto host = [](std::string_view space) {
    return Defaults(fmt::format(
        "{{kind: {{kind: HTTPRoute}}, namespace: {}, object: {{metadata: {{name: {}}}, spec: {{}}}}}}", space,
        std::string(70, 'a')))["/spec/hostnames"]
        .texts()
        .at(0);
  };
  EXPECT_EQ(host("one").find('.'), 63);
  EXPECT_NE(host("one"), host("two"));
}

}  // namespace
}  // namespace slipway::controllers
