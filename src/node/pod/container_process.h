// Finding a container's process by a variable in its environment.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace slipway::node {

struct ContainerProcess {
  std::string folder;  // In /proc.
  int id = 0;
  std::int64_t started = 0;  // Tells it from a later process with its ID.

  bool Alive() const;
  // Only while it is alive.
  void Signal(int signal) const;
};

// For each NAME=VALUE that starts with `prefix`, the first process to have it: probes and children come
// later.
std::map<std::string, ContainerProcess> FindContainers(const std::string& proc_folder,
                                                       const std::string& prefix);

}  // namespace slipway::node
