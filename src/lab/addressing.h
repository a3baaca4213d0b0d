// The names and addresses of a lab's links, and the rules that its networks and machines must keep.
#pragma once

#include <string>
#include <vector>

#include "lab/lab.h"

namespace slipway::lab {

// Includes a digest of the lab's folder, so that labs of one name in two folders stay apart.
std::string NamespaceName(const Lab& lab);
std::string TapName(const std::string& machine);
std::string MacAddress(const std::string& machine);
// The bridge's address in a network that CheckNetworks accepts.
IpAddress Gateway(const IpRange& network);
std::optional<IpRange> NetworkOf(const IpAddress& address, const std::vector<IpRange>& networks);

Status CheckNetworks(const std::vector<IpRange>& networks);
// `others` may hold an older spec of the same machine.
Status CheckMachine(const MachineSpec& spec, const std::vector<IpRange>& networks,
                    const std::vector<MachineSpec>& others);

}  // namespace slipway::lab
