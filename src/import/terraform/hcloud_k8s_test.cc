#include "support/terraform.h"

namespace slipway::testing {
namespace {

using imports::ImportHcloudK8s;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

constexpr const char* kFixture = "src/import/testdata/hcloud-k8s/terraform.tfvars";

// With what a valid file needs, after the text.
Outcome ImportEnough(const std::string& text) {
  return OutcomeOf(ImportHcloudK8s,
                   text + "\ncluster_authorized_ssh_keys = [\"a\"]\nk8s_version = \"1.34.3\"");
}

TEST(HcloudK8s, GivesAValidFileWhereTheSourceHoldsEnough) {
  const Outcome made(ImportHcloudK8s(kFixture));
  EXPECT_THAT(made.gaps(), IsEmpty());
  EXPECT_EQ(made["name"], "harbour");
  EXPECT_EQ(made["kubernetes.version"], "1.34.3");
  EXPECT_EQ(made["machines.hetzner.sshKeys"], "[deploy,on-call]");
  EXPECT_EQ(made["pools.control"],
            "{count:3,locations:[nbg1,fsn1,hel1],roles:[control-plane,etcd],type:cpx22}");
  EXPECT_EQ(made["pools.workers.hosts"],
            "[{location:nbg1,name:workers-1,type:cpx32},{location:fsn1,name:workers-2,type:cpx42}]");
  EXPECT_EQ(made["machines.hetzner.apiLoadBalancers"], "[{location:nbg1,name:api-1,public:false}]");
  EXPECT_EQ(made["machines.hetzner.ingressLoadBalancers"], "[{location:nbg1,name:ingress-1,type:lb21}]");
  EXPECT_EQ(made["addons"], "{certManager:true,hcloudCsi:true,ingressNginx:true}");
  EXPECT_EQ(made["containerd.mirrors"], "[{registry:docker.io,url:https://mirror.example.com}]");
  EXPECT_EQ(made.Report("hcloud_token"), "2 mapped machines.provider: set HCLOUD_TOKEN to it");
  EXPECT_THAT(made.Report("cluster_label_key"), StartsWith("29 obsolete"));
  EXPECT_THAT(made.Everything(), Not(HasSubstr("hunter2")));
  EXPECT_EQ(OutcomeOf(ImportHcloudK8s, AsWindowsSavesIt(Must(ReadFile(kFixture)))).file(), made.file());
}

TEST(HcloudK8s, WritesOutTheDefaultsThatCannotChange) {
  const Outcome made = OutcomeOf(ImportHcloudK8s, "hcloud_token = \"x\"");
  EXPECT_THAT(made.gaps(), ElementsAre("kubernetes.version", "machines.hetzner.sshKeys"));
  EXPECT_EQ(made["name"], "testkube");
  EXPECT_EQ(made["network"],
            "{dnsDomain:cluster.local,encryption:wireguard,nodePrefix:24,plugin:cilium,pods:10.10.0.0/15,"
            "routing:direct,services:10.9.0.0/16}");
  EXPECT_EQ(made["apiServer"], "{etcdPrefix:/registry,port:6443}");
  EXPECT_EQ(made["machines.hetzner.network.range"], "10.8.0.0/14");
  EXPECT_EQ(made["machines.hetzner.network.subnets.control"], "10.8.10.0/24");
}

TEST(HcloudK8s, CutsThePodRangeAsTheToolDoes) {
  const std::string range = "cluster_network_ip_range_pod = \"10.10.0.0/16\"\n";
  EXPECT_EQ(ImportEnough(range)["network.nodePrefix"], "25");
  const Outcome with_controller = ImportEnough(range + "install_hcloud_ccm = \"1\"");
  EXPECT_EQ(with_controller["network.nodePrefix"], "24");
  EXPECT_EQ(with_controller.Report("install_hcloud_ccm"),
            "2 mapped addons.hcloudCcm kubernetes.cloudProvider");
}

TEST(HcloudK8s, KeepsEachServerWhereItWas) {
  const Outcome made = ImportEnough(R"(cluster_controlnode_locations = ["fsn1", "fsn1", "hel1"]
                                       cluster_workernode_types = ["a", "a", "a", "a"])");
  EXPECT_EQ(made["pools.control.hosts[1]"], "{location:fsn1,name:control-2}");
  EXPECT_THAT(made.gaps(), ElementsAre("pools.workers.hosts[3].location"));
}

TEST(HcloudK8s, ImportsAClusterOfOneServer) {
  const Outcome made = ImportEnough(R"(cluster_controlnode_types = ["cpx22"]
                                       cluster_workernode_types = []
                                       cluster_controllb_types = []
                                       cluster_workerlb_types = []
                                       cluster_cni = ""
                                       cluster_ingress = "")");
  EXPECT_THAT(made.gaps(), IsEmpty());
  EXPECT_EQ(made["pools"],
            "{control:{count:1,locations:[nbg1],roles:[control-plane,etcd,worker],type:cpx22}}");
  EXPECT_EQ(made["network.plugin"], "none");
  EXPECT_EQ(made["addons"] + made["machines.hetzner.apiLoadBalancers"], "");
}

TEST(HcloudK8s, LeavesAGapForAVersionThatIsTooOld) {
  const Outcome made = OutcomeOf(ImportHcloudK8s, "k8s_version = \"1.21.4\"");
  EXPECT_EQ(made["kubernetes.version"], "(gap)");
  EXPECT_THAT(made.Report("k8s_version"), StartsWith("1 unsupported"));
}

TEST(HcloudK8s, TakesTheLoginOutOfAMirror) {
  const Outcome made = ImportEnough(R"(registry_mirrors {
    "docker.io" = ["https://robot:hunter2@mirror.example.com/v2/hub"]
    "quay.io"   = ["https://robot:hunter2@mirror.example.com/v2/quay", "https://hunter2@other.example.com"]
  })");
  EXPECT_EQ(made["containerd.mirrors[1]"], "{registry:quay.io,url:https://mirror.example.com/v2/quay}");
  EXPECT_EQ(made["containerd.credentials[0]"],
            "{host:mirror.example.com,password:{env:MIRROR_EXAMPLE_COM_PASSWORD},username:robot}");
  EXPECT_THAT(made.gaps(), ElementsAre("containerd.credentials[1].username"));
  EXPECT_THAT(made.Everything(), Not(HasSubstr("hunter2")));
}

TEST(HcloudK8s, KnowsEveryVariableOfTheTool) {
  const std::set<std::string> names = DeclaredVariables("hcloud-k8s-variables.txt");
  if (names.empty()) GTEST_SKIP() << "there is no ../shared/reference/sources";
  EXPECT_GE(names.size(), 30U);
  ExpectKnows(ImportHcloudK8s, names);
}

}  // namespace
}  // namespace slipway::testing
