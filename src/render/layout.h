// Gives each host of the file its place: addresses, architecture and pod ranges.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/observed.h"
#include "spec/spec.h"

namespace slipway::render {

// By host and version of Kubernetes, the components that run it on the way to the file's.
using Route = std::map<std::string, std::map<std::string, std::set<std::string>>>;

struct Layout {
  std::map<std::string, model::Host> hosts;
  model::Catalog catalog;
  std::int64_t epoch = 1;
  Route route;
  // They have missed a restore, and may still serve the data from before it.
  std::set<std::string> left_behind;
  std::optional<model::Cloud> cloud;
  std::optional<model::Adoption> adoption;
  bool beside_kubeadm = false;  // Some of the etcd members and kubelets are still kubeadm's.
};

// The hosts as the file alone describes them. Those of a counted pool have no addresses.
std::map<std::string, model::Host> ListedHosts(const spec::Spec& spec);

// The file with the hosts that have joined its pools by themselves.
spec::Spec WithHostsOfRecord(const spec::Spec& spec, const model::Observed& observed);

// Control-plane hosts first, then by name with "w-2" before "w-10".
std::vector<model::Host*> InAllocationOrder(Layout& layout);
// By these hosts, by the provider's machines and by the record.
std::set<IpAddress> AddressesInUse(const model::Observed& observed, const Layout& layout);

// What the record or the provider has already given to a host stays with it. New hosts take the lowest free
// addresses and ranges, so the order of the file never matters.
Result<Layout> Resolve(const spec::Spec& spec, const model::Observed& observed, model::Catalog catalog);

}  // namespace slipway::render
