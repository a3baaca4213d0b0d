// The parts of the importer of kubeadm's configs.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "import/input_keys.h"

namespace slipway::imports::kubeadm {

// A flag or a variable, which v1beta3 has in a map and v1beta4 in a list of names and values.
struct Argument {
  std::string name;
  InputKey value;  // Its key ends in the name, in both versions.
};
// Those that are set, by name. The others are reported.
std::vector<Argument> Arguments(Conversion& conversion, const InputKey& arguments);

void MapCluster(Conversion& conversion, const InputKey& cluster);
// Each InitConfiguration and JoinConfiguration is one host. Comes after the cluster's.
void MapNodes(Conversion& conversion, std::span<const InputKey> nodes);

inline constexpr std::string_view kUnknownField = "Slipway has nothing like it, or kubeadm has no such field";

}  // namespace slipway::imports::kubeadm
