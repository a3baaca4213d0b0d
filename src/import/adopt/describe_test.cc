#include "import/adopt/describe.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "crypto/certificate.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "spec/load.h"
#include "support/testing.h"

namespace slipway::imports {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::Must;

doc::Value Yaml(const std::string& text) { return Must(doc::ParseYaml(text)); }

// As Kubespray leaves one: etcd is a service, on a host of its own too.
class Describing : public ::testing::Test {
 protected:
  void SetUp() override {
    cluster() = {
        .kubeadm_config = Yaml("{clusterName: cluster.local, controlPlaneEndpoint: 'lb.example.com:8443'}"),
        .proxy_config = Yaml("{mode: ''}"),
        .dns_deployment = Yaml(
            "spec: {replicas: 3, template: {spec: {containers: [{name: coredns, image: 'r.test/dns:1'}]}}}"),
        .dns_address = "10.233.0.3",
        .version = "v1.33.4+patched",
        .etcd_version = "3.5.21"};
    for (const int number : {1, 2}) AddServer(number);
    AddMember("etcd3", 3);
    discovery.hosts["etcd3"] = {{Address(3)}, Address(3).ToString()};
    for (const int number : {4, 5}) AddNode(fmt::format("node{}", number), number);
  }

  static IpAddress Address(int number) { return Must(IpAddress::Parse(fmt::format("192.0.2.{}", number))); }
  model::InheritedCluster& cluster() {
    return discovery.found.cluster ? *discovery.found.cluster : discovery.found.cluster.emplace();
  }
  model::InheritedHost& Host(const std::string& name) { return discovery.found.hosts[name]; }

  void AddNode(const std::string& name, int number) {
    const std::string address = Address(number).ToString();
    discovery.hosts[name] = {{Address(number)}, address};
    cluster().nodes[name] = Yaml(fmt::format(R"(
metadata: {{labels: {{kubernetes.io/hostname: {0}, feature.node.kubernetes.io/cpu: x}}}}
spec: {{podCIDRs: [10.233.{1}.0/25]}}
status: {{nodeInfo: {{kubeletVersion: v1.33.4, containerRuntimeVersion: "containerd://2.0.5~ds1"}}}}
)",
                                             name, 64 + number));
    Host(name) = {
        .programs = {{"kubelet", {.flags = {{"node-ip", {address}}, {"hostname-override", {name}}}}},
                     {"containerd", {}}},
        .kubelet_config = Yaml("{clusterDomain: cluster.local, maxPods: 100, address: " + address + "}"),
        .static_pod_folder = "/etc/kubernetes/manifests",
        .ca = ca.certificate.ToPem()};
  }
  void AddMember(const std::string& name, int number) {
    cluster().etcd_members.Append(
        Yaml(fmt::format("{{name: etcd{0}, peerURLs: ['https://192.0.2.{0}:2380']}}", number)));
    Host(name).programs["etcd"].flags = {{"name", {fmt::format("etcd{}", number)}},
                                         {"election-timeout", {"5000"}}};
  }
  void AddServer(int number) {
    const std::string name = fmt::format("node{}", number);
    AddNode(name, number);
    AddMember(name, number);
    cluster().nodes[name].Member("spec").Set(
        "taints", Yaml("[{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]"));
    Host(name).api_names = {"kubernetes", "node1",          "node2",
                            "10.233.0.1", "lb.example.com", "api.example.com"};
    Host(name).programs["kube-apiserver"] = {
        .flags = {{"advertise-address", {Address(number).ToString()}},
                  {"service-cluster-ip-range", {"10.233.0.0/18"}},
                  {"encryption-provider-config", {"/etc/secrets.yaml"}}}};
    Host(name).programs["kube-controller-manager"] = {.flags = {{"cluster-cidr", {"10.233.64.0/18"}}}};
  }

  // The file as a tree. Unless it has gaps, it must be valid.
  doc::Value Describe() {
    imported = DescribeCluster(discovery, {{"name", NameOfCluster(cluster())}});
    const spec::LoadResult loaded = spec::LoadText(imported.cluster);
    EXPECT_EQ(loaded.spec.has_value(), imported.gaps.empty()) << loaded.diagnostics.Format();
    return Yaml(imported.cluster);
  }
  std::string Unsupported() const {
    std::string lines;
    for (const KeyReport& report : imported.keys) {
      if (report.status == KeyStatus::kUnsupported && !report.source.key.starts_with("kubeadm"))
        lines += fmt::format("{} {}: {}\n", report.source.place.ToString(), report.source.key, report.reason);
    }
    return lines;
  }

  crypto::Authority ca = Must(crypto::MakeAuthority("kubernetes", {0, 100}));
  model::Discovery discovery;
  Imported imported;
};

TEST_F(Describing, GivesAValidFileWithAllThatCannotChangeLater) {
  const doc::Value file = Describe();
  EXPECT_THAT(imported.gaps, IsEmpty());
  EXPECT_EQ(Unsupported(), "");
  EXPECT_EQ(file["id"].text(), model::AdoptionId(ca.certificate.ToPem()));
  EXPECT_TRUE(doc::Includes(file, Yaml(R"(
name: cluster-local
kubernetes: {version: 1.33.4}
etcd: {version: 3.5.21, electionTimeout: 5s}
containerd: {version: 2.0.5}
network: {plugin: none, nodePrefix: 25, dnsAddress: 10.233.0.3, dnsReplicas: 3, dnsDomain: cluster.local}
apiServer: {endpoint: "lb.example.com:8443", names: [api.example.com], etcdPrefix: /registry}
kubeProxy: {mode: iptables}
kubelet: {maxPods: 100}
artifacts: {images: {coredns: "r.test/dns:1"}}
pools:
  control: {roles: [control-plane, etcd], hosts: [{name: node1, address: 192.0.2.1}, {name: node2}]}
  etcd: {roles: [etcd], hosts: [{name: etcd3, address: 192.0.2.3}]}
  workers: {roles: [worker], hosts: [{name: node4}, {name: node5}]}
)"))) << imported.cluster;
  EXPECT_THAT(imported.cluster, ::testing::AllOf(HasSubstr("10.233.0.0/18"), HasSubstr("10.233.64.0/18")));
  EXPECT_TRUE(file["pools"]["workers"]["hosts"].list().at(0)["labels"].is_null());
}

TEST_F(Describing, GivesHostsThatDifferPoolsOfTheirOwn) {
  Host("node5").kubelet_config.Set("maxPods", 30);
  Host("node5").other_static_pods = {"nginx-proxy"};
  discovery.hosts["node5"].ssh_address = "203.0.113.5";
  cluster().nodes["node5"].Member("metadata").Member("labels").Set("node-role.kubernetes.io/gpu", "");
  cluster().nodes["node5"].Member("spec").Set("taints",
                                              Yaml("[{key: gpu, value: a, effect: NoSchedule}, {key: "
                                                   "node.kubernetes.io/unschedulable, effect: NoSchedule}]"));
  cluster().nodes["node4"].Member("status").Member("nodeInfo").Set("kubeletVersion", "v1.32.3");
  cluster().nodes["node5"].Member("metadata").Member("labels").Set("node-role.kubernetes.io/worker", "true");
  cluster().nodes["node2"].Member("spec").Erase("taints");
  const doc::Value file = Describe();
  EXPECT_TRUE(doc::Includes(file["pools"], Yaml(R"(
control-kind-2: {roles: [control-plane, etcd, worker]}
workers: {kubernetes: {version: 1.32.3}, kubelet: {maxPods: 100}}
workers-kind-2:
  taints: ["gpu=a:NoSchedule"]
  kubelet: {maxPods: 30, config: {staticPodPath: /etc/kubernetes/manifests}}
  hosts: [{name: node5, sshAddress: 203.0.113.5, labels: {node-role.kubernetes.io/gpu: "", node-role.kubernetes.io/worker: "true"}}]
)"))) << imported.cluster;
}

TEST_F(Describing, ListsWhatItCannotCarryOver) {
  Host("node2").programs["kube-apiserver"].flags["event-ttl"] = {"3h"};
  Host("node1").programs["kube-apiserver"].variables = {"HTTPS_PROXY"};
  cluster().proxy_config.Set("mode", "ipvs");
  doc::Merge(Host("node4").kubelet_config,
             Yaml("{kubeReservedCgroup: /kube.slice, enforceNodeAllocatable: [pods, kube-reserved]}"));
  Host("node1").encryption.other_resources = {"configmaps"};
  Host("node4").runtime = {{"plugins.cri.containerd.runtimes.nvidia.runtime_type", "io.containerd.runc.v2"},
                           {"plugins.cri.enable_cdi", "true"},
                           {"plugins.cri.enable_selinux", "false"},
                           {"plugins.cri.registry.mirrors.docker.io.endpoint", "https://a.test"},
                           {"plugins.cri.registry.configs.a.test.auth.username", "me"},
                           {"plugins.cri.registry.configs.a.test.auth.password", ""}};
  const doc::Value file = Describe();
  for (const char* line :
       {"node2 kube-apiserver --event-ttl: it is otherwise on node1", "node1 kube-apiserver $HTTPS_PROXY",
        "the encryption of configmaps", "does not run the mode ipvs", "kubelet.kubeReservedCgroup",
        "kubelet.enforceNodeAllocatable",
        "containerd's enable_cdi:", "runtimes.nvidia.runtime_type: Slipway's containerd has only runc"}) {
    EXPECT_THAT(Unsupported(), HasSubstr(line));
  }
  EXPECT_TRUE(doc::Includes(file["containerd"], Yaml(R"(
mirrors: [{registry: docker.io, url: "https://a.test"}]
credentials: [{host: a.test, username: me, password: {env: REGISTRY_PASSWORD_A_TEST}}]
)"))) << imported.cluster;
}

TEST_F(Describing, PutsInWhatFlagsNameAndLeavesGapsForTheRest) {
  for (const char* name : {"node1", "node2"}) {
    model::InheritedProgram& server = Host(name).programs["kube-apiserver"];
    server.flags.insert({{"audit-policy-file", {"/a"}},
                         {"audit-log-path", {"/var/log/a/log"}},
                         {"admission-control-config-file", {"/b"}}});
    server.files = {
        {"audit-policy-file", "{apiVersion: audit.k8s.io/v1, kind: Policy, rules: [level: Metadata]}"},
        {"admission-control-config-file", "plugins: [{name: PodSecurity, path: /etc/pod-security.yaml}]"}};
    Host(name).programs["kube-controller-manager"].flags.clear();
  }
  discovery.found.hosts.erase("node5");
  const doc::Value file = Describe();
  EXPECT_EQ(file["apiServer"]["audit"]["policy"]["rules"], Yaml("[level: Metadata]"));
  EXPECT_THAT(imported.gaps, ElementsAre("network.pods", "apiServer.admission.config.PodSecurity"));
  EXPECT_EQ(file["pools"]["workers"]["hosts"].list().size(), 2U);
}

}  // namespace
}  // namespace slipway::imports
