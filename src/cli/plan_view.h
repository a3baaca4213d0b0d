// A plan for a terminal.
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

std::vector<Passage> DescribePlan(const model::Plan& plan);

}  // namespace slipway::cli
