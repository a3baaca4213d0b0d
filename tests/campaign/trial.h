// One seed's story: a few commands at which things go wrong, and then an apply that must make all whole.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "campaign/site.h"

namespace slipway::campaign {

struct Listener {
  // Each command, mishap and outcome, as a line. `kind` is what it is counted as.
  std::function<void(std::string_view kind, const std::string& line)> tell;
  bool wants_steps = false;
};

// Gives what was breached. The site is of no use afterwards.
std::vector<std::string> RunTrial(Site& site, Dice& dice, const Listener& listener);

}  // namespace slipway::campaign
