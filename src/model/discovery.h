// A kubeadm cluster as `adopt` finds it, before there is a cluster file.
#pragma once

#include "model/adoption.h"

namespace slipway::model {

struct DiscoveredHost {
  std::vector<IpAddress> addresses;
  std::string ssh_address;
  std::string problem;  // Why it could not be looked at.
};

struct Discovery {
  Inheritance found;                            // It has the cluster, and a host with an API server.
  std::map<std::string, DiscoveredHost> hosts;  // Its nodes, and etcd's members that are none.
};

}  // namespace slipway::model
