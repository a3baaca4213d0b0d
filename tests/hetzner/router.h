// Leads a request to the code that carries it out.
#pragma once

#include <optional>

#include "hetzner/project.h"
#include "hetzner/request.h"

namespace slipway::fake::cloud {

// Nothing if there is no such endpoint here. Throws a Refusal for an error reply.
std::optional<Reply> CarryOut(Project& project, const Request& request);

// Brings the objects and actions in the body of a reply up to date.
void Refresh(Project& project, Value& body);

}  // namespace slipway::fake::cloud
