// A machine's second disk: what scripts/lab/root/usr/lib/lab/init needs to make the common image one machine.
#pragma once

#include <string>
#include <vector>

#include "lab/state.h"

namespace slipway::lab {

struct Seed {
  MachineRecord machine;
  std::vector<IpRange> networks;  // They hold the machine's addresses.
  std::string machine_id;         // Taken only by a disk that has none yet.
  std::string host_key;           // Private.
  std::string authorized_key;
};

// Shell assignments, padded to whole sectors.
std::string RenderSeed(const Seed& seed);

}  // namespace slipway::lab
