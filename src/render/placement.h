// Where each host of the file is on a cloud, and the name that it goes by there.
#pragma once

#include <map>
#include <string>

#include "model/cloud.h"
#include "spec/spec.h"

namespace slipway::render {

struct Placement {
  std::string name;
  std::string location;
};

// By slot. A server stays while its location is allowed. Otherwise the slot gets a new host, which needs a
// name of its own, since both are in the cluster for a while: the file's if that is free, or else
// SLOT-LOCATION.
std::map<std::string, Placement> PlaceHosts(const spec::Spec& spec, const model::Cloud& found);
// The file with those names. Doing it twice changes nothing.
spec::Spec WithPlacedNames(const spec::Spec& spec, const std::optional<model::CloudView>& cloud);
// The same, but a slot whose new host is not made yet has the name of its old one.
spec::Spec WithPresentNames(const spec::Spec& spec, const model::Cloud& found);

}  // namespace slipway::render
