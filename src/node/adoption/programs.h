// What kubeadm, or a tool built on it, runs on this host, and how each program was started.
#pragma once

#include "model/adoption.h"
#include "node/system.h"

namespace slipway::node {

// Fills in the programs, the kubelet's configuration and the static pods. A path in a flag is the host's.
Result<model::InheritedHost> FindPrograms(Files& files);

// "--flag=value", "--flag value" and "--flag", by name.
std::map<std::string, std::vector<std::string>> ParseFlags(const std::vector<std::string>& arguments);

}  // namespace slipway::node
