// Cluster files of any shape, and the hosts that they need.
#pragma once

#include <string>

#include "sim/world.h"
#include "spec/spec.h"

namespace slipway::sim {

// The hosts are cp-1…, etcd-1…, ca-1… and worker-1…, in pools of those names.
struct ClusterFile {
  int control = 3;
  int workers = 2;
  int etcd = 0;  // Hosts of its own. With none, it runs on the control plane.
  int ca = 0;
  bool made = false;  // Whether the provider makes the machines.
  std::string name = "prod";
  std::string settings;       // More lines at the top level.
  std::string pool_settings;  // More members of the workers' pool, in flow style.

  ClusterFile With(const std::string& more_settings) const;
  std::string Text() const;
  operator spec::Spec() const;
};

// Throws if the file is not valid.
spec::Spec SpecOf(const std::string& text);
// Adds the hosts that the file gives by address and the world lacks.
void AddGivenHosts(World& world, const spec::Spec& spec);

}  // namespace slipway::sim
