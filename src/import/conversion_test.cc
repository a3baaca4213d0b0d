#include "import/conversion.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "import/components.h"
#include "import/secrecy.h"
#include "support/imported.h"

namespace slipway::imports {
namespace {

using doc::Array;
using doc::Object;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;
using namespace slipway::testing;

Source From(std::string key, size_t line = 1) { return {std::move(key), {"in", line}}; }

// One that is valid with nothing more.
struct Whole : Conversion {
  Whole() : Conversion("a test") {
    Fill("name", "test");
    Fill("kubernetes.version", "v1.34.3");
    Fill("pools.all.roles", Array({"control-plane", "etcd", "worker"}));
    Fill("pools.all.hosts", Array({Object({{"name", "a"}, {"address", "192.0.2.1"}})}));
  }

  // Each is NAME=VALUE, and is reported under its name.
  void Flags(std::string_view component, std::string_view flags, std::string_view pool = {}) {
    for (const std::string& flag : Words(flags)) {
      const std::string name = flag.substr(0, flag.find('='));
      MapFlag(*this, From(name, ++line), component, name, flag.substr(name.size() + 1), pool);
    }
  }
  void Config(std::string_view component, std::string_view yaml) {
    MapConfig(*this, Must(ReadYamlDocuments(yaml, "in")).at(0), "", component);
  }
  size_t line = 0;
};

// What the file has after its pools, without comments.
std::string SettingsOf(const Imported& imported) {
  doc::Value file = Must(doc::ParseYaml(imported.cluster));
  for (const char* key : {"apiVersion", "name", "kubernetes", "machines", "pools"}) file.Erase(key);
  return doc::ToJson(file);
}

std::string Json(std::string_view yaml) { return doc::ToJson(Must(doc::ParseYaml(yaml))); }

TEST(Conversion, WritesAShortFileInTheUsualOrder) {
  Whole conversion;
  conversion.Map(From("quota"), "etcd.quotaBackendBytes", "4294967296");
  conversion.Map(From("max"), "kubelet.maxPods", 110);
  conversion.Map(From("soft"), "kubelet.evictionHard.memory.available", "200Mi", "A note.");
  conversion.Fill("network.pods", Array({"10.244.0.0/16"}), "Their default.");
  conversion.MapItem(From("san"), "apiServer.names", "no");
  conversion.Obsolete(From("old", 7), "it is gone");
  conversion.Unsupported(From("odd", 9), "it is odd");
  EXPECT_EQ(conversion.Finish().cluster, R"(# Made from a test.
# `slipway explain KEY` documents any setting.
apiVersion: slipway/v1
name: test
kubernetes:
  version: 1.34.3
machines:
  provider: ssh
pools:
  all:
    roles: [control-plane, etcd, worker]
    hosts:
      - {name: a, address: 192.0.2.1}
network:
  pods: 10.244.0.0/16 # Their default.
apiServer:
  names: ["no"]
etcd:
  quotaBackendBytes: 4Gi
kubelet:
  evictionHard:
    memory.available: 200Mi # A note.

# Unsupported: these had an effect, and are not carried over.
#   in:9 odd: it is odd

# Obsolete: these are gone upstream, or have no meaning here.
#   in:7 old: it is gone
)");
}

TEST(Conversion, GivesAReasonOnceForAllKeysThatShareIt) {
  Conversion conversion("a test");
  for (size_t line = 1; line <= 12; ++line) conversion.Obsolete({"unset", {"in", line}}, "it is not set");
  EXPECT_THAT(conversion.Finish().cluster, ::testing::EndsWith(R"(
#   it is not set:
#     in:1 unset, in:2 unset, in:3 unset, in:4 unset, in:5 unset, in:6 unset, in:7 unset, in:8 unset, in:9 unset,
#     in:10 unset, in:11 unset, in:12 unset
)"));
}

TEST(Conversion, LeavesGapsForWhatIsRequired) {
  Conversion conversion("a test");
  conversion.Fill("pools.all.hosts", Array({Object({{"name", "a"}})}));
  const Imported imported = conversion.Finish();
  EXPECT_THAT(imported.gaps,
              ElementsAre("name", "kubernetes.version", "pools.all.roles", "pools.all.hosts[0].address"));
  EXPECT_EQ(imported.wanted.back(), "the address of a");
  EXPECT_THAT(MistakesIn(imported), IsEmpty());
}

TEST(Conversion, TakesOutWhatValidationRefuses) {
  Whole conversion;
  conversion.Map(From("path"), "apiServer.audit.logPath", "-");
  conversion.Map(From("age"), "apiServer.audit.maxAgeDays", 7);
  conversion.Map(From("names"), "apiServer.names", Array({"good.example.com", "not a name"}));
  conversion.Map(From("typo"), "kubelet.config.maxOpenFile", 7);
  conversion.Map(From("fine"), "kubelet.config.maxOpenFiles", 7);
  conversion.Map(From("unknown"), "no.such.key", 1);
  conversion.Fill("etcd.version", "3.4.0");
  const Imported imported = conversion.Finish();
  EXPECT_EQ(SettingsOf(imported),
            Json("{apiServer: {names: [good.example.com]}, kubelet: {config: {maxOpenFiles: 7}}}"));
  EXPECT_THAT(FateOf(imported, "age"),
              StartsWith("unsupported: apiServer.audit.maxAgeDays has no effect without"));
  EXPECT_THAT(FateOf(imported, "names"), StartsWith("unsupported apiServer.names: 'not a name'"));
  EXPECT_THAT(FateOf(imported, "typo"), HasSubstr("did you mean 'maxOpenFiles'?"));
  EXPECT_THAT(FateOf(imported, "unknown"), StartsWith("unsupported: "));
  EXPECT_EQ(FateOf(imported, "fine"), "mapped kubelet.config.maxOpenFiles");
  EXPECT_THAT(imported.cluster, HasSubstr("#   etcd.version: '3.4.0' is not supported"));
  EXPECT_THAT(MistakesIn(imported), IsEmpty());
}

TEST(Conversion, PutsNoDefaultInThePlaceOfWhatCannotChange) {
  Whole conversion;
  conversion.Map(From("version"), "kubernetes.version", "1.27.4");
  conversion.Map(From("services"), "network.services", "10.0.0.0/8");
  conversion.Map(From("mask"), "network.nodePrefix", 26);
  conversion.Map(From("mode"), "kubeProxy.mode", "ipvs");
  conversion.MapItem(From("b"), "pools.all.hosts", Object({{"name", "b"}, {"address", "192.0.2.2"}}));
  const Imported imported = conversion.Finish();
  EXPECT_THAT(imported.gaps, ElementsAre("kubernetes.version", "pools.all.hosts[2]", "network.services",
                                         "kubelet.maxPods", "kubeProxy.mode"));
  EXPECT_EQ(FateOf(imported, "version"),
            "unsupported: '1.27.4' is not supported; it must be from 1.32 to 1.37");
  EXPECT_EQ(FateOf(imported, "mask"), "mapped network.nodePrefix");
  EXPECT_EQ(FateOf(imported, "b"), "mapped pools.all.hosts");
  EXPECT_THAT(MistakesIn(imported), IsEmpty());
}

TEST(Conversion, SaysWhatOnlyTheUserCanMend) {
  Whole conversion;
  conversion.Fill("pools.Bad_Name", Object({{"roles", Array({"worker"})}, {"hosts", Array()}}));
  const Imported imported = conversion.Finish();
  EXPECT_THAT(imported.errors, ElementsAre(HasSubstr("Bad_Name")));
  EXPECT_THAT(imported.cluster, HasSubstr("# To be mended by hand:"));
}

TEST(Conversion, ReportsAValueThatAnotherOverrules) {
  Whole conversion;
  conversion.Map(From("first"), "network.pods", "10.1.0.0/16");
  conversion.Map(From("second", 2), "network.pods", "10.2.0.0/16");
  conversion.Map(From("same", 3), "network.pods", Array({"10.2.0.0/16"}));
  const Imported imported = conversion.Finish();
  EXPECT_EQ(FateOf(imported, "first"), "unsupported: second (in:2) gives network.pods another value");
  EXPECT_EQ(FateOf(imported, "second"), "mapped network.pods");
}

TEST(Conversion, KeepsAPoolsValueThatIsTheDefaultButNotTheClusters) {
  Whole conversion;
  conversion.Map(From("all"), "kubelet.maxPods", 200);
  conversion.Map(From("pool"), "pools.all.kubelet.maxPods", 110);
  EXPECT_EQ(WrittenAt(conversion.Finish(), "pools.all.kubelet.maxPods"), "110");
}

TEST(Conversion, LetsNoSecretThrough) {
  Whole conversion;
  conversion.Map(From("proxy"), "proxy.http", "http://me:hunter2@proxy.example.com");
  conversion.Map(From("bare"), "proxy.https", "me:hunter2@proxy.example.com:3128");
  conversion.Map(From("endpoint"), "etcd.extraEnv.SINK", "https://sink.example.com/?a=b&token=hunter2");
  conversion.Map(From("variable"), "etcd.extraEnv.AWS_SECRET_ACCESS_KEY", "hunter2");
  conversion.Map(From("name"), "name", "https://me:hunter2@example.com");
  conversion.MapItem(From("login"), "containerd.credentials",
                     Object({{"host", "docker.io"}, {"username", "me"}, {"password", "hunter2"}}));
  conversion.MapItem(From("file"), "os.files",
                     Object({{"path", "/etc/app.conf"}, {"content", "a: b\npassword: hunter2\n"}}));
  conversion.Flags("kubelet", "storage-driver-password=hunter2 manifest-url-header=Authorization:hunter2");
  conversion.Flags("kube-apiserver", "api-audiences=https://me:hunter2,b@example.com");
  conversion.Config("kubelet", "staticPodURLHeader: {X-Auth-Token: [hunter2]}");
  conversion.Unsupported(From("told"), "it is https://me:hunter2@example.com");
  const Imported imported = conversion.Finish();
  EXPECT_THAT(AllTextOf(imported), Not(HasSubstr("hunter2")));
  EXPECT_EQ(WrittenAt(imported, "containerd.credentials[0].password"),
            R"({"env":"CONTAINERD_CREDENTIALS_0_PASSWORD"})");
  EXPECT_THAT(imported.variables, ElementsAre("CONTAINERD_CREDENTIALS_0_PASSWORD", "OS_FILES_0_CONTENT"));
  EXPECT_THAT(FateOf(imported, "variable"), StartsWith("unsupported: it seems to hold a secret"));
  EXPECT_THAT(MistakesIn(imported), IsEmpty());
}

TEST(Secrecy, LeavesHarmlessTextAlone) {
  for (const char* text :
       {"registry.example.com:5000/pause@sha256:00ff", "admin@bastion.example.com:2222",
        "https://example.com/a?b=c", "ssh-ed25519 AAAA me@example.com", "Ask for a token: room 4"})
    EXPECT_FALSE(HoldsSecret(text)) << text;
  for (const char* name :
       {"auth-token-ttl", "token-auth-file", "topologyKey", "existingSecret", "GOMAXPROCS"})
    EXPECT_FALSE(IsNamedSecret(name, "x")) << name;
  EXPECT_TRUE(IsNamedSecret("CHAT_WEBHOOK", "https://chat.example.com/hooks/1"));
}

RC_GTEST_PROP(Conversion, UsersTextStaysText, (const std::string& any)) {
  const auto piece = rc::gen::element<std::string>("a", "1", ".", ":", " ", "#", "\n", ",", "}", "'", "\"",
                                                   "m", "/", "-", "\u2028");
  const std::string text = Join(*rc::gen::container<std::vector<std::string>>(piece), "");
  RC_PRE(!HoldsSecret(text));
  Conversion conversion(any);
  conversion.Map(From(any), "addons.traefik.values.list", Array({text, Object({{"k" + text, text}})}), any);

  conversion.Unsupported(From(any + text, 2), text + any);
  const Imported imported = conversion.Finish();
  RC_ASSERT(WrittenAt(imported, "addons.traefik.values.list") ==
            doc::ToJson(Array({text, Object({{"k" + text, text}})})));
  RC_ASSERT(Must(doc::ParseYaml(imported.cluster)).map().size() == size_t{6});
}

TEST(Flags, ThoseOfKubeadmsStaticPodsComeToAlmostNothing) {
  Whole conversion;
  conversion.Flags("kube-apiserver",
                   R"(advertise-address=192.0.2.1 allow-privileged=true authorization-mode=Node,RBAC
      client-ca-file=/pki/ca.crt enable-admission-plugins=NodeRestriction enable-bootstrap-token-auth=true
      etcd-cafile=/pki/e.crt etcd-certfile=/pki/c.crt etcd-keyfile=/pki/c.key etcd-servers=https://127.0.0.1:2379
      kubelet-client-certificate=/pki/k.crt kubelet-client-key=/pki/k.key
      kubelet-preferred-address-types=InternalIP,ExternalIP,Hostname proxy-client-cert-file=/pki/p.crt
      proxy-client-key-file=/pki/p.key requestheader-allowed-names=front-proxy-client
      requestheader-client-ca-file=/pki/f.crt requestheader-extra-headers-prefix=X-Remote-Extra-
      requestheader-group-headers=X-Remote-Group requestheader-username-headers=X-Remote-User secure-port=6443
      service-account-issuer=https://kubernetes.default.svc.cluster.local service-account-key-file=/pki/sa.pub
      service-account-signing-key-file=/pki/sa.key service-cluster-ip-range=10.96.0.0/12 tls-cert-file=/pki/a.crt
      tls-private-key-file=/pki/a.key)");
  conversion.Flags("kube-controller-manager", R"(allocate-node-cidrs=true authentication-kubeconfig=/k.conf
      authorization-kubeconfig=/k.conf bind-address=127.0.0.1 client-ca-file=/pki/ca.crt cluster-cidr=10.244.0.0/16
      cluster-name=kubernetes cluster-signing-cert-file=/pki/ca.crt cluster-signing-key-file=/pki/ca.key
      controllers=*,bootstrapsigner,tokencleaner kubeconfig=/k.conf leader-elect=true root-ca-file=/pki/ca.crt
      service-account-private-key-file=/pki/sa.key service-cluster-ip-range=10.96.0.0/12
      use-service-account-credentials=true)");
  conversion.Flags("kube-scheduler", "bind-address=127.0.0.1 kubeconfig=/k.conf leader-elect=true");
  conversion.Flags("etcd",
                   R"(advertise-client-urls=https://192.0.2.1:2379 cert-file=/pki/s.crt client-cert-auth=true
      data-dir=/var/lib/etcd feature-gates=InitialCorruptCheck=true experimental-watch-progress-notify-interval=5s
      initial-advertise-peer-urls=https://192.0.2.1:2380 initial-cluster=a=https://192.0.2.1:2380 key-file=/pki/s.key
      listen-client-urls=https://127.0.0.1:2379 listen-metrics-urls=http://127.0.0.1:2381 name=a
      peer-client-cert-auth=true peer-trusted-ca-file=/pki/e.crt snapshot-count=10000)");
  conversion.Flags("kubelet",
                   R"(bootstrap-kubeconfig=/b.conf kubeconfig=/k.conf config=/c.yaml node-ip=192.0.2.1
      container-runtime-endpoint=unix:///run/containerd/containerd.sock pod-infra-container-image=pause:3.10)");
  const Imported imported = conversion.Finish();
  EXPECT_EQ(SettingsOf(imported), Json(R"(
network: {pods: 10.244.0.0/16, services: 10.96.0.0/12}
apiServer: {port: 6443, serviceAccount: {issuer: "https://kubernetes.default.svc.cluster.local"}}
etcd: {initialCorruptCheck: true, watchProgressInterval: 5s})"));
  EXPECT_THAT(imported.cluster, Not(HasSubstr("Unsupported")));
  EXPECT_EQ(imported.keys.size(), conversion.line);
}

TEST(Flags, GoToTheirSettingsInTheirUnits) {
  Whole conversion;
  conversion.Flags("kube-apiserver",
                   R"(min-request-timeout=3600 tls-min-version=VersionTLS13 runtime-config=api/all
      service-account-issuer=https://new.example.com service-account-issuer=https://old.example.com bind-address=192.0.2.1
      oidc-issuer-url=https://id.example.com oidc-client-id=k8s oidc-groups-claim=groups oidc-required-claim=hd=a.example
      cors-allowed-origins=//a\.example\.com$,.* event_ttl=2h)");
  conversion.Flags("etcd",
                   "election-timeout=1000 auto-compaction-mode=revision auto-compaction-retention=1000");
  conversion.Flags("kubelet",
                   "eviction-hard=memory.available<1Gi kube-reserved=cpu=1 feature-gates=MemoryQoS=true");
  conversion.Flags("kubelet", "node-labels=a=1 register-with-taints=k=v:NoSchedule max-pods=50", "all");
  const Imported imported = conversion.Finish();
  EXPECT_EQ(SettingsOf(imported), Json(R"(
apiServer:
  minWatchTimeout: 1h
  tls: {minVersion: "1.3"}
  runtimeConfig: {api/all: true}
  serviceAccount: {issuer: "https://new.example.com", acceptedIssuers: ["https://old.example.com"]}
  bindAddress: host
  oidc: [{issuer: "https://id.example.com", audiences: [k8s], groupsPrefix: "-", requiredClaims: {hd: a.example}}]
  corsOrigins: [a.example.com]
  extraArgs: {event-ttl: 2h}
etcd:
  electionTimeout: 1s
  heartbeatInterval: 100ms
  extraArgs: {auto-compaction-mode: revision, auto-compaction-retention: 1000}
kubelet: {evictionHard: {memory.available: 1Gi}, kubeReserved: {cpu: "1"}, featureGates: {MemoryQoS: true}})"));
  EXPECT_EQ(WrittenAt(imported, "pools.all.labels"), R"({"a":"1"})");
  EXPECT_EQ(WrittenAt(imported, "pools.all.taints"), R"(["k=v:NoSchedule"])");
  EXPECT_EQ(WrittenAt(imported, "pools.all.kubelet.maxPods"), "50");
  EXPECT_THAT(FateOf(imported, "cors-allowed-origins"), StartsWith("unsupported apiServer.corsOrigins: "));
}

TEST(Flags, PassOnNoPathOfTheOldHost) {
  Whole conversion;
  conversion.Flags("kube-apiserver", R"(audit-log-path=/var/log/audit/kube.log audit-policy-file=/old/a
      admission-control-config-file=/old/b audit-webhook-config-file=/old/c oidc-issuer-url=https://id.example.com
      oidc-client-id=k8s oidc-ca-file=/old/d token-auth-file=/old/e authorization-config=old/f
      authorization-mode=Node,Webhook encryption-provider-config=/old/g tls-sni-cert-key=/old/h,/old/i)");
  conversion.Flags("kube-scheduler", "config=/old/j");
  const Imported imported = conversion.Finish();
  EXPECT_THAT(imported.gaps, ElementsAre("apiServer.audit.policyFile.file", "apiServer.audit.webhook.url",
                                         "apiServer.admission.config", "apiServer.oidc[0].ca.file"));
  for (const char* flag : {"token-auth-file", "authorization-config", "authorization-mode",
                           "encryption-provider-config", "tls-sni-cert-key", "config"})
    EXPECT_THAT(FateOf(imported, flag), StartsWith("unsupported: ")) << flag;
  EXPECT_EQ(WrittenAt(imported, "apiServer.extraArgs"), "null");
  EXPECT_THAT(MistakesIn(imported), IsEmpty());
}

TEST(Config, KeepsOnlyTheFieldsThatSaySomething) {
  Whole conversion;
  conversion.Fill("network.services", "10.233.0.0/18");
  conversion.Config("kubelet", R"(
apiVersion: kubelet.config.k8s.io/v1beta1
address: 192.0.2.1
authentication: {anonymous: {enabled: false}, webhook: {cacheTTL: 0s, enabled: true}, x509: {clientCAFile: /pki/ca.crt}}
clusterDNS: [10.233.0.3]
containerRuntimeEndpoint: ""
crashLoopBackOff: {}
eventRecordQPS: 0
healthzPort: 10248
logging: {flushFrequency: 0, options: {json: {infoBufferSize: "0"}}, verbosity: 2, format: json}
resolvConf: /run/systemd/resolve/resolv.conf
registerWithTaints: [{key: a, effect: NoExecute}]
staticPodPath: /etc/kubernetes/manifests
)");
  conversion.Config("kube-proxy", R"(
bindAddress: 0.0.0.0
bindAddressHardFail: false
clientConnection: {burst: 0, kubeconfig: /var/lib/kube-proxy/kubeconfig.conf}
conntrack: {maxPerCore: null, min: 0}
iptables: {masqueradeAll: false, localhostNodePorts: false}
metricsBindAddress: 0.0.0.0:10249
mode: ""
)");
  const Imported imported = conversion.Finish();
  EXPECT_EQ(SettingsOf(imported), Json(R"(
network: {services: 10.233.0.0/18, dnsAddress: 10.233.0.3}
nodes: {taints: ["a:NoExecute"]}
kubelet: {config: {eventRecordQPS: 0, logging: {verbosity: 2, format: json}}}
kubeProxy:
  mode: iptables
  config: {conntrack: {min: 0}, iptables: {localhostNodePorts: false}, metricsBindAddress: "0.0.0.0:10249"})"));
  EXPECT_THAT(imported.cluster, Not(HasSubstr("Unsupported")));
  EXPECT_EQ(FateOf(imported, "logging.options.json.infoBufferSize"), "obsolete: it is not set");
}

TEST(Input, HasEachDocumentWithItsLines) {
  const std::vector<Input> documents = Must(ReadYamlDocuments(
      "%YAML 1.1\n---\na: 1.30\n---\n# None.\n--- \nb:\n  c: no\n  d: !vault x\n  e: {{ x }}", "in"));
  ASSERT_EQ(documents.size(), size_t{2});
  EXPECT_EQ(documents[0].Find("a")->Text(), "1.30");
  const Input& b = *documents[1].Find("b");
  EXPECT_EQ(b.Find("c")->place.ToString(), "in:8");
  EXPECT_EQ(b.Find("c")->scalar, doc::Value(false));
  EXPECT_THAT(MessageOf(b.Find("d")->ToValue()), HasSubstr("vault"));
  EXPECT_EQ(MessageOf(b.Find("e")->ToValue()), "a template");
}

TEST(Input, AnErrorHasThePlaceAndNotTheText) {
  for (const char* line :
       {"password: *hunter2", "password: \"hunter2", "password: hunter2: x", "password: [hunter2"}) {
    const std::string message = MessageOf(ReadYamlDocuments(fmt::format("a: 1\n---\n{}\n", line), "in"));
    EXPECT_THAT(message, StartsWith("in:3:"));
    EXPECT_THAT(message, Not(HasSubstr("hunter2")));
  }
}

TEST(Input, RefusesWhatIsNoTextOrPastALimit) {
  const TempDir folder;
  ASSERT_OK(WriteFileAtomically(folder / "binary", "a\n\xff", 0600));
  EXPECT_THAT(MessageOf(ReadText(folder / "binary")), HasSubstr("binary:2: this is not UTF-8 text"));
  ASSERT_OK(WriteFileAtomically(folder / "large", std::string(kMaxInputBytes + 1, 'a'), 0600));
  EXPECT_FALSE(ReadText(folder / "large").ok());
  EXPECT_THAT(MessageOf(ReadYamlDocuments(std::string(100, '['), "in")),
              HasSubstr("nested more than 64 deep"));
  EXPECT_THAT(MessageOf(ReadYamlDocuments(Join(std::vector<std::string>(2000, "---"), "\n"), "in")),
              HasSubstr("more than 1000 documents"));
  EXPECT_THAT(
      MessageOf(ReadYamlDocuments(Join(std::vector<std::string>(kMaxConfigNodes, "- a"), "\n"), "in")),
      HasSubstr("more than 10000 keys and values"));
  Whole conversion;
  conversion.Flags("kubelet", "node-labels=" + std::string(100000, 'a'));
  EXPECT_EQ(FateOf(conversion.Finish(), "node-labels"), "unsupported: it is longer than 64 KiB");
}

}  // namespace
}  // namespace slipway::imports
