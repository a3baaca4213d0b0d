#include "node/commands.h"

#include <poll.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "clients/frames.h"
#include "controllers/daemon.h"
#include "doc/codec.h"
#include "model/daemon_config.h"
#include "net/balancer.h"
#include "net/socket.h"
#include "node/address/daemon.h"
#include "node/agent.h"
#include "node/boot/conductor.h"
#include "node/boot/daemon.h"
#include "node/linux/linux.h"
#include "node/network/daemon.h"
#include "node/observer.h"
#include "node/pki/daemons.h"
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

struct ThisHost {
  std::unique_ptr<Files> files = LinuxFiles();
  std::unique_ptr<Services> services = SystemdServices();
  std::unique_ptr<Machine> machine = LinuxMachine();
  System system{*files, *services, *machine};
};

Status RunSession(const Context& context) {
  if (const auto executable = OwnExecutable(); executable.ok()) RemoveAgentCopy(*executable);
  const ThisHost host;
  Agent agent(host.system);
  const SessionHandler handler{.handle = std::bind_front(&Agent::Handle, &agent), .disconnect = [&] {
                                 agent.Disconnect(context.Detached().WithTimeout(kDisconnectTimeout));
                               }};
  return Serve(STDIN_FILENO, STDOUT_FILENO, handler, context);
}

// sshd runs this in place of whatever was asked for, so it plays the part of the login script too. It is
// always the installed agent that answers: an observer sends none.
Status RunObserver(const Context& context) {
  utsname system{};
  uname(&system);
  const Context greeting = context.WithTimeout(30s);
  TRY(WriteAll(STDOUT_FILENO, fmt::format("{}{}\n", clients::kArchPrefix, system.machine), greeting));
  std::string line;
  for (char letter = 0; letter != '\n' && line.size() < 200; line += letter) {
    if (!WaitFor(STDIN_FILENO, POLLIN, greeting).ok() || read(STDIN_FILENO, &letter, 1) != 1) break;
  }
  if (!line.starts_with("store ") || !line.ends_with('\n')) return Refused("{}", kObserversLimit);
  const ThisHost host;
  Agent agent(host.system);
  const auto handle = [&](std::string_view method, const doc::Value& arguments, std::string_view /*body*/,
                          const Context& call) {
    return HandleForObserver(agent, *host.files, method, arguments, call);
  };
  return Serve(STDIN_FILENO, STDOUT_FILENO, {handle, [] {}}, context);
}

Status RunPeer(std::string_view component, const std::string& address, const Context& context) {
  TRY_ASSIGN(const HostPort listen, HostPort::Parse(address));
  return RunPeerDaemon(ThisHost().system, component, listen, context);
}

Status RunRenewer(const std::string& path, const Context& context) {
  TRY_ASSIGN(const auto config, ReadConfig<model::RenewerConfig>(path));
  return RunRenewerDaemon(ThisHost().system, config, context);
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
  bool through_balancer = false;
  auto backends = [&path, &through_balancer, servers = config.servers, usable = true]() mutable {
    auto current = ReadConfig<model::ProxyConfig>(path);
    if (current.ok() && current->servers.empty()) current = Refused("{} lists no server", path);
    if (current.ok()) {
      servers = current->servers;
      through_balancer = current->through_balancer.value_or(false);
    } else if (usable) {
      Log(fmt::format("keeping the last list of API servers: {}", current.error().message));
    }
    usable = current.ok();
    return servers;
  };
  auto server_name = [&path, name = config.server_name]() mutable {
    if (const auto current = ReadConfig<model::ProxyConfig>(path); current.ok()) name = current->server_name;
    return name.value_or("");
  };
  Log(fmt::format("listening on {}", config.listen.ToString()));
  return net::RunBalancer(
      std::move(listener),
      {.backends = backends,
       .lists_balancers = [&] { return through_balancer; },
       .check = net::ReadyzCheck([&config] { return ReadFile(config.trust_file).ValueOr(""); }, server_name),
       .preferred = config.preferred,
       .log = Log},
      context);
}

// ADDRESS [NAME] [--anew]
Status RunDial(std::span<const std::string> args, const Context& context) {
  TRY_ASSIGN(const IpAddress address, IpAddress::Parse(args.front()));
  const bool anew = args.back() == "--anew";
  return Dial(*LinuxFiles(), address, {args.size() > (anew ? 2 : 1) ? args[1] : "", anew}, context);
}

}  // namespace

Status RunNodeCommand(const std::vector<std::string>& args, const Context& context) {
  PrepareProcess();
  if (args.size() == 1 && args[0] == "session") return RunSession(context);
  if (args.size() == 2 && args[0] == "network") return RunNetwork(args[1], context);
  if (args.size() == 2 && args[0] == "address") return RunAddress(args[1], context);
  if (args.size() == 2 && args[0] == "projects") return controllers::RunProjects(args[1], Log, context);
  if (args.size() == 2 && args[0] == "proxy") return RunProxy(args[1], context);
  if (args.size() == 2 && args[0] == "pod") return SupervisePod(args[1], ThisPodHost(), context);
  if (args.size() == 1 && args[0] == "observe") return RunObserver(context);
  if (args.size() == 2 && args[0] == "signer") return RunPeer(model::kSigner, args[1], context);
  if (args.size() == 2 && args[0] == "peer") return RunPeer(model::kPeer, args[1], context);
  if (args.size() == 2 && args[0] == "renew") return RunRenewer(args[1], context);
  if (args.size() == 1 && args[0] == "renew-at-boot") return RenewIfLacking(ThisHost().system, context);
  if (args.size() == 1 && args[0] == "boot") return RunBootDaemon(*LinuxFiles(), Log, context);
  if (args.size() == 1 && args[0] == "conduct") return Conduct(*LinuxFiles(), Log, context);
  if (args.size() >= 2 && args[0] == "dial") return RunDial(std::span(args).subspan(1), context);
  return Refused(
      "usage: slipway node session | observe | network FILE | address FILE | proxy FILE | pod MANIFEST | "
      "projects FILE | signer ADDRESS:PORT | peer ADDRESS:PORT | renew FILE | renew-at-boot | boot | conduct "
      "| dial ADDRESS "
      "[NAME] [--anew]");
}

}  // namespace slipway::node
