// Reading a valid file, and what follows from the declarations.
#include "spec/spec.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "spec/catalog.h"
#include "spec/explain.h"
#include "spec/load.h"
#include "spec/owned.h"
#include "spec/parse_setting.h"
#include "spec/schema.h"
#include "spec/starter.h"
#include "support/testing.h"

namespace slipway::spec {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;
using ::testing::Pair;

Spec Load(const std::string& text, const std::string& file_name = "cluster.yaml") {
  const LoadResult result = LoadText(text, file_name);
  if (!result.spec) throw std::runtime_error(result.diagnostics.Format());
  return *result.spec;
}

// `pool` is more settings for the pool "workers".
Spec With(std::string_view settings, std::string_view pool = "",
          const std::string& file_name = "cluster.yaml") {
  return Load(fmt::format("apiVersion: slipway/v1\nname: test\n{}\npools:\n"
                          "  workers: {{roles: worker, count: 10, {}}}\n"
                          "  control: {{roles: [etcd, control-plane], count: 1}}\n",
                          settings, pool),
              file_name);
}

// Sets a variable for one test.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value, 1);
  }
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

TEST(Spec, AppliesDefaults) {
  const Spec spec = With("");
  EXPECT_EQ(spec.Get(kMachinesProvider), "local");
  EXPECT_EQ(spec.Get(kMachinesLocalMemory), 2LL << 30);
  EXPECT_EQ(spec.Get(kNetworkPods).at(0).ToString(), "10.244.0.0/16");
  EXPECT_EQ(spec.Get(kEtcdElectionTimeout), 2500ms);
  EXPECT_EQ(spec.Get(kKubernetesVersion), std::nullopt);
  EXPECT_TRUE(spec.Get(kApiServerExtraArgs).empty());
  EXPECT_TRUE(spec.Get(kKubeletConfig) == doc::Object());
}

TEST(Spec, TheSettingGivesTheTypeFromTheTextAsWritten) {
  const Spec spec = With(R"(allowUnknown: [A, B, a, b, c]
kubernetes: {version: v1.34.3, featureGates: {A: yes, B: "False"}}
kubelet: {maxPods: "100", extraArgs: {a: 0640, b: [1.30, no], c: ""}, config: {a: 1.50, b: "no"}})",
                         "labels: {a: 1.30, b: 0640, c: no, d: 007, e: , 1.10: null}");
  EXPECT_EQ(spec.Get(kKubernetesVersion), (Version{1, 34, 3}));
  EXPECT_EQ(spec.Get(kKubernetesFeatureGates), (FeatureGates{{"A", true}, {"B", false}}));
  EXPECT_EQ(spec.Get(kKubeletMaxPods), 100);
  EXPECT_EQ(spec.Get(kKubeletExtraArgs), (ExtraArgs{{"a", {"0640"}}, {"b", {"1.30", "no"}}, {"c", {""}}}));
  EXPECT_EQ(doc::ToJson(spec.Get(kKubeletConfig)), R"({"a":1.5,"b":"no"})");
  EXPECT_EQ(spec.pools().at(1).labels,
            (Labels{{"a", "1.30"}, {"b", "0640"}, {"c", "no"}, {"d", "007"}, {"e", ""}, {"1.10", "null"}}));
}

TEST(Spec, PoolsAndHostsAreSortedByName) {
  const Spec spec = With("", "taints: ['z:NoExecute', {key: a, value: 1, effect: NoSchedule}]");
  const Pool& control = spec.pools().at(0);
  const Pool& workers = spec.pools().at(1);
  EXPECT_THAT(control.roles, ElementsAre(Role::kControlPlane, Role::kEtcd));
  EXPECT_TRUE(workers.has(Role::kWorker) && !workers.has(Role::kEtcd));
  EXPECT_EQ(workers.count, 10);
  EXPECT_EQ(workers.hosts.at(1).name, "workers-10");
  EXPECT_TRUE(workers.hosts.at(1).addresses.empty());
  EXPECT_THAT(workers.taints, ElementsAre(Taint{"a", "1", "NoSchedule"}, Taint{"z", "", "NoExecute"}));
}

TEST(Spec, NoSpellingOrOrderChangesAValue) {
  const Spec clean = Load(R"(apiVersion: slipway/v1
name: test
machines: {provider: ssh}
apiServer: {names: [a.example, b.example], shutdownDelay: 1m}
etcd: {version: 3.5.16, quotaBackendBytes: 1Gi}
pools:
  all:
    roles: [control-plane, etcd]
    labels: {tier: a}
    hosts:
      - {name: a, address: [192.0.2.1, "2001:db8::1"], labels: {tier: a}}
      - {name: b, address: 192.0.2.2, sshAddress: b.example}
      - {name: c, address: 192.0.2.3}
)");
  const Spec other = Load(
      "\xef\xbb\xbf---\r\npools:\r\n  all:\r\n    labels: &labels {tier: a}\r\n    hosts:\r\n"
      "    - {name: c, address: [192.0.2.3], labels: {}}\r\n"
      "    - {name: b, address: 192.0.2.2, sshAddress: b.example}\r\n"
      "    - {name: a, address: [192.0.2.1, '2001:DB8:0::1'], labels: {<<: *labels}}\r\n"
      "    roles: [etcd, control-plane]\r\nname: 'test'\r\napiVersion: slipway/v1\r\nnetwork:\r\n"
      "machines: {provider: ssh, ssh: {user: ''}, local: {memory: ~}}\r\nkubelet: {maxPods: 110}\r\n"
      "apiServer: {names: [b.example, a.example], shutdownDelay: 60s}\r\n"
      "etcd: {version: v3.5.16, quotaBackendBytes: 1024Mi}");
  for (const Declaration* setting : AllSettings()) {
    EXPECT_EQ(doc::ToJson(other.Effective(*setting, "all")), doc::ToJson(clean.Effective(*setting, "all")));
  }
  const std::vector<Host>& hosts = other.pools().at(0).hosts;
  EXPECT_EQ(hosts.at(0).addresses.at(1).ToString(), "2001:db8::1");
  EXPECT_EQ(hosts.at(0).labels, (Labels{{"tier", "a"}}));
  EXPECT_EQ(hosts.at(0).ssh_address + " " + hosts.at(1).ssh_address, "192.0.2.1 b.example");
  EXPECT_TRUE(other.text().starts_with("---\npools:\n"));
}

TEST(Spec, APoolOverridesValuesAndMergesMaps) {
  const Spec spec = With(
      "allowUnknown: [a, b, m, n]\nkubelet: {maxPods: 50, extraArgs: {a: [1, 2], b: 1}, config: {m: {x: 1, "
      "y: 1}, n: 1}}",
      "kubelet: {maxPods: 60, extraArgs: {a: 3}, config: {m: {y: 2}, n: null}}");
  EXPECT_EQ(spec.Get(kKubeletMaxPods, "control"), 50);
  EXPECT_EQ(spec.Get(kKubeletMaxPods, "workers"), 60);
  EXPECT_EQ(spec.Get(kKubeletExtraArgs, "workers"), (ExtraArgs{{"a", {"3"}}, {"b", {"1"}}}));
  EXPECT_EQ(doc::ToJson(spec.Get(kKubeletConfig, "workers")), R"({"m":{"x":1,"y":2},"n":null})");
}

TEST(Spec, PathsAreRelativeToTheFile) {
  const ScopedVariable home("HOME", "/home/me");
  const Spec spec = With("", "", "/etc/site/cluster.yaml");
  EXPECT_EQ(spec.ResolvePath("keys/a"), "/etc/site/keys/a");
  EXPECT_EQ(spec.ResolvePath("/a"), "/a");
  EXPECT_EQ(spec.ResolvePath("~/a"), "/home/me/a");
  EXPECT_EQ(With("").ResolvePath("-a"), "./-a");
}

TEST(Spec, TheFileNamesTheArtifactsBeforeTheEnvironmentDoes) {
  const ScopedVariable artifacts("SLIPWAY_ARTIFACTS", "from-env");
  EXPECT_EQ(ArtifactsLocation(With("")), "from-env");
  EXPECT_EQ(ArtifactsLocation(With("artifacts: {source: bin}", "", "site/cluster.yaml")), "site/bin");
  EXPECT_EQ(ArtifactsLocation(With("artifacts: {source: 'http://[::1]:80/a'}")), "http://[::1]:80/a");
}

TEST(Reader, RecordsEachReadUnderTheKeyThatDecidedIt) {
  Reader reader(
      With("allowUnknown: [a, b]\nkubelet: {extraArgs: {a: 1}}", "kubelet: {maxPods: 60, extraArgs: {b: 2}}"),
      "workers");
  EXPECT_EQ(doc::ToJson(reader.ConfigFields("kubelet")), R"({"maxPods":60})");
  EXPECT_EQ(reader.Get(kKubeletExtraArgs).size(), 2);
  EXPECT_EQ(reader.Get(kKubeletResolvConf), std::nullopt);
  EXPECT_TRUE(reader.Get(kPoolLabels).empty());
  EXPECT_THAT(reader.reads(), ElementsAre(Pair("kubelet.extraArgs", R"({"a":["1"]})"),
                                          Pair("pools.workers.kubelet.extraArgs", R"({"b":["2"]})"),
                                          Pair("pools.workers.kubelet.maxPods", "60")));
}

TEST(Reader, FeedsFlagsAsTheComponentSpellsThem) {
  Reader reader(With("etcd: {quotaBackendBytes: 4Gi}"));
  EXPECT_THAT(reader.Flags("etcd"),
              ElementsAre(Pair("election-timeout", "2500"), Pair("heartbeat-interval", "250"),
                          Pair("quota-backend-bytes", "4294967296"), Pair("snapshot-count", "10000")));
  EXPECT_THAT(
      reader.Flags("kube-apiserver"),
      ElementsAre(Pair("etcd-prefix", "/registry"), Pair("secure-port", "6443"),
                  Pair("service-node-port-range", "30000-32767"), Pair("shutdown-delay-duration", "8s")));
  Reader unset(With(""));
  EXPECT_FALSE(unset.Flags("etcd").contains("quota-backend-bytes"));
  EXPECT_TRUE(unset.reads().empty());
}

TEST(Reader, TheDnsAddressFollowsTheServiceRange) {
  const auto address = [](std::string_view settings) {
    Reader reader(With(settings));
    return DnsAddress(reader).ToString();
  };
  EXPECT_EQ(address(""), "10.96.0.10");
  EXPECT_EQ(address("network: {services: 172.20.0.0/20}"), "172.20.0.10");
  EXPECT_EQ(address("network: {dnsAddress: 10.96.0.53}"), "10.96.0.53");
}

TEST(Reader, TheEndpointTakesTheApiPortUnlessItHasItsOwn) {
  const auto url = [](std::string_view endpoint) {
    Reader reader(With(fmt::format("apiServer: {{port: 8443, endpoint: '{}'}}", endpoint)));
    const std::optional<HostPort> found = ApiEndpoint(reader);
    return found ? found->Url() : "none";
  };
  EXPECT_EQ(url(""), "none");
  EXPECT_EQ(url("api.example"), "https://api.example:8443");
  EXPECT_EQ(url("2001:DB8::1"), "https://[2001:db8::1]:8443");
  EXPECT_EQ(url("[2001:db8::1]:443"), "https://[2001:db8::1]:443");
}

TEST(FixedSettings, DifferOnlyForAForbiddenEdit) {
  const auto fixed = FixedSettings(With(""));
  EXPECT_EQ(fixed.at("pools.control.roles"), R"(["control-plane","etcd"])");
  EXPECT_EQ(fixed, FixedSettings(With("network: {dnsAddress: 10.96.0.10, nodePrefix: 24, routing: direct}\n"
                                      "kubernetes: {version: 1.35.0}")));
  EXPECT_NE(fixed, FixedSettings(With("network: {nodePrefix: 25}")));
  for (const auto& [key, value] : fixed)
    EXPECT_TRUE(key == kExternalEtcdKey || FindSetting(key)->impact == model::Impact::kForbidden) << key;
}

TEST(Declarations, AreFoundByTheKeysThatUsersWrite) {
  EXPECT_EQ(FindSetting("pools.a.kubelet.maxPods"), &kKubeletMaxPods);
  EXPECT_EQ(FindSetting("pools.a.hosts[2].name"), &kPoolHostName);
  EXPECT_EQ(FindSetting("network"), nullptr);
  EXPECT_EQ(FindSetting("pools.a.network.pods"), nullptr);
}

TEST(Declarations, AreComplete) {
  for (const Place* place : AllPlaces()) {
    ASSERT_TRUE(place->children.empty() || place->section != nullptr)
        << place->path << " has no SLIPWAY_SECTION";
    EXPECT_TRUE(place->doc().ends_with('.')) << place->path;
    if (place->section == nullptr) continue;
    for (const std::string& key : Words(place->section->not_yet))
      EXPECT_EQ(place->Child(key), nullptr) << key;
  }
  for (const Declaration* setting : AllSettings()) {
    SCOPED_TRACE(setting->path);
    EXPECT_EQ(FindSetting(setting->path), setting);
    for (const std::string& needed : Words(setting->needs)) EXPECT_NE(FindSetting(needed), nullptr) << needed;
    EXPECT_EQ(setting->impact == model::Impact::kForbidden, !setting->why_fixed.empty());
    EXPECT_EQ(setting->scope == Scope::kPool, setting->path.starts_with(kPoolPath));
    const int ways =
        int{setting->required} + int{!setting->default_value.empty()} + int{!setting->when_unset.empty()};
    EXPECT_TRUE(ways == 1 || (ways == 0 && setting->type.shape != Type::Shape::kOne));
  }
}

TEST(Declarations, DefaultsAndExamplesPassTheirOwnChecks) {
  for (const Declaration* setting : AllSettings()) {
    ASSERT_FALSE(setting->example.empty()) << setting->path;
    if (setting->type.item == Type::Item::kRecord) continue;
    for (const std::string_view text : {setting->example, setting->default_value}) {
      if (text.empty()) continue;
      doc::YamlFile file = doc::ReadYaml(text, "");
      ASSERT_NE(file.root, nullptr) << setting->path;
      Mistakes mistakes(file.diagnostics);
      ParseSetting(*setting, *file.root, setting->path, mistakes);
      EXPECT_EQ(file.diagnostics.Format(), "");
    }
  }
}

TEST(Declarations, OwnedFlagsAndFieldsPointAtRealSettings) {
  for (const Declaration* setting : AllSettings()) {
    for (const auto& list : {OwnedFlags(setting->feeds.component), OwnedFields(setting->feeds.component),
                             SharedFlags(setting->feeds.component), SharedFields(setting->feeds.component)}) {
      for (const Owned& owned : list) {
        EXPECT_TRUE(owned.setting.empty() ? !owned.reason.empty() : FindSetting(owned.setting) != nullptr)
            << owned.name;
      }
    }
  }
}

TEST(Explain, DocumentsASetting) {
  EXPECT_EQ(Must(Explain("kubelet.maxPods")), R"(kubelet.maxPods

Most pods that one node will run. They must fit in the node's block of
`network.pods`.

Type:     whole number, from 1 to 10000
Default:  110
Per pool: pools.NAME.kubelet.maxPods
Sets:     maxPods in the config of kubelet
Impact:   restart: restarts the components that use it

Example:
  kubelet:
    maxPods: 200
)");
  const doc::Value json = Must(ExplainAsJson("kubelet.maxPods"));
  EXPECT_TRUE(doc::Includes(
      json, doc::Object({{"key", "kubelet.maxPods"}, {"default", 110}, {"impact", "restart"}})));
}

TEST(Explain, EverySettingIsListedAndExplained) {
  EXPECT_THAT(Must(Explain("")), HasSubstr("\n  network  "));
  EXPECT_THAT(Must(Explain("pools")), HasSubstr("\n  roles  "));
  EXPECT_EQ(Must(Explain("apiServer.extraArgs.event-ttl")), Must(Explain("apiServer.extraArgs")));
  for (const Place* place : AllPlaces()) {
    EXPECT_TRUE(Must(Explain(place->path)).starts_with(place->path + "\n"));
    EXPECT_EQ(Must(ExplainAsJson(place->path))["settings"].list().empty(), place->children.empty());
  }
}

TEST(Explain, SuggestsForAWrongKey) {
  for (const std::string key : {"kubelet.maxPod", "kubelt.maxPods", "maxPods", "Kubelet.MaxPods"}) {
    EXPECT_EQ(MessageOf(Explain(key)), "unknown setting '" + key + "'; did you mean 'kubelet.maxPods'?");
  }
  EXPECT_THAT(Must(Explain("addons.web.values")), ::testing::StartsWith("addons.NAME.values\n"));
  EXPECT_EQ(MessageOf(Explain("name.first")), "name has no settings under it");
  EXPECT_TRUE(ExplainAsJson("..").Is(ErrorKind::kNotFound));
}

TEST(JsonSchema, HasEveryPlaceAndNoOther) {
  const doc::Value schema = JsonSchema();
  EXPECT_THAT(schema["required"].texts(), ElementsAre("apiVersion", "name", "pools"));
  for (const Place* place : AllPlaces()) {
    const doc::Value* node = &schema;
    for (const std::string& part : Split(place->path, '.')) {
      if (!(*node)["items"].is_null()) node = &(*node)["items"];
      const doc::Value& others = (*node)["additionalProperties"];
      EXPECT_TRUE(part == kAnyName || others == doc::Value(false)) << place->path;
      node = part == kAnyName ? &others : &(*node)["properties"][part.substr(0, part.find('['))];
    }
    EXPECT_EQ((*node)["description"].text(), place->doc()) << place->path;
  }
}

TEST(StarterFile, IsValidAsItStands) {
  for (const std::string provider : {"local", "ssh"}) {
    const Spec spec = Load(StarterFile({"null", "00001234", {1, 34, 3}, provider}));
    EXPECT_EQ(spec.Get(kName), "null");
    EXPECT_EQ(spec.Get(kId), "00001234");
    EXPECT_EQ(spec.Get(kKubernetesVersion), (Version{1, 34, 3}));
    EXPECT_EQ(spec.Get(kMachinesProvider), provider);
    EXPECT_EQ(spec.pools().at(0).hosts.size(), 3);
  }
}

TEST(StarterFile, ABadNameCannotAddSettings) {
  const LoadResult result = LoadText(StarterFile({"a\nnetwork: {mtu: 900}", "00001234", {1, 34, 3}}));
  ASSERT_EQ(result.diagnostics.error_count(), 1);
  EXPECT_EQ(result.diagnostics.Sorted().at(0).message, "name: 'a\\nnetwork: {mtu: 900}' is not a DNS label");
}

}  // namespace
}  // namespace slipway::spec
