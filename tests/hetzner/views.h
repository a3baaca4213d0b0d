// Objects as the API shows them.
#pragma once

#include "hetzner/project.h"

namespace slipway::fake::cloud {

Value View(Project& project, const Machine& server);
Value View(Project& project, const Network& network);
Value View(Project& project, const Firewall& firewall);
Value View(Project& project, const PlacementGroup& group);
Value View(Project& project, const Balancer& balancer);
Value View(Project& project, const Volume& volume);
Value View(Project& project, const SshKey& key);
Value View(Project& project, const Entry& entry);

// What Hetzner::State gives.
Value StateOf(Project& project);
// What Hardware::PowerOn takes.
Value BootOf(Project& project, const Machine& server);

}  // namespace slipway::fake::cloud
