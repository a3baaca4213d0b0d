// Where in a plan the add-ons are installed, changed and removed.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "plan/draft.h"

namespace slipway::plan {

class AddonPlanner {
 public:
  explicit AddonPlanner(Draft& draft);

  // Those without which no node becomes Ready, unless the nodes do work already. Gives their steps.
  Ids PlanFirst(const Ids& after);
  // The others and the removals, once all else is done: an add-on that fails then holds nothing up. Gives
  // the reasons if that cannot be done.
  std::vector<model::Step> PlanLast();

 private:
  bool NodesWork() const;
  bool PodsCanRun() const;
  Ids UseHelm(model::Step& step);
  void PlanOne(const model::Addon& addon, const Ids& after, bool wait);
  Ids PlanRemoval(const model::AddonNote& note, const Ids& after);
  void CheckObjects();

  Draft& draft_;
  const model::AddonsView& view_;
  std::map<std::string, Ids> done_;  // By add-on, the steps after which it is as it should be.
  Ids using_helm_;
  std::vector<model::Step> refusals_;
};

bool IsAddonStep(const model::Step& step);

}  // namespace slipway::plan
