// The way from an ssh process to a running agent. Others use clients/ssh.h.
#pragma once

#include <string>
#include <string_view>

#include "clients/ssh.h"

namespace slipway::clients {

// What the login shell is given to run. `install_folder` must need no quoting.
std::string RemoteCommand(std::string_view install_folder);

// ConnectOverSsh, for an agent that lives in `install_folder`.
Result<std::unique_ptr<Session>> LogIn(const SshTarget& target, const AgentFinder& find_agent,
                                       std::string_view install_folder, const Context& context);
// The arguments that run `command` there with no prompt and no forwarding.
std::vector<std::string> BatchCommand(const SshTarget& target, const std::string& command);

}  // namespace slipway::clients
