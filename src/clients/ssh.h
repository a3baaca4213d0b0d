// Reaches the agent through the system's OpenSSH client: one ssh process per host.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "clients/session.h"

namespace slipway::clients {

struct SshTarget {
  std::vector<std::string> command;  // The program and the user's options, such as {"ssh", "-l", "admin"}.
  std::string destination;           // A name or a bare address. If empty, `command` is itself a login.
  std::string relay;                 // If set, what is run there: a command that logs in to another host.
};

struct AgentFile {
  std::string path;  // On this computer.
  std::string sha256;
};
// The agent for an architecture (amd64, arm64).
using AgentFinder = std::function<Result<AgentFile>(const std::string& arch, const Context&)>;

// Logs in, becomes root and starts the agent: from the host's store if it is there, or else from a copy that
// is gone once it runs, so that looking at a host leaves nothing on it. A host that does not answer is
// kUnavailable; a refused key, host key or sudo is kRefused, in ssh's own words with a hint.
Result<std::unique_ptr<Session>> ConnectOverSsh(const SshTarget& target, const AgentFinder& find_agent,
                                                const Context& context);

// Logs in once more, and gives the fingerprint of the key that was accepted. Empty if no plain key was
// needed.
Result<std::string> FindLoginKey(const SshTarget& target, const Context& context);

// Runs a shell script as root on a machine that may still be booting, and gives what it prints. Every failure
// to log in is kUnavailable, since keys are put in place during the boot.
Result<std::string> RunAsRoot(const SshTarget& target, std::string_view script, const Context& context);

// For the value of an option, which ssh splits at spaces and expands % in.
std::string PathForSshOption(const std::string& path);

// The arguments for a person's own login, or for one command as the login user.
std::vector<std::string> InteractiveSshCommand(const SshTarget& target,
                                               const std::vector<std::string>& command, bool terminal);

}  // namespace slipway::clients
