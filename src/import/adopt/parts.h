// The parts of DescribeCluster.
#pragma once

#include "import/adopt/describe.h"

namespace slipway::imports {

// pools.cc. The hosts, and the settings of their kubelets.
void DescribePools(Conversion& conversion, const model::Discovery& discovery);
// runtime.cc. Those of one host's containerd that decide what pods can run.
void DescribeRuntime(Conversion& conversion, const std::string& host, const model::InheritedHost& found);

// describe.cc
void DescribeProgram(Conversion& conversion, const std::string& host, std::string_view component,
                     const model::InheritedProgram& program, std::string_view pool = {});
// The text with a placeholder for the host's name and each of its addresses, to compare it with another
// host's.
std::string Anonymous(std::string text, const std::string& name, const model::DiscoveredHost& host);

}  // namespace slipway::imports
