#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "base/text.h"

namespace slipway {
namespace {

struct Pipe {
  Fd read, write;
};

Result<Pipe> MakePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return SystemError("cannot make a pipe");
  return Pipe{Fd(ends[0]), Fd(ends[1])};
}

// Closes the descriptor at the end of its input.
void Drain(Fd& fd, std::string& into) {
  std::array<char, 16384> buffer;
  const ssize_t count = read(fd.get(), buffer.data(), buffer.size());
  if (count > 0) {
    into.append(buffer.data(), static_cast<size_t>(count));
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    fd.Close();
  }
}

void Feed(Fd& fd, std::string_view& input) {
  const ssize_t count = write(fd.get(), input.data(), input.size());
  if (count > 0) input.remove_prefix(static_cast<size_t>(count));
  if (input.empty() || (count < 0 && errno != EAGAIN && errno != EINTR)) fd.Close();
}

// In a session of its own, with these as its standard streams.
Result<pid_t> Spawn(const std::vector<std::string>& argv, const std::array<int, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, streams.at(stream), stream);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  sigaddset(&ignored_here, SIGPIPE);
  sigaddset(&ignored_here, SIGHUP);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);

  pid_t pid = -1;
  const int code =
      posix_spawnp(&pid, argv.at(0).c_str(), &actions, &attributes, ArgumentPointers(argv).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (code != 0) return SystemError("cannot run " + argv[0], code);
  return pid;
}

}  // namespace

std::vector<char*> ArgumentPointers(const std::vector<std::string>& argv) {
  std::vector<char*> pointers;
  pointers.reserve(argv.size() + 1);
  for (const std::string& argument : argv) pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Result<Process> Process::Start(const std::vector<std::string>& argv) {
  TRY_ASSIGN(Pipe input, MakePipe());
  TRY_ASSIGN(Pipe output, MakePipe());
  TRY_ASSIGN(Pipe errors, MakePipe());

  TRY_ASSIGN(const pid_t pid, Spawn(argv, {input.read.get(), output.write.get(), errors.write.get()}));

  Process process;
  process.pid_ = pid;
  process.input_ = std::move(input.write);
  process.output_ = std::move(output.read);
  process.errors_ = std::move(errors.read);
  for (const Fd* fd : {&process.input_, &process.output_, &process.errors_}) TRY(SetNonBlocking(fd->get()));
  return process;
}

Status StartDetached(const std::vector<std::string>& argv) {
  const Fd nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  if (!nothing.valid()) return SystemError("cannot open /dev/null");
  TRY(Spawn(argv, {nothing.get(), nothing.get(), nothing.get()}));
  return {};
}

Process::Process(Process&& other) noexcept
    : pid_(std::exchange(other.pid_, -1)),
      status_(other.status_),
      input_(std::move(other.input_)),
      output_(std::move(other.output_)),
      errors_(std::move(other.errors_)) {}

Process::~Process() {
  if (pid_ < 0) return;
  Kill();
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Process::Kill() const {
  if (pid_ > 0) kill(-pid_, SIGKILL);
}

Result<int> Process::Wait(const Context& context) {
  for (Duration pause = 1ms; pid_ > 0; pause = std::min<Duration>(pause * 2, 50ms)) {
    int status = 0;
    const pid_t reaped = waitpid(pid_, &status, WNOHANG);
    if (reaped < 0 && errno != EINTR) return SystemError("waitpid");
    if (reaped == pid_) {
      pid_ = -1;
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    } else {
      // A process ends in real time, whichever clock the deadline is on.
      TRY(context.Check());
      Clock::Real().Sleep(std::min(pause, context.Remaining()));
    }
  }
  return status_;
}

Result<Finished> Run(const std::vector<std::string>& argv, const Context& context, std::string_view input) {
  TRY_ASSIGN(Process process, Process::Start(argv));
  if (input.empty()) process.input().Close();
  Finished finished;
  while (process.output().valid() || process.errors().valid()) {
    TRY(context.Check().Within(argv[0]));
    std::array<pollfd, 3> watched{{{.fd = process.input().get(), .events = POLLOUT},
                                   {.fd = process.output().get(), .events = POLLIN},
                                   {.fd = process.errors().get(), .events = POLLIN}}};
    if (poll(watched.data(), watched.size(), static_cast<int>(Context::kCheckInterval.count())) <= 0)
      continue;
    if (watched[0].revents != 0) Feed(process.input(), input);
    if (watched[1].revents != 0) Drain(process.output(), finished.output);
    if (watched[2].revents != 0) Drain(process.errors(), finished.errors);
  }
  TRY_ASSIGN(finished.status, process.Wait(context).Within(argv[0]));
  return finished;
}

Result<std::string> RunChecked(const std::vector<std::string>& argv, const Context& context,
                               std::string_view input) {
  TRY_ASSIGN(Finished finished, Run(argv, context, input));
  if (finished.status == 0) return std::move(finished.output);
  return Refused("`{}` exited with status {}: {}", Join(argv, " "), finished.status,
                 Trim(finished.errors.empty() ? finished.output : finished.errors));
}

Error Exec(const std::vector<std::string>& argv) {
  std::ignore = signal(SIGPIPE, SIG_DFL);
  execvp(argv.at(0).c_str(), ArgumentPointers(argv).data());
  return SystemError("cannot run " + argv[0]);
}

Result<std::string> OwnExecutable() {
  std::array<char, 4096> path;
  const ssize_t length = readlink("/proc/self/exe", path.data(), path.size());
  if (length < 0) return SystemError("cannot find this executable");
  return std::string(path.data(), static_cast<size_t>(length));
}

}  // namespace slipway
