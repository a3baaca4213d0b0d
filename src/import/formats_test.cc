// The importers kubeadm, etcd-env and okd.
#include "import/formats.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "import/env_file.h"
#include "support/imported.h"

namespace slipway::imports {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;
using namespace slipway::testing;

struct Fixture {
  Importer importer;
  const char* path;

  std::string Text() const { return Must(ReadFile(fmt::format("src/import/testdata/{}", path))); }
  Imported Import() const { return Must(ImportText(importer, Text())); }
};
const Fixture kBeta4{ImportKubeadm, "kubeadm/v1beta4.yaml"};
const Fixture kBeta3{ImportKubeadm, "kubeadm/v1beta3.yaml"};
const Fixture kEtcd{ImportEtcdEnv, "etcd-env/etcd.env"};
const Fixture kOkd{ImportOkd, "okd/master-config.yaml"};

void ExpectWritten(const Imported& imported, std::string_view yaml) {
  const doc::Value expected = Must(doc::ParseYaml(yaml));
  for (const auto& [key, value] : expected.map())
    EXPECT_EQ(WrittenAt(imported, key), doc::ToJson(value)) << key;
}

// A scalar counts as reported under its own key or, within a list, under the list's.
void CollectMissing(const Input& input, const std::string& key, const Imported& imported,
                    std::vector<std::string>& missing) {
  const auto reports = [&](const KeyReport& report) {
    return report.source.place.line == input.place.line && ("." + report.source.key).ends_with(key);
  };
  const bool whole = input.kind != Input::Kind::kMap || input.children.empty();
  if (!key.empty() && whole && std::ranges::any_of(imported.keys, reports)) return;
  if (input.children.empty()) missing.push_back(key);
  for (size_t i = 0; i < input.children.size(); ++i) {
    const Input& child = input.children[i];
    if (input.kind == Input::Kind::kMap) {
      CollectMissing(child, key + "." + child.name, imported, missing);
    } else if (child.Find("name") != nullptr && child.Find("value") != nullptr &&
               child.children.size() == 2) {
      const size_t before = missing.size();
      CollectMissing(*child.Find("value"), key + "." + child.Find("name")->Text(), imported, missing);
      if (missing.size() == before) continue;
      missing.resize(before);
      CollectMissing(child, fmt::format("{}[{}]", key, i), imported, missing);
    } else {
      CollectMissing(child, fmt::format("{}[{}]", key, i), imported, missing);
    }
  }
}

std::vector<std::string> MissingKeys(const Fixture& fixture, const std::string& text,
                                     const Imported& imported) {
  std::vector<std::string> missing;
  if (fixture.importer == ImportEtcdEnv) {
    for (const Input& variable : Must(ReadEnvFile(text, "input")))
      CollectMissing(variable, "." + variable.name, imported, missing);
  } else {
    for (const Input& document : Must(ReadYamlDocuments(text, "input")))
      CollectMissing(document, "", imported, missing);
  }
  return missing;
}

TEST(Formats, AccountForEveryKeyAndShowNoSecret) {
  for (const Fixture& fixture : {kBeta4, kBeta3, kEtcd, kOkd}) {
    SCOPED_TRACE(fixture.path);
    Imported imported = fixture.Import();
    EXPECT_THAT(MissingKeys(fixture, fixture.Text(), imported), IsEmpty());
    EXPECT_THAT(MistakesIn(imported), IsEmpty());
    for (const char* secret : {"hunter2", "feedc0de"})
      EXPECT_THAT(AllTextOf(imported), Not(HasSubstr(secret)));
    for (const KeyReport& report : imported.keys) {
      if (report.status == KeyStatus::kMapped) continue;
      EXPECT_THAT(report.reason, Not(IsEmpty()));
      EXPECT_THAT(imported.cluster,
                  HasSubstr(fmt::format(" input:{} {}", report.source.place.line, report.source.key)));
    }
    imported.keys.pop_back();
    EXPECT_THAT(MissingKeys(fixture, fixture.Text(), imported), Not(IsEmpty()));
  }
}

TEST(Formats, ReadAFileFromWindowsLikeAnyOther) {
  for (const Fixture& fixture : {kBeta4, kBeta3, kEtcd, kOkd})
    EXPECT_EQ(Must(ImportText(fixture.importer, AsWindowsSavesIt(fixture.Text()))).cluster,
              fixture.Import().cluster);
}

RC_GTEST_PROP(Formats, HoldUpUnderOddValues, ()) {
  const Fixture fixture = *rc::gen::element(kBeta4, kBeta3, kEtcd, kOkd);
  std::vector<std::string> lines = Lines(fixture.Text());
  const auto odd =
      rc::gen::element<std::string>("", "[]", "{}", "[[a]]", "{a: b}", "[{a: b}]", "[a, ~]", "-1", "0", "no",
                                    "','", "'{{ x }}'", "!vault x", "https://me:hunter2@example.com:1/x");
  for (int edits = 0; edits < 12; ++edits) {
    std::string& line = lines[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, lines.size()))];
    const size_t sign = line.find(fixture.importer == ImportEtcdEnv ? "=" : ": ");
    if (sign == std::string::npos || line.substr(0, sign).find_first_of("{[") != std::string::npos ||
        line.ends_with('\\'))
      continue;
    line = line.substr(0, sign + 1) + " " + *odd;
  }
  const std::string text = Join(lines, "\n");
  const Result<Imported> imported = ImportText(fixture.importer, text);
  RC_ASSERT((imported.ok() ? AllTextOf(*imported) : imported.error().message).find("hunter2") ==
            std::string::npos);
  if (!imported.ok()) return;
  RC_ASSERT(MissingKeys(fixture, text, *imported) == std::vector<std::string>());
  RC_ASSERT(MistakesIn(*imported) == std::vector<std::string>());
}

TEST(Kubeadm, MakesAValidFileOfAConfigThatHoldsEnough) {
  const Imported imported = kBeta4.Import();
  EXPECT_THAT(imported.gaps, IsEmpty());
  ExpectWritten(imported, R"(
name: shop
kubernetes.version: 1.34.3
artifacts.imagePattern: registry.example.com/k8s/{name}:{tag}
pools.control:
  roles: [control-plane, etcd]
  hosts: [{name: cp-1, address: 192.0.2.11}, {name: cp-2, address: 192.0.2.12}, {name: cp-3, address: 192.0.2.13}]
pools.workers:
  roles: [worker]
  labels: {driver: "1.10", tier: gpu}
  taints: ["dedicated=gpu:NoSchedule"]
  kubelet: {maxPods: 60}
  hosts: [{name: gpu-1, address: 192.0.2.21}]
network: {pods: 10.32.0.0/14, services: 10.96.0.0/12, nodePrefix: 23, plugin: none, dnsDomain: shop.internal}
apiServer.endpoint: api.example.com:443
apiServer.port: 6443
apiServer.etcdPrefix: /registry
apiServer.admission.enable: [AlwaysPullImages]
apiServer.audit: {logPath: /var/log/kubernetes/audit.log, maxSize: 200Mi}
etcd: {version: 3.5.16, quotaBackendBytes: 4Gi, metricsPort: 2381, dataDir: /data/etcd, extraEnv: {GOMAXPROCS: "4"}}
kubelet: {maxPods: 200, evictionHard: {memory.available: 200Mi}, config: {serializeImagePulls: false, logging: {verbosity: 2}}}
kubeProxy: {mode: nftables, config: {conntrack: {maxPerCore: 0}}}
proxy: {https: "http://proxy.example.com:3128", username: egress, password: {env: PROXY_PASSWORD}}
)");
  EXPECT_EQ(FateOf(imported, "apiServer.extraArgs.insecure-port"),
            "obsolete: kube-apiserver 1.34 has no flag 'insecure-port'");
  EXPECT_THAT(FateOf(imported, "apiServer.extraArgs.enable-admission-plugins"),
              HasSubstr("'PodSecurityPolicy'"));
}

TEST(Kubeadm, LeavesGapsInAnOldOne) {
  const Imported imported = kBeta3.Import();
  EXPECT_THAT(imported.gaps,
              ElementsAre("kubernetes.version", "pools.control.hosts[0].address", "apiServer.endpoint",
                          "apiServer.audit.policyFile.file", "etcd.external.ca.file",
                          "etcd.external.certificate.file", "etcd.external.key.file", "kubeProxy.mode"));
  ExpectWritten(imported, R"(
pools.control.roles: [control-plane, worker]
network.nodePrefixV6: 64
apiServer.port: 8443
kubernetes.cloudProvider: external
kubernetes.featureGates: {ImageVolume: true}
)");
  EXPECT_EQ(FateOf(imported, "controlPlaneEndpoint"),
            "unsupported: it is a template, which is never evaluated");
  for (const char* key : {"netwroking.podSubnet", "skipPhases", "nodeRegistration.criSocket"})
    EXPECT_THAT(FateOf(imported, key), StartsWith("unsupported: ")) << key;
}

TEST(Kubeadm, AssumesNoRangesOfAClusterThatIsOnlyJoined) {
  const Imported imported =
      Must(ImportText(ImportKubeadm, "{apiVersion: kubeadm.k8s.io/v1beta4, kind: JoinConfiguration}"));
  EXPECT_THAT(imported.gaps,
              ::testing::IsSupersetOf({"network.pods", "network.services", "network.dnsDomain"}));
}

TEST(Kubeadm, DecodesAProxysUserAndTrimsTheClustersName) {
  ExpectWritten(Must(ImportText(ImportKubeadm, R"(apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: Prod_
apiServer: {extraEnvs: [{name: HTTPS_PROXY, value: "http://corp%5Cops:word@proxy.example:3128"}]}
)")),
                R"({name: prod, proxy.username: 'corp\ops'})");
}

TEST(Formats, RefuseAnotherKindOfFile) {
  EXPECT_THAT(
      MessageOf(ImportText(ImportKubeadm, "kind: ClusterConfiguration\napiVersion: kubeadm.k8s.io/v1beta2")),
      StartsWith("input:2: the apiVersion is neither v1beta3 nor v1beta4"));
  EXPECT_THAT(MessageOf(ImportText(ImportKubeadm, kOkd.Text())), HasSubstr("no kubeadm config"));
  EXPECT_THAT(MessageOf(ImportText(ImportOkd, kBeta4.Text())), HasSubstr("MasterConfig"));
  EXPECT_EQ(MessageOf(ImportText(ImportEtcdEnv, kOkd.Text())),
            "input:2: this is not NAME=VALUE, nor a comment");
  EXPECT_THAT(MessageOf(ImportText(ImportEtcdEnv, "ETCD_NAME=a\n{% if x %}\n")),
              StartsWith("input:2: this is a template"));
  EXPECT_EQ(MessageOf(ImportText(ImportEtcdEnv, "\nETCD_NAME='hunter2\n\n")),
            "input:2: this quote is never closed");
  for (const Importer importer : {ImportKubeadm, ImportOkd, ImportEtcdEnv})
    EXPECT_FALSE(ImportText(importer, "").ok());
}

TEST(EtcdEnv, HasTheMembersAndTheirSettings) {
  const Imported imported = kEtcd.Import();
  EXPECT_THAT(imported.gaps, ElementsAre("kubernetes.version"));
  ExpectWritten(imported, R"(
pools.control.hosts: [{name: etcd1, address: 192.0.2.11}, {name: etcd2, address: 192.0.2.12}, {name: etcd3, address: 192.0.2.13}]
etcd:
  version: 3.5.16
  dataDir: /data/etcd
  electionTimeout: 5s
  compactionRetention: 8h
  quotaBackendBytes: 8Gi
  snapshotCount: 100000
  metrics: extensive
  metricsPort: 2381
  initialCorruptCheck: true
  watchProgressInterval: 5s
  extraEnv: {GOMAXPROCS: "4"}
  extraArgs: {max-txn-ops: 256}
)");
  EXPECT_THAT(imported.cluster, HasSubstr("input:15 ETCD_ELECTION_TIMEOUT: line 16 sets it again"));
  EXPECT_EQ(FateOf(imported, "ETCD_LOG_LEVEL"),
            "unsupported: it is an expansion of the shell, which is never evaluated");
}

TEST(EtcdEnv, LeavesAGapForAMemberThatHasOnlyAName) {
  const Imported imported =
      Must(ImportText(ImportEtcdEnv, "ETCD_INITIAL_CLUSTER=Node_A=https://a.example.com:7001"));
  ExpectWritten(imported,
                "pools.control.hosts: [{name: node-a, address: 'FILL IN: the address of node-a', sshAddress: "
                "a.example.com}]");
  EXPECT_EQ(FateOf(imported, "ETCD_INITIAL_CLUSTER"),
            "unsupported pools.control.hosts: the port is always 2380");
}

TEST(EnvFile, ReadsQuotesAsAShellDoes) {
  std::vector<std::string> values;
  for (const Input& variable :
       Must(ReadEnvFile("A=a#b\nB=\"a \\\" \\n #\" # c\nC='$a\nb'c\nD= # c\nexport=a b  \nE=`a`", "in")))
    values.push_back(
        fmt::format("{} {}={}{}", variable.place.line, variable.name, variable.Text(), variable.why_opaque));
  EXPECT_THAT(values, ElementsAre("1 A=a#b", "2 B=a \" \\n #", "3 C=$a\nbc", "5 D=", "6 export=a b",
                                  "7 E=an expansion of the shell"));
}

RC_GTEST_PROP(EnvFile, ReadsBackWhatAShellWouldQuote, (const std::string& value)) {
  RC_PRE(value.find('{') == std::string::npos);
  RC_ASSERT(Must(ReadEnvFile("A=" + ShellQuote(value) + "\n", "in")).at(0).Text() == value);
}

TEST(Okd, HasTheMastersTheRangesAndTheLogins) {
  const Imported imported = kOkd.Import();
  EXPECT_THAT(imported.gaps,
              ElementsAre("kubernetes.version", "apiServer.namedCertificates[0].certificate.file",
                          "apiServer.namedCertificates[0].key.file", "auth.providers[2].users.file"));
  ExpectWritten(imported, R"yaml(
pools.control.roles: [control-plane, etcd]
pools.control.hosts[2]: {name: master-3, address: 192.0.2.13}
network: {pods: 10.128.0.0/14, services: 172.30.0.0/16, nodePrefix: 23, plugin: builtin, dnsDomain: cluster.local, externalIps: ["!0.0.0.0/0"]}
apiServer.port: 8443
apiServer.etcdPrefix: /kubernetes.io
apiServer.endpoint: console.example.com:8443
apiServer.maxMutatingRequestsInflight: 250
apiServer.minWatchTimeout: 1h
apiServer.admission: {enable: [AlwaysPullImages]}
apiServer.aggregation: {usernameHeaders: [X-Forwarded-User]}
apiServer.audit.policy: {rules: [{level: None, users: [watcher]}, {level: Metadata}]}
projects.nodeSelector: {region: apps, zone: b}
projects.requests.message: "Ask the platform team, room #4: they answer within a day."
auth.issuer: https://login.apps.example.com
auth.providers[0]:
  name: corp-ldap
  type: ldap
  url: ldaps://ldap.example.com
  userBase: ou=Our People,dc=example,dc=com
  userAttribute: sAMAccountName
  userFilter: (objectClass=person)
  bindUser: cn=search,dc=example,dc=com
  bindPassword: {env: CORP_LDAP_BIND_PASSWORD}
auth.providers[1]:
  {name: github, type: github, clientId: "0123456789", clientSecret: {env: GITHUB_CLIENT_SECRET}, allowedGroups: ["example:platform"]}
)yaml");
  EXPECT_EQ(FateOf(imported, "networkConfig.clusterNetworks[1].cidr"),
            "unsupported: pods have one range in each IP family");
}

TEST(Okd, WritesOutItsDefaultsAndKeepsEtcdApart) {
  const Imported imported = Must(ImportText(ImportOkd, R"(
kind: MasterConfig
etcdClientInfo: {urls: ["https://192.0.2.31:2379"]}
kubernetesMasterConfig: {masterIP: 192.0.2.11, masterCount: 2}
oauthConfig:
  identityProviders:
  - {name: sso, provider: {kind: OpenIDIdentityProvider, clientID: a, clientSecret: {env: SSO}, claims: {id: [oid]}}}
  - {name: cloud, provider: {kind: KeystonePasswordIdentityProvider, url: "https://id.example.com:5000/v3", domainName: staff}}
  - {name: mail, provider: {kind: GoogleIdentityProvider, clientID: b, clientSecret: c, hostedDomain: "{{ domain }}"}}
)"));
  ExpectWritten(imported, R"(
pools.etcd: {roles: [etcd], hosts: [{name: etcd-1, address: 192.0.2.31}]}
network: {pods: 10.128.0.0/14, services: 172.30.0.0/16, nodePrefix: 23, plugin: none, dnsDomain: cluster.local}
apiServer: {port: 8443, etcdPrefix: /kubernetes.io}
auth.providers[0].clientSecret: {env: SSO}
auth.providers[0].usernameClaim: oid
auth.providers[1].url: https://id.example.com:5000
)");
  EXPECT_THAT(imported.gaps, ElementsAre("kubernetes.version", "pools.control.hosts[1].address",
                                         "auth.issuer", "auth.providers[0].url", "auth.providers[1].bindUser",
                                         "auth.providers[2].allowedDomains"));
  EXPECT_THAT(MistakesIn(imported), IsEmpty());
}

}  // namespace
}  // namespace slipway::imports
