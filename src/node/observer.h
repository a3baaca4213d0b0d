// The agent as an observer's SSH key gets it: enough to plan and to read the status.
#pragma once

#include "node/agent.h"

namespace slipway::node {

// Passes on only the requests that change nothing and show no secret.
Result<doc::Value> HandleForObserver(Agent& agent, Files& files, std::string_view method,
                                     const doc::Value& arguments, const Context& context);

inline constexpr std::string_view kObserversLimit =
    "this SSH key is an observer's, which can only plan and read status";

}  // namespace slipway::node
