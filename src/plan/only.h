// `--only`: the part of a finished plan that concerns some hosts or components. Pure.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/desired.h"
#include "model/plan.h"

namespace slipway::plan {

struct Selection {
  std::set<std::string> hosts;       // With components, only the hosts that have one of them.
  std::set<std::string> components;  // Empty for all that is on the hosts.
  std::set<std::string> addons;
};

// Each name is a host, a pool, a component or an add-on, and may say which, as in pool/etcd.
Result<Selection> Select(const std::vector<std::string>& names, const model::Desired& desired,
                         const model::Plan& plan);

// Whether a part of it can be carried out. A refusal stands whatever is selected, and so does the starting of
// machines, without which nothing else can be planned.
inline bool IsDivisible(const model::Plan& plan) { return !plan.forbidden() && !plan.partial; }

// Keeps the selected steps and what they need, in their order, and defers the rest. It never disrupts what
// was not selected: a step that would need that is deferred too.
model::Plan Only(const model::Plan& plan, const Selection& selection);

}  // namespace slipway::plan
