#include "support/terraform.h"

namespace slipway::testing {
namespace {

using imports::ImportTfKubeIgnition;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

constexpr const char* kFixture = "src/import/testdata/tf-kube-ignition/cluster.tf";

TEST(TfKubeIgnition, ImportsAModuleBlock) {
  const Outcome made(ImportTfKubeIgnition(kFixture));
  EXPECT_THAT(made.gaps(), ElementsAre("pools.control.hosts[0].address", "pools.control.hosts[1].address",
                                       "pools.workers.maxCount"));
  EXPECT_EQ(made["name"], "harbour");
  EXPECT_EQ(made["machines"], "{boot:{cloud:aws},provider:boot,ssh:{user:core}}");
  EXPECT_EQ(made["kubernetes"], "{cloudProvider:external,featureGates:{ImageVolume:true},version:1.34.3}");
  EXPECT_EQ(made["pools.ca.hosts"], "[{address:192.0.2.5,name:ca-1}]");
  EXPECT_EQ(made["pools.etcd.hosts[2]"],
            "{address:192.0.2.8,disks:[{device:/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_vol0a3,"
            "folder:/var/lib/etcd}],name:etcd-3}");
  EXPECT_EQ(made["pools.workers.labels"], "{example.com/tier:general,role:worker}");
  EXPECT_EQ(made["pools.workers.kubelet.systemReserved.memory"], "1Gi");
  EXPECT_EQ(made["pools.workers.os.flatcar.locksmithd"], "enabled");
  EXPECT_EQ(made["os.flatcar.updateEngine"], "disabled");
  EXPECT_EQ(made["apiServer.endpoint"], "elb.master.harbour.example.com");
  EXPECT_EQ(made["apiServer.admission.enable"], "[AlwaysPullImages]");
  EXPECT_EQ(made["apiServer.oidc"],
            "[{audiences:kubernetes,issuer:https://login.example.com,usernameClaim:email}]");
  EXPECT_EQ(made["pki"], "{ca:{commonName:Harbour CA},renewal:{interval:6h}}");
  EXPECT_EQ(made["kubelet.clusterDns"], "[169.254.20.10,10.3.0.10]");
  EXPECT_EQ(made["containerd.credentials"],
            "[{host:docker.io,password:{env:DOCKERHUB_PASSWORD},username:robot}]");
  EXPECT_EQ(made.Report("cfssl_data_volumeid"),
            "33 unsupported: it cannot be evaluated: an output of module.machines");
  EXPECT_THAT(made.Report("worker_additional_files[0]"), StartsWith("50 unsupported"));
  EXPECT_EQ(OutcomeOf(ImportTfKubeIgnition, AsWindowsSavesIt(Must(ReadFile(kFixture))), "main.tf").file(),
            made.file());
}

TEST(TfKubeIgnition, WritesOutTheDefaultsThatCannotChange) {
  const Outcome made = OutcomeOf(ImportTfKubeIgnition, "cluster_dns = \"10.3.0.53\"");
  EXPECT_EQ(
      made["network"],
      "{dnsAddress:10.3.0.53,dnsDomain:cluster.local,nodePrefix:24,pods:10.2.0.0/16,services:10.3.0.0/16}");
  EXPECT_EQ(made["apiServer"], "{etcdPrefix:/registry,port:443}");
  EXPECT_EQ(made["kubelet"], "");
  for (const char* key : {"name", "kubernetes.version", "pools.etcd.hosts", "pools.ca.hosts[0].address",
                          "pools.control.hosts[2].address"})
    EXPECT_EQ(made[key], "(gap)") << key;
}

TEST(TfKubeIgnition, ConvertsUnitsAndFormats) {
  const Outcome made = OutcomeOf(ImportTfKubeIgnition, R"(
    cloud_provider                 = "gce"
    etcd_addresses                 = [["192.0.2.6"], "192.0.2.7", "192.0.2.8"]
    etcd_data_volumeids            = ["etcd", "etcd", "etcd"]
    etcd_image_tag                 = "v3.5.16"
    node_exporter_image_tag        = "v1.8.0"
    cfssl_ca_expiry_hours          = "17520"
    cfssl_node_expiry_hours        = 72
    cfssl_node_renew_timer         = "Mon *-*-* 05:45:00"
    apiserver_runtime_config       = ["networking.k8s.io/v1beta1=true"]
    eviction_threshold_memory_hard = 1073741824
    omit_locksmithd_service        = true
    force_boot_reprovisioning      = true
    enable_container_linux_locksmithd_etcd = true
    admission_plugins              = "PodSecurityPolicy, AlwaysPullImages"
    kubernetes_version             = "v1.34.3"
    feature_gates {
      "ExpandPersistentVolumes" = "true"
      "ImageVolume"             = "false"
    })");
  EXPECT_EQ(made["etcd"], "{dataDisk:/dev/disk/by-id/google-etcd,version:3.5.16}");
  EXPECT_EQ(made["pools.etcd.hosts[0].address"], "192.0.2.6");
  EXPECT_EQ(made["pools.etcd.os"], "{nodeExporter:{enabled:true}}");
  EXPECT_EQ(made["os"], "{family:flatcar,flatcar:{locksmithd:omitted},nodeExporter:{version:1.8.0}}");
  EXPECT_EQ(made["pools.control.os.flatcar.reprovision"], "true");
  EXPECT_EQ(made["pki"], "{ca:{lifetime:17520h},leafLifetime:72h}");
  EXPECT_EQ(made["apiServer.runtimeConfig"], "{networking.k8s.io/v1beta1:true}");
  EXPECT_EQ(made["pools.workers.kubelet.evictionHard"], "{memory.available:1073741824}");
  EXPECT_EQ(made["apiServer.admission.enable"], "[AlwaysPullImages]");
  EXPECT_EQ(made["kubernetes.featureGates"], "{ImageVolume:false}");
  EXPECT_THAT(made.Report("admission_plugins"), HasSubstr("PodSecurityPolicy"));
  EXPECT_THAT(made.Report("feature_gates.ExpandPersistentVolumes"), StartsWith("18 obsolete"));
  EXPECT_THAT(made.Report("cfssl_node_renew_timer"), StartsWith("9 unsupported"));
}

TEST(TfKubeIgnition, PrintsNoSecret) {
  const Outcome made = OutcomeOf(ImportTfKubeIgnition, R"(
    cloud_provider     = "aws"
    dockerhub_username = "robot"
    dockerhub_password = "hunter2"
    kube_controller_cloud_config = <<-EOF
      [Global]
      role = hunter2
    EOF
    worker_additional_files = ["{\"path\": \"/etc/site\", \"mode\": 384, \"contents\": {\"source\": \"data:,hunter2\"}}"]
    worker_additional_systemd_units = [
      "{\"name\": \"a.service\", \"contents\": \"[Service]\\nExecStart=/bin/true\\n\"}",
      "{\"name\": \"b.service\", \"contents\": \"[Service]\\nExecStart=/bin/login --password hunter2\\n\"}",
    ]
    api_key = "hunter2")");
  EXPECT_THAT(made.Everything(), Not(HasSubstr("hunter2")));
  EXPECT_EQ(made["addons.awsCcm.cloudConfig"], "{env:CLOUD_CONFIG}");
  EXPECT_EQ(made["pools.workers.files"], "[{content:{env:WORKERS_ETC_SITE},mode:0600,path:/etc/site}]");
  EXPECT_EQ(made["pools.workers.units"], R"([{content:[Service]\nExecStart=/bin/true\n,name:a.service}])");
  EXPECT_THAT(made.Report("worker_additional_systemd_units[1]"), HasSubstr("may hold a secret"));
}

TEST(TfKubeIgnition, MakesNoHostsForACountPastTheLimit) {
  const Outcome made = OutcomeOf(ImportTfKubeIgnition, "master_instance_count = 4000000000");
  EXPECT_EQ(made["pools.control.hosts"], "(gap)");
  EXPECT_EQ(made.Report("master_instance_count"), "1 unsupported: it is not from 1 to 100");
}

TEST(TfKubeIgnition, TakesNoPluginsFromAListPastTheLimit) {
  const Outcome made = OutcomeOf(ImportTfKubeIgnition,
                                 fmt::format("admission_plugins = \"{}\"",
                                             Join(std::vector<std::string>(201, "AlwaysPullImages"), ",")));
  EXPECT_EQ(made.Report("admission_plugins"), "1 unsupported: it has more than 200 plugins");
}

TEST(TfKubeIgnition, KnowsEveryVariableOfTheTool) {
  const std::set<std::string> names = DeclaredVariables("tf-kube-ignition-variables.txt");
  if (names.empty()) GTEST_SKIP() << "there is no ../shared/reference/sources";
  EXPECT_GE(names.size(), 50U);
  ExpectKnows(ImportTfKubeIgnition, names);
}

}  // namespace
}  // namespace slipway::testing
