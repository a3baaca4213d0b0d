// What the add-ons of the catalogue take from the cluster file.
#include "base/text.h"
#include "doc/json.h"
#include "spec/addons.h"
#include "support/catalog_examples.h"

namespace slipway::render {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Must;

const model::Addon& AddonOf(const model::Desired& desired, std::string_view name) {
  return desired.addons.at(std::ranges::find(desired.addons, name, &model::Addon::name) -
                           desired.addons.begin());
}

MATCHER_P(Says, yaml, "") {
  *result_listener << doc::ToJson(arg);
  return doc::Includes(arg, Must(doc::ParseYaml(yaml)));
}

doc::Value ValuesOf(std::string_view addon, std::string_view example, std::string_view edit = "{}") {
  return AddonOf(DesireExample(example, edit), addon).values;
}

TEST(Catalog, CiliumFollowsTheNetwork) {
  EXPECT_THAT(
      ValuesOf("cilium", "hetzner"),
      Says("{routingMode: native, ipv4NativeRoutingCIDR: 10.10.0.0/15, autoDirectNodeRoutes: false, MTU: "
           "1450, "
           "encryption: {enabled: true, type: wireguard}, ipam: {mode: kubernetes}, operator: {replicas: 2}, "
           "k8sServiceHost: 127.0.0.1, k8sServicePort: '7445'}"));
  EXPECT_THAT(ValuesOf("cilium", "one-host", "network: {plugin: cilium, routing: direct}"),
              Says("{autoDirectNodeRoutes: true, ipv6NativeRoutingCIDR: 'fd00:10::/56', MTU: 1380, operator: "
                   "{replicas: 1}}"));
  const doc::Value plain = ValuesOf("cilium", "ipv6", "network: {plugin: cilium}");
  EXPECT_THAT(plain,
              Says("{routingMode: tunnel, underlayProtocol: ipv6, ipv4: {enabled: false}, MTU: 1450}"));
  EXPECT_TRUE(plain["encryption"].is_null());
}

TEST(Catalog, CalicoAndFlannelFollowTheNetwork) {
  EXPECT_THAT(
      ValuesOf("calico", "one-host", "network: {encryption: wireguard}"),
      Says("{installation: {calicoNetwork: {mtu: 1380, bgp: Disabled, linuxDataplane: Nftables, ipPools: ["
           "{cidr: 10.32.0.0/14, encapsulation: VXLAN}, {cidr: 'fd00:10::/56'}]}}, "
           "defaultFelixConfiguration: {wireguardEnabled: true, wireguardEnabledV6: true}}"));
  EXPECT_THAT(ValuesOf("flannel", "ipv6"),
              Says("{podCidr: '', podCidrv6: 'fd00:10::/56', flannel: {backend: vxlan, mtu: 1430}}"));
  EXPECT_THAT(ValuesOf("flannel", "hetzner", "network: {plugin: flannel}")["flannel"],
              Says("{backend: wireguard, args: [--ip-masq, --kube-subnet-mgr, --iface-can-reach=10.8.0.1]}"));
}

TEST(Catalog, NodesGetThePluginsThatTheirNetworkCalls) {
  const auto programs = [](std::string_view plugin) {
    const model::Desired desired = DesireExample("one-host", fmt::format("network: {{plugin: {}}}", plugin));
    const model::DesiredHost& host = desired.hosts.at("a");
    EXPECT_EQ(host.Find(model::kPodNetwork), nullptr);
    std::vector<std::string> paths;
    if (const model::Component* cni = host.Find(model::kCni)) {
      for (const model::Binary& binary : cni->binaries) paths.push_back(binary.path);
      EXPECT_TRUE(cni->files.empty());
    }
    return paths;
  };
  EXPECT_THAT(programs("cilium"), ElementsAre("/opt/cni/bin/portmap"));
  EXPECT_THAT(programs("calico"), ElementsAre());
  EXPECT_THAT(programs("flannel"), ::testing::Contains("/opt/cni/bin/bridge"));
}

TEST(Catalog, OnlyFlannelFixesItsRouting) {
  EXPECT_EQ(DesireExample("ipv6").fixed.at("network.encryption"), R"("none")");
  EXPECT_FALSE(DesireExample("hetzner").fixed.contains("network.encryption"));
}

TEST(Catalog, EachComesAfterWhatItWaitsFor) {
  const model::Desired desired = DesireExample("one-host");
  EXPECT_THAT(AddonOf(desired, "calico").needs, ElementsAre("calicoCrds", "awsCcm"));
  EXPECT_THAT(AddonOf(desired, "traefik").needs, ElementsAre("metallb", "awsCcm"));
  for (const spec::CatalogEntry& entry : spec::AddonCatalog()) {
    for (const std::string& needed : Words(entry.needs)) {
      ASSERT_NE(spec::FindInCatalog(needed), nullptr) << needed;
      EXPECT_TRUE(!entry.readies_nodes || spec::FindInCatalog(needed)->readies_nodes) << entry.name;
    }
  }
}

TEST(Catalog, IngressTrustsOnlyTheLoadBalancersThatSpeakTheProxyProtocol) {
  const model::Desired desired = DesireExample("hetzner");
  EXPECT_THAT(AddonOf(desired, "traefik").values,
              Says("{deployment: {kind: DaemonSet}, providers: {kubernetesIngress: {ingressEndpoint: {ip: "
                   "10.8.3.1}}}, "
                   "ports: {web: {hostPort: 80, proxyProtocol: {trustedIPs: [10.8.3.0/24]}}, "
                   "websecure: {hostPort: 443, proxyProtocol: {trustedIPs: [10.8.3.0/24]}}}}"));
  EXPECT_TRUE(AddonOf(desired, "ingressNginx").values["controller"]["config"].is_null());
  EXPECT_TRUE(ValuesOf("traefik", "hetzner",
                       "machines: {hetzner: {ingressProxyProtocol: false}}")["ports"]["web"]["proxyProtocol"]
                  .is_null());
  EXPECT_THAT(ValuesOf("ingressNginx", "one-host")["controller"],
              Says("{config: {use-proxy-protocol: 'true', proxy-real-ip-cidr: 192.0.2.16/28}, "
                   "ingressClassResource: {default: false}, service: {ipFamilies: [IPv4, IPv6]}}"));
}

TEST(Catalog, IssuersSolveThroughTheIngressControllerThatIsOn) {
  EXPECT_THAT(doc::Value(AddonOf(DesireExample("hetzner"), "certManager").after),
              Says("[{metadata: {name: letsencrypt}, spec: {acme: {email: ops@example.com, solvers: "
                   "[{http01: {ingress: "
                   "{ingressClassName: traefik}}}]}}}, {metadata: {name: letsencrypt-staging}}]"));
  EXPECT_THAT(
      doc::Value(
          AddonOf(DesireExample("ipv6",
                                "addons: {certManager: {acme: {issuers: {own: 'https://ca.example/d'}}}}"),
                  "certManager")
              .after),
      Says("[{spec: {acme: {server: 'https://ca.example/d', solvers: [{http01: {ingress: {ingressClassName: "
           "nginx}}}]}}}]"));
  EXPECT_TRUE(
      AddonOf(DesireExample("ipv6", "addons: {certManager: {acme: false}}"), "certManager").after.empty());
}

TEST(Catalog, TheUsersValuesWin) {
  EXPECT_THAT(
      ValuesOf("traefik", "hetzner",
               "addons: {traefik: {values: {ports: {web: {hostPort: 8080}}}}}")["ports"],
      Says(
          "{web: {hostPort: 8080, proxyProtocol: {trustedIPs: [10.8.3.0/24]}}, websecure: {hostPort: 443}}"));
}

TEST(Catalog, SecretsReachTheClusterAndNoRenderedFile) {
  const model::Desired desired = DesireExample("hetzner", "{}",
                                               {{"the variable HCLOUD_TOKEN", "hush-operator\n"},
                                                {"the variable CLUSTER_TOKEN", "hush-cluster"},
                                                {"the variable CEPH_KEY", "hush-ceph\r\n"}});
  const auto stored = [&](std::string_view name, std::string_view key) {
    const model::Addon& addon = AddonOf(desired, name);
    return addon.secrets.at(addon.before.back()["stringData"][key].text()).text();
  };
  EXPECT_EQ(stored("hcloudCsi", "token"), "hush-operator");
  EXPECT_EQ(stored("hcloudCcm", "token"), "hush-cluster");
  EXPECT_EQ(stored("cephFs", "userKey"), "hush-ceph");
  EXPECT_EQ(RenderedFiles(desired), RenderedFiles(DesireExample("hetzner")));
}

TEST(Catalog, ACloudConfigReadsTheSameHoweverItWasSaved) {
  const auto secrets = [](const std::string& text) {
    const std::string_view edit = "addons: {gcpCcm: {cloudConfig: {file: gce.conf}}}";
    return AddonOf(DesireExample("ipv6", edit, {{"the file gce.conf", text}}), "gcpCcm").secrets;
  };
  const auto clean = secrets("[global]\na = b\n");
  EXPECT_TRUE(secrets("\xef\xbb\xbf[global]\r\na = b") == clean);
  // The Secret, and the annotation that replaces the pods.
  ASSERT_EQ(clean.size(), 2);
  for (const auto& [placeholder, other] : secrets("[global]\na = c\n"))
    EXPECT_FALSE(clean.at(placeholder) == other);
}

TEST(Catalog, CloudControllersMatchTheVersionOfKubernetes) {
  EXPECT_THAT(ValuesOf("awsCcm", "one-host"), Says("image: {tag: v1.33.0}"));
  EXPECT_THAT(doc::ToJson(AddonOf(DesireExample("ipv6"), "gcpCcm").after),
              HasSubstr("cloud-controller-manager:v34."));
}

TEST(Catalog, OneStorageClassIsTheDefault) {
  const auto defaults = [](std::string_view edit) {
    const model::Desired desired = DesireExample("one-host", edit);
    return std::pair(AddonOf(desired, "cephRbd").values["storageClass"]["annotations"].is_map(),
                     AddonOf(desired, "localVolumes")
                         .values["classes"]
                         .list()
                         .at(0)["storageClass"]["isDefaultClass"]
                         .flag());
  };
  EXPECT_EQ(defaults("{}"), std::pair(false, false));
  EXPECT_EQ(defaults("addons: {hcloudCsi: false}"), std::pair(true, false));
  EXPECT_EQ(defaults("addons: {hcloudCsi: false, cephRbd: true}"), std::pair(false, true));
  EXPECT_THAT(ValuesOf("hcloudCsi", "ipv6"), Says("storageClasses: []"));
}

TEST(Catalog, NodesFindTheRegistryWithoutTheClustersDns) {
  const model::Desired desired = DesireExample("ipv6");
  EXPECT_THAT(AddonOf(desired, "registry").values, Says("service: {clusterIP: 'fd00:20::5'}"));
  EXPECT_THAT(
      RenderedFiles(desired).at("hosts/b/etc/containerd/certs.d/docker-registry.default.svc:5000/hosts.toml"),
      HasSubstr(R"([host."http://[fd00:20::5]:5000"])"));
  EXPECT_THAT(ValuesOf("registry", "one-host", "network: {dnsAddress: 172.20.0.5}"),
              Says("service: {clusterIP: 172.20.0.6}"));
}

TEST(Catalog, TheCephClientIsAPackage) {
  const auto packages = [](std::string_view edit) {
    return DesireExample("one-host", edit).hosts.at("a").Find(model::kBase)->packages;
  };
  EXPECT_THAT(packages("os: {packages: [ceph-common]}"), ElementsAre("ceph-common"));
  EXPECT_THAT(packages("{}"), ElementsAre("ceph-common"));
  EXPECT_THAT(packages("addons: {cephClient: false}"), ElementsAre());
}

TEST(Catalog, ThePageListsEachWithItsVersion) {
  const std::vector<std::string> lines = Lines(Must(ReadFile("docs/catalogue.md")));
  for (const spec::CatalogEntry& entry : spec::AddonCatalog()) {
    EXPECT_THAT(lines, ::testing::Contains(
                           ::testing::AllOf(::testing::StartsWith(fmt::format("| `{}` |", entry.name)),
                                            HasSubstr(std::string(entry.version)))));
  }
}

}  // namespace
}  // namespace slipway::render
