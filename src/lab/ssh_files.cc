#include "lab/ssh_files.h"

#include <unistd.h>

#include <cstdio>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

namespace slipway::lab {
namespace {

constexpr std::string_view kKnownHosts = "ssh/known_hosts";

// ssh expands % in paths and commands.
std::string Literal(std::string_view text) { return Join(Split(text, '%'), "%%"); }

std::vector<std::string> NamesOf(const MachineSpec& machine) {
  std::vector<std::string> names{machine.name};
  for (const IpAddress& address : machine.addresses) names.push_back(address.ToString());
  return names;
}

Status WriteIfDifferent(const std::string& path, const std::string& content) {
  const auto old = ReadFile(path);
  return old.ok() && *old == content ? Status() : WriteFileAtomically(path, content, 0600);
}

}  // namespace

Status EnsureKey(const std::string& path, const Context& context) {
  if (Exists(path)) return {};
  // Named after us, because the ssh-keygen of a killed command may still be writing its own.
  const std::string fresh = fmt::format("{}.{}", path, getpid());
  TRY(RemoveAll(fresh));
  TRY(RunChecked({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "slipway-lab", "-f", fresh},
                 context.WithTimeout(1min)));
  if (std::rename((fresh + ".pub").c_str(), (path + ".pub").c_str()) != 0 ||
      std::rename(fresh.c_str(), path.c_str()) != 0) {
    return SystemError("cannot write " + path);
  }
  return {};
}

std::string RenderSshConfig(const std::string& lab_directory, const std::vector<MachineSpec>& machines,
                            const std::vector<std::string>& proxy) {
  std::string config;
  std::vector<std::string> everyone;
  for (const MachineSpec& machine : machines) {
    config += fmt::format("Host {}\n  HostName {}\n", machine.name, machine.addresses.at(0).ToString());
    everyone.push_back(Join(NamesOf(machine), " "));
  }
  if (machines.empty()) return config;
  // Only these hosts, so that the file can be included in another configuration.
  config += fmt::format(
      "Host {0}\n"
      "  User root\n"
      "  IdentityFile \"{1}/{2}\"\n"
      "  IdentitiesOnly yes\n"
      "  IdentityAgent none\n"
      "  UserKnownHostsFile \"{1}/{3}\"\n"
      "  GlobalKnownHostsFile none\n"
      "  StrictHostKeyChecking yes\n"
      "  UpdateHostKeys no\n"
      "  BatchMode yes\n"
      "  ConnectTimeout 30\n"
      "  LogLevel ERROR\n",
      Join(everyone, " "), Literal(lab_directory), kClientKey, kKnownHosts);
  if (!proxy.empty()) {
    config += "  ProxyCommand";
    for (const std::string& word : proxy) config += " " + Literal(ShellQuote(word));
    config += " %h %p\n";
  }
  return config;
}

Status WriteSshFiles(const Lab& lab, const State& state, const Context& context) {
  TRY(MakeDirectories(state.PathOf("ssh"), 0700));
  TRY(EnsureKey(state.PathOf(kClientKey), context));
  TRY_ASSIGN(const auto records, state.Machines());
  std::vector<MachineSpec> machines;
  std::string known_hosts;
  for (const MachineRecord& record : records) {
    machines.push_back(record.spec);
    TRY_ASSIGN(const std::string key, ReadFile(state.MachineFile(record.spec.name, kHostKey) + ".pub"));
    known_hosts += fmt::format("{} {}\n", Join(NamesOf(record.spec), ","), Trim(key));
  }
  TRY(WriteIfDifferent(state.PathOf(kKnownHosts), known_hosts));
  TRY(WriteIfDifferent(state.PathOf(kInsideConfig), RenderSshConfig(state.directory(), machines)));

  TRY_ASSIGN(const std::string slipway, OwnExecutable());
  const std::vector<std::string> proxy{
      "env",    "SLIPWAY_LAB_DIR=" + ParentOf(state.directory()), slipway, "lab", "--name", lab.name(),
      "connect"};
  return WriteIfDifferent(state.PathOf(kOutsideConfig), RenderSshConfig(state.directory(), machines, proxy));
}

}  // namespace slipway::lab
