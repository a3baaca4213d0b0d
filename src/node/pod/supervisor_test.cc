// The test is the kubelet. The supervisor's /proc has only the processes that the test started.
#include "node/pod/supervisor.h"

#include <gmock/gmock.h>

#include <fstream>
#include <future>
#include <mutex>

#include "base/files.h"
#include "base/process.h"
#include "doc/yaml.h"
#include "support/http_server.h"
#include "support/testing.h"

namespace slipway::node {
namespace {

using testing::Eventually;
using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;
using testing::Patiently;

class SupervisorTest : public ::testing::Test {
 protected:
  void TearDown() override { running_.Cancel(); }

  void Supervise(int grace = 20) {
    ASSERT_OK(
        WriteFileAtomically(root_ / "etcd.yaml",
                            fmt::format("metadata:\n  name: etcd\nspec:\n  terminationGracePeriodSeconds: "
                                        "{}\n  containers:\n  - name: main\n",
                                        grace),
                            0644));
    result_ =
        std::async(std::launch::async, [this] { return SupervisePod(root_ / "etcd.yaml", host_, running_); });
    ASSERT_TRUE(Eventually([&] { return ReadFile(manifest_).ok(); }));
    pod_ = Must(doc::ParseYaml(Must(ReadFile(manifest_))));
    log_ =
        fmt::format("{}/kube-system_etcd-a_{}/main/0.log", host_.log_folder, pod_["metadata"]["uid"].text());
  }

  // It ends when its input is closed.
  Process Container(const std::string& run, const std::string& on_term) {
    const std::string script = fmt::format(
        R"(cd "$0"; trap '{}' TERM; mkdir -p proc; ln -s /proc/$$ proc/; echo; read -r x || read -r x)",
        on_term);
    Process process =
        Must(Process::Start({"env", "SLIPWAY_POD=etcd/" + run, "sh", "-c", script, root_.path()}));
    std::string ready(1, '\0');
    Must(ReadSome(process.output().get(), ready, Patiently()));
    return process;
  }
  void Log(const std::string& records) {
    ASSERT_OK(MakeDirectories(ParentOf(log_)));
    std::ofstream(log_, std::ios::app) << records;
  }
  bool Prints(const std::string& text) {
    return Eventually([&] {
      const std::scoped_lock held(mutex_);
      return printed_.find(text) != std::string::npos;
    });
  }

  testing::TempDir root_;
  std::string manifest_ = root_ / "pods/etcd.yaml";
  std::string log_;
  doc::Value pod_;
  std::mutex mutex_;
  std::string printed_;
  PodHost host_{.manifest_folder = root_ / "pods",
                .log_folder = root_ / "logs",
                .proc_folder = root_ / "proc",
                .environment = {"INVOCATION_ID=now", "ETCD_INITIAL_CLUSTER=a=$(b)", "OTHER=1"},
                .print =
                    [this](std::string_view text) {
                      const std::scoped_lock held(mutex_);
                      printed_ += text;
                    },
                .tick = 10ms,
                .reminder = 50ms,
                .longest_start = 1s};
  Context running_ = Context().WithTimeout(60s);
  std::future<Status> result_;
};

TEST_F(SupervisorTest, CopiesTheLogAndFailsWithTheFirstProcess) {
  Supervise();
  EXPECT_EQ(pod_["spec"]["containers"].list()[0]["env"],
            doc::Array({doc::Object({{"name", "ETCD_INITIAL_CLUSTER"}, {"value", "a=$$(b)"}}),
                        doc::Object({{"name", "SLIPWAY_POD"}, {"value", "etcd/now"}})}));
  EXPECT_TRUE(Prints("waiting for the kubelet"));
  Process container = Container("now", "");
  const Process probe = Container("now", "");
  Log("t stdout P one \nt stdout F line\nt stderr F tw");
  EXPECT_TRUE(Prints("one line\n"));
  Log("o\n");
  std::filesystem::rename(log_, log_ + ".old");
  Log("t stdout F last\n");
  container.input().Close();
  EXPECT_THAT(MessageOf(result_.get()), HasSubstr("exited"));
  EXPECT_TRUE(Prints("one line\ntwo\nlast\n"));
  EXPECT_FALSE(ReadFile(manifest_).ok());
}

TEST_F(SupervisorTest, FailsWithAContainerThatWasNeverSeen) {
  for (const char* records : {"t stderr F bad flag\n", ""}) {
    host_.environment = {};
    Supervise();
    Log(records);
    EXPECT_THAT(MessageOf(result_.get()), HasSubstr("exited as it started"));
  }
  EXPECT_TRUE(Prints("bad flag\n"));
}

TEST_F(SupervisorTest, StopsWithOneSignalWhileTheManifestIsStillThere) {
  Supervise();
  Process container = Container("now", "sleep 0.3; ls pods >> seen; exit 3");
  running_.Cancel();
  EXPECT_OK(result_.get());
  EXPECT_EQ(Must(container.Wait(Patiently())), 3);
  EXPECT_EQ(Must(ReadFile(root_ / "seen")), "etcd.yaml\n");
  EXPECT_FALSE(ReadFile(manifest_).ok());
}

TEST_F(SupervisorTest, KillsAnEarlierRunThatOutstaysItsGrace) {
  Process earlier = Container("before", "");
  Supervise(1);
  EXPECT_EQ(Must(earlier.Wait(Patiently())), 128 + 9);
}

}  // namespace
}  // namespace slipway::node
