// The order in which healthy services are restarted.
#include <span>

#include "base/text.h"
#include "model/traits.h"
#include "plan/draft.h"
#include "plan/nodes.h"
#include "plan/refusals.h"

namespace slipway::plan {
namespace {

using model::Precondition;
using model::Role;

constexpr std::string_view kOutage = "; the API will be down meanwhile";

bool IsRuntime(const model::Step& step) {
  return step.target == model::kKubelet || step.target == model::kContainerd;
}

// Sorts first what is already half done, then what the control plane's pods need, then API servers that may
// know too few of etcd's members to do without one, then etcd with its leader last, then host by host.
auto Rank(const Draft& draft, const model::Step& step) {
  const model::DesiredHost& host = draft.desired.hosts.at(*step.host);
  const model::HostReport& report = draft.ReportOf(*step.host);
  const bool etcd = step.target == model::kEtcd;
  const bool half_done = model::IsControlPlane(*step.target) && !report.Find(*step.target)->settled;
  const bool carries_pods =
      IsRuntime(step) && std::ranges::any_of(host.components, [](const model::Component& component) {
        return !TraitOf(component, model::kPodTrait).empty();
      });
  const bool leads = etcd && LeadsEtcd(draft, *step.host);
  const bool learns_members = step.target == model::kApiServer && Contains(step.settings, "pools") &&
                              draft.desired.HostsWith(Role::kEtcd).size() > 1;
  return std::tuple(!half_done, OnlyWorks(host.host), !carries_pods, !learns_members, !etcd, leads,
                    *step.host);
}

std::vector<model::Step> InOrder(const Draft& draft, std::vector<model::Step> steps) {
  // Equal ranks keep their order.
  std::multimap<decltype(Rank(draft, {})), model::Step*> ranked;
  for (model::Step& step : steps) ranked.emplace(Rank(draft, step), &step);
  std::vector<model::Step> ordered;
  ordered.reserve(steps.size());
  for (const auto& entry : ranked) ordered.push_back(std::move(*entry.second));
  return ordered;
}

// For each component that a change is rolling through, what must first succeed on the hosts that an earlier
// apply gave it to. Otherwise every new apply would break one more host.
std::map<std::string, Ids> UnprovenHosts(Draft& draft, const std::vector<model::Step>& steps) {
  std::map<std::string, std::set<std::string>> pools;
  std::set<std::pair<std::string, std::string>> waiting;
  for (const model::Step& step : steps) {
    if (step.settings.empty()) continue;
    pools[*step.target].insert(draft.desired.hosts.at(*step.host).host.pool);
    waiting.emplace(*step.host, *step.target);
  }
  std::map<std::string, Ids> unproven;
  for (const model::Step& step : draft.plan.steps) {
    if (!step.host || !draft.desired.hosts.contains(*step.host)) continue;
    for (const auto& [component, changing] : pools) {
      const model::ComponentReport* found = draft.ReportOf(*step.host).Find(component);
      if (found == nullptr || waiting.contains({*step.host, component}) ||
          !changing.contains(draft.desired.hosts.at(*step.host).host.pool)) {
        continue;
      }
      const bool not_ready = step.action == model::Action::kAwaitNode && IsRuntime({.target = component});
      if (not_ready || (step.target == component && !found->settled)) unproven[component].push_back(step.id);
    }
  }
  return unproven;
}

void WarnOfOnlyServer(Draft& draft, const std::string& node, const std::string& server) {
  draft.plan.warnings.push_back(fmt::format(
      "{}: it uses only the API server of {}, whose restart takes the API down for it", node, server));
}

// A node that was installed since the others left the file has never heard of their API servers.
void WarnOfNodesWithoutCover(Draft& draft, const std::string& server) {
  std::set<std::string> covered;
  for (const model::Step& step : draft.late_proxies) covered.insert(*step.host);
  for (const model::DesiredHost* host : draft.hosts) {
    if (host->host.is_node() && !covered.contains(host->host.name))
      WarnOfOnlyServer(draft, host->host.name, server);
  }
}

// While a cluster grows from one API server, a node that does not answer cannot be told of the others.
void WarnOfSilentNodes(Draft& draft, const std::string& server) {
  const auto has_another = [&](const auto& entry) {
    return entry.first != server && entry.second.report.Find(model::kApiServer) != nullptr;
  };
  if (std::ranges::any_of(draft.observed.hosts, has_another)) return;
  for (const auto& entry : draft.plan.unreachable) {
    if (draft.desired.hosts.at(entry.first).host.is_node()) WarnOfOnlyServer(draft, entry.first, server);
  }
}

// An apply takes these leavers out of etcd before any restart, and a chore does not.
std::vector<std::string> DeadVotersThatStay(const Draft& draft) {
  std::vector<std::string> names;
  for (const Leaver& leaver : draft.leavers) {
    const auto removes = [&](const model::Step& step) {
      return step.action == model::Action::kLeaveEtcd && step.host == leaver.host.name;
    };
    if (leaver.is_dead_member() && !leaver.member->learner && std::ranges::none_of(draft.plan.steps, removes))
      names.push_back(leaver.host.name);
  }
  return names;
}

// Adds restarts that go from host to host, and returns them.
Ids TakeTurns(Draft& draft, std::span<model::Step> steps, const Ids& start,
              std::map<std::string, Ids>& unproven, std::vector<model::Step>& refusals) {
  Ids added;
  Turns turns(draft.desired, start);
  for (model::Step& step : steps) {
    Guard(draft, step, refusals);
    step.after = step.after + turns.Before(draft.desired.hosts.at(*step.host).host) + unproven[*step.target];
    // An API server that knows only this member of etcd goes down with it.
    if (step.target == model::kApiServer || step.target == model::kEtcd)
      step.after = step.after + draft.proxies_updated;
    added.push_back(draft.plan.Add(step));
    Ids last{added.back()};
    if (IsRuntime(step) && CanBeReady(draft, *step.host)) {
      last = {draft.plan.Add({.action = model::Action::kAwaitNode,
                              .host = step.host,
                              .target = step.target,
                              .reason = "it must be Ready before the next host is touched",
                              .after = last})};
    }
    turns.Done(last);
  }
  return added;
}

}  // namespace

bool CanBeReady(const Draft& draft, const std::string& host) {
  const auto& seen = draft.observed.kubernetes;
  return draft.desired.pod_network || (seen && seen->nodes.contains(host) && IsReady(seen->nodes.at(host)));
}

bool LeadsEtcd(const Draft& draft, const std::string& host) {
  const std::optional<model::EtcdData>& data = draft.ReportOf(host).etcd_data;
  return draft.observed.etcd && data && data->member_id == draft.observed.etcd->leader_id;
}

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
  if (etcd) all = all + DeadVotersThatStay(draft);
  const size_t needed = etcd ? model::MajorityOf(all.size()) : 1;
  if (all.size() <= needed) {
    if (!step.reason.ends_with(kOutage)) step.reason += kOutage;
    draft.plan.warnings.push_back(
        fmt::format("{}: restarting the only {} takes the API down until it is back", *step.host,
                    etcd ? "etcd member" : "API server"));
    return;
  }
  if (etcd && draft.desired.HostsWith(Role::kEtcd).size() == 1) {
    draft.plan.warnings.push_back(
        *step.host +
        ": it is the only etcd member that stays, so its restart takes the API down wherever "
        "that already uses no other");
  }
  if (!etcd && draft.desired.HostsWith(Role::kControlPlane).size() == 1)
    WarnOfNodesWithoutCover(draft, *step.host);
  if (!etcd) WarnOfSilentNodes(draft, *step.host);
  step.preconditions.push_back(etcd ? Precondition::kOthersFormQuorum : Precondition::kAnotherApiServerReady);
  std::vector<std::string> silent = all;
  std::erase_if(silent, [&](const std::string& name) { return !draft.observed.hosts.at(name).unknown(); });
  if (all.size() - silent.size() - 1 >= needed) return;
  refusals.push_back(Refusal(step.host,
                             fmt::format("restarting {} would take the API down, because {} does not answer",
                                         *step.target, Join(silent, " and ")),
                             step.settings));
}

void GuardWholeHost(Draft& draft, const model::DesiredHost& host, model::Step& step,
                    std::vector<model::Step>& refusals) {
  for (const std::string_view component : {model::kEtcd, model::kApiServer}) {
    if (host.Find(component) == nullptr) continue;
    step.target = component;
    Guard(draft, step, refusals);
  }
  step.target.reset();
  std::ranges::sort(step.preconditions);
  step.preconditions.erase(std::unique(step.preconditions.begin(), step.preconditions.end()),
                           step.preconditions.end());
}

std::vector<model::Step> PlanRestarts(Draft& draft) {
  std::vector<model::Step> refusals;
  std::vector<model::Step> steps = InOrder(draft, std::move(draft.restarts));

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

  const Ids repairs = draft.etcd_ready + draft.AllBringingUp(model::kEtcd) +
                      draft.AllBringingUp(model::kApiServer) + draft.before_restarts;
  std::map<std::string, Ids> unproven = UnprovenHosts(draft, steps);
  // Like those that need only an update, these must know the new API servers before an old one restarts.
  const auto rest = std::ranges::stable_partition(steps, [&](const model::Step& step) {
    return step.target == model::kApiProxy && Contains(step.settings, "pools") && !draft.proxies_wait;
  });
  const Ids told = TakeTurns(draft, {steps.begin(), rest.begin()}, repairs, unproven, refusals);
  TakeTurns(draft, rest, repairs + told, unproven, refusals);
  return refusals;
}

}  // namespace slipway::plan
