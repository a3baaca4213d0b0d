#include "node/commands.h"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "doc/codec.h"
#include "model/daemon_config.h"
#include "net/balancer.h"
#include "net/socket.h"
#include "node/address/daemon.h"
#include "node/agent.h"
#include "node/linux/linux.h"
#include "node/network/daemon.h"
#include "node/pod/supervisor.h"
#include "node/serve.h"

namespace slipway::node {
namespace {

constexpr Duration kDisconnectTimeout = 30s;

void Log(std::string_view line) {
  std::ignore = WriteAll(STDERR_FILENO, Printable(line) + "\n", Context().WithTimeout(1s));
}

// Nothing of the login that started us may change what we do, or end a change halfway.
void PrepareProcess() {
  std::ignore = signal(SIGHUP, SIG_IGN);
  std::ignore = signal(SIGPIPE, SIG_IGN);
  umask(022);
  setenv("PATH", kProgramPath, 1);
  setenv("LC_ALL", "C", 1);
}

template <class Config>
Result<Config> ReadConfig(const std::string& path) {
  TRY_ASSIGN(const std::string text, ReadFile(path));
  TRY_ASSIGN(Config config, doc::DecodeJson<Config>(text).Within(path));
  if (config.format != Config().format) return Refused("{} has the unknown format {}", path, config.format);
  return config;
}

Status RunSession(const Context& context) {
  if (const auto executable = OwnExecutable(); executable.ok()) RemoveAgentCopy(*executable);
  const auto files = LinuxFiles();
  const auto services = SystemdServices();
  const auto machine = LinuxMachine();
  Agent agent({*files, *services, *machine});
  const SessionHandler handler{.handle = std::bind_front(&Agent::Handle, &agent), .disconnect = [&] {
                                 agent.Disconnect(context.Detached().WithTimeout(kDisconnectTimeout));
                               }};
  return Serve(STDIN_FILENO, STDOUT_FILENO, handler, context);
}

Status RunNetwork(const std::string& path, const Context& context) {
  TRY_ASSIGN(const auto config, ReadConfig<model::NetworkConfig>(path));
  return RunNetworkDaemon(config, Log, context);
}

Status RunAddress(const std::string& path, const Context& context) {
  return RunAddressDaemon(
      {.config = [&path] { return ReadConfig<model::VirtualAddressConfig>(path); }, .log = Log}, context);
}

Status RunProxy(const std::string& path, const Context& context) {
  TRY_ASSIGN(const auto config, ReadConfig<model::ProxyConfig>(path));
  TRY_ASSIGN(Fd listener, net::Listen(config.listen));
  auto backends = [&path, servers = config.servers, usable = true]() mutable {
    auto current = ReadConfig<model::ProxyConfig>(path);
    if (current.ok() && current->servers.empty()) current = Refused("{} lists no server", path);
    if (current.ok()) {
      servers = current->servers;
    } else if (usable) {
      Log(fmt::format("keeping the last list of API servers: {}", current.error().message));
    }
    usable = current.ok();
    return servers;
  };
  Log(fmt::format("listening on {}", config.listen.ToString()));
  return net::RunBalancer(
      std::move(listener),
      {.backends = backends,
       .check = net::ReadyzCheck([&config] { return ReadFile(config.trust_file).ValueOr(""); }),
       .preferred = config.preferred,
       .log = Log},
      context);
}

}  // namespace

Status RunNodeCommand(const std::vector<std::string>& args, const Context& context) {
  PrepareProcess();
  if (args.size() == 1 && args[0] == "session") return RunSession(context);
  if (args.size() == 2 && args[0] == "network") return RunNetwork(args[1], context);
  if (args.size() == 2 && args[0] == "address") return RunAddress(args[1], context);
  if (args.size() == 2 && args[0] == "proxy") return RunProxy(args[1], context);
  if (args.size() == 2 && args[0] == "pod") return SupervisePod(args[1], ThisPodHost(), context);
  return Refused("usage: slipway node session | network FILE | address FILE | proxy FILE | pod MANIFEST");
}

}  // namespace slipway::node
