// The agent is an artifact like any other. For this computer's architecture it is this very executable.
#pragma once

#include <memory>
#include <string>

#include "clients/artifact_source.h"
#include "clients/ssh.h"

namespace slipway::clients {

inline constexpr std::string_view kAgent = "slipway";

std::string_view SlipwayVersion();
// This version's agent for that architecture, without its digest.
model::Artifact AgentFor(const std::string& arch);

// `source`, but with this executable as the agent of its own architecture.
std::unique_ptr<ArtifactSource> WithOwnAgent(std::unique_ptr<ArtifactSource> source);
// Keeps a reference to `source`.
AgentFinder AgentsFrom(ArtifactSource& source);

}  // namespace slipway::clients
