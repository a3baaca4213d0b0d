// Gives each host of the file its place: addresses, architecture and pod ranges.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/observed.h"
#include "spec/spec.h"

namespace slipway::render {

struct Layout {
  std::map<std::string, model::Host> hosts;
  model::Catalog catalog;
};

// The hosts as the file alone describes them. Those of a counted pool have no addresses.
std::map<std::string, model::Host> ListedHosts(const spec::Spec& spec);

// What the record or the provider has already given to a host stays with it. New hosts take the lowest free
// addresses and ranges, so the order of the file never matters.
Result<Layout> Resolve(const spec::Spec& spec, const model::Observed& observed, model::Catalog catalog);

}  // namespace slipway::render
