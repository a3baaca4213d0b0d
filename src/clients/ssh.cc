#include "clients/ssh.h"

#include "base/process.h"
#include "base/text.h"
#include "clients/ssh_login.h"
#include "model/paths.h"

namespace slipway::clients {

Result<std::unique_ptr<Session>> ConnectOverSsh(const SshTarget& target, const AgentFinder& find_agent,
                                                const Context& context) {
  return LogIn(target, find_agent, model::kInstallFolder, context);
}

Result<std::string> FindLoginKey(const SshTarget& target, const Context& context) {
  std::vector<std::string> argv = target.command;
  // A shared connection would not log in at all.
  argv.insert(argv.end(), {"-v", "-T", "-S", "none", "-o", "BatchMode=yes", "-o", "RemoteCommand=none", "-o",
                           "ClearAllForwardings=yes", "--", target.destination, "true"});
  TRY_ASSIGN(const Finished finished, Run(argv, context.WithTimeout(90s)));
  if (finished.status != 0) return Unavailable("ssh ended with status {}", finished.status);
  // A jump host's login comes first.
  std::string accepted;
  std::optional<std::string> key;
  for (const std::string& line : Lines(finished.errors)) {
    const std::vector<std::string> words = Words(line);
    const auto fingerprint =
        std::ranges::find_if(words, [](const std::string& word) { return word.starts_with("SHA256:"); });
    if (line.find("Server accepts key") != std::string::npos && fingerprint != words.end())
      accepted = *fingerprint;
    if (line.starts_with("Authenticated to ")) key = std::exchange(accepted, "");
  }
  if (!key) return Refused("`ssh -v` does not say how it logged in");
  return *key;
}

Result<std::string> RunAsRoot(const SshTarget& target, std::string_view script, const Context& context) {
  const std::string command = "sh -c '[ -O /proc ] && exec sh -s; exec sudo -n sh -s'";
  TRY_ASSIGN(Finished finished, Run(BatchCommand(target, command), context.WithTimeout(90s), script));
  if (finished.status == 0) return std::move(finished.output);
  std::erase(finished.errors, '\r');
  // 255 is ssh's own status.
  return Error{finished.status == 255 ? ErrorKind::kUnavailable : ErrorKind::kRefused,
               Printable(Trim(finished.errors))};
}

std::string PathForSshOption(const std::string& path) {
  std::string quoted = "\"";
  for (const char c : path) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c == '%' ? "%%" : std::string(1, c);
  }
  return quoted + "\"";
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
