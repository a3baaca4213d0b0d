// Lists: filtered, sorted and cut into pages.
#pragma once

#include "hetzner/kind.h"

namespace slipway::fake::cloud {

Value ListObjects(Project& project, const Kind& kind, const Request& request);
// Those that the query names, in one piece. Unknown IDs are left out.
Value ListNamedActions(const Project& project, const Request& request);
// Those of one resource, or of all of its type if its ID is zero.
Value ListActionsOf(const Project& project, const Resource& resource, const Request& request);

}  // namespace slipway::fake::cloud
