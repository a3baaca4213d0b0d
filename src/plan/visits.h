// Work that takes a node out of service for a while: the order of the hosts, and the steps around each.
#pragma once

#include "plan/draft.h"

namespace slipway::plan {

struct Visit {
  const model::DesiredHost* host = nullptr;
  std::string purpose;  // "to be rebooted"
  bool drains = false;
  std::vector<std::string> settings;
  std::vector<model::Step> work;  // One after another.
  std::vector<model::Step> then_together;
};

// Hosts of etcd and the control plane go one at a time, etcd's leader last. Workers then go pool by pool, at
// their pool's pace.
void PlanVisits(Draft& draft, std::vector<Visit> visits, Ids after, std::optional<int> wave);
// In the same order, but one at a time whatever the pace.
void PlanVisitsOneByOne(Draft& draft, std::vector<Visit> visits, Ids after);

}  // namespace slipway::plan
