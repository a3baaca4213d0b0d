#include "clients/ssh_login.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <span>

#include "base/process.h"
#include "base/text.h"
#include "clients/framed_session.h"
#include "clients/frames.h"

namespace slipway::clients {
namespace {

constexpr Duration kLoginTimeout = 90s;
constexpr Duration kStartTimeout = 30s;
constexpr Duration kCopyTimeout = 10min;
constexpr Duration kExitTimeout = 5s;
constexpr size_t kPieceBytes = size_t{64} << 10;

// Both scripts pass through the login shell in single quotes. For csh and fish to leave them alone they hold
// no quote of that kind, backslash, exclamation mark or newline. On the way to a stored agent nothing forks.
constexpr std::string_view kBecomeRoot = R"([ -O /proc ] || exec sudo -n sh -c "$0"; eval "$0")";
constexpr std::string_view kStartAgent =
    "k=/proc/sys/kernel/arch; [ -r $k ] && read a <$k || a=$(uname -m); "
    "echo; echo slipway-arch $a; "
    "read from sum size || exit; "
    "[ $from = store ] && [ -x $d/store/$sum ] && exec $d/store/$sum node session; "
    "fail() { echo slipway-failed $1; exit 1; }; "
    R"(trap "rm -f $p; rmdir $d 2>/dev/null" EXIT; trap exit HUP INT TERM PIPE; umask 022; )"
    // Twice, because the agent of another session removes the folder if it is empty.
    "begin() { mkdir -p $d && true >$p; }; begin 2>/dev/null || begin || fail write; "
    "echo slipway-send; "
    "head -c $size >$p && chmod 700 $p || fail write; "
    "case $(sha256sum <$p) in $sum*) ;; *) fail check;; esac; "
    "$p node session || fail start; "
    "trap - EXIT";
constexpr std::string_view kSendRequest = "slipway-send";
constexpr std::string_view kFailedPrefix = "slipway-failed ";

// ssh takes the first value that it is given, so these yield to the user's options but not to their config.
// How host keys are checked is left to the user.
constexpr std::array kSessionOptions{
    "BatchMode=yes",           "RequestTTY=no",   "RemoteCommand=none", "PermitLocalCommand=no",
    "ClearAllForwardings=yes", "ForwardAgent=no", "ForwardX11=no",      "Tunnel=no",
    "ControlMaster=no",        "LogLevel=ERROR",  "ConnectTimeout=25",  "ServerAliveInterval=5",
    "ServerAliveCountMax=5"};

struct Advice {
  std::string_view symptom;
  std::string_view hint;
};

// What ssh says when trying again will not help. The first match counts.
constexpr auto kSshRefusals = std::to_array<Advice>({
    {"IDENTIFICATION HAS CHANGED",
     "if the host was reinstalled, remove its old key with `ssh-keygen -R`; if not, someone may be posing as "
     "it"},
    {"REVOKED HOST KEY", "give the host a new key"},
    {"Host key verification failed",
     "log in once with ssh to check and accept the host's key, or add the key to your known_hosts"},
    {"Permission denied (",
     "check the user name, and that the host accepts a key that needs no prompt: load yours with `ssh-add`"},
    {"Too many authentication failures", "name the right key, and set IdentitiesOnly in your ssh config"},
    {"Unable to negotiate", "ssh and the host have no algorithm in common: see your ssh config"},
    {"bad configuration option", "mend your ssh config"},
    {"Bad configuration option", "mend the options that are given to ssh"},
    {"Bad owner or permissions", "mend your ssh config"},
    {"Can't open user config file", "mend the options that are given to ssh"},
    {"contains invalid characters", "check the host's address and the user name"},
    {"usage: ssh", "mend the options that are given to ssh"},
});
constexpr auto kSpawnFailures = std::to_array<Advice>({
    {"Too many open files", "each host takes four: raise the hard limit, which `ulimit -Hn` shows"},
    {"", "install the OpenSSH client"},
});
constexpr auto kSudoRefusals = std::to_array<Advice>({
    {"tty", "turn off requiretty for this user in the host's sudoers, or log in as root"},
    {"not found", "install sudo on the host, or log in as root"},
    {"", "let this user run sudo without a password (NOPASSWD in sudoers), or log in as root"},
});
constexpr auto kWriteFailures = std::to_array<Advice>({
    {"Read-only", "mount a writable file system there"},
    {"No space", "free some space there"},
    {"quota", "free some space there"},
    {"", "it must be a folder that root can write to"},
});
constexpr auto kStartFailures = std::to_array<Advice>({
    {"Permission denied", "its file system must allow execution: mount it without noexec"},
    {"", "check that the agent was built for this host's architecture"},
});

std::optional<std::string_view> HintFor(std::span<const Advice> table, std::string_view said) {
  for (const Advice& advice : table) {
    if (said.find(advice.symptom) != std::string_view::npos) return advice.hint;
  }
  return std::nullopt;
}

Error Refusal(std::string_view what, std::string_view said, std::string_view hint) {
  return Refused("{}{}{}\nhint: {}", what, said.empty() ? "" : ": ", said, hint);
}

// One ssh process, until its agent says hello.
class Login {
 public:
  Login(Process ssh, std::string_view install_folder) : ssh_(std::move(ssh)), folder_(install_folder) {}

  Status StartAgent(const AgentFinder& find_agent, bool from_store, const Context& context) {
    TRY_ASSIGN(const std::string arch, Await({kArchPrefix}, context.WithTimeout(kLoginTimeout)));
    is_root_ = true;
    TRY_ASSIGN(const AgentFile agent,
               find_agent(ArchOfMachine(Printable(arch.substr(kArchPrefix.size()))), context));
    TRY_ASSIGN(const size_t size, SizeOf(agent.path));

    unsent_ = fmt::format("{} {} {}\n", from_store ? "store" : "copy", agent.sha256, size);
    trying_store_ = from_store;
    TRY_ASSIGN(std::string line, Await({kHelloPrefix, kSendRequest}, context.WithTimeout(kStartTimeout)));
    if (line == kSendRequest) {
      trying_store_ = false;
      to_send_ = Fd(open(agent.path.c_str(), O_RDONLY | O_CLOEXEC));
      if (!to_send_.valid()) return SystemError("cannot read the agent " + agent.path);
      TRY_ASSIGN(line, Await({kHelloPrefix}, context.WithTimeout(kCopyTimeout)));
    }
    if (line + "\n" == HelloLine()) return {};
    return Refusal("the agent speaks another version of the protocol", Printable(line),
                   "the agent must come from the same release of Slipway as this program");
  }

  // Whether a failure of StartAgent may be the fault of the agent in the host's store.
  bool trying_store() const { return trying_store_; }

  Result<std::unique_ptr<Session>> IntoSession() && {
    return StartFramedSession(
        {std::move(ssh_.input()), std::move(ssh_.output()), std::move(ssh_.errors()), std::move(ssh_)});
  }

 private:
  static Result<size_t> SizeOf(const std::string& path) {
    struct stat info{};
    if (stat(path.c_str(), &info) != 0) return SystemError("cannot read the agent " + path);
    return static_cast<size_t>(info.st_size);
  }

  // Sends what is to be sent, and reads up to a line with one of these starts. Others are a start-up file's
  // noise.
  Result<std::string> Await(std::initializer_list<std::string_view> starts, const Context& context) {
    for (;;) {
      while (const std::optional<std::string> line = TakeLine()) {
        if (line->starts_with(kFailedPrefix)) failed_step_ = line->substr(kFailedPrefix.size());
        for (const std::string_view start : starts) {
          if (line->starts_with(start)) return *line;
        }
        if (!line->empty()) last_noise_ = *line;
      }
      if (!ssh_.output().valid()) return ExplainExit(context);
      TRY(context.Check().Within(is_root_ ? "starting the agent" : "logging in"));
      TRY(ReadNextPiece(context));
      Transfer();
    }
  }

  // Piece by piece, since dozens of logins may each be sending the agent.
  Status ReadNextPiece(const Context& context) {
    if (!unsent_.empty() || !to_send_.valid()) return {};
    unsent_.resize(kPieceBytes);
    TRY_ASSIGN(const size_t count, ReadSome(to_send_.get(), unsent_, context).Within("reading the agent"));
    unsent_.resize(count);
    if (count == 0) to_send_.Close();
    return {};
  }

  std::optional<std::string> TakeLine() {
    const size_t end = output_.find('\n');
    if (end == std::string::npos) return std::nullopt;
    std::string line = output_.substr(0, end);
    output_.erase(0, end + 1);
    return line;
  }

  void Transfer() {
    std::array<pollfd, 3> watched{{{.fd = unsent_.empty() ? -1 : ssh_.input().get(), .events = POLLOUT},
                                   {.fd = ssh_.output().get(), .events = POLLIN},
                                   {.fd = ssh_.errors().get(), .events = POLLIN}}};
    if (poll(watched.data(), watched.size(), static_cast<int>(Context::kCheckInterval.count())) <= 0) return;
    if (watched[0].revents != 0) SendSome();
    if (watched[1].revents != 0) KeepTail(ssh_.output(), output_);
    if (watched[2].revents != 0) KeepTail(ssh_.errors(), errors_);
  }

  void SendSome() {
    const ssize_t count = write(ssh_.input().get(), unsent_.data() + sent_, unsent_.size() - sent_);
    if (count > 0) sent_ += static_cast<size_t>(count);
    // If the other end has stopped reading, what it says next tells why.
    const bool stopped = count < 0 && errno != EAGAIN && errno != EINTR;
    if (stopped) to_send_.Close();
    if (stopped || sent_ == unsent_.size()) {
      unsent_.clear();
      sent_ = 0;
    }
  }

  Error ExplainExit(const Context& context) {
    ssh_.input().Close();
    const Context briefly = context.WithTimeout(kExitTimeout);
    while (ssh_.errors().valid() && briefly.Check().ok()) Transfer();
    const Result<int> status = ssh_.Wait(briefly);
    if (status.Is(ErrorKind::kCancelled)) return status.error();
    std::erase(errors_, '\r');
    const std::string said = Printable(Trim(errors_));

    if (failed_step_ == "write") {
      return Refusal("cannot write to " + folder_, said, *HintFor(kWriteFailures, said));
    }
    if (failed_step_ == "check") {
      return Refusal("the agent does not have its checksum on the host", said,
                     "the host needs sha256sum, and the agent's file must not change while it is sent");
    }
    if (failed_step_ == "start") {
      return Refusal("cannot run the agent from " + folder_, said, *HintFor(kStartFailures, said));
    }
    // 255 is ssh's own status; any lower one is the remote command's.
    if (!status.ok() || *status > 128) {
      // By itself that is no failure, since another key may do.
      if (said.find("error in libcrypto") != std::string::npos &&
          said.find("Permission denied (") != std::string::npos)
        return Refusal("cannot log in", said,
                       "a key's file needs LF line endings, a last newline and no byte-order mark");
      if (const auto hint = HintFor(kSshRefusals, said)) return Refusal("cannot log in", said, *hint);
      return Unavailable("{}", said.empty() ? "the connection was closed" : said);
    }
    if (!is_root_ && said.find("sudo") != std::string::npos) {
      return Refusal("cannot become root", said, *HintFor(kSudoRefusals, said));
    }
    return Refusal(fmt::format("the login ended with status {}", *status),
                   said.empty() ? Printable(last_noise_) : said,
                   "the user needs a shell that runs commands, and no forced command");
  }

  Process ssh_;
  std::string folder_;
  std::string unsent_;
  size_t sent_ = 0;
  Fd to_send_;  // What follows `unsent_`.
  std::string output_, errors_, last_noise_, failed_step_;
  bool is_root_ = false;
  bool trying_store_ = false;
};

}  // namespace

std::vector<std::string> BatchCommand(const SshTarget& target, const std::string& command) {
  std::vector<std::string> argv = target.command;
  argv.emplace_back("-T");
  for (const char* option : kSessionOptions) argv.insert(argv.end(), {"-o", option});
  argv.insert(argv.end(), {"--", target.destination, command});
  return argv;
}

std::string RemoteCommand(std::string_view install_folder) {
  return fmt::format("sh -c '{}' 'd={}; p=$d/{}$$; {}'", kBecomeRoot, install_folder, kAgentCopyPrefix,
                     kStartAgent);
}

Result<std::unique_ptr<Session>> LogIn(const SshTarget& target, const AgentFinder& find_agent,
                                       std::string_view install_folder, const Context& context) {
  for (bool from_store = true;; from_store = false) {
    Result<Process> ssh = Process::Start(
        target.destination.empty()
            ? target.command
            : BatchCommand(target, target.relay.empty() ? RemoteCommand(install_folder) : target.relay));
    if (!ssh.ok()) return Refusal(ssh.error().message, "", *HintFor(kSpawnFailures, ssh.error().message));
    Login login(std::move(*ssh), install_folder);
    const Status started = login.StartAgent(find_agent, from_store, context);
    if (started.ok()) return std::move(login).IntoSession();
    if (!login.trying_store() || !context.Check().ok()) return started.error();
  }
}

}  // namespace slipway::clients
