// What is different about an add-on. The plan and the apply both ask, each of what it has just seen.
#pragma once

#include <string>
#include <vector>

#include "model/addon.h"

namespace slipway::plan {

struct AddonChange {
  bool is_new = false;
  bool takes_over = false;  // Its release exists, and someone else made it.
  bool runs_helm = false;
  bool restarts = false;  // A Secret that its chart's pods read gets other content.
  bool only_note = false;
  std::vector<std::string> reasons;  // Empty if there is nothing to do.
  std::vector<std::string> settings, details, drift;
};

AddonChange CompareAddon(const model::Addon& addon, const model::AddonsView& view);

// nullptr if there is none.
const model::ObservedRelease* FindRelease(const model::AddonsView& view, const std::string& space,
                                          const std::string& release);

// What uninstalling it deletes and keeps, for people.
std::vector<std::string> DescribeRemoval(const model::AddonNote& note, bool purge);

}  // namespace slipway::plan
