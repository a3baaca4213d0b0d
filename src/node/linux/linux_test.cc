// Files and facts, against a folder that stands in for a host. What needs systemd or changes the kernel is
// left to the lab.
#include "node/linux/linux.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "base/parallel.h"
#include "crypto/digest.h"
#include "support/http_server.h"
#include "support/testing.h"

namespace slipway::node {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::MessageOf;
using testing::Must;
using testing::Patiently;
using ::testing::SizeIs;

class LinuxTest : public ::testing::Test {
 protected:
  LinuxTest() { Mount({}); }

  void Put(const std::string& path, const std::string& content = "", int mode = 0644) {
    ASSERT_OK(files_->Write(path, content, mode));
  }
  void Mount(const std::vector<std::string>& points) {
    std::string table = "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n";
    for (const std::string& point : points)
      table += fmt::format("21 20 8:1 /x {}{} rw - ext4 /dev/sda1 rw\n", root_, point);
    Put("/proc/self/mountinfo", table);
  }
  model::Facts Facts() { return Must(machine_->ReadFacts()); }

  testing::TempDir folder_;
  std::string root_ = std::filesystem::canonical(folder_.path());
  std::unique_ptr<Files> files_ = LinuxFiles(root_);
  std::unique_ptr<Machine> machine_ = LinuxMachine(root_);
};

TEST_F(LinuxTest, WritesReadsAndTellsVersionsApart) {
  Put("/etc/a/file", "hello", 0640);
  const FileInfo before = Must(files_->Stat("/etc/a/file"));
  EXPECT_EQ(before.mode, 0640);
  EXPECT_EQ(Must(files_->ReadStart("/etc/a/file", 2)), "he");
  EXPECT_EQ(Must(files_->ReadStart("/etc/a/file", 99)), "hello");
  EXPECT_EQ(Must(files_->Sha256("/etc/a/file")), crypto::Sha256("hello"));
  EXPECT_EQ(Must(files_->Stat("/etc/a/file")).version, before.version);

  Put("/etc/a/file", "jello", 0640);
  EXPECT_NE(Must(files_->Stat("/etc/a/file")).version, before.version);
  EXPECT_TRUE(files_->Stat("/etc/a/file/below").Is(ErrorKind::kNotFound));
  EXPECT_TRUE(files_->Read("/etc/b").Is(ErrorKind::kNotFound));
}

TEST_F(LinuxTest, ALinkReplacesWhatWasThereAndIsRemovedWithoutItsTarget) {
  Put("/bin/program");
  Put("/store/folder/file");
  ASSERT_OK(files_->Link("/bin/program", "../store/folder"));
  EXPECT_EQ(Must(files_->Stat("/bin/program")).link_target, "../store/folder");
  ASSERT_OK(files_->Remove("/bin/program"));
  EXPECT_THAT(Must(files_->List("/bin")), IsEmpty());
  EXPECT_OK(files_->Stat("/store/folder/file"));
  EXPECT_OK(files_->Remove("/bin/program"));
}

TEST_F(LinuxTest, RenamesIntoANewFolderAndSetsAFoldersMode) {
  Put("/data/member/wal");
  ASSERT_OK(files_->MakeFolder("/data/member", 0700));
  ASSERT_OK(files_->Rename("/data/member", "/aside/old"));
  EXPECT_EQ(Must(files_->Stat("/aside/old")).mode, 0700);
  EXPECT_TRUE(files_->Rename("/data/member", "/aside/older").Is(ErrorKind::kNotFound));
}

TEST_F(LinuxTest, ClearsAwayTheLeftoversOfDeadWritersOnly) {
  ASSERT_OK(WriteFileAtomically(fmt::format("{}/store/{}killed", root_, kPendingPrefix), "half", 0644));
  const auto upload = Must(files_->BeginUpload("/store/big", 0755));
  ASSERT_OK(upload->Append("under way"));
  EXPECT_THAT(Must(files_->List("/store")), ElementsAre(::testing::Not(HasSubstr("killed"))));

  ASSERT_OK(LinuxFiles(root_)->Write("/store/small", "", 0644));
  ASSERT_OK(upload->Commit());
  EXPECT_THAT(Must(files_->List("/store")), ElementsAre("big", "small"));
  EXPECT_EQ(Must(files_->Read("/store/big")), "under way");
}

TEST_F(LinuxTest, RemoveStopsAtMounts) {
  Put("/kubelet/pods/a volume/data");
  Put("/kubelet/config");
  Put("/kube/file");
  Put("/etcd/member/wal");
  Mount({"/kubelet/pods/a\\040volume", "/etcd"});
  EXPECT_THAT(MessageOf(files_->Remove("/kubelet")),
              HasSubstr("mounted on " + root_ + "/kubelet/pods/a volume"));
  EXPECT_THAT(Must(files_->List("/kubelet")), SizeIs(2));

  ASSERT_OK(files_->Link("/other-way", "kubelet"));
  EXPECT_TRUE(files_->Remove("/other-way/pods").Is(ErrorKind::kRefused));

  ASSERT_OK(files_->Remove("/etcd"));
  EXPECT_THAT(Must(files_->List("/etcd")), IsEmpty());
  ASSERT_OK(files_->Remove("/kube"));
  EXPECT_TRUE(files_->Stat("/kube").Is(ErrorKind::kNotFound));
}

TEST_F(LinuxTest, ALockExcludesOthersOfItsName) {
  auto guard = Must(files_->Lock("state", Patiently()));
  EXPECT_TRUE(LinuxFiles(root_)->Lock("state", Context().WithTimeout(30ms)).Is(ErrorKind::kUnavailable));
  EXPECT_OK(files_->Lock("another/name", Context().WithTimeout(0ms)));
  guard.reset();

  Put("/count", "");
  ForEachParallel(8, 4, [&](size_t) {
    const auto held = Must(files_->Lock("state", Patiently()));
    Put("/count", Must(files_->Read("/count")) + "x");
  });
  EXPECT_EQ(Must(files_->Read("/count")), "xxxxxxxx");
}

TEST_F(LinuxTest, ReadsThePlainFacts) {
  Put("/proc/meminfo", "MemTotal:        2048 kB\nMemFree: 1 kB\n");
  Put("/proc/sys/kernel/random/boot_id", "boot\n");
  Put("/etc/machine-id", "machine\n");
  Put("/proc/net/tcp",
      "  sl  local_address rem_address   st\n   0: 0100007F:094B 00000000:0000 0A\n   1: 0100007F:1000 "
      "0100007F:094B 01\n");
  Put("/proc/net/tcp6",
      "   0: 00000000000000000000000000000000:0016 00000000000000000000000000000000:0000 0A\n");
  Put("/sys/fs/cgroup/cgroup.controllers", "cpu memory pids\n");
  Put("/usr/sbin/nft", "", 0755);
  Put("/usr/bin/conntrack", "", 0644);
  ASSERT_OK(files_->MakeFolder("/run/systemd/system", 0755));

  const model::Facts facts = Facts();
  EXPECT_EQ(facts.memory_bytes, 2 << 20);
  EXPECT_EQ(facts.boot_id, "boot");
  EXPECT_EQ(facts.machine_id, "machine");
  EXPECT_THAT(facts.listening_ports, ElementsAre(22, 2379));
  EXPECT_THAT(facts.cgroup_controllers, ElementsAre("cpu", "memory", "pids"));
  EXPECT_THAT(facts.programs, ElementsAre("nft"));
  EXPECT_TRUE(facts.systemd && facts.cgroup_v2 && facts.one_file_system);
  EXPECT_GT(facts.install_free_bytes, 0);
  EXPECT_TRUE(std::ranges::any_of(facts.addresses, [](const model::LinkAddress& entry) {
    return entry.address.IsLoopback() && entry.link == "lo" && entry.mtu > 0;
  }));
  EXPECT_THAT(facts.swap, IsEmpty());
  EXPECT_THAT(facts.cluster_traces, IsEmpty());
}

TEST_F(LinuxTest, FindsSwapThatIsOnOrWouldComeBackAtBoot) {
  Put("/proc/swaps", "Filename Type Size Used Priority\n/dev/sda2 partition 1 0 -2\n");
  Put("/etc/fstab",
      "/dev/sda1 / ext4 defaults\n#/old none swap sw\n/spare none swap sw,noauto 0 "
      "0\n/swapfile\tnone\tswap\tsw 0 0\n");
  Put("/etc/systemd/system/swap.target.wants/extra.swap");
  Put("/etc/systemd/system/not-enabled.swap");
  Put("/run/systemd/generator.late/swap.target.wants/masked.swap");
  ASSERT_OK(files_->Link("/etc/systemd/system/masked.swap", "/dev/null"));
  EXPECT_THAT(Facts().swap,
              ElementsAre("/dev/sda2 is on", "/swapfile is in /etc/fstab", "the unit extra.swap is enabled"));
}

TEST_F(LinuxTest, FindsZramUnlessItIsTurnedOffOrHoldsAFileSystem) {
  Put("/usr/lib/systemd/zram-generator.conf", "[zram0]\nzram-size = ram\n");
  EXPECT_THAT(Facts().swap, IsEmpty());
  Put("/usr/lib/systemd/system-generators/zram-generator");
  EXPECT_THAT(Facts().swap, ElementsAre("zram is set up by /usr/lib/systemd/zram-generator.conf"));
  Put("/etc/systemd/zram-generator.conf", "");
  EXPECT_THAT(Facts().swap, IsEmpty());
  Put("/etc/systemd/zram-generator.conf", "[zram1]\nmount-point = /var/tmp\n");
  EXPECT_THAT(Facts().swap, IsEmpty());
  Put("/etc/systemd/zram-generator.conf.d/more.conf", "[zram2]\n");
  EXPECT_THAT(Facts().swap, SizeIs(1));
}

TEST_F(LinuxTest, ChoosesAResolverThatPodsCanReach) {
  Put("/etc/resolv.conf",
      "nameserver 127.0.0.53\nnameserver ::1\nnameserver fe80::1%eth0\n# nameserver 192.0.2.1\n");
  EXPECT_EQ(Facts().resolver, "");
  Put("/etc/resolv.conf", "nameserver 127.0.0.1\nnameserver 192.0.2.1\n");
  EXPECT_EQ(Facts().resolver, "/etc/resolv.conf");
  Put("/run/NetworkManager/no-stub-resolv.conf", "nameserver 2001:db8::1\n");
  Put("/run/systemd/resolve/resolv.conf", "# No DNS servers known.\n");
  EXPECT_EQ(Facts().resolver, "/run/NetworkManager/no-stub-resolv.conf");
  Put("/run/systemd/resolve/resolv.conf", "nameserver 192.0.2.1\n");
  EXPECT_EQ(Facts().resolver, "/run/systemd/resolve/resolv.conf");
  Put("/etc/resolv.conf", "nameserver 192.0.2.1\r\n");
  EXPECT_EQ(Facts().resolver, "/etc/resolv.conf");
}

TEST_F(LinuxTest, FindsTheTracesOfOtherClusters) {
  for (const char* path :
       {"/etc/kubernetes/admin.conf", "/etc/kubernetes/kubelet.conf", "/var/lib/rancher/k3s/agent/x",
        "/var/lib/etcd/member/wal", "/etc/cni/net.d/10-calico.conflist", "/etc/cni/net.d/10-slipway.conflist",
        "/etc/cni/net.d/.keep"}) {
    Put(path);
  }
  ASSERT_OK(files_->Link("/run/systemd/units/invocation:containerd.service", "0123"));
  EXPECT_THAT(Facts().cluster_traces,
              ElementsAre("kubeadm (/etc/kubernetes/admin.conf)", "k3s (/var/lib/rancher/k3s/agent)",
                          "etcd data (/var/lib/etcd/member)", "containerd.service is running",
                          "another pod network (/etc/cni/net.d/10-calico.conflist)"));
}

TEST_F(LinuxTest, FlatcarsContainerdIsNoTraceOfACluster) {
  Put("/etc/os-release", "NAME=\"Flatcar Container Linux by Kinvolk\"\nID=flatcar\n");
  for (const std::string unit : {"containerd", "kubelet"})
    ASSERT_OK(files_->Link("/run/systemd/units/invocation:" + unit + ".service", "0123"));
  EXPECT_THAT(Facts().cluster_traces, ElementsAre("kubelet.service is running"));
}

TEST_F(LinuxTest, FindsUnitsThatWouldClashWithOurs) {
  Put("/usr/lib/systemd/system/kubelet.service");
  Put("/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf");
  Put("/etc/systemd/system/etcd.service");
  EXPECT_THAT(Facts().cluster_traces,
              ElementsAre("the unit /etc/systemd/system/etcd.service",
                          "the drop-in /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf"));
}

TEST_F(LinuxTest, FindsAFirewallOnlyIfItIsOn) {
  Put("/etc/ufw/ufw.conf", "# ENABLED=yes\nENABLED=no\n");
  EXPECT_EQ(Facts().firewall, "");
  Put("/etc/ufw/ufw.conf", "ENABLED=yes\n");
  EXPECT_EQ(Facts().firewall, "ufw");
  ASSERT_OK(files_->Link("/run/systemd/units/invocation:firewalld.service", "0123"));
  EXPECT_EQ(Facts().firewall, "firewalld");
}

TEST_F(LinuxTest, NamesSysctlsAsSysctlDoes) {
  Put("/proc/sys/net/ipv4/conf/eth0.7/range", "1024\t2048\n");
  EXPECT_EQ(Must(machine_->ReadSysctl("net.ipv4.conf.eth0/7.range")), "1024 2048");
  EXPECT_EQ(Must(machine_->ReadSysctl("net/ipv4/conf/eth0.7/range")), "1024 2048");
  EXPECT_TRUE(machine_->ReadSysctl("net.nothing").Is(ErrorKind::kNotFound));
}

TEST_F(LinuxTest, KeepsAConnectionForTheSameCredentialsOnly) {
  const testing::TestCa ca;
  net::TlsOptions tls = ca.Server();
  tls.ca_pem = ca.pem();
  const testing::HttpServer server(
      [](const net::HttpRequest& request) {
        return testing::Reply{.status = 201, .body = request.Header("Content-Type") + " " + request.body};
      },
      tls);
  const auto new_credentials = [&] {
    const net::TlsOptions identity = ca.Identity({.common_name = "agent", .client = true});
    return Credentials{ca.pem(), identity.certificate_pem, identity.key_pem};
  };
  const model::Http request{.endpoint = {.address = server.where()},
                            .method = "POST",
                            .target = "/",
                            .content_type = "text/plain",
                            .body = "hi"};
  const Credentials credentials = new_credentials();
  EXPECT_EQ(Must(machine_->Send(request, credentials, Patiently())).body, "text/plain hi");
  EXPECT_EQ(Must(machine_->Send(request, credentials, Patiently())).status, 201);
  EXPECT_EQ(server.accepted(), 1);
  EXPECT_OK(machine_->Send(request, new_credentials(), Patiently()));
  EXPECT_EQ(server.accepted(), 2);
}

}  // namespace
}  // namespace slipway::node
