// reboot.
#include "cli/change.h"
#include "cli/commands.h"
#include "plan/chores.h"
#include "plan/only.h"

namespace slipway::cli {

Result<int> Reboot(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadPlacedSpec(options.file, context));
  const Cluster cluster(spec);
  const auto planner = [&](const model::Desired& desired,
                           const model::Observed& observed) -> Result<model::Plan> {
    TRY_ASSIGN(plan::Selection named, plan::Select(options.rest, desired, {}));
    for (const auto& entry : desired.hosts) {
      if (options.rest.empty()) named.hosts.insert(entry.first);
    }
    model::Plan plan = plan::MakeRebootPlan(desired, observed, named.hosts, options.only_required);
    std::erase_if(plan.unreachable, [&](const auto& entry) {
      return !named.hosts.contains(entry.first) && !desired.hosts.at(entry.first).host.is_peer();
    });
    return plan;
  };
  return Change(
      options, cluster, "", [&] { return apply::PrepareChore(spec, planner, cluster.world(), context); },
      context);
}

}  // namespace slipway::cli
