// The agent on a folder that stands in for a host, with scripts for its programs and a systemd in memory.
#include "node/agent.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "node/host_store.h"
#include "node/linux/linux.h"
#include "support/http_server.h"
#include "support/testing.h"

namespace slipway::node {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::MessageOf;
using testing::Must;
using ::testing::Not;

class FastClock final : public Clock {
 public:
  Duration Monotonic() const override { return now_; }
  Duration Wall() const override { return now_; }
  void Sleep(Duration duration) override { now_ += duration; }

 private:
  Duration now_ = 1h;
};

struct FakeSystemd final : Services {
  Result<std::string> Invocation(const std::string& unit, const Context& /*context*/) override {
    return running.contains(unit) ? "1" : "";
  }
  Status Reload(const Context& /*context*/) override { return Note("reload"); }
  Status Restart(const std::string& unit, const Context& /*context*/) override {
    TRY(Note("restart " + unit));
    running.insert(unit);
    return {};
  }
  Status Kill(const std::string& unit, const Context& /*context*/) override { return Note("kill " + unit); }
  Status Reboot(const Context& /*context*/) override { return Note("reboot"); }
  Status RunOnce(const std::string& unit, const Context& /*context*/) override { return Note("run " + unit); }
  std::vector<std::string> Programs(const std::string& unit) override { return real->Programs(unit); }
  Status Stop(const std::vector<std::string>& units, const Context& /*context*/) override {
    for (const std::string& unit : units) {
      TRY(Note("stop " + unit));
      running.erase(unit);
    }
    return {};
  }
  Result<model::ReadLogs::Reply> Logs(const model::ReadLogs& /*request*/,
                                      const Context& /*context*/) override {
    return model::ReadLogs::Reply();
  }
  Status Note(const std::string& call) {
    calls.push_back(call);
    if (call != fails_once) return {};
    fails_once.clear();
    return Refused("it failed");
  }

  std::unique_ptr<Services> real;
  std::set<std::string> running;
  std::vector<std::string> calls;
  std::string fails_once;
};

model::File UsersFile(const std::string& path, const std::string& text) {
  return {.path = path, .content = {{.text = text}}, .foreign = true};
}

model::Component Service(const std::string& name) {
  return {.name = name,
          .files = {{.path = model::In(model::kUnitFolder, model::UnitOf(name)),
                     .content = {{.text = "ours"}},
                     .foreign = model::IsUsersUnit(name)}},
          .service = model::Service{.health = {.kind = model::ProbeKind::kRunning}}};
}

class AgentTest : public ::testing::Test {
 protected:
  AgentTest() {
    systemd_.real = SystemdServices(root_);
    Put("/proc/self/mountinfo", "");
    Put("/proc/meminfo", "MemTotal: 2048 kB\n");
    Enrol("");
  }

  template <class Request>
  Result<doc::Value> Ask(const Request& request) {
    return agent_.Handle(Request::kMethod, doc::Encode(request), "", Context(clock_).WithTimeout(10min));
  }
  void Enrol(const std::string& etcd_folder) {
    Must(Ask(model::Enrol{{.host = "a",
                           .address = Must(IpAddress::Parse("127.0.0.1")),
                           .stamp = stamp_,
                           .etcd_folder = etcd_folder}}));
  }
  Result<doc::Value> Converge(const model::Component& component, const model::Values& given = {}) {
    return Ask(model::Converge{.stamp = stamp_, .component = component, .may_restart = true, .given = given});
  }
  Result<doc::Value> Uninstall(const std::string& name) { return Ask(model::Uninstall{stamp_, name}); }
  Result<doc::Value> Reset() { return Ask(model::Reset{.cluster_id = "id"}); }
  doc::Value Report(const std::string& name) { return Must(Ask(model::Inspect()))["components"][name]; }
  std::string Drift(const std::string& name) { return doc::ToJson(Report(name)["drift"]); }
  std::vector<std::string> Calls() { return std::exchange(systemd_.calls, {}); }

  void Put(const std::string& path, const std::string& content, int mode = 0644) {
    ASSERT_OK(files_->Write(path, content, mode));
  }
  std::string Text(const std::string& path) { return files_->Read(path).ValueOr("(absent)"); }
  std::vector<std::string> List(const std::string& path) { return Must(ListOrNothing(*files_, path)); }
  // It runs in the root, and adds its arguments to /calls.
  void Program(const std::string& name, const std::string& script) {
    Put("/usr/bin/" + name,
        fmt::format("#!/bin/sh\ncd {}\necho {} \"$@\" >> calls\n{}\n", ShellQuote(root_), name, script),
        0755);
  }
  model::Component BlankDisk() {
    Put("/dev/data", std::string(size_t{3} << 20, '\0'));
    Program("blkid", "cat signature 2>/dev/null || exit 2");
    Program("mkfs.ext4", "echo TYPE=ext4 > signature");
    model::Component disk = Service("slipway-disk-data");
    disk.disk = {"/dev/data", "ext4", "/data"};
    return disk;
  }

  testing::TempDir folder_;
  std::string root_ = std::filesystem::canonical(folder_.path());
  std::unique_ptr<Files> files_ = LinuxFiles(root_);
  std::unique_ptr<Machine> machine_ = LinuxMachine(root_);
  FakeSystemd systemd_;
  FastClock clock_;
  Agent agent_{{*files_, systemd_, *machine_}};
  model::Stamp stamp_{.cluster_id = "id", .generation = 2, .phase = model::Phase::kFounded};
};

TEST_F(AgentTest, ARollbackRestoresTheOldSecret) {
  const auto with = [](const std::string& secret) {
    model::Component component = Service("app");
    component.files.push_back({.path = "/etc/slipway/secret", .content = {{.reference = "given/key"}}});
    component.given["given/key"] = crypto::Sha256(secret);
    return component;
  };
  const std::string first = crypto::Sha256("first");
  const std::string second = crypto::Sha256("second");
  EXPECT_THAT(MessageOf(Converge(with("first"))), HasSubstr("was not sent"));
  EXPECT_THAT(MessageOf(Converge(with("first"), {{first, "other"}})), HasSubstr("expected digest"));
  ASSERT_OK(Converge(with("first"), {{first, "first"}}));
  EXPECT_EQ(Drift("app"), "[]");
  EXPECT_THAT(doc::ToJson(Report("app")), Not(HasSubstr("first")));

  systemd_.fails_once = "restart app.service";
  EXPECT_THAT(MessageOf(Converge(with("second"), {{second, "second"}})), HasSubstr("was put back"));
  EXPECT_EQ(Text("/etc/slipway/secret"), "first");
  EXPECT_THAT(List("/var/lib/slipway/given"), ElementsAre(first));
  ASSERT_OK(Converge(with("second"), {{second, "second"}}));
  EXPECT_THAT(List("/var/lib/slipway/given"), ElementsAre(second));
  ASSERT_OK(Uninstall("app"));
  EXPECT_THAT(List("/var/lib/slipway/given"), IsEmpty());
}

TEST_F(AgentTest, PutsOriginalsBack) {
  Put("/etc/file", "\xff theirs", 0640);
  ASSERT_OK(files_->Link("/etc/link", "elsewhere"));
  Put("/proc/sys/net/range", "1\t2\n");
  model::Component base{
      .name = "base",
      .files = {UsersFile("/etc/file", "1"), UsersFile("/etc/link", "1"), UsersFile("/etc/new", "1")},
      .sysctls = {{"net.range", "3\t4"}}};
  ASSERT_OK(Converge(base));
  base.files[0].content = {{.text = "2"}};
  ASSERT_OK(Converge(base));
  EXPECT_EQ(Drift("base"), "[]");
  ASSERT_OK(Converge({.name = "base"}));
  EXPECT_EQ(Text("/etc/file"), "\xff theirs");
  EXPECT_EQ(Must(files_->Stat("/etc/file")).mode, 0640);
  EXPECT_EQ(Must(files_->Stat("/etc/link")).link_target, "elsewhere");
  EXPECT_EQ(Text("/etc/new"), "(absent)");
  EXPECT_EQ(Text("/proc/sys/net/range"), "1 2\n");

  EXPECT_THAT(MessageOf(Converge({.name = "base", .files = {UsersFile("/proc", "")}})),
              HasSubstr("is a folder"));
  EXPECT_THAT(List("/proc"), Not(IsEmpty()));
}

TEST_F(AgentTest, AFileMovesBetweenComponentsWithItsOriginal) {
  Put("/etc/file", "theirs");
  ASSERT_OK(Converge({.name = "one", .files = {UsersFile("/etc/file", "ours")}}));
  ASSERT_OK(Converge({.name = "two", .files = {UsersFile("/etc/file", "ours")}}));
  ASSERT_OK(Uninstall("one"));
  EXPECT_EQ(Text("/etc/file"), "ours");
  ASSERT_OK(Reset());
  EXPECT_EQ(Text("/etc/file"), "theirs");
}

TEST_F(AgentTest, AReloadThatFailedIsStillOwed) {
  const model::Component base{.name = "base",
                              .files = {UsersFile("/etc/systemd/system/x.service.d/a.conf", "")}};
  systemd_.fails_once = "reload";
  EXPECT_FALSE(Converge(base).ok());
  ASSERT_OK(Converge(base));
  ASSERT_OK(Converge(base));
  EXPECT_THAT(Calls(), ElementsAre("reload", "reload"));
}

TEST_F(AgentTest, TakesOverAUnitAndGivesItBack) {
  Put("/etc/systemd/system/job.timer", "theirs");
  systemd_.running.insert("job.timer");
  model::Component timer = Service("job.timer");
  timer.service->wanted_by = {"timers.target"};
  ASSERT_OK(Ask(model::Converge{.stamp = stamp_, .component = timer}));
  EXPECT_THAT(Calls(), ElementsAre("reload", "restart job.timer"));
  EXPECT_THAT(List("/etc/systemd/system/timers.target.wants"), ElementsAre("job.timer"));

  EXPECT_FALSE(Ask(model::Stop{{.cluster_id = "id", .generation = 1}, {"job.timer"}}).ok());
  ASSERT_OK(Ask(model::Stop{stamp_, {"job.timer", "unknown"}}));
  EXPECT_THAT(Calls(), ElementsAre("stop job.timer"));
  EXPECT_OK(Ask(model::CheckHealth()));
  EXPECT_FALSE(Ask(model::CheckHealth{{"job.timer"}}).ok());

  ASSERT_OK(Uninstall("job.timer"));
  ASSERT_OK(Uninstall("job.timer"));
  EXPECT_THAT(Calls(), ElementsAre("reload", "restart job.timer"));
  EXPECT_EQ(Text("/etc/systemd/system/job.timer"), "theirs");
  EXPECT_THAT(List("/etc/systemd/system/timers.target.wants"), IsEmpty());
}

TEST_F(AgentTest, ADamagedNoteCostsNoUsersUnit) {
  Put("/etc/systemd/system/a.service", "theirs");
  Put("/var/lib/slipway/components/a.service.json", "{");
  EXPECT_TRUE(Report("a.service")["damaged"].flag());
  ASSERT_OK(Reset());
  EXPECT_EQ(Text("/etc/systemd/system/a.service"), "theirs");
}

TEST_F(AgentTest, AOneshotRunsUntilItHasSucceededOnce) {
  model::Component job = Service("job.service");
  job.service->runs_once = true;
  systemd_.fails_once = "run job.service";
  EXPECT_FALSE(Converge(job).ok());
  EXPECT_FALSE(Report("job.service")["running"].flag());
  ASSERT_OK(Ask(model::Converge{.stamp = stamp_, .component = job, .wait = false}));
  ASSERT_OK(Converge(job));
  ASSERT_OK(Converge(job));
  EXPECT_THAT(Calls(), ElementsAre("reload", "run job.service", "stop job.service", "reload", "reload",
                                   "run job.service"));
  EXPECT_TRUE(Report("job.service")["running"].flag());
}

TEST_F(AgentTest, RemovesOnlyThePackagesThatItInstalled) {
  const model::Component base{.name = "base", .packages = {"old", "virtual", "new"}};
  EXPECT_THAT(MessageOf(Converge(base)), HasSubstr("none of apt-get, dnf and zypper"));
  Put("/var/lib/dpkg/status",
      "Package: old\nStatus: install ok installed\nProvides: x, virtual (= 1)\n\n"
      "Package: new\nStatus: install ok half-installed\n\n");
  Put(std::string(model::kPackageEnvironmentFile), "http_proxy=http://me:secret@127.0.0.1:1\n");
  Program("apt-get", "echo \"no $http_proxy\" >&2; exit 100");
  Program("dpkg", "");
  EXPECT_THAT(MessageOf(Converge(base)), HasSubstr("no http://127.0.0.1:1"));
  EXPECT_THAT(Drift("base"), HasSubstr("the package new is not installed"));

  Put("/calls", "");
  Program("apt-get", R"(printf 'Package: new\nStatus: install ok installed\n\n' >> var/lib/dpkg/status)");
  ASSERT_OK(Converge(base));
  EXPECT_EQ(Drift("base"), "[]");
  ASSERT_OK(Converge({.name = "base"}));
  EXPECT_THAT(Lines(Text("/calls")),
              ElementsAre("apt-get -q update", ::testing::EndsWith("confold install new"), "dpkg -r new"));
}

TEST_F(AgentTest, InstallsWithDnf) {
  Program(
      "rpm",
      R"([ -e done ] && exit; echo "package new is not installed"; echo "no package provides new"; exit 1)");
  Program("dnf", ": > done");
  ASSERT_OK(Converge({.name = "base", .packages = {"old", "new"}}));
  ASSERT_OK(Uninstall("base"));
  EXPECT_THAT(Text("/calls"),
              ::testing::AllOf(HasSubstr("=False install new\n"), ::testing::EndsWith("rpm -e new\n")));
}

TEST_F(AgentTest, RefusesADiskThatHoldsOrWouldHideAnything) {
  const model::Component disk = BlankDisk();
  Put("/data/precious", "");
  EXPECT_THAT(MessageOf(Converge(disk)), HasSubstr("would hide precious"));
  ASSERT_OK(files_->Remove("/data/precious"));
  Put("/proc/self/mountinfo", fmt::format("1 0 8:1 / {}/data rw - ext4 /dev/other rw\n", root_));
  EXPECT_THAT(MessageOf(Converge(disk)), HasSubstr("/dev/other is mounted on /data"));
  Put("/proc/self/mountinfo", "1 0 8:1 / /elsewhere rw - ext4 /dev/data rw\n");
  EXPECT_THAT(MessageOf(Converge(disk)), HasSubstr("is in use"));
  Put("/proc/self/mountinfo", "");
  Put("/dev/data", std::string(size_t{3} << 20, '\0') + "x");
  EXPECT_THAT(MessageOf(Converge(disk)), HasSubstr("unknown kind"));
  Put("/signature", "PTTYPE=gpt\n");
  EXPECT_THAT(MessageOf(Converge(disk)), HasSubstr("gpt partition table"));
  Put("/signature", "TYPE=xfs\n");
  EXPECT_THAT(MessageOf(Converge(disk)), HasSubstr("holds xfs"));
  EXPECT_THAT(List("/etc/systemd/system"), IsEmpty());
  Put("/signature", "TYPE=ext4\n");
  ASSERT_OK(Converge(disk));
  EXPECT_THAT(Text("/calls"), Not(HasSubstr("mkfs")));
}

TEST_F(AgentTest, FinishesItsOwnFormatOnTheSameDeviceOnly) {
  const model::Component disk = BlankDisk();
  Program("mkfs.ext4", "printf half 1<> dev/data; exit 1");
  EXPECT_THAT(MessageOf(Converge(disk)), HasSubstr("cannot format"));
  Program("mkfs.ext4", "echo TYPE=ext4 > signature");
  const std::string half = Text("/dev/data");
  Put("/dev/data", half + "larger");
  EXPECT_THAT(MessageOf(Converge(disk)), HasSubstr("unknown kind"));
  Put("/dev/data", half);
  ASSERT_OK(Converge(disk));
  EXPECT_EQ(Text("/signature"), "TYPE=ext4\n");
  EXPECT_THAT(List("/var/lib/slipway/formatting"), IsEmpty());
  EXPECT_OK(files_->Stat("/data"));
}

TEST_F(AgentTest, KeepsToEtcdsOwnPartOfItsFolder) {
  Enrol("/data");
  Put("/data/member/wal/0.wal", "");
  Put("/data/other", "");
  const model::Converge founding{
      .stamp = stamp_, .component = Service("etcd"), .etcd_first_start = "ETCD_INITIAL_CLUSTER_STATE=new\n"};
  EXPECT_THAT(MessageOf(Ask(founding)), HasSubstr("data of an earlier etcd"));
  ASSERT_OK(Converge(Service("etcd")));
  EXPECT_THAT(MessageOf(Ask(model::Reset{"id", "b"})), HasSubstr("enrolled as a"));
  ASSERT_OK(Ask(model::Reset{"id", "a", true}));
  EXPECT_THAT(List("/data"), ElementsAre(HasSubstr("member.aside-"), "other"));
  Enrol("/data");
  ASSERT_OK(Ask(founding));
  ASSERT_OK(Reset());
  EXPECT_THAT(List("/data"), ElementsAre("other"));
}

TEST_F(AgentTest, RestartsAnOldProgramButNotOneThatIsStarting) {
  model::Component app = Service("app");
  app.binaries = {model::Binary{"/opt/slipway/bin/app", {.sha256 = crypto::Sha256("new")}}};
  const std::string program = model::In(model::kStoreFolder, crypto::Sha256("new"));
  const std::string old = model::In(model::kStoreFolder, crypto::Sha256("old"));
  Put(program, "new", 0755);
  ASSERT_OK(Converge(app));
  Put("/sys/fs/cgroup/system.slice/app.service/cgroup.procs", "7\n8\n");
  Put("/proc/7/cmdline", Join({"shim", "-namespace"}, std::string(1, '\0')));
  ASSERT_OK(files_->Link("/proc/7/exe", old));
  EXPECT_EQ(Drift("app"), "[]");
  for (const std::string& fine : std::vector<std::string>{"/usr/lib/systemd/systemd-executor",
                                                          "/usr/bin/mountpoint", program + " (deleted)"}) {
    ASSERT_OK(files_->Link("/proc/8/exe", fine));
    EXPECT_EQ(Drift("app"), "[]") << fine;
  }
  ASSERT_OK(files_->Link("/proc/8/exe", "/usr/local/bin/app"));
  EXPECT_THAT(Drift("app"), HasSubstr("runs an old program"));
  ASSERT_OK(files_->Link("/proc/8/exe", old + " (deleted)"));
  EXPECT_THAT(Drift("app"), HasSubstr("runs an old program"));
  Calls();
  ASSERT_OK(Converge(app));
  EXPECT_THAT(Calls(), ElementsAre("reload", "restart app.service"));
}

TEST_F(AgentTest, ReachesTheApiServerWhereItListens) {
  const testing::TestCa ca;
  const testing::HttpServer server([](const net::HttpRequest&) { return testing::Reply{.status = 201}; },
                                   ca.Server());
  model::Component api = Service("kube-apiserver");
  api.service->health.endpoint = {server.where()};
  ASSERT_OK(Converge(api));
  const model::Http request{
      .endpoint = model::LocalApiServer(1), .target = "/", .credentials = Credentials{ca.pem()}};
  EXPECT_EQ(Must(Ask(request))["status"].integer(), 201);
}

TEST_F(AgentTest, CleaningForgetsALockThatWasGivenBackAndKeepsOneThatIsHeld) {
  const std::string lock = "/run/slipway/record-lock.json";
  Put(lock, R"({"owner": "earlier", "description": "bob", "expiresMs": 0})");
  ASSERT_OK(Reset());
  EXPECT_EQ(Text(lock), "(absent)");

  ASSERT_OK(Ask(model::Lock{.owner = "now", .description = "alice"}));
  ASSERT_OK(Reset());
  EXPECT_THAT(Text(lock), HasSubstr("alice"));
  ASSERT_OK(Ask(model::Unlock{.owner = "now"}));
  EXPECT_EQ(Text(lock), "(absent)");
}

}  // namespace
}  // namespace slipway::node
