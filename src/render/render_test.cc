#include "render/render.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "base/text.h"
#include "doc/codec.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "render/unit.h"
#include "render/versions.h"
#include "spec/load.h"
#include "support/testing.h"

namespace slipway::render {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using testing::Must;
using ::testing::Not;

constexpr std::string_view kOneHost = R"(
apiVersion: slipway/v1
name: one
kubernetes: {version: 1.34.3}
machines: {provider: ssh}
pools:
  all: {roles: [control-plane, etcd, worker], hosts: [{name: a, address: 192.0.2.1}]}
)";
constexpr const char* kApiUnit = "hosts/a/etc/systemd/system/kube-apiserver.service";

spec::Spec Load(const std::string& text) {
  const spec::LoadResult loaded = spec::LoadText(text);
  if (!loaded.spec) throw std::runtime_error(loaded.diagnostics.Format());
  return *loaded.spec;
}

model::Desired Desire(const std::string& text, const model::Observed& observed = {}) {
  const spec::Spec spec = Load(text);
  return Render(spec, Must(Resolve(spec, observed, ChooseVersions(spec, std::nullopt, {}))));
}

std::map<std::string, std::string> FilesWith(std::string_view more) {
  return RenderedFiles(Desire(std::string(kOneHost) + std::string(more)));
}

TEST(Unit, KeepsEveryArgumentAsItsText) {
  EXPECT_EQ(QuoteForSystemd("--a=b,c"), "--a=b,c");
  EXPECT_EQ(QuoteForSystemd("--a=%n$HOME"), "--a=%%n$$HOME");
  EXPECT_EQ(QuoteForSystemd(R"(a "b" 'c' \)"), R"("a \"b\" 'c' \\")");
  EXPECT_EQ(QuoteForSystemd("a\nExecStart=b"), R"("a\x0aExecStart=b")");
  EXPECT_EQ(QuoteForSystemd("é"), R"("\xc3\xa9")");
  EXPECT_EQ(QuoteForSystemd(";"), R"(";")");
  EXPECT_EQ(QuoteForSystemd(""), R"("")");
}

TEST(Render, GivesFilesThatParseAndOnlyPlaceholdersForSecrets) {
  const auto files = RenderedFiles(Desire(Must(ReadFile("examples/ssh.yaml"))));
  for (const auto& [path, content] : files) {
    SCOPED_TRACE(path);
    if (path.ends_with(".yaml") || path.ends_with("kubeconfig")) {
      EXPECT_OK(doc::ParseYaml(content));
    } else if (path.ends_with(".json")) {
      EXPECT_OK(doc::ParseJson(content));
    }
  }
  EXPECT_EQ(files.at("hosts/cp-1/etc/slipway/kube-controller-manager/signer.key"), "<ca/kubernetes/key>");
  EXPECT_THAT(files.at("hosts/cp-2/etc/systemd/system/etcd.service"),
              HasSubstr("--quota-backend-bytes=4294967296"));
  EXPECT_FALSE(files.contains("hosts/worker-1/etc/systemd/system/etcd.service"));
}

TEST(Render, GivesEachOfManyHostsItsOwnFiles) {
  constexpr int kWorkers = 501;
  std::string text = std::string(kOneHost) + "  many:\n    roles: [worker]\n    hosts:\n";
  for (int i = 0; i < kWorkers; ++i)
    text += fmt::format("      - {{name: w{}, address: 198.18.{}.{}}}\n", i, i / 200, i % 200 + 1);
  const auto files = RenderedFiles(Desire(text + "network: {pods: 10.128.0.0/10}\n"));
  for (int i = 0; i < kWorkers; ++i) {
    const std::string path = fmt::format("hosts/w{}/etc/slipway/kube-proxy/config.yaml", i);
    EXPECT_EQ(Must(doc::ParseYaml(files.at(path)))["hostnameOverride"].text(), fmt::format("w{}", i));
  }
}

TEST(Render, GivesAHostTheSameAmongOthersAsAlone) {
  const std::map<std::string, std::string> workers{
      {"b", "{name: b, address: 192.0.2.2}"},
      {"c", "{name: c, address: 192.0.2.3}"},
      {"d",
       "{name: d, address: 192.0.2.4, disks: [{device: /dev/sdb, folder: /var/lib/slipway-containerd}]}"},
      {"e", "{name: e, address: 192.0.2.5}"},
      {"f", "{name: f, address: 192.0.2.6}"},
      {"g", "{name: g, address: 192.0.2.7}"}};
  const auto file = [](const std::string& hosts) {
    return Load(std::string(kOneHost) + "  workers: {roles: [worker], hosts: [" + hosts + R"(]}
pki: {metricsPort: 9400}
kubelet: {extraArgs: {lock-file: /etc/named}}
os: {files: [{path: /etc/named, content: one}, {path: /etc/other, content: two}]}
)");
  };
  std::string hosts;
  for (const auto& entry : workers) hosts += entry.second + ",";
  const spec::Spec all = file(hosts);
  Layout layout = Must(Resolve(all, {}, ChooseVersions(all, std::nullopt, {})));
  layout.hosts.at("f").arch = "arm64";
  const model::Desired together = Render(all, layout);
  for (const auto& [name, listed] : workers) {
    EXPECT_EQ(doc::ToPrettyJson(doc::Encode(together.hosts.at(name).components)),
              doc::ToPrettyJson(doc::Encode(Render(file(listed), layout).hosts.at(name).components)))
        << name;
  }
}

TEST(Render, GivesWorkersNoSecret) {
  const model::Desired desired = Desire(Must(ReadFile("examples/ssh.yaml")));
  EXPECT_THAT(
      desired.hosts.at("worker-1").Values(),
      ::testing::ElementsAre("ca/kubernetes/certificate", "ca/kubernetes/trust", "service-account/series"));
}

TEST(Render, PutsIpv6InBracketsOnlyBesideAPort) {
  const model::Desired desired = Desire(R"(
apiVersion: slipway/v1
name: six
machines: {provider: ssh}
network: {pods: ["fd00:10::/56", 10.244.0.0/16], services: ["fd00:20::/112", 10.96.0.0/16]}
pools:
  all: {roles: [control-plane, etcd, worker], hosts: [{name: a, address: [192.0.2.1, "2001:DB8::1"]}]}
)");
  const auto files = RenderedFiles(desired);
  EXPECT_THAT(files.at(kApiUnit), HasSubstr("--etcd-servers=https://[2001:db8::1]:2379 "));
  EXPECT_THAT(files.at(kApiUnit), HasSubstr("--advertise-address=2001:db8::1 "));
  EXPECT_THAT(files.at("hosts/a/etc/systemd/system/kubelet.service"),
              HasSubstr("--node-ip=2001:db8::1,192.0.2.1\n"));
  EXPECT_THAT(desired.hosts.at("a").Find(model::kApiServer)->leaves.at(0).addresses,
              ::testing::Contains(Must(IpAddress::Parse("fd00:20::1"))));
}

TEST(Render, DerivesTheDnsAddressFromTheServiceRange) {
  const auto files = FilesWith("network: {services: 10.3.0.0/24}");
  EXPECT_THAT(files.at("hosts/a/etc/slipway/kubelet/config.yaml"), HasSubstr("10.3.0.10"));
  EXPECT_THAT(files.at("addons/service-kube-dns.yaml"), HasSubstr("10.3.0.10"));
}

TEST(Render, KeepsTheTokenIssuerApartFromTheEndpoint) {
  EXPECT_EQ(FilesWith("apiServer: {endpoint: api.example.com}").at(kApiUnit), FilesWith("").at(kApiUnit));
}

TEST(Render, KeepsNodeRestrictionUnlessItIsTurnedOffByName) {
  EXPECT_THAT(FilesWith("apiServer: {extraArgs: {enable-admission-plugins: AlwaysPullImages}}").at(kApiUnit),
              HasSubstr("=AlwaysPullImages \\\n  --enable-admission-plugins=NodeRestriction"));
  EXPECT_THAT(FilesWith("apiServer: {extraArgs: {disable-admission-plugins: NodeRestriction}}").at(kApiUnit),
              Not(HasSubstr("--enable-admission-plugins")));
}

TEST(Render, SpellsEtcdsFlagsAsItsVersionDoes) {
  const auto unit = [](std::string_view version) {
    return FilesWith(fmt::format("etcd: {{version: {}, initialCorruptCheck: true, watchProgressInterval: 5s, "
                                 "tracing: {{enabled: true}}}}",
                                 version))
        .at("hosts/a/etc/systemd/system/etcd.service");
  };
  EXPECT_THAT(unit("3.5.16"), AllOf(HasSubstr(" --experimental-initial-corrupt-check=true"),
                                    HasSubstr(" --experimental-watch-progress-notify-interval=5s"),
                                    HasSubstr(" --experimental-distributed-tracing-instance-id=a")));
  EXPECT_THAT(unit("3.7.1"),
              AllOf(HasSubstr(" --feature-gates=InitialCorruptCheck=true"),
                    HasSubstr(" --watch-progress-notify-interval=5s"), Not(HasSubstr("experimental"))));
}

TEST(Render, DropsOurFlagOfEtcdForTheUsersVariable) {
  EXPECT_THAT(FilesWith(R"(etcd: {extraEnv: {ETCD_SNAPSHOT_COUNT: 5000, NOTE: 'a "b" %n $c'}})")
                  .at("hosts/a/etc/systemd/system/etcd.service"),
              AllOf(HasSubstr("\nEnvironment=ETCD_SNAPSHOT_COUNT=5000\n"), Not(HasSubstr("--snapshot-count")),
                    HasSubstr(R"(Environment="NOTE=a \"b\" %%n $c")")));
}

// Whatever Slipway itself passes must be in the tables too, or a default would crash a version that was never
// run.
TEST(Render, PassesOnlyFlagsThatEachVersionHas) {
  doc::Value file = Must(doc::ParseYaml(kOneHost));
  for (const spec::Declaration* setting : spec::AllSettings()) {
    const bool feature =
        setting == &spec::kEtcdTracingEnabled || setting == &spec::kEtcdInitialCorruptCheck ||
        setting == &spec::kApiServerAuditWebhookUrl || setting == &spec::kKubernetesCloudProvider;
    if (setting->feeds.flag.empty() && !feature) continue;
    doc::Value* member = &file;
    for (const std::string& part : Split(setting->path, '.')) member = &member->Member(part);
    *member = Must(doc::ParseYaml(setting->example));
  }
  for (int minor = 32; minor <= 37; ++minor) {
    const Version kubernetes{1, minor, 0};
    const Version etcd{3, 5 + minor % 3, 16};
    file.Member("kubernetes").Set("version", kubernetes.ToString());
    file.Member("etcd").Set("version", etcd.ToString());
    size_t checked = 0;
    for (const auto& [path, text] : RenderedFiles(Desire(doc::ToYaml(file)))) {
      if (!path.ends_with(".service")) continue;
      const std::string component = path.substr(path.rfind('/') + 1, path.rfind('.') - path.rfind('/') - 1);
      for (const std::string& word : Words(text)) {
        if (!word.starts_with("--")) continue;
        const auto problem =
            spec::CheckKnownName(spec::NameKind::kFlag, component, component == "etcd" ? etcd : kubernetes,
                                 word.substr(2, word.find('=') - 2));
        EXPECT_EQ(problem ? problem->message : "", "");
        ++checked;
      }
    }
    EXPECT_GT(checked, 120);
  }
}

TEST(Render, HasEachApiServerDialAMajorityOfEtcdWithItsOwnMember) {
  const auto files = RenderedFiles(
      Desire("{apiVersion: slipway/v1, name: five, pools: {c: {roles: [control-plane, etcd], count: 5}}}"));
  const auto dials = [](int last) {
    return HasSubstr(fmt::format(
        "--etcd-servers=https://192.168.77.2:2379,https://192.168.77.3:2379,https://192.168.77.{}:2379 ",
        last));
  };
  EXPECT_THAT(files.at("hosts/c-1/etc/systemd/system/kube-apiserver.service"), dials(4));
  EXPECT_THAT(files.at("hosts/c-5/etc/systemd/system/kube-apiserver.service"), dials(6));
}

TEST(Render, PinsEachCorsOriginAtBothEnds) {
  EXPECT_THAT(
      FilesWith("apiServer: {corsOrigins: ['*.Example.com:443', 'http://localhost:3000/']}").at(kApiUnit),
      HasSubstr(R"(=^https://[a-z0-9-]+\\.example\\.com$$,^http://localhost:3000$$")"));
}

TEST(Render, KeepsTheOtherHardEvictionSignals) {
  const doc::Value config = Must(doc::ParseYaml(FilesWith("kubelet: {evictionHard: {memory.available: 1Gi}}")
                                                    .at("hosts/a/etc/slipway/kubelet/config.yaml")));
  EXPECT_EQ(config["evictionHard"]["memory.available"].text(), "1Gi");
  EXPECT_EQ(config["evictionHard"]["nodefs.available"].text(), "10%");
}

TEST(Render, DescribesAPodWithTheSameFlagsAsItsUnit) {
  const auto files = FilesWith(
      "apiServer: {runAs: pod, extraArgs: {event-ttl: $(HOME)}}\nartifacts: {imagePattern: "
      "'r.example/{path}:{tag}'}");
  const doc::Value pod = Must(doc::ParseYaml(files.at("hosts/a/etc/slipway/kube-apiserver/pod.yaml")));
  const doc::Value& container = pod["spec"]["containers"].list().at(0);
  EXPECT_EQ(container["image"].text(), "r.example/kube-apiserver:v1.34.3");
  EXPECT_THAT(container["command"].texts(),
              ::testing::IsSupersetOf({"kube-apiserver", "--secure-port=6443", "--event-ttl=$$(HOME)"}));
  EXPECT_THAT(files.at("addons/deployment-coredns.yaml"), HasSubstr("r.example/coredns/coredns:v"));
}

TEST(Render, GivesAUsersFileToTheComponentThatNamesIt) {
  const model::Desired desired = Desire(std::string(kOneHost) + R"(
apiServer: {extraArgs: {egress-selector-config-file: /etc/egress.yaml}}
os:
  files:
    - {path: /etc/egress.yaml, content: a}
    - {path: /etc/egress, content: b}
    - {path: /etc/systemd/system/kubelet.service.d/nice.conf, content: c}
)");
  std::vector<std::string> owners;
  for (const model::Component& component : desired.hosts.at("a").components) {
    for (const model::File& file : component.files) {
      if (file.foreign)
        owners.push_back(fmt::format("{} {} {}", component.name, file.Display(), file.restarts));
    }
  }
  EXPECT_THAT(owners, ::testing::ElementsAre("base b false", "kube-apiserver a true", "kubelet c true"));
}

TEST(Render, LeavesElectionTimingsToAUserWhoSetsOne) {
  const std::string unit = "hosts/a/etc/systemd/system/kube-controller-manager.service";
  EXPECT_THAT(FilesWith("").at(unit), HasSubstr("--leader-elect-renew-deadline=35s"));
  EXPECT_THAT(FilesWith("controllerManager: {extraArgs: {leader-elect-lease-duration: 20s}}").at(unit),
              Not(HasSubstr("--leader-elect-renew-deadline")));
}

TEST(Resolve, KeepsWhatAHostWasGivenWhenAnEarlierNameIsAdded) {
  const std::string file = Must(ReadFile("examples/local.yaml"));
  const model::Desired before = Desire(file);
  model::Observed observed{.record = model::Record()};
  for (const auto& [name, host] : before.hosts) observed.record->hosts[name].host = host.host;
  const model::Desired after = Desire(file + "  aaa: {roles: [worker], count: 1}\n", observed);
  for (const auto& [name, host] : before.hosts) EXPECT_EQ(after.hosts.at(name).host, host.host) << name;
  EXPECT_EQ(after.hosts.at("aaa-1").host.addresses.at(0).ToString(), "192.168.77.7");
  EXPECT_EQ(after.hosts.at("aaa-1").host.pod_ranges.at(0).ToString(), "10.244.5.0/24");
}

TEST(Versions, ComeFromTheFileThenTheClusterThenTheIndexThenTheTable) {
  const std::vector<model::Artifact> index{
      {"kubernetes", "1.34.9"}, {"etcd", "3.5.9"}, {"etcd", "3.5.16"}, {"runc", "1.4.1"}};
  const model::Catalog running{.versions = {{"runc", "1.1.15"}}};
  const auto versions = ChooseVersions(Load(std::string(kOneHost)), running, index).versions;
  EXPECT_EQ(versions.at("kubernetes"), "1.34.3");
  EXPECT_EQ(versions.at("runc"), "1.1.15");
  EXPECT_EQ(versions.at("etcd"), "3.5.16");
  EXPECT_EQ(versions.at("containerd"), "2.2.7");
}

TEST(Render, ChoosesEachProgramByItsHostsArchitecture) {
  model::Observed observed;
  observed.hosts["a"].report.facts.arch = "arm64";
  const model::Desired desired = Desire(std::string(kOneHost), observed);
  for (const model::Component& component : desired.hosts.at("a").components) {
    for (const model::Artifact& artifact : component.Artifacts())
      EXPECT_EQ(artifact.arch, "arm64") << artifact.name;
  }
}

}  // namespace
}  // namespace slipway::render
