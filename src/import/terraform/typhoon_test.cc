#include "support/terraform.h"

namespace slipway::testing {
namespace {

using imports::ImportTyphoon;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

std::string Fixture(std::string_view name) { return fmt::format("src/import/testdata/typhoon/{}", name); }

Outcome ImportModule(std::string_view platform, std::string_view ref, std::string_view body = "") {
  return OutcomeOf(ImportTyphoon,
                   fmt::format(R"(module "m" {{
                                     source = "git::https://git.example.com/typhoon//{}/kubernetes?ref={}"
                                     cluster_name = "c"
                                     dns_zone = "example.com"
                                     {}
                                   }})",
                               platform, ref, body),
                   "main.tf");
}

TEST(Typhoon, GivesAValidFileWhereTheBootstrapVariablesHoldEnough) {
  const Outcome made(ImportTyphoon(Fixture("bootstrap.tfvars")));
  EXPECT_THAT(made.gaps(), IsEmpty());
  EXPECT_EQ(made["kubernetes.version"], "1.34.3");
  EXPECT_EQ(made["pools.control.hosts[2]"], "{address:192.0.2.13,name:controller-3}");
  EXPECT_EQ(made["apiServer"],
            "{endpoint:harbour.example.com:443,etcdPrefix:/registry,port:6443,"
            "serviceAccount:{issuer:https://id.example.com}}");
  EXPECT_EQ(made["network"],
            "{dnsDomain:cluster.local,nodePrefix:24,plugin:cilium,pods:10.20.0.0/14,services:10.3.0.0/24}");
  EXPECT_EQ(made["artifacts.images"], "{coredns:registry.example.com/coredns:v1.12.1}");
  EXPECT_THAT(made.Report("container_images.kube_proxy"), StartsWith("10 obsolete"));
}

TEST(Typhoon, ImportsTheBootstrapModuleOfTerraform011) {
  const Outcome made(ImportTyphoon(Fixture("bootstrap-0.11.tf")));
  EXPECT_THAT(made.gaps(), ElementsAre("kubernetes.version"));
  EXPECT_EQ(made["name"], "harbour");
  EXPECT_EQ(made["apiServer"],
            "{endpoint:harbour.example.com,etcdPrefix:/registry,names:[api.example.net],port:443}");
  EXPECT_EQ(made["network"],
            "{dnsDomain:cluster.local,nodePrefix:24,plugin:calico,pods:10.2.0.0/16,services:10.3.0.0/24}");
  EXPECT_EQ(made["pools.control.hosts[0].address"], "192.0.2.11");
  EXPECT_EQ(made["etcd.version"], "3.5.16");
  EXPECT_THAT(made.Report("experimental_self_hosted_etcd"), StartsWith("17 obsolete"));
  EXPECT_THAT(made.Report("container_images.hyperkube"), StartsWith("20 unsupported"));
  EXPECT_EQ(
      OutcomeOf(ImportTyphoon, AsWindowsSavesIt(Must(ReadFile(Fixture("bootstrap-0.11.tf")))), "a.tf").file(),
      made.file());
}

TEST(Typhoon, NamesHostsAfterEtcdsServers) {
  const Outcome made =
      OutcomeOf(ImportTyphoon,
                R"(etcd_servers = ["etcd.a.example.com", "etcd.b.example.com", "http://127.0.0.1:2379"])");
  EXPECT_EQ(made["pools.control.hosts[0].name"], "etcd");
  EXPECT_EQ(made["pools.control.hosts[1].name"], "controller-2");
  EXPECT_EQ(made["pools.control.hosts[1].sshAddress"], "etcd.b.example.com");
  EXPECT_EQ(made["pools.control.hosts[2].address"], "(gap)");
}

TEST(Typhoon, LeavesTheKeyOfACaToAVariable) {
  const std::string key =
      "<<-EOF\n  -----BEGIN RSA PRIVATE KEY-----\n  aHVudGVyMg==\n  -----END RSA PRIVATE KEY-----\n  EOF\n";
  for (const std::string& certificate : {std::string("file(\"ca.crt\")\n"), key}) {
    const Outcome made =
        OutcomeOf(ImportTyphoon, "ca_private_key = " + key + "ca_certificate = " + certificate);
    EXPECT_EQ(made["pki.ca.key"], "{env:CA_PRIVATE_KEY}");
    EXPECT_EQ(made["pki.ca.certificate"], "(gap)");
    EXPECT_THAT(made.Everything(), Not(HasSubstr("aHVudGVyMg")));
  }
}

TEST(Typhoon, ImportsACloudWithItsPools) {
  const Outcome made(ImportTyphoon(Fixture("aws/cluster.tf")));
  EXPECT_THAT(made.gaps(), ElementsAre("pools.control.hosts[0].address", "pools.control.hosts[1].address",
                                       "pools.control.hosts[2].address"));
  EXPECT_EQ(made["machines"], "{boot:{cloud:aws},provider:boot,ssh:{user:core}}");
  EXPECT_EQ(made["apiServer.endpoint"], "harbour.aws.example.com");
  EXPECT_EQ(made["pools.workers"],
            "{allowedRanges:[10.0.0.0/16],labels:{tier:general},maxCount:4,roles:[worker]}");
  EXPECT_EQ(made["pools.gpu"],
            "{allowedRanges:[10.0.0.0/"
            "16],labels:{accelerator:gpu},maxCount:2,roles:[worker],taints:[role=gpu:NoSchedule]}");
  EXPECT_THAT(made["access.admins"], ::testing::MatchesRegex("\\{core:ssh-ed25519 [A-Za-z0-9]+\\}"));
  EXPECT_EQ(made.Report("source"), "10 mapped kubernetes.version");
  EXPECT_THAT(made.Report("worker_snippets"), StartsWith("22 unsupported"));
  EXPECT_THAT(made.Report("module.harbour_gpu.kubeconfig"), StartsWith("6 obsolete"));
  EXPECT_EQ(Outcome(ImportTyphoon(Fixture("aws"))).file(), made.file());
}

TEST(Typhoon, ImportsBareMetal) {
  const Outcome made(ImportTyphoon(Fixture("bare-metal/cluster.tf")));
  EXPECT_EQ(made["machines"], "{provider:ssh,ssh:{user:core}}");
  EXPECT_EQ(made["os.family"], "flatcar");
  EXPECT_EQ(made["kubernetes.version"], "(gap)");
  EXPECT_EQ(made["pools.control.hosts[0].sshAddress"], "anchor.example.com");
  EXPECT_EQ(made["pools.workers.hosts[0].labels"], "{disk:ssd}");
  EXPECT_EQ(made["pools.workers.hosts[1].name"], "dock");
  EXPECT_EQ(made["pools.workers-crane.hosts[0].name"], "crane");
  EXPECT_EQ(made["pools.workers-crane.taints"], "[role=build:NoSchedule]");
  EXPECT_EQ(made.gaps().size(), 5U);
  EXPECT_THAT(made.Report("workers[1].mac"), StartsWith("16 unsupported"));
}

TEST(Typhoon, ImportsTheParallelListsAndPoolCountsOfTerraform011) {
  const Outcome metal = ImportModule("bare-metal/container-linux", "v1.12.1", R"(
    controller_names = ["a"]
    controller_domains = ["192.0.2.1"]
    worker_names = ["b", "c"]
    worker_domains = ["b.example.com", "c.example.com"]
    network_mtu = "8980")");
  EXPECT_EQ(metal["pools.control.hosts"], "[{address:192.0.2.1,name:a}]");
  EXPECT_EQ(metal["pools.workers.hosts[1].sshAddress"], "c.example.com");
  EXPECT_EQ(metal["network.mtu"], "8950");

  const Outcome pool = OutcomeOf(ImportTyphoon, R"(module "a" {
    source = "git::https://git.example.com/typhoon//google-cloud/container-linux/kubernetes/workers?ref=v1.12.1"
    name  = "Workers"
    count = "7"
  })",
                                 "pool.tf");
  EXPECT_EQ(pool["pools.workers-2.maxCount"], "7");
  EXPECT_EQ(pool["pools.control.hosts"], "(gap)");
}

TEST(Typhoon, TakesTheDefaultsOfTheRelease) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"aws/container-linux", "v1.10.4", "calico 10.2.0.0/16 443 c.example.com"},
      {"azure/container-linux", "v1.14.3", "flannel 10.2.0.0/16 6443 c.example.com"},
      {"digital-ocean/fedora-coreos", "v1.23.3", "calico 10.2.0.0/16 6443 c.example.com"},
      {"azure/flatcar-linux", "v1.31.4", "cilium 10.2.0.0/16 6443 c.example.com"},
      {"google-cloud/container-linux", "v1.14.3", "calico 10.2.0.0/16 443 c.example.com"},
      {"google-cloud/fedora-coreos", "v1.32.0", "cilium 10.20.0.0/14 6443 c.example.com:443"},
      {"google-cloud/fedora-coreos", "v1.33.2", "cilium 10.20.0.0/14 6443 c.example.com"},
      {"aws/flatcar-linux", "main", "cilium 10.20.0.0/14 6443 c.example.com"},
  };
  for (const auto& [platform, ref, expected] : cases) {
    const Outcome made = ImportModule(platform, ref);
    EXPECT_EQ(Join({made["network.plugin"], made["network.pods"], made["apiServer.port"],
                    made["apiServer.endpoint"]},
                   " "),
              expected)
        << platform << ref;
    EXPECT_EQ(made["network.services"], "10.3.0.0/16");
  }
}

TEST(Typhoon, LeavesThePodNetworkToWhoeverInstalledIt) {
  const Outcome made = ImportModule(
      "aws/flatcar-linux", "v1.34.2",
      "components = { enable = true, cilium = { enable = false }, coredns = { enable = false } }");
  EXPECT_EQ(made["network.plugin"], "none");
  EXPECT_THAT(made.Report("components.coredns.enable"), HasSubstr("unsupported"));
  EXPECT_EQ(ImportModule("aws/flatcar-linux", "v1.34.2",
                         "components = { flannel = { enable = false } }")["network.plugin"],
            "cilium");
}

TEST(Typhoon, KnowsEveryVariableOfTheBootstrapModule) {
  const std::set<std::string> names = DeclaredVariables("terraform-render-bootstrap-variables.txt");
  if (names.empty()) GTEST_SKIP() << "there is no ../shared/reference/sources";
  EXPECT_GE(names.size(), 13U);
  ExpectKnows(ImportTyphoon, names);
}

}  // namespace
}  // namespace slipway::testing
