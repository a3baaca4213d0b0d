// The parts of base that touch the system: time, files, descriptors, processes and threads.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <latch>
#include <thread>

#include "base/context.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/text.h"
#include "support/testing.h"

namespace slipway {
namespace {

using ::testing::ElementsAre;
using testing::MessageOf;
using testing::Must;
using testing::TempDir;

class SteppingClock final : public Clock {
 public:
  Duration Monotonic() const override { return now_; }
  Duration Wall() const override { return now_; }
  void Sleep(Duration duration) override { now_ += duration; }

 private:
  Duration now_ = 1h;
};

Context Soon() { return Context().WithTimeout(30s); }

TEST(Context, AChildNeverOutlastsItsParent) {
  SteppingClock clock;
  const Context parent = Context(clock).WithTimeout(1s);
  EXPECT_EQ(parent.WithTimeout(1h).Remaining(), 1s);
  EXPECT_EQ(MessageOf(parent.Child().Sleep(Duration::max())), "timed out");
  EXPECT_EQ(clock.Monotonic(), 1h + 1s);
  EXPECT_OK(parent.Detached().Sleep(5s));
}

TEST(Context, TheLeastTimeoutHasPassedAndStaysSo) {
  SteppingClock clock;
  const Context context = Context(clock).WithTimeout(Duration::min());
  clock.Sleep(1s);
  EXPECT_EQ(MessageOf(context.Check()), "timed out");
}

TEST(Context, CancellationFlowsOnlyDownwards) {
  const Context parent;
  const Context first = parent.Child();
  const Context second = parent.Child().WithTimeout(1h);
  first.Cancel();
  EXPECT_FALSE(parent.Cancelled() || second.Cancelled());
  parent.Cancel();
  EXPECT_TRUE(second.Sleep(1h).Is(ErrorKind::kCancelled));
  EXPECT_FALSE(second.Detached().Cancelled());
}

TEST(Context, AnIdleWaitWakesOnlyToBeCancelled) {
  const Context context;
  long wakes = 0;
  std::jthread idle([&] {
    rusage before{}, after{};
    getrusage(RUSAGE_THREAD, &before);
    EXPECT_TRUE(context.Sleep(1h).Is(ErrorKind::kCancelled));
    getrusage(RUSAGE_THREAD, &after);
    wakes = after.ru_nvcsw - before.ru_nvcsw;
  });
  std::this_thread::sleep_for(15 * Context::kCheckInterval);
  context.Cancel();
  idle.join();
  EXPECT_LT(wakes, 8);
}

TEST(WaitUntil, RetriesOnlyWhatIsUnavailable) {
  SteppingClock clock;
  int attempts = 0;
  const Status status = WaitUntil(Context(clock).WithTimeout(1min), 1s, [&] {
    return ++attempts < 3 ? Unavailable("starting") : Refused("broken");
  });
  EXPECT_EQ(MessageOf(status), "broken");
  EXPECT_EQ(attempts, 3);
}

TEST(WaitUntil, KeepsTheLastErrorThatTheDeadlineDidNotCause) {
  SteppingClock clock;
  const Context context = Context(clock).WithTimeout(10s);
  const Status status = WaitUntil(context, 1s, [&]() -> Status {
    TRY(context.Sleep(3s));
    return Unavailable("no leader");
  });
  EXPECT_EQ(MessageOf(status), "timed out: no leader");
}

TEST(Files, AWriteMakesFoldersAndSetsTheMode) {
  const TempDir folder;
  const std::string path = folder / "a/b/key";
  const std::string content(3 << 20, 'x');
  ASSERT_OK(WriteFileAtomically(path, "old", 0644));
  ASSERT_OK(WriteFileAtomically(path, content, 0600));
  EXPECT_TRUE(Must(ReadFile(path)) == content);
  struct stat info{};
  ASSERT_EQ(stat(path.c_str(), &info), 0);
  EXPECT_EQ(info.st_mode & 0777, 0600);
  EXPECT_THAT(Must(ListDirectory(folder / "a/b")), ElementsAre("key"));
}

TEST(Files, AnUnfinishedWriteLeavesTheOldContentAndNothingElse) {
  const TempDir folder;
  ASSERT_OK(WriteFileAtomically(folder / "file", "old", 0644));
  ASSERT_OK(MakeDirectories(folder / "taken/inner"));
  {
    PendingFile dropped = Must(PendingFile::Create(folder / "file", 0644));
    ASSERT_OK(dropped.Append("new"));
  }
  EXPECT_FALSE(WriteFileAtomically(folder / "taken", "new", 0644).ok());
  EXPECT_EQ(Must(ReadFile(folder / "file")), "old");
  EXPECT_THAT(Must(ListDirectory(folder.path())), ElementsAre("file", "taken"));
}

TEST(Files, OnlyAbsenceIsNotFound) {
  const TempDir folder;
  EXPECT_TRUE(ReadFile(folder / "none").Is(ErrorKind::kNotFound));
  EXPECT_TRUE(ListDirectory(folder / "none").Is(ErrorKind::kNotFound));
  EXPECT_TRUE(ReadFile(folder.path()).Is(ErrorKind::kRefused));
  EXPECT_EQ(MessageOf(ReadFile("/dev/zero", 100)), "/dev/zero is larger than 100 bytes");
  EXPECT_EQ(MessageOf(MakeDirectories("/dev/null/a")), "/dev/null is not a folder");
}

TEST(Files, RemoveAllDoesNotFollowLinks) {
  const TempDir folder;
  ASSERT_OK(WriteFileAtomically(folder / "kept/file", "x", 0644));
  std::filesystem::create_directory_symlink(folder / "kept", folder / "link");
  EXPECT_OK(RemoveAll(folder / "link"));
  EXPECT_OK(RemoveAll(folder / "link"));
  EXPECT_THAT(Must(ListDirectory(folder / "kept")), ElementsAre("file"));
}

TEST(Files, ParentOf) {
  EXPECT_EQ(Join({ParentOf("/a/b/"), ParentOf("/a"), ParentOf("/"), ParentOf("b"), ParentOf("a/b")}, " "),
            "/a / / . a");
}

TEST(Fd, ReadsAndWritesKeepToTheDeadline) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  const Fd from(ends[0]);
  Fd to(ends[1]);
  ASSERT_OK(SetNonBlocking(to.get()));
  std::string buffer(4 << 20, 'x');
  EXPECT_EQ(MessageOf(ReadSome(from.get(), buffer, Context().WithTimeout(10ms))), "timed out");
  EXPECT_EQ(MessageOf(WriteAll(to.get(), buffer, Context().WithTimeout(10ms))), "timed out");
  to.Close();
  EXPECT_GT(Must(ReadSome(from.get(), buffer, Soon())), 0);
  EXPECT_EQ(Must(ReadSome(from.get(), buffer, Soon())), 0);
}

TEST(Process, CarriesMoreThanAPipeHoldsInEveryDirection) {
  const std::string input(1 << 20, 'x');
  const Finished finished =
      Must(slipway::Run({"sh", "-c", "head -c 200000 /dev/zero >&2; cat; exit 3"}, Soon(), input));
  EXPECT_EQ(finished.status, 3);
  EXPECT_TRUE(finished.output == input);
  EXPECT_EQ(finished.errors.size(), 200000);
}

TEST(Process, AChildMayLeaveItsInputUnread) {
  const auto before = std::signal(SIGPIPE, SIG_IGN);  // As main does.
  EXPECT_EQ(Must(slipway::Run({"true"}, Soon(), std::string(1 << 20, 'x'))).status, 0);
  std::ignore = std::signal(SIGPIPE, before);
}

TEST(Process, WaitingForAChildSpendsNoneOfASimulatedClock) {
  struct Leaping final : Clock {
    Duration Monotonic() const override { return now; }
    Duration Wall() const override { return now; }
    void Sleep(Duration /*duration*/) override { now += 1h; }
    Duration now{};
  } clock;
  EXPECT_OK(RunChecked({"sh", "-c", "exec >&- 2>&-; sleep 0.1"}, Context(clock).WithTimeout(1min)));
}

TEST(Process, FailuresNameTheProgramAndTheCause) {
  EXPECT_TRUE(slipway::Run({"no-such-program"}, Soon()).Is(ErrorKind::kNotFound));
  EXPECT_EQ(MessageOf(RunChecked({"sh", "-c", "echo no >&2; exit 2"}, Soon())),
            "`sh -c echo no >&2; exit 2` exited with status 2: no");
  EXPECT_EQ(MessageOf(slipway::Run({"sleep", "60"}, Context().WithTimeout(20ms))), "sleep: timed out");
}

TEST(Process, KillReachesTheChildsOwnChildren) {
  Process process = Must(Process::Start({"sh", "-c", "sleep 60 & echo; wait"}));
  std::string buffer(8, '\0');
  ASSERT_EQ(Must(ReadSome(process.output().get(), buffer, Soon())), 1);
  process.Kill();
  EXPECT_EQ(Must(process.Wait(Soon())), 128 + SIGKILL);
  // The pipe ends only once `sleep` is gone too.
  EXPECT_EQ(Must(ReadSome(process.output().get(), buffer, Soon())), 0);
}

TEST(ShellQuote, AShellReadsItBackAsOneWord) {
  for (const std::string word : {"", "a b", "it's", "$HOME `id` \\ \"*\"\n;"}) {
    EXPECT_EQ(Must(RunChecked({"sh", "-c", "printf '<%s>' " + ShellQuote(word)}, Soon())), "<" + word + ">");
  }
}

TEST(ForEachParallel, CallsEachIndexOnceAndReallyInParallel) {
  std::array<std::atomic<int>, 100> calls{};
  std::latch together(4);
  std::atomic<int> met = 0;
  ForEachParallel(calls.size(), 4, [&](size_t index) {
    ++calls.at(index);
    if (index >= 4) return;
    together.count_down();
    if (WaitUntil(Soon(), 1ms, [&] { return together.try_wait() ? Status() : Unavailable("alone"); }).ok())
      ++met;
  });
  EXPECT_EQ(met, 4);
  EXPECT_EQ(std::count(calls.begin(), calls.end(), 1), 100);
}

TEST(ForEachParallel, AWidthOfOneKeepsTheOrder) {
  std::vector<size_t> order;
  ForEachParallel(3, 1, [&](size_t index) { order.push_back(index); });
  EXPECT_THAT(order, ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace slipway
