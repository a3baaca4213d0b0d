// The operating system of node/system.h, as a real host has it.
#pragma once

#include <memory>
#include <string>

#include "node/system.h"

namespace slipway::node {

// Where a host's programs are looked for, whatever the login's PATH was.
inline constexpr const char* kProgramPath =
    "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/bin";

// `root` is put before every path that they open, so that a folder can stand in for a host.
std::unique_ptr<Files> LinuxFiles(std::string root = "");
std::unique_ptr<Services> SystemdServices(std::string root = "");
std::unique_ptr<Machine> LinuxMachine(std::string root = "");

}  // namespace slipway::node
