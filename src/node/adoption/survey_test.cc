// A folder that stands in for a host of Kubespray's.
#include "node/adoption/survey.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/files.h"
#include "base/text.h"
#include "doc/codec.h"
#include "node/adoption/keys.h"
#include "node/adoption/programs.h"
#include "node/adoption/runtime_config.h"
#include "node/linux/linux.h"
#include "support/testing.h"

namespace slipway::node {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::Must;
using ::testing::Not;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;
using Strings = std::vector<std::string>;

constexpr const char* kManifest = R"(
metadata: {name: kube-apiserver, namespace: kube-system}
spec:
  containers:
    - command: [kube-apiserver, --client-ca-file=/pki/ca.crt, --requestheader-client-ca-file=/pki/front.crt,
                --etcd-cafile=/etc/ssl/etcd/ca.pem, --tls-cert-file=/pki/ca.crt, --etcd-prefix=/pki]
      args: [--service-account-signing-key-file, /pki/sa.key, --service-account-key-file=/pki/sa.pub,
             --encryption-provider-config=/pki/secrets.yaml, --audit-policy-file=/pki/policy/audit.yaml]
      env: [{name: HTTPS_PROXY, value: "http://me:hush@proxy.test"}]
      volumeMounts: [{name: policy, mountPath: /pki/policy}, {name: pki, mountPath: /pki/}]
  volumes: [{name: pki, hostPath: {path: /etc/kubernetes/ssl}}, {name: policy, hostPath: {path: /etc/audit/}}]
)";

class Survey : public ::testing::Test {
 protected:
  void SetUp() override {
    Run(10, "kubelet", {"/usr/local/bin/kubelet", "--v=2", "--config", "/etc/kubernetes/kubelet.yaml"});
    Run(11, "containerd", {"/usr/local/bin/containerd"});
    Run(12, "etcd", {"/usr/local/bin/etcd"},
        {"ETCD_DATA_DIR=/var/lib/etcd", "ETCD_TRUSTED_CA_FILE=/etc/ssl/etcd/ca.pem", "ETCD_PROXY="});
    Run(13, "etcd", {"etcd", "--data-dir=/a-workloads"});
    Put("/proc/13/cgroup", "0::/kubepods.slice/some-pod\n");
    Put("/etc/kubernetes/kubelet.yaml",
        "\xEF\xBB\xBF"
        "cgroupDriver: systemd\r\nstaticPodPath: /etc/kubernetes/manifests\r\n"
        "containerRuntimeEndpoint: unix:///var/run/containerd/containerd.sock\r\n"
        "authentication: {x509: {clientCAFile: /etc/kubernetes/ssl/ca.crt}}");
    Put("/etc/kubernetes/manifests/kube-apiserver.yaml", kManifest);
    Put("/etc/kubernetes/manifests/.kube-apiserver.yaml.swp", kManifest);
    Put("/etc/kubernetes/manifests/vip.yml", "{metadata: {name: kube-vip}, spec: {containers: [name: vip]}}");
    Put("/etc/audit/audit.yaml", "kind: Policy\n");
    PutCa("/etc/kubernetes/ssl/ca.crt", "/etc/kubernetes/ssl/ca.key");
    PutCa("/etc/kubernetes/ssl/front.crt", "/elsewhere/front.key");
    PutCa("/etc/ssl/etcd/ca.pem", "/etc/ssl/etcd/ca-key.pem");
    Put("/etc/kubernetes/ssl/sa.key", signing.ToPem());
    Put("/etc/kubernetes/ssl/sa.pub", signing.public_key().ToPem() + earlier.ToPem());
    Put("/etc/kubernetes/ssl/secrets.yaml", R"(
resources:
  - resources: [secrets, configmaps]
    providers: [{secretbox: {keys: [{name: key, secret: aHVzaC1odXNo}]}}, {identity: {}}]
)");
  }

  void Put(const std::string& path, std::string_view text) {
    ASSERT_TRUE(files->Write(path, text, 0600).ok());
  }
  void Run(int id, const std::string& name, const Strings& command, const Strings& variables = {}) {
    const std::string end(1, '\0');
    Put(fmt::format("/proc/{}/comm", id), name + "\n");
    Put(fmt::format("/proc/{}/cmdline", id), Join(command, end) + end);
    Put(fmt::format("/proc/{}/environ", id), Join(variables, end) + end);
    Put(fmt::format("/proc/{}/cgroup", id), "0::/system.slice/" + name + ".service\n");
    Put(fmt::format("/proc/{}/status", id), "Name:\tx\nUid:\t0\t0\t0\t0\n");
  }
  void PutCa(const std::string& path, const std::string& key_path) {
    const crypto::Authority ca = Must(crypto::MakeAuthority(path, {0, 100}));
    Put(path, ca.certificate.ToPem());
    Put(key_path, ca.key.ToPem());
  }

  testing::TempDir root;
  std::unique_ptr<Files> files = LinuxFiles(root.path());
  crypto::PrivateKey signing = Must(crypto::PrivateKey::Generate());
  crypto::PrivateKey earlier = Must(crypto::PrivateKey::Generate());
};

TEST_F(Survey, FindsEachProgramAndThePathsThatItsFlagsHaveOnTheHost) {
  const model::InheritedHost host = Must(SurveyHost(*files));
  EXPECT_THAT(host.obstacles, IsEmpty());
  EXPECT_THAT(host.other_static_pods, ElementsAre("kube-vip"));
  EXPECT_THAT(host.Find("etcd")->flags,
              UnorderedElementsAre(Pair("data-dir", Strings{"/var/lib/etcd"}),
                                   Pair("trusted-ca-file", Strings{"/etc/ssl/etcd/ca.pem"})));
  const model::InheritedProgram& server = *host.Find("kube-apiserver");
  EXPECT_EQ(server.Flag("client-ca-file"), "/etc/kubernetes/ssl/ca.crt");
  EXPECT_EQ(server.Flag("etcd-prefix"), "/pki");
  EXPECT_EQ(server.files.at("audit-policy-file"), "kind: Policy\n");
  EXPECT_THAT(server.variables, ElementsAre("HTTPS_PROXY"));
  EXPECT_EQ(host.encryption.provider, "secretbox");
  EXPECT_THAT(host.encryption.other_resources, ElementsAre("configmaps"));
  for (const char* secret : {"hush", "aHVzaC1odXNo", "PRIVATE KEY"})
    EXPECT_THAT(doc::ToJson(doc::Encode(host)), Not(HasSubstr(secret)));
}

TEST_F(Survey, GivesTheKeysThatLieBesideTheirCertificates) {
  const model::Values keys = Must(ReadInheritedKeys(*files, Must(FindPrograms(*files))));
  EXPECT_EQ(keys.at("ca/etcd/key"), Must(files->Read("/etc/ssl/etcd/ca-key.pem")));
  EXPECT_EQ(keys.at("ca/kubernetes/key"), Must(files->Read("/etc/kubernetes/ssl/ca.key")));
  EXPECT_TRUE(keys.contains("ca/front-proxy/trust"));
  EXPECT_FALSE(keys.contains("ca/front-proxy/key"));
  EXPECT_EQ(keys.at("service-account/public"), signing.public_key().ToPem() + earlier.public_key().ToPem());
  const std::string providers =
      R"([{"secretbox":{"keys":[{"name":"key","secret":"aHVzaC1odXNo"}]}},{"identity":{}}])";
  EXPECT_EQ(keys.at("encryption/key"), providers);
  EXPECT_EQ(keys.at("encryption/other-resources"),
            "  - {\"providers\":" + providers + ",\"resources\":[\"configmaps\"]}\n");
}

TEST_F(Survey, KeepsEveryProviderThatASecretMayBeUnder) {
  const auto providers_of = [&](const std::string& resources) {
    Put("/etc/kubernetes/ssl/secrets.yaml", "resources: " + resources);
    return Must(ReadInheritedKeys(*files, Must(FindPrograms(*files)))).at("encryption/providers");
  };
  EXPECT_EQ(providers_of("[{resources: [secrets], providers: [a]}, {resources: [secrets], providers: [b]}]"),
            R"(["a", "b"])");
  EXPECT_EQ(providers_of("[{resources: [secrets], providers: [a]}, {resources: ['*.*'], providers: [b]}]"),
            R"(["a"])");
  EXPECT_EQ(providers_of("[{resources: [events], providers: [a]}, {resources: ['*.'], providers: [b]}]"),
            R"(["b"])");
  EXPECT_EQ(providers_of("[{resources: [events], providers: [a]}]"), R"([{"identity":{}}])");
}

TEST_F(Survey, NamesWhatRunningPodsWouldNotSurvive) {
  Run(10, "kubelet",
      {"kubelet", "--config=/etc/kubernetes/kubelet.yaml", "--cgroup_driver=cgroupfs", "--root-dir=/data"});
  Put("/proc/12/cgroup", "0::/system.slice/etcd-member.service\n");
  Put("/sys/fs/cgroup/kubepods/cgroup.procs", "");
  Put("/proc/12/status", "Name:\tetcd\nUid:\t998\t998\n");
  Put("/etc/containerd/config.toml",
      "[plugins.\"io.containerd.grpc.v1.cri\".containerd]\nsnapshotter = 'zfs'\n");
  Put("/etc/kubernetes/manifests/kube-apiserver.yaml.bak", kManifest);
  EXPECT_THAT(Must(SurveyHost(*files)).obstacles,
              UnorderedElementsAre(HasSubstr("driver is cgroupfs"), HasSubstr("folder is /data"),
                                   HasSubstr("snapshotter is zfs"), HasSubstr("runs in etcd-member.service"),
                                   HasSubstr("pods' cgroups"), HasSubstr("does not run as root"),
                                   HasSubstr(".bak is a second kube-apiserver")));
}

TEST_F(Survey, DoesNotQuoteADamagedFileOfKeys) {
  Put("/etc/kubernetes/ssl/secrets.yaml", "resources: [secret: aHVzaC1odXNo\n  : :");
  EXPECT_EQ(testing::MessageOf(SurveyHost(*files)),
            "/etc/kubernetes/ssl/secrets.yaml is not an EncryptionConfiguration");
}

TEST(RuntimeConfig, IsReadAsInstallersWriteIt) {
  EXPECT_THAT(ReadRuntimeConfig("\xEF\xBB\xBF"
                                R"(root = "/data/my images#1"  # moved
[plugins]
  [plugins.'cri'.registry.mirrors."docker.io"]
    endpoint = [
      "https://a.test",  # first
      "https://b.test",
    ]
  [plugins."cri".registry.configs."a.test".auth]
    username = "me"
    password = "hush\"]["
    other = "x"
  [plugins."cri".runtimes.runc]
    options.SystemdCgroup = true)"),
              UnorderedElementsAre(
                  Pair("root", "/data/my images#1"),
                  Pair("plugins.cri.registry.mirrors.docker.io.endpoint", "https://a.test,https://b.test"),
                  Pair("plugins.cri.registry.configs.a.test.auth.username", "me"),
                  Pair("plugins.cri.registry.configs.a.test.auth.password", ""),
                  Pair("plugins.cri.registry.configs.a.test.auth.other", ""),
                  Pair("plugins.cri.runtimes.runc.options.SystemdCgroup", "true")));
}

RC_GTEST_PROP(RuntimeConfig, NoPasswordComesOutOrHidesTheNextKey, (const std::string& noise)) {
  const std::string password = doc::ToJson(noise + "hush");
  const auto settings = ReadRuntimeConfig("[a.auth]\npassword = " + password + "\n[b]\nnext = 1\n");
  RC_ASSERT(settings == (std::map<std::string, std::string>{{"a.auth.password", ""}, {"b.next", "1"}}));
}

RC_GTEST_PROP(Flags, AValueIsReadBackInEitherSpelling, (const std::string& value)) {
  RC_ASSERT(ParseFlags({"etcd", "--a=" + value, "--b"}).at("a") == Strings{value});
  RC_ASSERT(ParseFlags({"etcd", "-a", "x" + value, "--b"}) ==
            (std::map<std::string, Strings>{{"a", {"x" + value}}, {"b", {"true"}}}));
}

}  // namespace
}  // namespace slipway::node
