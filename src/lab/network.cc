#include "lab/network.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <thread>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "doc/json.h"
#include "lab/addressing.h"
#include "net/socket.h"

namespace slipway::lab {
namespace {

constexpr std::string_view kBridge = "lab0";
// Left to itself, a bridge changes its address as ports come and go, and the machines' ARP caches go stale.
constexpr std::string_view kBridgeMac = "06:00:00:00:00:01";

Result<std::string> RunTool(const std::vector<std::string>& argv, const Context& context,
                            std::string_view input = {}) {
  auto output = RunChecked(argv, context.WithTimeout(1min), input);
  if (output.Is(ErrorKind::kNotFound)) {
    return Refused("{}; the lab needs iproute2, nftables and util-linux", output.error().message);
  }
  return output;
}

// The commands that take a bridge from the addresses in `ip -json address` to those of `networks`.
std::string AddressCommands(const doc::Value& bridge, const std::vector<IpRange>& networks) {
  std::vector<std::string> missing;
  missing.reserve(networks.size());
  for (const IpRange& network : networks) {
    missing.push_back(fmt::format("{}/{}", Gateway(network).ToString(), network.prefix()));
  }
  std::string commands;
  for (const doc::Value& held : bridge["addr_info"].list()) {
    const std::string address = fmt::format("{}/{}", held["local"].text(), held["prefixlen"].integer());
    if (std::erase(missing, address) == 0 && held["scope"].text() == "global") {
      commands += fmt::format("address delete {} dev {}\n", address, kBridge);
    }
  }
  for (const std::string& address : missing) {
    const bool v6 = Contains(address, ':');
    commands += fmt::format("address replace {} dev {}{}\n", address, kBridge, v6 ? " nodad" : "");
  }
  return commands;
}

}  // namespace

Status CheckCanRunMachines() {
  if (geteuid() != 0) {
    return Refused("local machines need root, to make their network namespace: run this with sudo");
  }
  if (!Fd(open("/dev/net/tun", O_RDWR | O_CLOEXEC)).valid()) {
    return Refused("{}; in a container, it must be passed in",
                   SystemError("local machines need /dev/net/tun").message);
  }
  return {};
}

std::string PartitionRules(const std::vector<std::string>& machines) {
  // Adding first lets the deletion succeed when there is no table. The script is one transaction.
  std::string script = "add table bridge partition\ndelete table bridge partition\n";
  if (machines.empty()) return script;
  std::vector<std::string> taps;
  taps.reserve(machines.size());
  for (const std::string& machine : machines) taps.push_back(fmt::format("\"{}\"", TapName(machine)));
  // Traffic to and from the bridge itself, which is the operator's, does not pass the forward hook.
  return script + fmt::format(
                      "add table bridge partition\n"
                      "add chain bridge partition cut {{ type filter hook forward priority 0; }}\n"
                      "add rule bridge partition cut iifname {{ {0} }} oifname != {{ {0} }} drop\n"
                      "add rule bridge partition cut iifname != {{ {0} }} oifname {{ {0} }} drop\n",
                      Join(taps, ", "));
}

Network::Network(const Lab& lab) : name_(NamespaceName(lab)), path_("/run/netns/" + name_) {}

bool Network::exists() const {
  struct statfs filesystem{};
  return statfs(path_.c_str(), &filesystem) == 0 && filesystem.f_type == NSFS_MAGIC;
}

Status Network::Ensure(const std::vector<IpRange>& networks, const Context& context) const {
  if (!exists()) {
    TRY(RemoveAll(path_));  // An interrupted `ip netns add` leaves a plain file.
    TRY(RunTool({"ip", "netns", "add", name_}, context));
  }
  TRY_ASSIGN(const std::string listing, RunTool(Inside({"ip", "-json", "address"}), context));
  TRY_ASSIGN(const doc::Value links, doc::ParseJson(listing));
  doc::Value bridge;
  for (const doc::Value& link : links.list()) {
    if (link["ifname"].text() == kBridge) bridge = link;
  }
  std::string commands = "link set lo up\n";
  if (bridge.is_null()) {
    commands += fmt::format("link add {} address {} type bridge mcast_snooping 0\n", kBridge, kBridgeMac);
  }
  commands += AddressCommands(bridge, networks) + fmt::format("link set {} up\n", kBridge);
  // Delayed acknowledgements slow an SSH login. This route is preferred to the kernel's own for IPv6, and
  // replaces it for IPv4.
  for (const IpRange& network : networks) {
    commands += fmt::format("route replace {} dev {} metric {} quickack 1\n", network.ToString(), kBridge,
                            network.is_v6() ? 1 : 0);
  }
  return Configure(commands, context);
}

Status Network::Delete(const Context& context) const {
  if (exists()) TRY(RunTool({"ip", "netns", "delete", name_}, context));
  return RemoveAll(path_);
}

Status Network::Plug(const std::string& machine, const Context& context) const {
  const std::string tap = TapName(machine);
  TRY_ASSIGN(const bool present, HasLink(tap, context));
  std::string commands = present ? "" : fmt::format("tuntap add {} mode tap vnet_hdr\n", tap);
  commands += fmt::format("link set {} master {} up\n", tap, kBridge);
  return Configure(commands, context);
}

Status Network::Unplug(const std::string& machine, const Context& context) const {
  if (!exists()) return {};
  const std::string tap = TapName(machine);
  TRY_ASSIGN(const bool present, HasLink(tap, context));
  return present ? Configure(fmt::format("link delete {}\n", tap), context) : Status();
}

Status Network::Partition(const std::vector<std::string>& machines, const Context& context) const {
  TRY(RunTool(Inside({"nft", "-f", "-"}), context, PartitionRules(machines)));
  return {};
}

Result<Fd> Network::Open() const {
  Fd handle(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!handle.valid()) return SystemError("cannot open the lab's network namespace " + path_);
  return handle;
}

Status Network::Enter() const {
  TRY_ASSIGN(const Fd handle, Open());
  if (setns(handle.get(), CLONE_NEWNET) != 0) return SystemError("cannot enter the lab's network namespace");
  return {};
}

Result<Fd> Network::Connect(const IpAddress& address, int port, const Context& context) const {
  // Only a thread's own namespace can be changed, and a socket stays in the one where it was made.
  const auto enter_and_connect = [&]() -> Result<Fd> {
    TRY(Enter());
    return net::Connect({address.ToString(), port}, context);
  };
  std::optional<Result<Fd>> connection;
  std::thread([&] { connection.emplace(enter_and_connect()); }).join();
  return std::move(*connection);
}

std::vector<std::string> Network::Inside(const std::vector<std::string>& command) const {
  std::vector<std::string> argv{"nsenter", "--net=" + path_, "--"};
  argv.insert(argv.end(), command.begin(), command.end());
  return argv;
}

Result<bool> Network::HasLink(const std::string& link, const Context& context) const {
  TRY_ASSIGN(const std::string listing, RunTool(Inside({"ip", "-brief", "link"}), context));
  return Contains(Words(listing), link);
}

Status Network::Configure(const std::string& ip_commands, const Context& context) const {
  TRY(RunTool(Inside({"ip", "-batch", "-"}), context, ip_commands));
  return {};
}

}  // namespace slipway::lab
