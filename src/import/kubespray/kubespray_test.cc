#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/text.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "import/formats.h"
#include "spec/load.h"
#include "support/inventories.h"

namespace slipway::imports {
namespace {

using ::testing::ElementsAre;
using testing::Files;
using ::testing::HasSubstr;
using testing::InventoryFolder;
using ::testing::IsEmpty;
using testing::Must;
using ::testing::Not;
using ::testing::StartsWith;

constexpr const char* kFixtures = "src/import/testdata/kubespray/";
constexpr const char* kHosts =
    "[kube_control_plane]\ncp ip=192.0.2.1\n[etcd]\ncp\n[kube_node]\nw1 ip=192.0.2.2\nw2 ip=192.0.2.3\n"
    "[all:vars]\nkube_version=1.34.3\n";

class Outcome {
 public:
  explicit Outcome(const std::string& path) : imported(Must(ImportKubespray(path))) {
    // Gaps alone may keep a file from being valid.
    const Diagnostics found = spec::LoadWithOutside(imported.cluster, {}).diagnostics;
    EXPECT_EQ(found.error_count(), imported.gaps.size()) << found.Format();
    for (const KeyReport& report : imported.keys) {
      EXPECT_FALSE(report.status == KeyStatus::kMapped ? report.to.empty() : report.reason.empty())
          << report.source.key;
      EXPECT_THAT(report.source.key + report.reason, Not(HasSubstr("hunter2")));
    }
    EXPECT_THAT(imported.cluster, Not(HasSubstr("hunter2")));
  }

  // Each key of `expected`, a path with dots, must have just that value in the cluster file.
  void Expect(const std::string& expected) const {
    const doc::Value cluster = Must(doc::ParseYaml(imported.cluster)),
                     wanted = Must(doc::ParseYaml(expected));
    for (const auto& [path, value] : wanted.map()) {
      const doc::Value* found = &cluster;
      for (const std::string& name : Split(path, '.')) found = &(*found)[name];
      EXPECT_EQ(doc::ToJson(*found), doc::ToJson(value)) << path;
    }
  }

  // A line of "STATUS KEYS: REASON" for each report on the key.
  std::string About(std::string_view key) const {
    std::vector<std::string> lines;
    for (const KeyReport& report : imported.keys) {
      if (report.source.key != key) continue;
      lines.push_back(fmt::format("{} {}: {}", EnumNames(report.status)[static_cast<size_t>(report.status)],
                                  Join(report.to, " "), report.reason));
    }
    return Join(lines, "\n");
  }

  Imported imported;
};

Outcome Import(Files files) {
  files.emplace("hosts.ini", kHosts);
  return Outcome(InventoryFolder(files).path());
}
Outcome ImportVariables(const std::string& yaml) { return Import({{"group_vars/k8s_cluster.yml", yaml}}); }

TEST(Kubespray, WritesOutTheDefaultsThatCannotChange) {
  const Outcome outcome = Import({});
  EXPECT_THAT(outcome.imported.gaps, IsEmpty());
  outcome.Expect(R"(
name: site
machines: {provider: ssh}
network: {pods: 10.233.64.0/18, services: 10.233.0.0/18, nodePrefix: 24, plugin: calico, dnsDomain: cluster.local,
          dnsAddress: 10.233.0.3}
apiServer: {port: 6443, etcdPrefix: /registry}
kubeProxy: {mode: iptables}
pools.control: {roles: [control-plane, etcd], hosts: [{name: cp, address: 192.0.2.1, sshAddress: cp}]}
)");
}

TEST(Kubespray, CarriesOverAFullInventory) {
  const Outcome outcome(std::string(kFixtures) + "prod");
  EXPECT_THAT(outcome.imported.gaps, IsEmpty());
  outcome.Expect(R"(
machines.ssh: {user: admin, jumpHost: "gate@203.0.113.5:2200"}
pools.general:
  roles: [worker]
  labels: {tier: general}
  kubelet: {maxPods: 200}
  hosts:
    - {name: worker-01, address: 192.0.2.21}
    - {name: worker-02, address: 192.0.2.22, labels: {rack: b}}
    - {name: worker-03, address: 192.0.2.23}
pools.gpu:
  roles: [worker]
  labels: {nvidia.com/gpu.present: "true"}
  taints: ["nvidia.com/gpu:NoSchedule"]
  kubelet: {maxPods: 40}
  hosts: [{name: gpu-a, address: 192.0.2.131, sshAddress: 192.0.2.31}]
network.encryption: wireguard
apiServer.endpoint: api.prod.example.com:8443
apiServer.names: [192.0.2.10]
apiServer.maxRequestsInflight: 800
apiServer.extraArgs: {watch-cache: true}
apiServer.admission: {enable: [AlwaysPullImages]}
apiServer.audit: {logPath: /var/log/kubernetes/audit/kube-apiserver-audit.log, maxAgeDays: 90}
apiServer.oidc:
  - {issuer: "https://login.example.com", audiences: kubernetes, usernameClaim: email, groupsClaim: roles, groupsPrefix: "-"}
etcd: {quotaBackendBytes: 8Gi, compactionRetention: 4h, metricsPort: 2381, extraEnv: {GOMAXPROCS: "4"},
       extraArgs: {max-txn-ops: 256}}
kubelet: {kubeReserved: {memory: 512Mi}, config: {imageMinimumGCAge: 5m}}
kubeProxy.config: {metricsBindAddress: "0.0.0.0:10249"}
containerd:
  mirrors: [{registry: docker.io, url: "https://mirror.example.com"}]
  credentials: [{host: mirror.example.com, username: puller, password: {env: REGISTRY_PASSWORD_MIRROR_EXAMPLE_COM}}]
proxy: {http: "http://proxy.example.com:3128", https: "http://proxy.example.com:3128", username: cluster,
        password: {env: PROXY_PASSWORD}, noProxy: [.example.com, 192.0.2.0/24]}
addons.metallb.addresses: [192.0.2.200/29, 192.0.2.208/30]
addons.nodeLocalDns: null
)");
  EXPECT_EQ(outcome.About("site_domain"),
            "mapped apiServer.endpoint: apiserver_loadbalancer_domain_name refers to it");
  EXPECT_THAT(outcome.About("kubelet_max_pods"),
              HasSubstr("obsolete : it is overridden by " + std::string(kFixtures) +
                        "prod/group_vars/k8s_cluster/k8s-cluster.yml:10"));
  EXPECT_EQ(outcome.About("calico_pool_blocksize"),
            "obsolete : it has no effect, since kube_network_plugin is not calico");
  EXPECT_THAT(outcome.About("event_ttl_duration"),
              StartsWith("unsupported : a template that is more than a reference"));
  EXPECT_THAT(outcome.About("ansible_become_password"),
              StartsWith("unsupported : a secret, which is left out"));
  EXPECT_THAT(outcome.About("containerd_registries_mirrors[0].mirrors[0].header"), StartsWith("unsupported"));
}

TEST(Kubespray, TakesOldNamesAndLeavesGaps) {
  const Outcome outcome(std::string(kFixtures) + "legacy/hosts.yaml");
  EXPECT_THAT(outcome.imported.gaps,
              ElementsAre("kubernetes.version", "pools.etcd.hosts[0].address", "pools.etcd.hosts[1].address",
                          "pools.etcd.hosts[2].address"));
  outcome.Expect(R"(
name: edge-example-com
network.dnsDomain: edge.example.com
network.plugin: flannel
network.routing: direct
pools.control.roles: [control-plane, worker]
pools.workers.hosts: [{name: node-2, address: 192.0.2.2, sshAddress: node2.example.com}]
)");
  EXPECT_EQ(outcome.About("container_manager"), "unsupported : Slipway runs only containerd");
}

TEST(Kubespray, ReportsEveryVariableOfTheFixturesInItsFile) {
  for (const char* name : {"prod", "legacy"}) {
    const std::string path = std::string(kFixtures) + name;
    const Outcome outcome(path);
    const ansible::Inventory inventory = Must(testing::ReadInventory(path));
    ASSERT_GT(inventory.definitions.size(), 10U);
    for (const ansible::Definition& definition : inventory.definitions) {
      const Input& variable = definition.value;
      const auto is_about = [&](const KeyReport& report) {
        const Source& source = report.source;
        return source.place.file == variable.place.file &&
               (source.key == variable.name
                    ? source.place.line == variable.place.line
                    : source.key.substr(0, source.key.find_first_of(".[")) == variable.name);
      };
      EXPECT_TRUE(std::ranges::any_of(outcome.imported.keys, is_about)) << variable.name;
    }
  }
}

TEST(Kubespray, ReadsFilesAsWindowsSavesThem) {
  const std::string path = std::string(kFixtures) + "prod";
  Files files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
    if (entry.is_regular_file())
      files[entry.path().lexically_relative(path)] =
          "\xef\xbb\xbf" + Join(Lines(Must(ReadFile(entry.path()))), "\r\n");
  }
  doc::Value expected = Must(doc::ParseYaml(Outcome(path).imported.cluster));
  expected.Set("name", "site");
  EXPECT_EQ(doc::ToYaml(Must(doc::ParseYaml(Import(files).imported.cluster))), doc::ToYaml(expected));
}

TEST(Kubespray, PrintsNoSecretFromAnywhere) {
  const Outcome outcome =
      Import({{"credentials/key", "[kube_node]\nhunter2"}, {"password", "hunter2"}, {"group_vars/all.yml", R"(
vault_name: hunter2
db_password: hunter2
ansible_password: hunter2
http_proxy: "user:hunter2@p/hunter2@proxy.example.com:3128"
https_proxy: "http://hunter2@proxy.example.com"
external_hcloud_cloud: {hcloud_api_token: hunter2}
external_openstack_password: hunter2
node_labels: {a: "{{ vault_name }}", b: "x-{{ db_password }}", c: fine}
etcd_extra_vars: {AWS_SECRET_ACCESS_KEY: hunter2, ETCD_AUTH_TOKEN: hunter2}
kubelet_custom_flags: ["--registry-token=hunter2"]
kubernetes_audit_webhook: true
audit_webhook_server_url: https://audit.example.com/?key=hunter2
kube_network_plugin: cilium
cilium_ipsec_key: hunter2
cilium_extra_values: {etcd: {password: hunter2}, extraEnv: [{name: API_TOKEN, value: hunter2}], debug: {enabled: yes}}
containerd_registries_mirrors: [{prefix: a.example.com, mirrors: [{host: "https://u:hunter2@m.example.com"}]}]
containerd_registry_auth: [{registry: "r.example.com:5000", auth: hunter2}]
)"}});
  outcome.Expect(R"(
proxy: {http: "http://proxy.example.com:3128", username: user, password: {env: PROXY_PASSWORD}}
pools.workers.labels: {c: fine}
addons.cilium.values.debug: {enabled: true}
)");
  EXPECT_THAT(outcome.imported.gaps,
              ElementsAre("apiServer.audit.webhook.url", "containerd.credentials[0].username"));
  EXPECT_EQ(outcome.About("node_labels.b"), "unsupported : a reference to a secret, which is never printed");
  EXPECT_THAT(outcome.About("vault_name"), StartsWith("unsupported"));
}

TEST(Kubespray, GuessesNothingThatCannotChangeLater) {
  const Outcome outcome = ImportVariables(R"(
kube_pods_subnet: "{{ ranges | first }}"
kube_service_addresses: !vault "00"
kube_apiserver_port: "{{ base + 443 }}"
kube_network_plugin: kube-ovn
cloud_provider: aws
)");
  EXPECT_THAT(outcome.imported.gaps,
              ElementsAre("kubernetes.cloudProvider", "network.pods", "network.services", "network.plugin",
                          "network.dnsAddress", "apiServer.port"));
  EXPECT_EQ(outcome.About("kube_service_addresses"), "unsupported : a vault value, which is never decrypted");
}

TEST(Kubespray, KnowsTheSamplesTemplatesWithoutRunningThem) {
  ImportVariables(R"(
kube_service_addresses: 10.50.0.0/20
skydns_server: "{{ kube_service_addresses | ipaddr('net') | ipaddr(3) | ipaddr('address') }}"
dns_domain: "k.{{ cluster_name }}"
)")
      .Expect("{network.dnsAddress: 10.50.0.3, network.dnsDomain: k.cluster.local}");
}

TEST(Kubespray, TakesTheVersionFromTheCheckoutOrLeavesAGap) {
  const Files::value_type hosts{"inventory/a/hosts", "[kube_control_plane]\n192.0.2.1"};
  EXPECT_THAT(Outcome(InventoryFolder({hosts}).PathOf("inventory/a")).imported.gaps,
              ElementsAre("kubernetes.version"));
  const InventoryFolder checkout({hosts,
                                  {"roles/kubespray_defaults/vars/main/checksums.yml",
                                   "kubelet_checksums: {amd64: {1.33.5: a, 1.33.4: b}}"}});
  Outcome(checkout.PathOf("inventory/a"))
      .Expect("{kubernetes.version: 1.33.5, pools.control.roles: [control-plane, etcd]}");
}

TEST(Kubespray, MapsBothFamilies) {
  const Outcome outcome = Import({{"group_vars/all.yml", "enable_dual_stack_networks: yes"},
                                  {"host_vars/cp", "ip6: 2001:db8::1"},
                                  {"host_vars/w1", "ansible_host: 2001:db8::2"}});
  outcome.Expect(R"(
network.pods: [10.233.64.0/18, "fd85:ee78:d8a6:8607::1:0/112"]
network.nodePrefixV6: 120
pools.control.hosts: [{name: cp, address: [192.0.2.1, "2001:db8::1"], sshAddress: cp}]
)");
  EXPECT_THAT(outcome.imported.gaps, ElementsAre("pools.workers.hosts[1].address[1]"));
}

TEST(Kubespray, MapsKubeVipAdmissionAndAuditRules) {
  ImportVariables(R"(
kube_vip_enabled: true
kube_vip_arp_enabled: true
kube_vip_controlplane_enabled: true
kube_vip_address: 192.0.2.100
loadbalancer_apiserver: {address: "{{ kube_vip_address }}", port: "{{ kube_apiserver_port }}"}
kube_apiserver_admission_control_config_file: true
kube_apiserver_enable_admission_plugins: ["PodSecurity,EventRateLimit"]
kube_apiserver_admission_event_rate_limits: {first: {type: Namespace, qps: 50, burst: 100, cache_size: 2000}}
kube_pod_security_use_default: true
kube_pod_security_default_enforce: restricted
kubernetes_audit: true
audit_policy_custom_rules: |
  - level: Request
)")
      .Expect(R"(
apiServer.virtualAddress: 192.0.2.100
apiServer.endpoint: 192.0.2.100:6443
apiServer.admission.config.PodSecurity.defaults: {enforce: restricted, audit: restricted, warn: restricted}
apiServer.admission.config.PodSecurity.exemptions: {namespaces: [kube-system]}
apiServer.admission.config.EventRateLimit.limits: [{type: Namespace, qps: 50, burst: 100, cacheSize: 2000}]
apiServer.audit.policy: {rules: [{level: Request}]}
)");
}

TEST(Kubespray, ReportsHostsThatDisagreeWhereSlipwayHasOneValue) {
  const Outcome outcome =
      Import({{"host_vars/w1",
               "{kube_version: 1.33.4, ansible_user: pi, etcd_metrics: extensive, kube_cpu_reserved: 1}"}});
  outcome.Expect(R"(
kubernetes.version: 1.34.3
machines.ssh: null
pools.workers.kubelet.kubeReserved.cpu: "1"
pools.workers-2.kubelet.kubeReserved.cpu: 100m
)");
  EXPECT_THAT(outcome.About("kube_version"),
              HasSubstr("unsupported : Slipway has one value for these hosts"));
  EXPECT_THAT(outcome.About("ansible_user"), StartsWith("unsupported : the hosts differ in it"));
  EXPECT_EQ(outcome.About("etcd_metrics"), "obsolete : it has no effect on the hosts that it reaches");
}

TEST(Kubespray, PointsOutANameThatOnlyLooksRight) {
  EXPECT_THAT(ImportVariables("ansible_user\xc2\xa0: admin").About("ansible_user\xc2\xa0"),
              StartsWith("unsupported : its name has a space or a character that is not ASCII"));
}

TEST(Kubespray, KeepsTheSettingsOfAnInventoryWithNoHosts) {
  const Outcome outcome =
      Import({{"hosts.ini", "[kube_control_plane]\n[etcd:children]\nkube_control_plane\n"},
              {"group_vars/k8s_cluster.yml", "{kube_version: 1.34.3, kubelet_max_pods: 60}"}});
  EXPECT_THAT(outcome.imported.gaps, ElementsAre("pools.control.hosts"));
  outcome.Expect("kubelet.maxPods: 60");
  EXPECT_THAT(testing::MessageOf(ImportKubespray(InventoryFolder(Files{{"hosts", "[web]\nh"}}).path())),
              HasSubstr("this is no Kubespray inventory"));
}

RC_GTEST_PROP(Kubespray, OddValuesLeaveOnlyGapsAndAreAllReported, ()) {
  static const std::vector<std::string> kNames = Words(
      "ansible_host ansible_port ip cluster_name kube_version kube_override_hostname ipv6_stack "
      "kube_pods_subnet "
      "kube_network_node_prefix kube_network_plugin kube_proxy_mode kube_apiserver_port "
      "loadbalancer_apiserver "
      "supplementary_addresses_in_ssl_keys node_labels node_taints kubelet_max_pods "
      "kubelet_config_extra_args "
      "kubelet_custom_flags kube_feature_gates eviction_hard kube_cpu_reserved additional_sysctl "
      "etcd_extra_vars "
      "etcd_election_timeout kube_kubeadm_apiserver_extra_args kubernetes_audit audit_log_path http_proxy "
      "no_proxy "
      "containerd_registries_mirrors containerd_registry_auth metallb_enabled metallb_ip_range "
      "kube_image_repo");
  static const std::vector<std::string> kValues = Split(
      R"(~|yes|-1|7|''|a b|"a\n# b"|[]|[a, 1]|[[a]]|[{a: b}]|{a: b}|{a: {b: [c]}}|'{{ x }}'|!vault x)", '|');
  Files files{{"hosts.ini", kHosts}};
  std::set<std::pair<std::string, std::string>> given;
  for (int count = 0; count < 4; ++count) {
    const std::string file = *rc::gen::element<std::string>("group_vars/all", "host_vars/cp", "host_vars/w2");
    const std::string name = *rc::gen::elementOf(kNames);
    files[file] += name + ": " + *rc::gen::elementOf(kValues) + "\n";
    given.emplace(file, name);
  }
  const InventoryFolder folder(files);
  const Imported imported = Must(ImportKubespray(folder.path()));
  RC_LOG() << imported.cluster;
  for (const KeyReport& report : imported.keys) {
    const Source& source = report.source;
    given.erase({folder.Short(source.place.file), source.key.substr(0, source.key.find_first_of(".["))});
  }
  RC_ASSERT(given.empty());
  RC_ASSERT(spec::LoadWithOutside(imported.cluster, {}).diagnostics.error_count() == imported.gaps.size());
}

}  // namespace
}  // namespace slipway::imports
