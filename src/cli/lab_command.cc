#include "cli/lab_command.h"

#include <array>
#include <map>

#include "base/parallel.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/cluster.h"
#include "cli/terminal.h"
#include "cli/usage/help.h"
#include "lab/lab.h"
#include "lab/relay.h"
#include "spec/settings.h"

namespace slipway::cli {
namespace {

using Arguments = std::vector<std::string>;

struct Call {
  lab::Lab lab;
  Arguments args;  // After the subcommand's name.
  std::ostream& out;
  const Context& context;
};

template <class T>
Result<std::vector<T>> ParseList(const std::string& text) {
  std::vector<T> items;
  for (const std::string& piece : Split(text, ',')) {
    TRY_ASSIGN(const T item, T::Parse(piece));
    items.push_back(item);
  }
  return items;
}

// Moves the values of `--flag VALUE` and `--flag=VALUE` into `options`, and returns the other arguments.
Result<Arguments> TakeOptions(const Arguments& args, std::map<std::string, std::string>& options) {
  Arguments rest;
  for (size_t i = 0; i < args.size(); ++i) {
    if (!args[i].starts_with('-')) {
      rest.push_back(args[i]);
      continue;
    }
    const size_t equals = args[i].find('=');
    const auto option = options.find(args[i].substr(0, equals));
    if (option == options.end()) return Refused("unknown option '{}'", args[i]);
    if (equals == std::string::npos && i + 1 == args.size()) return Refused("{} needs a value", args[i]);
    option->second = equals == std::string::npos ? args[++i] : args[i].substr(equals + 1);
  }
  return rest;
}

Status List(const Call& call) {
  TRY_ASSIGN(const auto machines, call.lab.List());
  if (machines.empty()) Say("This lab has no machines.\n");
  size_t width = 0;
  for (const lab::Machine& machine : machines) width = std::max(width, machine.spec.name.size());
  for (const lab::Machine& machine : machines) {
    Arguments addresses;
    for (const IpAddress& address : machine.spec.addresses) addresses.push_back(address.ToString());
    call.out << fmt::format("{:{}}  {:7}  {}  {}\n", machine.spec.name, width,
                            machine.running ? "running" : "off", Join(addresses, ","),
                            DescribeBytes(machine.spec.memory_bytes));
  }
  return {};
}

Status Start(const Call& call) {
  std::map<std::string, std::string> options{
      {"--network", ""}, {"--kernel", ""}, {"--root", ""}, {"--initramfs", ""}, {"--memory", "2Gi"}};
  TRY_ASSIGN(const Arguments rest, TakeOptions(call.args, options));
  if (rest.size() != 2 || options["--network"].empty()) {
    return Refused("`slipway lab start` needs a host, its addresses and --network");
  }
  lab::MachineSpec spec{.name = rest[0]};
  TRY_ASSIGN(spec.addresses, ParseList<IpAddress>(rest[1]));
  TRY_ASSIGN(spec.memory_bytes, ParseBytes(options["--memory"]).Within("--memory"));
  TRY_ASSIGN(const auto networks, ParseList<IpRange>(options["--network"]).Within("--network"));
  lab::Images images{
      .kernel = options["--kernel"], .root = options["--root"], .initramfs = options["--initramfs"]};
  if (images.kernel.empty() || images.root.empty()) {
    TRY_ASSIGN(const lab::Images cached, lab::CachedImages());
    if (images.kernel.empty() && images.initramfs.empty()) images.initramfs = cached.initramfs;
    if (images.kernel.empty()) images.kernel = cached.kernel;
    if (images.root.empty()) images.root = cached.root;
  }
  TRY(call.lab.EnsureNetwork(networks, call.context));
  return call.lab.Start(spec, images, call.context);
}

// All at once, and on none of them if a name is wrong.
template <Status (lab::Lab::*kAction)(const std::string&, const Context&) const>
Status OnEachMachine(const Call& call) {
  TRY_ASSIGN(const auto machines, call.lab.List());
  for (const std::string& name : call.args) {
    if (std::ranges::none_of(machines,
                             [&](const lab::Machine& machine) { return machine.spec.name == name; })) {
      return NotFound("the lab '{}' has no machine named '{}'", call.lab.name(), name);
    }
  }
  std::vector<Status> results(call.args.size());
  ForEachParallel(results.size(), results.size(),
                  [&](size_t i) { results[i] = (call.lab.*kAction)(call.args[i], call.context); });
  Status all;
  for (const Status& result : results) {
    if (result.ok()) continue;
    all = all.ok() ? result : Error{all.error().kind, all.error().message + "\n" + result.error().message};
  }
  return all;
}

Status SetClock(const Call& call) {
  std::string_view text = call.args[1];
  const bool behind = text.starts_with('-');
  if (behind || text.starts_with('+')) text.remove_prefix(1);
  TRY_ASSIGN(const Duration offset, ParseDuration(text));
  return call.lab.SetClock(call.args[0], behind ? -offset : offset, call.context);
}

Status Partition(const Call& call) { return call.lab.Partition(call.args, call.context); }
Status Heal(const Call& call) { return call.lab.Heal(call.context); }
Status Destroy(const Call& call) { return call.lab.Destroy(call.context); }
Status Forward(const Call& call) { return call.lab.RunApiForwarder(call.context); }

Status Console(const Call& call) {
  TRY_ASSIGN(const std::string text, call.lab.Console(call.args[0]));
  call.out << Printable(text);
  return {};
}

Status SshConfig(const Call& call) {
  TRY_ASSIGN(const std::string path, call.lab.SshConfigForOutside());
  call.out << path << '\n';
  return {};
}

Status ExecInNamespace(const Call& call) {
  const Arguments command(call.args.begin() + (call.args[0] == "--" ? 1 : 0), call.args.end());
  if (command.empty()) return Refused("`slipway lab exec` needs a command");
  TRY(call.lab.SshConfigForOutside());  // Only to say so clearly when there is no lab.
  call.out.flush();
  return Exec(call.lab.InNamespace(command));
}

Status Connect(const Call& call) {
  TRY_ASSIGN(const IpAddress address, IpAddress::Parse(call.args[0]));
  const auto port = ParseInteger(call.args[1]);
  if (!port || *port < 1 || *port > 65535) return Refused("'{}' is not a port", call.args[1]);
  return lab::RelayStandardStreams(call.lab, address, static_cast<int>(*port), call.context);
}

constexpr size_t kMany = SIZE_MAX;

struct Subcommand {
  std::string_view name;
  std::string_view arguments;
  size_t least = 0;
  size_t most = 0;
  Status (*run)(const Call&);
  std::string_view summary;  // Empty for those that only Slipway runs.
};

constexpr auto kSubcommands = std::to_array<Subcommand>({
    {"list", "", 0, 0, List, "Show the machines"},
    {"start",
     "HOST ADDRESS[,ADDRESS] --network RANGE[,RANGE] [--kernel PATH] [--root PATH] "
     "[--initramfs PATH] [--memory 2Gi]",
     2, kMany, Start, "Create a bare machine and boot it"},
    {"power-off", "HOST...", 1, kMany, OnEachMachine<&lab::Lab::PowerOff>, "Cut the power"},
    {"power-on", "HOST...", 1, kMany, OnEachMachine<&lab::Lab::PowerOn>, "Boot, and wait for SSH"},
    {"reboot", "HOST...", 1, kMany, OnEachMachine<&lab::Lab::Reboot>,
     "Shut down in good order and boot again"},
    {"wipe", "HOST...", 1, kMany, OnEachMachine<&lab::Lab::Wipe>, "Boot from a fresh disk"},
    {"remove", "HOST...", 1, kMany, OnEachMachine<&lab::Lab::Remove>, "Power off and delete"},
    {"set-clock", "HOST OFFSET", 2, 2, SetClock,
     "Set the clock to real time plus an offset, such as 200h or -5m"},
    {"partition", "HOST...", 1, kMany, Partition, "Cut these machines off from the others, but not from you"},
    {"heal", "", 0, 0, Heal, "End the partition"},
    {"console", "HOST", 1, 1, Console, "Print the machine's console"},
    {"ssh-config", "", 0, 0, SshConfig, "Print the path of a configuration for `ssh -F`"},
    {"exec", "-- COMMAND...", 1, kMany, ExecInNamespace,
     "Run a command on this computer, in the lab's network"},
    {"destroy", "", 0, 0, Destroy, "Delete every machine, and the lab"},
    {"forward", "", 0, 0, Forward, ""},
    {"connect", "ADDRESS PORT", 2, 2, Connect, ""},
});

// Removes `-f FILE`, `--file FILE` or `--file=FILE`.
std::optional<std::string> TakeFile(Arguments& words) {
  constexpr std::string_view kJoined = "--file=";
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool joined = word->starts_with(kJoined);
    if (!joined && ((*word != "-f" && *word != "--file") || word + 1 == words.end())) continue;
    std::string file = joined ? word->substr(kJoined.size()) : word[1];
    words.erase(word, word + (joined ? 1 : 2));
    return file;
  }
  return std::nullopt;
}

std::string Synopsis(const Subcommand& command) {
  return std::string(Trim(fmt::format("{} {}", command.name, command.arguments)));
}

}  // namespace

void DescribeLab(Command& lab) {
  lab.operands = "[--name CLUSTER] COMMAND";
  lab.options.push_back(
      {.flags = {"--name"}, .value = "CLUSTER", .summary = "The lab, in place of the file's"});
  for (const Subcommand& command : kSubcommands) {
    if (command.summary.empty()) continue;
    Command& added = lab.commands.emplace_back(Command{.path = fmt::format("{} {}", lab.path, command.name),
                                                       .summary = std::string(command.summary),
                                                       .operands = std::string(command.arguments)});
    if (command.arguments.starts_with("HOST"))
      added.positions.push_back({.value = "HOST", .repeats = command.arguments == "HOST..."});
  }
}

Status RunLabCommand(const Arguments& args, std::string file, std::ostream& out, const Context& context) {
  const bool named = args.size() >= 2 && args[0] == "--name";
  Arguments words(args.begin() + (named ? 2 : 0), args.end());
  const auto ours = std::ranges::subrange(words.begin(), std::ranges::find(words, "--"));
  if (words.empty() || Contains(ours, "--help") || Contains(ours, "-h")) {
    out << HelpText(DescribeCommandLine(), {"lab"});
    return {};
  }
  const auto* command = std::ranges::find(kSubcommands, words[0], &Subcommand::name);
  if (command == kSubcommands.end())
    return Refused("{}",
                   ExplainMistake(DescribeCommandLine(), {"lab", words[0]}, words[0] + " is not a command"));
  // What follows `exec` is another program's.
  if (command->name != "exec") file = TakeFile(words).value_or(file);
  std::string name = named ? args[1] : "";
  if (!named) {
    TRY_ASSIGN(const spec::Spec spec, LoadSpec(file));
    name = spec.Get(spec::kName);
  }
  const Call call{lab::Lab::Named(name), Arguments(words.begin() + 1, words.end()), out, context};
  if (call.args.size() < command->least || call.args.size() > command->most) {
    return Refused("usage: slipway lab {}", Synopsis(*command));
  }
  return command->run(call);
}

}  // namespace slipway::cli
