#include "plan/machines.h"

#include "base/text.h"
#include "plan/cloud.h"
#include "plan/departures.h"
#include "plan/refusals.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Plan;
using model::Presence;
using model::Step;

// Whether a machine that is on and silent may never answer, and must not hold up the others.
bool IsNotWaitedFor(const model::Observed& observed, const std::string& name) {
  if (!observed.record || !observed.record->hosts.contains(name)) return false;
  const model::RecordedHost& recorded = observed.record->hosts.at(name);
  if (recorded.retired || (observed.kubernetes && OnlyWorks(recorded.host))) return true;
  // The plan then says how to do without it.
  const std::vector<std::string> holders = observed.record->Holders();
  const auto answers = [&](const std::string& holder) { return !observed.hosts.at(holder).unknown(); };
  return PhaseOf(observed) == model::Phase::kFounded &&
         std::cmp_less(std::ranges::count_if(holders, answers), model::MajorityOf(holders.size()));
}

std::string WhyStart(const model::Observed& observed, const std::string& name) {
  if (observed.machines->at(name).running) return "it does not answer yet";
  return observed.ServerOf(name) != nullptr ? observed.ServerOf(name)->WhyNotReady() : "it is off";
}

std::vector<std::string> DescribeServer(const model::Desired& desired, const std::string& host) {
  if (!desired.cloud) return {};
  const model::Server& server = desired.cloud->servers.at(host);
  return {fmt::format("{} in {}", server.type, server.location)};
}

}  // namespace

Plan StartMachines(const model::Desired& desired, const model::Observed& observed) {
  Plan plan{.partial = true};
  // A restore goes ahead without those that are off, and they must not be started before it has ended.
  if (observed.replaced || (observed.record && observed.record->restore)) return plan;
  std::vector<Step> starts;
  for (const auto& [name, host] : observed.hosts) {
    if (!host.unknown() || !observed.machines || !observed.machines->contains(name)) continue;
    if (observed.machines->at(name).running && !host.may_be_booting) continue;
    if (!desired.hosts.contains(name)) continue;
    if (observed.machines->at(name).running && IsNotWaitedFor(observed, name)) continue;
    starts.push_back({.action = Action::kStartMachine,
                      .host = name,
                      .impact = Impact::kLive,
                      .reason = WhyStart(observed, name)});
  }
  if (starts.empty() && !FirewallMayLockOut(desired, observed)) return plan;
  const Ids ground = PlanGround(desired, observed, Ground::kToReachServers, plan);
  for (Step& start : starts) {
    start.after = ground;
    plan.Add(std::move(start));
  }
  AddCost(desired, observed, plan);
  return plan;
}

Ids PlanMachines(Draft& draft) {
  const Ids ground = PlanGround(draft.desired, draft.observed, Ground::kAll, draft.plan);
  const Ids emptied = ground + PlanEmptying(draft, ground);
  Ids others = PlanServerEdits(draft, ground);
  const bool anew = draft.observed.replaced.has_value();
  Step preflight{.action = Action::kPreflight, .reason = "new machines can be checked only once they run"};
  for (const model::DesiredHost* host : draft.hosts) {
    if (draft.observed.kubernetes) others = std::move(others) + PlanNewNode(draft, *host, {});
    if (draft.observed.hosts.at(host->host.name).presence != Presence::kAbsent) continue;
    preflight.items.push_back(host->host.name);
    preflight.after.push_back(draft.plan.Add({.action = Action::kCreateMachine,
                                              .host = host->host.name,
                                              .impact = anew ? Impact::kReplace : Impact::kLive,
                                              .reason = anew ? "it is made anew" : "it does not exist",
                                              .settings = {"pools." + host->host.pool},
                                              .details = DescribeServer(draft.desired, host->host.name),
                                              .after = emptied}));
  }
  return others + (preflight.items.empty() ? emptied : Ids{draft.plan.Add(preflight)});
}

}  // namespace slipway::plan
