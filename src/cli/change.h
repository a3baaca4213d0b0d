// What the commands that change a cluster share: showing a plan, asking, carrying it out, and saying how it
// went.
#pragma once

#include <functional>

#include "apply/apply.h"
#include "cli/cluster.h"
#include "cli/options.h"
#include "cli/terminal.h"

namespace slipway::cli {

// With JSON on standard output, what is for people goes to standard error.
void Tell(const Options& options, std::string_view text, Colour colour = Colour::kPlain);
void ShowPlan(const Options& options, const model::Plan& plan);

// Cuts the plan down to what is named, and counts the unreachable hosts that this is about.
Result<size_t> Narrow(apply::Prepared& prepared, const std::vector<std::string>& only);
Status CheckImpact(const Options& options, const model::Plan& plan);
Status ConfirmByName(const std::string& cluster_name, const Context& context);

// Runs the plan and shows what went wrong.
rollout::Outcome CarryOut(const apply::Prepared& prepared, const Cluster& cluster, const Context& context);
// Says how it ended, and gives the exit status. `missed` counts the hosts that it was for and did not reach.
int Conclude(const Options& options, const model::Plan& plan, size_t missed, const rollout::Outcome& outcome,
             Duration took, const std::vector<std::string>& still_to_change = {});

// Plans, shows, asks and carries out. With a fingerprint, it does that plan or nothing, and does not ask.
Result<int> Change(const Options& options, const Cluster& cluster, const std::string& fingerprint,
                   const std::function<Result<apply::Prepared>()>& prepare, const Context& context,
                   const std::vector<std::string>& still_to_change = {});

}  // namespace slipway::cli
