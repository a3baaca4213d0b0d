// A lab's own SSH keys and client configuration.
#pragma once

#include <string>
#include <vector>

#include "lab/state.h"

namespace slipway::lab {

// Relative to the lab's folder, but for the host key, which is in each machine's.
inline constexpr std::string_view kClientKey = "ssh/client_key";
inline constexpr std::string_view kInsideConfig = "ssh/config";
inline constexpr std::string_view kOutsideConfig = "ssh/config-outside";
inline constexpr std::string_view kHostKey = "host_key";

// Makes an Ed25519 key at `path`, and its public half at `path`.pub, unless there is one.
Status EnsureKey(const std::string& path, const Context& context);

// With a `proxy`, a command that connects its standard streams to the host and port that follow it.
std::string RenderSshConfig(const std::string& lab_directory, const std::vector<MachineSpec>& machines,
                            const std::vector<std::string>& proxy = {});

// Brings the client's key, known hosts and both configurations up to date. Needs the lab's lock.
Status WriteSshFiles(const Lab& lab, const State& state, const Context& context);

}  // namespace slipway::lab
