// The differences between a component and the host, as a list that can be reported or carried out.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/report.h"
#include "node/system.h"

namespace slipway::node {

struct Edit {
  model::Drift drift;
  std::function<Status(const Context&)> make;
};

// The cluster's values together with those that come from this host's facts.
model::Values WithHostValues(model::Values values, const model::Facts& facts, const IpAddress& address);

// What it would take for the host to be as `component` says, short of starting anything. Changes nothing.
// The edits refer to `system`. One that lacks a value is listed, and fails when it is made.
std::vector<Edit> FindEdits(const System& system, const model::Values& values,
                            const model::Component& component);

// Every path that a component puts on the host, certificates aside, and whether its service must restart when
// it goes.
std::map<std::string, bool> OwnedPaths(const model::Component& component);

}  // namespace slipway::node
