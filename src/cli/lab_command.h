// `slipway lab`: the power switches, cables and clocks of local machines.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "base/context.h"
#include "cli/usage/syntax.h"

namespace slipway::cli {

// `args` is what follows "lab". The lab is that of a leading `--name CLUSTER`, or else the cluster file's,
// which is `file` unless `args` names another. `exec` replaces this process.
Status RunLabCommand(const std::vector<std::string>& args, std::string file, std::ostream& out,
                     const Context& context);

// Adds its commands, which it parses itself.
void DescribeLab(Command& lab);

}  // namespace slipway::cli
