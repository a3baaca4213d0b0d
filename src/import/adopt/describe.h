// The cluster file of a kubeadm cluster that is running.
#pragma once

#include "import/conversion.h"
#include "model/discovery.h"

namespace slipway::imports {

// What the cluster calls itself, as a name that Slipway takes.
std::string NameOfCluster(const model::InheritedCluster& cluster);

// `given` has what the cluster cannot tell, by key: its name, the ways of SSH and the backups' recipient. A
// key of the report is a flag, a field or an object, and its place is a host.
Imported DescribeCluster(const model::Discovery& discovery, const doc::Value::Map& given);

}  // namespace slipway::imports
