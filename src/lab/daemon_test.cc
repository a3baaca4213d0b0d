#include "lab/daemon.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "support/testing.h"

namespace slipway::lab {
namespace {

using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;

class Daemon : public ::testing::Test {
 protected:
  void TearDown() override { EXPECT_OK(KillDaemon(pid_file_, context_)); }

  DaemonSpec Script(const std::string& script) const {
    return {.argv = {"/bin/sh", "-c", script},
            .environment = {"PATH=/usr/bin:/bin"},
            .directory = folder_.path(),
            .log = folder_ / "log"};
  }

  std::string FirstLogLine() const {
    std::string text;
    EXPECT_OK(WaitUntil(context_, 5ms, [&]() -> Status {
      text = ReadFile(folder_ / "log").ValueOr("");
      return text.ends_with('\n') ? Status() : Unavailable("no line yet");
    }));
    return std::string(Trim(text));
  }

  testing::TempDir folder_;
  std::string pid_file_ = folder_ / "pid";
  Context context_ = Context().WithTimeout(1min);
};

TEST_F(Daemon, KillingItEndsItsWholeGroup) {
  ASSERT_OK(StartDaemon(Script("sleep 60 & echo $!; wait"), pid_file_, context_));
  const std::string child = "/proc/" + FirstLogLine() + "/stat";
  EXPECT_TRUE(DaemonIsRunning(pid_file_));
  ASSERT_OK(KillDaemon(pid_file_, context_));
  EXPECT_FALSE(DaemonIsRunning(pid_file_));
  EXPECT_FALSE(ParseProcessStat(ReadFile(child).ValueOr("")).value_or(ProcessStat()).alive);
}

TEST_F(Daemon, InheritsNoDescriptor) {
  const Fd leaky(fcntl(STDERR_FILENO, F_DUPFD, 100));
  const std::string script = fmt::format("test -e /proc/$$/fd/{} && echo leaked || echo closed", leaky.get());
  ASSERT_OK(StartDaemon(Script(script), pid_file_, context_));
  EXPECT_EQ(FirstLogLine(), "closed");
}

TEST_F(Daemon, ARecycledPidIsLeftAlone) {
  ASSERT_OK(StartDaemon(Script("exec sleep 60"), pid_file_, context_));
  const std::vector<std::string> identity = Words(Must(ReadFile(pid_file_)));
  for (const size_t field : {1, 2}) {
    std::vector<std::string> stale = identity;
    stale.at(field) += "0";
    ASSERT_OK(WriteFileAtomically(folder_ / "stale", Join(stale, " ") + "\n", 0600));
    EXPECT_FALSE(DaemonIsRunning(folder_ / "stale"));
    EXPECT_OK(KillDaemon(folder_ / "stale", context_));
    EXPECT_TRUE(DaemonIsRunning(pid_file_));
  }
}

TEST_F(Daemon, DoesNotRunUnlessItIsRecorded) {
  // Under TSan, the child's _exit would flush what the test runner has buffered into the log.
  ASSERT_EQ(std::fflush(nullptr), 0);
  EXPECT_FALSE(StartDaemon(Script("echo ran"), "/dev/null/pid", context_).ok());
  EXPECT_OK(context_.Sleep(200ms));
  EXPECT_EQ(Must(ReadFile(folder_ / "log")), "");
}

TEST_F(Daemon, AMissingProgramIsReported) {
  DaemonSpec spec = Script("");
  spec.argv = {folder_ / "absent"};
  EXPECT_THAT(MessageOf(StartDaemon(spec, pid_file_, context_)), HasSubstr("absent: No such file"));
}

TEST(ProcessStat, SurvivesAnyNameAndKnowsAZombieWithThreads) {
  const auto parse = [](char state, int threads) {
    return ParseProcessStat(
        fmt::format("7 (a) Z (b) {} 1 7 7 0 -1 0 0 0 0 0 0 0 0 0 20 0 {} 0 4242 0 0\n", state, threads));
  };
  EXPECT_EQ(parse('S', 1).value().start_time, 4242);
  EXPECT_TRUE(parse('S', 1).value().alive);
  EXPECT_TRUE(parse('Z', 3).value().alive);
  EXPECT_FALSE(parse('Z', 1).value().alive);
  EXPECT_FALSE(ParseProcessStat("7 (a) S 1").has_value());
}

}  // namespace
}  // namespace slipway::lab
