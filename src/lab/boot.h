// Booting one machine, of either kind. The caller holds the machine's lock for all but WaitForSsh.
#pragma once

#include <string>

#include "lab/network.h"
#include "lab/state.h"

namespace slipway::lab {

// Copies a file without filling its holes. The copy appears whole or not at all.
Status CopySparse(const std::string& from, const std::string& to, const Context& context);

// Takes effect at the next boot, be it a reboot from inside.
Status WriteSeed(const State& state, const MachineRecord& machine);
// Does nothing to a machine that is running, and makes a disk for one that has none.
Status Boot(const State& state, const Network& network, const MachineRecord& machine, const Context& context);
// Fails with the console's last lines, and at once if the process has gone.
Status WaitForSsh(const State& state, const Network& network, const MachineSpec& machine,
                  const Context& context);

}  // namespace slipway::lab
