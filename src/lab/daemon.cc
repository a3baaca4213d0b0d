#include "lab/daemon.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

namespace slipway::lab {
namespace {

std::optional<ProcessStat> StatOf(std::int64_t pid) {
  const auto text = ReadFile(fmt::format("/proc/{}/stat", pid));
  return text.ok() ? ParseProcessStat(*text) : std::nullopt;
}

// The content of a pid file.
std::string Identity(std::int64_t pid, const ProcessStat& stat) {
  const std::string boot = ReadFile("/proc/sys/kernel/random/boot_id").ValueOr("");
  return fmt::format("{} {} {}\n", pid, stat.start_time, Trim(boot));
}

std::optional<int> RunningPid(const std::string& pid_file) {
  const std::string recorded = ReadFile(pid_file).ValueOr("");
  const auto pid = ParseInteger(recorded.substr(0, recorded.find(' ')));
  if (!pid || *pid <= 1) return std::nullopt;
  const auto stat = StatOf(*pid);
  if (!stat || !stat->alive || Identity(*pid, *stat) != recorded) return std::nullopt;
  return static_cast<int>(*pid);
}

Status CheckGroupIsGone(int group) {
  TRY_ASSIGN(const auto entries, ListDirectory("/proc"));
  for (const std::string& entry : entries) {
    const auto pid = ParseInteger(entry);
    if (!pid || getpgid(static_cast<pid_t>(*pid)) != group) continue;
    if (const auto stat = StatOf(*pid); stat && stat->alive) {
      return Unavailable("process {} is still there after SIGKILL", *pid);
    }
  }
  return {};
}

// All that the child needs, made beforehand: after a fork in a threaded program it may not allocate.
struct Launch {
  const DaemonSpec& spec;
  std::vector<char*> argv;
  std::vector<char*> environment;
  int input;
  int log;
  int channel;
};

// The child sends its pid, waits for a byte, and then either runs the program or sends errno.
[[noreturn]] void BecomeDaemon(const Launch& launch) {
  constexpr int kChannel = 3;
  const bool entered =
      launch.spec.network_namespace < 0 || setns(launch.spec.network_namespace, CLONE_NEWNET) == 0;
  int failure = entered ? 0 : errno;
  // Move them clear of their destinations first: the caller may have been started with 0 to 2 closed.
  const int input = fcntl(launch.input, F_DUPFD, kChannel + 1);
  const int log = fcntl(launch.log, F_DUPFD, kChannel + 1);
  const int channel = fcntl(launch.channel, F_DUPFD, kChannel + 1);
  if (setsid() < 0 || dup2(input, STDIN_FILENO) < 0 || dup2(log, STDOUT_FILENO) < 0 ||
      dup2(log, STDERR_FILENO) < 0 || dup3(channel, kChannel, O_CLOEXEC) < 0) {
    _exit(1);
  }
  closefrom(kChannel + 1);

  for (int number = 1; number < NSIG; ++number) std::ignore = signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  const int pid = getpid();
  char go = 0;
  if (write(kChannel, &pid, sizeof pid) < 0 || read(kChannel, &go, 1) != 1) _exit(1);
  if (entered) {
    if (chdir(launch.spec.directory.c_str()) == 0) {
      execve(launch.argv[0], launch.argv.data(), launch.environment.data());
    }
    failure = errno;
  }
  std::ignore = write(kChannel, &failure, sizeof failure);
  _exit(1);
}

// Forks twice, so that the daemon is not our child and never our zombie.
Status Fork(const Launch& launch) {
  const pid_t middle = fork();
  if (middle < 0) return SystemError("cannot fork");
  if (middle == 0) {
    if (_Fork() == 0) BecomeDaemon(launch);
    _exit(0);
  }
  while (waitpid(middle, nullptr, 0) < 0 && errno == EINTR) {
  }
  return {};
}

// Zero once the child has closed its end.
Result<int> Receive(const Fd& channel, const Context& context) {
  int number = 0;
  TRY(ReadSome(channel.get(), {reinterpret_cast<char*>(&number), sizeof number}, context));
  return number;
}

}  // namespace

Status StartDaemon(const DaemonSpec& spec, const std::string& pid_file, const Context& context) {
  const Fd nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Fd log(open(spec.log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600));
  if (!log.valid()) return SystemError("cannot write " + spec.log);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return SystemError("cannot make a socket pair");
  }
  const Fd channel(ends[0]);
  Fd far_end(ends[1]);
  TRY(Fork({.spec = spec,
            .argv = ArgumentPointers(spec.argv),
            .environment = ArgumentPointers(spec.environment),
            .input = spec.input < 0 ? nothing.get() : spec.input,
            .log = log.get(),
            .channel = far_end.get()}));
  far_end.Close();

  const Context brief = context.WithTimeout(30s);
  TRY_ASSIGN(const int pid, Receive(channel, brief));
  const auto stat = StatOf(pid);
  if (!stat) return Unavailable("cannot start {}: its process ended at once", spec.argv.at(0));
  TRY(WriteFileAtomically(pid_file, Identity(pid, *stat), 0600));
  if (send(channel.get(), "!", 1, MSG_NOSIGNAL) != 1) return SystemError("cannot start " + spec.argv.at(0));
  TRY_ASSIGN(const int failure, Receive(channel, brief));
  if (failure != 0) return SystemError("cannot run " + spec.argv.at(0), failure);
  return {};
}

bool DaemonIsRunning(const std::string& pid_file) { return RunningPid(pid_file).has_value(); }

Status KillDaemon(const std::string& pid_file, const Context& context) {
  const auto pid = RunningPid(pid_file);
  if (!pid) return {};
  if (kill(-*pid, SIGKILL) != 0 && errno != ESRCH)
    return SystemError(fmt::format("cannot end process {}", *pid));
  return WaitUntil(context.WithTimeout(1min), 10ms, [&] { return CheckGroupIsGone(*pid); });
}

std::string LastLines(const std::string& log, size_t count) {
  std::string text = ReadFile(log).ValueOr("");
  std::erase(text, '\r');
  std::vector<std::string> lines = Lines(text);
  // A kernel's stack trace would push out the reason for it.
  std::erase_if(lines, [](const std::string& line) { return line.starts_with(" [<"); });
  std::string shown;
  for (size_t i = lines.size() - std::min(count, lines.size()); i < lines.size(); ++i) {
    shown += "\n  " + Printable(lines[i]);
  }
  return shown;
}

std::optional<ProcessStat> ParseProcessStat(std::string_view text) {
  // The second field is the program's name in parentheses, and may itself hold spaces and parentheses.
  const size_t name_end = text.rfind(')');
  if (name_end == std::string_view::npos) return std::nullopt;
  const std::vector<std::string> fields = Words(text.substr(name_end + 1));
  constexpr size_t kState = 0, kThreads = 17, kStartTime = 19;
  if (fields.size() <= kStartTime) return std::nullopt;
  const auto start_time = ParseInteger(fields[kStartTime]);
  if (!start_time) return std::nullopt;
  // A process whose first thread has ended shows as a zombie while its other threads still hold its files.
  const bool ended = (fields[kState] == "Z" || fields[kState] == "X") && ParseInteger(fields[kThreads]) <= 1;
  return ProcessStat{.alive = !ended, .start_time = *start_time};
}

}  // namespace slipway::lab
