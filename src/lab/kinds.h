// The two kinds of machine, and how each is started. A machine's images say which it is: with an
// initramfs it is QEMU's, and without one its kernel is a User-Mode Linux program.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lab/state.h"

namespace slipway::lab {

// Refuses images that cannot be read or run.
Status CheckImages(const Images& images);
// Whether `images` can boot a disk that was made from `origin`.
bool CanBootDiskOf(const Images& images, const Images& origin);

// Stores a seed where the machine's next boot finds it, be that a reboot from inside.
Status StoreSeed(const Images& images, const std::string& path, std::string seed);

// The command that is the machine. It runs in the machine's folder, to which its paths are relative.
Result<std::vector<std::string>> MachineCommand(const MachineRecord& machine);

// Reads the text of /proc/cpuinfo.
bool HasHardwareVirtualisation(std::string_view cpuinfo);

}  // namespace slipway::lab
