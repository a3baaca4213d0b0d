// The order in which healthy services are restarted.
#include "base/text.h"
#include "plan/draft.h"
#include "plan/nodes.h"
#include "plan/refusals.h"

namespace slipway::plan {
namespace {

using model::Precondition;
using model::Role;

// After the first worker has taken a change well, this share of the workers is restarted at a time.
constexpr size_t kWorkersPerLane = 10;

bool OnlyWorks(const Draft& draft, const std::string& host) {
  return draft.desired.hosts.at(host).host.roles == std::vector{Role::kWorker};
}

bool CanBeReady(const Draft& draft, const std::string& host) {
  const auto& seen = draft.observed.kubernetes;
  return draft.desired.pod_network || (seen && seen->nodes.contains(host) && IsReady(seen->nodes.at(host)));
}

// Sorts first what is already half done, then etcd with its leader last, then host by host.
auto Rank(const Draft& draft, const model::Step& step) {
  const model::HostReport& report = draft.ReportOf(*step.host);
  const model::ComponentReport& found = *report.Find(*step.target);
  const bool etcd = step.target == model::kEtcd;
  const bool half_done = !found.settled && model::IsControlPlane(*step.target);
  const bool leads = etcd && draft.observed.etcd && report.etcd_data &&
                     report.etcd_data->member_id == draft.observed.etcd->leader_id;
  return std::tuple(!half_done, OnlyWorks(draft, *step.host), !etcd, leads, *step.host);
}

// Sets what must hold before the restart, or says that it means downtime.
void Guard(Draft& draft, model::Step& step, std::vector<model::Step>& refusals) {
  if (model::IsControlPlane(*step.target)) {
    step.preconditions.push_back(Precondition::kPermit);
    const auto permit = draft.observed.LeftPermit();
    if (permit && draft.plan.unreachable.contains(permit->host)) {
      refusals.push_back(Refusal(
          step.host,
          fmt::format(
              "{} cannot restart until {} is back: that host went silent while its {} was being restarted",
              *step.target, permit->host, permit->component),
          step.settings));
      return;
    }
  }
  const bool etcd = step.target == model::kEtcd;
  if (!etcd && step.target != model::kApiServer) return;

  std::vector<std::string> all = draft.desired.HostsWith(etcd ? Role::kEtcd : Role::kControlPlane);
  // Leavers go after the restarts, but their API servers count only while the proxies know them.
  if (etcd || !draft.late_proxies.empty()) all = all + draft.LeaversServing(*step.target);
  const size_t needed = etcd ? model::MajorityOf(all.size()) : 1;
  if (all.size() <= needed) {
    step.reason += "; the API will be down meanwhile";
    draft.plan.warnings.push_back(
        fmt::format("{}: restarting the only {} takes the API down until it is back", *step.host,
                    etcd ? "etcd member" : "API server"));
    return;
  }
  step.preconditions.push_back(etcd ? Precondition::kOthersFormQuorum : Precondition::kAnotherApiServerReady);
  std::vector<std::string> silent = all;
  std::erase_if(silent, [&](const std::string& name) { return !draft.observed.hosts.at(name).unknown(); });
  if (all.size() - silent.size() - 1 >= needed) return;
  refusals.push_back(Refusal(step.host,
                             fmt::format("restarting {} would take the API down, because {} does not answer",
                                         *step.target, Join(silent, " and ")),
                             step.settings));
}

}  // namespace

std::vector<model::Step> PlanRestarts(Draft& draft) {
  std::vector<model::Step> refusals;
  std::vector<model::Step> steps = std::move(draft.restarts);
  std::ranges::stable_sort(steps, {}, [&](const model::Step& step) { return Rank(draft, step); });

  const auto changes = [&](std::string_view key) {
    return std::ranges::any_of(steps, [&](const model::Step& step) { return Contains(step.settings, key); });
  };
  const bool rerouted = changes("network.routing") || changes("network.encryption");
  if (rerouted) {
    draft.plan.warnings.emplace_back(
        "until every node has switched its routing, pods on different nodes may not reach each other");
  }
  if (rerouted || changes("network.mtu")) {
    draft.plan.warnings.emplace_back("pods that are running keep their MTU until they are replaced");
  }

  const Ids repairs =
      draft.etcd_ready + draft.AllBringingUp(model::kEtcd) + draft.AllBringingUp(model::kApiServer);
  const size_t width = std::max<size_t>(1, draft.desired.HostsWith(Role::kWorker).size() / kWorkersPerLane);
  std::vector<Ids> lanes{repairs};
  size_t lane = 0;
  std::string previous_host;
  for (model::Step& step : steps) {
    if (*step.host != previous_host && !previous_host.empty() && OnlyWorks(draft, previous_host)) {
      lanes.resize(width, Ids(lanes[0]));
      lane = (lane + 1) % width;
    }
    previous_host = *step.host;
    Guard(draft, step, refusals);
    step.after = step.after + lanes[lane];
    if (step.target == model::kApiServer) step.after = step.after + draft.proxies_updated;
    lanes[lane] = {draft.plan.Add(step)};
    if ((step.target == model::kKubelet || step.target == model::kContainerd) &&
        CanBeReady(draft, *step.host)) {
      lanes[lane] = {draft.plan.Add({.action = model::Action::kAwaitNode,
                                     .host = step.host,
                                     .target = step.target,
                                     .reason = "it must be Ready before the next host is touched",
                                     .after = lanes[lane]})};
    }
  }
  return refusals;
}

}  // namespace slipway::plan
