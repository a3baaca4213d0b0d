#include "clients/ssh.h"

#include "base/text.h"
#include "clients/ssh_login.h"
#include "model/paths.h"

namespace slipway::clients {

Result<std::unique_ptr<Session>> ConnectOverSsh(const SshTarget& target, const AgentFinder& find_agent,
                                                const Context& context) {
  return LogIn(target, find_agent, model::kInstallFolder, context);
}

std::vector<std::string> InteractiveSshCommand(const SshTarget& target,
                                               const std::vector<std::string>& command, bool terminal) {
  std::vector<std::string> argv = target.command;
  argv.emplace_back(terminal ? "-t" : "-T");
  if (!command.empty()) argv.insert(argv.end(), {"-o", "RemoteCommand=none"});
  argv.insert(argv.end(), {"--", target.destination});
  // One word is a line for the host's shell; several are a program and its arguments.
  for (const std::string& word : command) argv.push_back(command.size() == 1 ? word : ShellQuote(word));
  return argv;
}

}  // namespace slipway::clients
