// What must hold when a command has ended. A breach is added to the world's history.
#pragma once

#include <set>
#include <string>

#include "campaign/site.h"

namespace slipway::campaign {

// Hosts that neither the file nor the record has any more leave the world. Each must have been cleaned,
// unless it is among `uncleaned`.
void TakeAwayLeavers(Site& site, const std::set<std::string>& uncleaned);
bool IsRotating(const Site& site);
// Whether the newest record was written from that file.
bool WasAppliedLast(const Site& site, const Wish& wish);
// The cluster is what the file says and no more, it has the users' data, and nothing is left to plan.
void CheckWhole(Site& site);

}  // namespace slipway::campaign
