// A plan for people.
#pragma once

#include <string>
#include <vector>

#include "cli/terminal.h"
#include "model/plan.h"

namespace slipway::cli {

struct Passage {
  std::string text;
  Colour colour = Colour::kPlain;
};

// Steps that are the same on several hosts are shown once.
std::vector<Passage> DescribePlan(const model::Plan& plan);

}  // namespace slipway::cli
