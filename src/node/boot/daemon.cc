#include "node/boot/daemon.h"

#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>
#include <list>
#include <mutex>
#include <thread>

#include "base/process.h"
#include "base/text.h"
#include "clients/ssh_login.h"
#include "doc/codec.h"
#include "model/paths.h"
#include "net/server.h"
#include "net/socket.h"
#include "node/boot/door.h"
#include "node/boot/metadata.h"
#include "node/boot/store.h"

namespace slipway::node {
namespace {

using Log = std::function<void(std::string_view)>;

constexpr Duration kGlance = 2s;
constexpr Duration kBetweenAnnouncements = 10s;
constexpr Duration kAfterFailure = 5s;
constexpr Duration kLongestRound = 2h;
// For the agent to give back its locks once its input has ended.
constexpr Duration kExitTimeout = 1min;

std::string InstalledAgent() { return model::In(model::kBinFolder, "slipway"); }

// Says each problem once.
class Complaints {
 public:
  Complaints(const Log& log, std::string doing) : log_(log), doing_(std::move(doing)) {}
  void Report(const Status& status) {
    const std::string problem = status.ok() ? "" : status.error().message;
    if (std::exchange(last_, problem) != problem && !problem.empty()) log_(doing_ + ": " + problem);
  }

 private:
  const Log& log_;
  std::string doing_, last_;
};

Result<Introduction> FindSelf(Files& files, const model::BootConfig& config, const Log& log,
                              const Context& context) {
  std::array<char, 256> own_name{};
  gethostname(own_name.data(), own_name.size() - 1);
  model::Instance instance{.name = Lower(own_name.data())};
  if (!config.cloud.empty()) {
    Complaints complaints(log, "asking who this machine is");
    TRY(WaitUntil(context, kAfterFailure, [&] {
      const Result<model::Instance> told = AskMetadata(config.cloud, config.metadata_url, context);
      if (told.ok()) instance = *told;
      Status status = told.ok() ? Status() : told.error();
      complaints.Report(status);
      return status;
    }));
    TRY(files.Write(std::string(model::kInstanceFile), doc::ToJson(doc::Encode(instance)), 0644));
  }
  return Introduction{config.host.empty() ? instance.name : config.host, config.pool, config.token};
}

class Daemon {
 public:
  Daemon(Files& files, model::BootConfig config, Introduction self, const Log& log, const Context& context)
      : files_(files),
        config_(std::move(config)),
        self_(std::move(self)),
        log_(log),
        running_(context.Child()) {}

  Status Run() {
    TRY_ASSIGN(const Fd listener, net::Listen({config_.listens_on_v6 ? "::" : "0.0.0.0", model::kDoorPort}));
    log_(fmt::format("listening on port {} as {}", model::kDoorPort, self_.name));
    const std::jthread announcing([this] { KeepAnnouncing(); });
    const std::jthread conducting([this] { KeepConducting(); });
    Status served = net::Serve(listener, {}, std::bind_front(&Daemon::Answer, this), running_);
    running_.Cancel();
    return served;
  }

 private:
  struct Login {
    std::atomic<bool> ended = false;
    std::jthread thread;
  };

  // A login gets a thread of its own, so that no flood of strangers at the door can end it.
  void Answer(Fd socket, const std::string& from, const Context& exchange) {
    auto entered = AnswerDoor(files_, config_, self_, std::move(socket), exchange);
    if (entered.Is(ErrorKind::kRefused))
      log_(fmt::format("refused {}: {:.300}", from, entered.error().message));
    if (!entered.ok() || !*entered) return;
    const std::scoped_lock held(mutex_);
    Login& login = logins_.emplace_back();
    login.thread = std::jthread([this, &login, stream = std::move(*entered)] {
      if (const Status served = ServeLogin(*stream); served.Is(ErrorKind::kRefused))
        log_(served.error().message);
      shutdown(stream->socket().get(), SHUT_RDWR);
      login.ended = true;
    });
  }

  Status ServeLogin(net::TlsStream& stream) const {
    TRY_ASSIGN(Process shell,
               Process::Start(
                   {"sh", "-c", "exec 2>/dev/null; exec " + clients::RemoteCommand(model::kInstallFolder)}));
    Status joined = stream.Join(shell.output(), shell.input(), running_);
    shell.input().Close();
    std::ignore = shell.Wait(running_.Detached().WithTimeout(kExitTimeout));
    return joined;
  }

  void KeepAnnouncing() {
    Complaints complaints(log_, "asking to join");
    for (Duration wait{}; running_.Sleep(wait).ok(); wait = kBetweenAnnouncements) {
      if (const auto peers = KnownPeers(files_); !peers.ok() || *peers) continue;
      Status status;
      for (const IpAddress& signer : config_.signers) {
        const Status told = Announce(files_, config_, self_, {signer.ToString(), model::kDoorPort}, running_)
                                .Within(signer.ToString());
        if (told.ok() || status.ok()) status = told;
        if (told.ok()) break;
      }
      complaints.Report(status);
    }
  }

  // In a process of its own, which is the installed agent even while this one is older.
  Status ConductOnce() const {
    const std::string agent =
        files_.Stat(InstalledAgent()).ok() ? InstalledAgent() : std::string(model::kBootAgent);
    TRY_ASSIGN(Process round, Process::Start({"sh", "-c", "exec \"$0\" node conduct 2>&1", agent}));
    const Context bounded = running_.WithTimeout(kLongestRound);
    std::array<char, 4096> buffer{};
    for (;;) {
      TRY_ASSIGN(const size_t count, ReadSome(round.output().get(), buffer, bounded));
      if (count == 0) break;
      log_(Trim({buffer.data(), count}));
    }
    TRY_ASSIGN(const int status, round.Wait(bounded));
    return status == 0 ? Status() : Unavailable("the round has failed");
  }

  // When to look for hosts that are gone. nullopt if this host need not.
  std::optional<Duration> SweepInterval() const {
    const Result<Registry> registry = LoadRegistry(files_, running_);
    if (!registry.ok() || std::ranges::none_of(registry->spec.pools(), [](const spec::Pool& pool) {
          return pool.max_count.has_value();
        }))
      return std::nullopt;
    return registry->spec.Get(spec::kBootForgetAfter) / 3;
  }

  void KeepConducting() {
    Clock& clock = running_.clock();
    Duration next_sweep = clock.Monotonic() + 1min;
    for (Duration wait{}; running_.Sleep(wait).ok();) {
      wait = kGlance;
      bool due = files_.Stat(std::string(model::kFirstSignerFile)).ok() ||
                 !LoadCandidates(files_, running_).ValueOr({}).empty();
      if (clock.Monotonic() >= next_sweep) {
        const std::optional<Duration> interval = SweepInterval();
        due |= interval.has_value();
        next_sweep = clock.Monotonic() + interval.value_or(1min);
      }
      if (due && !ConductOnce().ok()) wait = kAfterFailure;
      if (!HasLogins() && IsSuperseded()) running_.Cancel();
    }
  }

  bool HasLogins() {
    const std::scoped_lock held(mutex_);
    logins_.remove_if([](const Login& login) { return login.ended.load(); });
    return !logins_.empty();
  }

  // A unit of the user's own may start the first agent whatever is installed, so each is tried only once a
  // boot.
  bool IsSuperseded() const {
    const Result<FileInfo> installed = files_.Stat(InstalledAgent());
    std::error_code ignored;
    if (!installed.ok() || !std::filesystem::exists(InstalledAgent(), ignored) ||
        std::filesystem::equivalent(InstalledAgent(), "/proc/self/exe", ignored))
      return false;
    const std::string mark = "/run/slipway-boot/handed-over";
    return files_.Read(mark).ValueOr("") != installed->link_target &&
           files_.Write(mark, installed->link_target, 0644).ok();
  }

  Files& files_;
  const model::BootConfig config_;
  const Introduction self_;
  const Log& log_;
  const Context running_;
  std::mutex mutex_;
  std::list<Login> logins_;
};

}  // namespace

Status RunBootDaemon(Files& files, const Log& log, const Context& context) {
  TRY_ASSIGN(model::BootConfig config, LoadBootConfig(files));
  TRY(BootIdentity(files, context));
  TRY(ClaimWrittenFiles(files, config, context));
  TRY_ASSIGN(Introduction self, FindSelf(files, config, log, context));
  return Daemon(files, std::move(config), std::move(self), log, context).Run();
}

Status Dial(Files& files, const IpAddress& address, const Expectation& expected, const Context& context) {
  // The door is shut for a moment when its host takes a new agent.
  std::unique_ptr<net::TlsStream> stream;
  for (int tries = 1; !stream; ++tries) {
    auto entered = EnterDoor(files, {address.ToString(), model::kDoorPort}, expected, context);
    if (entered.ok()) {
      stream = std::move(*entered);
    } else if (tries == 4 || !entered.Is(ErrorKind::kUnavailable) || net::IsUnreachable(entered.error()) ||
               !context.Sleep(1s).ok()) {
      return entered.error();
    }
  }
  Fd input(dup(STDIN_FILENO));
  Fd output(dup(STDOUT_FILENO));
  for (const Fd* fd : {&input, &output}) TRY(SetNonBlocking(fd->get()));
  return stream->Join(input, output, context);
}

}  // namespace slipway::node
