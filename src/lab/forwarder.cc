#include "lab/forwarder.h"

#include <sys/socket.h>
#include <unistd.h>

#include <random>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "doc/json.h"
#include "lab/daemon.h"
#include "lab/network.h"
#include "net/balancer.h"
#include "net/socket.h"

namespace slipway::lab {
namespace {

constexpr std::string_view kSettingsFile = "forwarder.json";
constexpr std::string_view kPidFile = "forwarder.pid";
constexpr std::string_view kLogFile = "forwarder.log";
constexpr std::string_view kReadyLine = "forwarding\n";

struct Settings {
  int port = 0;
  std::vector<HostPort> api_servers;
};

Result<Settings> LoadSettings(const State& state) {
  const std::string path = state.PathOf(kSettingsFile);
  TRY_ASSIGN(const std::string text, ReadFile(path));
  TRY_ASSIGN(const doc::Value file, doc::ParseJson(text).Within(path));
  Settings settings{.port = static_cast<int>(file["port"].integer())};
  for (const std::string& server : file["apiServers"].texts()) {
    TRY_ASSIGN(settings.api_servers.emplace_back(), HostPort::Parse(server).Within(path));
  }
  return settings;
}

Status SaveSettings(const State& state, const Settings& settings) {
  doc::Value servers = doc::Array();
  for (const HostPort& server : settings.api_servers) servers.Append(server.ToString());
  const doc::Value file = doc::Object({{"port", settings.port}, {"apiServers", servers}});
  return WriteFileAtomically(state.PathOf(kSettingsFile), doc::ToPrettyJson(file), 0600);
}

Result<Fd> ListenOnLoopback(int port) {
  return net::Listen({"127.0.0.1", port}).Within("the lab's API forwarder");
}

// Chooses `port` if it is 0: below the ephemeral range, so that no client takes it while we are down.
Result<Fd> Listen(int& port) {
  if (port != 0) return ListenOnLoopback(port);
  std::random_device random;
  for (int attempts_left = 100;; --attempts_left) {
    port = std::uniform_int_distribution(20000, 29999)(random);
    auto listener = ListenOnLoopback(port);
    if (listener.ok() || attempts_left == 0) return listener;
  }
}

// The listener is bound out here and handed over as standard input.
Status StartForwarder(const Lab& lab, const State& state, const Fd& listener, const Context& context) {
  TRY_ASSIGN(const std::string slipway, OwnExecutable());
  const std::string pid_file = state.PathOf(kPidFile);
  const std::string log = state.PathOf(kLogFile);
  TRY(StartDaemon({.argv = {slipway, "lab", "--name", lab.name(), "forward"},
                   .environment = {"SLIPWAY_LAB_DIR=" + ParentOf(state.directory())},
                   .directory = "/",
                   .log = log,
                   .input = listener.get()},
                  pid_file, context));
  return WaitUntil(context.WithTimeout(30s), 10ms, [&]() -> Status {
    if (!DaemonIsRunning(pid_file)) return Refused("the lab's API forwarder ended:{}", LastLines(log, 5));
    if (ReadFile(log).ValueOr("").find(kReadyLine) != std::string::npos) return {};
    return Unavailable("the lab's API forwarder has not started");
  });
}

}  // namespace

Status StopForwarder(const State& state, const Context& context) {
  return KillDaemon(state.PathOf(kPidFile), context).Within("the lab's API forwarder");
}

Result<int> Lab::EnsureApiForwarder(const std::vector<HostPort>& api_servers, const Context& context) const {
  TRY_ASSIGN(const State state, State::Open(*this));
  TRY_ASSIGN(const auto networks, state.Networks());
  TRY_ASSIGN(const Fd lock, LockDirectory(directory_, context));
  Settings settings = LoadSettings(state).ValueOr({});
  const bool same_servers = settings.api_servers == api_servers;
  settings.api_servers = api_servers;
  if (settings.port != 0 && DaemonIsRunning(state.PathOf(kPidFile))) {
    // It reads the list again by itself, and keeps its connections.
    if (!same_servers) TRY(SaveSettings(state, settings));
    return settings.port;
  }
  TRY(CheckCanRunMachines());
  TRY(StopForwarder(state, context));
  TRY(Network(*this).Ensure(networks, context));
  TRY_ASSIGN(const Fd listener, Listen(settings.port));
  TRY(SaveSettings(state, settings));
  TRY(StartForwarder(*this, state, listener, context));
  return settings.port;
}

Result<std::optional<int>> Lab::ApiPort() const {
  TRY_ASSIGN(const State state, State::Open(*this));
  if (!DaemonIsRunning(state.PathOf(kPidFile))) return std::optional<int>();
  TRY_ASSIGN(const Settings settings, LoadSettings(state));
  return std::optional(settings.port);
}

Status Lab::RunApiForwarder(const Context& context) const {
  int listening = 0;
  socklen_t size = sizeof listening;
  if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) != 0 || listening == 0) {
    return Refused("the API forwarder is started by `slipway apply`, not by hand");
  }
  TRY_ASSIGN(const State state, State::Open(*this));
  TRY(Network(*this).Enter());
  const auto log = [&context](std::string_view line) {
    const std::string stamped = fmt::format("{} {}\n", FormatTime(context.clock().UnixSeconds()), line);
    std::ignore = WriteAll(STDERR_FILENO, stamped, context);
  };
  log(Trim(kReadyLine));
  // The checks need no CA: TLS passes through untouched, and the client verifies the server.
  return net::RunBalancer(Fd(STDIN_FILENO),
                          {.backends = [&state] { return LoadSettings(state).ValueOr({}).api_servers; },
                           .check = net::ReadyzCheck([] { return std::string(); }),
                           .log = log},
                          context);
}

}  // namespace slipway::lab
