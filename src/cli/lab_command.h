// `slipway lab`: the power switches, cables and clocks of local machines.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "base/context.h"
#include "cli/usage/syntax.h"

namespace slipway::cli {

// `args` is what follows "lab", starting with `--name CLUSTER`. With no subcommand, or with `--help`, prints
// the usage and needs no name. `exec` replaces this process.
Status RunLabCommand(const std::vector<std::string>& args, std::ostream& out, const Context& context);

// Adds its commands, which it parses itself.
void DescribeLab(Command& lab);

}  // namespace slipway::cli
