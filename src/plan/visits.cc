#include "plan/visits.h"

#include "base/units.h"
#include "plan/nodes.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Step;

class Round {
 public:
  Round(Draft& draft, std::optional<int> wave)
      : draft_(draft), wave_(wave), workers_(draft.desired.HostsWith(model::Role::kWorker).size()) {}

  // One that an earlier run has cordoned goes first, so that no more are out than may be.
  auto Rank(const Visit& visit) const {
    const model::Host& host = visit.host->host;
    return std::tuple(OnlyWorks(host), OnlyWorks(host) ? host.pool : "", !IsCordoned(host.name),
                      LeadsEtcd(draft_, host.name), host.name.size(), host.name);
  }

  Ids AddVisit(Visit& visit, Ids after) {
    const model::Host& host = visit.host->host;
    const bool alone = workers_ == 1 && host.Has(model::Role::kWorker);
    const bool drains = visit.drains && host.is_node() && !alone;
    if (visit.drains && alone)
      draft_.plan.warnings.push_back(
          host.name + ": it is the only worker, so its pods have nowhere to go and it is not drained");
    const auto add = [&](Action action, Impact impact, const std::string& reason) {
      after = Add({.action = action,
                   .host = host.name,
                   .impact = impact,
                   .reason = reason,
                   .settings = visit.settings},
                  after);
    };
    if (drains) {
      add(Action::kCordon, Impact::kLive, "it is " + visit.purpose + ", so it takes no new pods");
      add(Action::kDrain, Impact::kDrain, "it is " + visit.purpose + ", so its pods are evicted");
    }
    for (Step& step : visit.work) after = Add(std::move(step), after);
    Ids ends;
    for (Step& step : visit.then_together) ends = std::move(ends) + Add(std::move(step), after);
    after = AwaitNode(host, ends.empty() ? after : ends);
    if (drains || (visit.drains && IsCordoned(host.name)))
      add(Action::kUncordon, Impact::kLive, "it takes pods again, unless someone else had cordoned it");
    return after;
  }

  Ids AddPause(const model::Host& host, std::string_view what, Duration length, const Ids& after) {
    if (length == 0s) return after;
    return Add({.action = Action::kPause,
                .host = host.name,
                .target = std::string(what),
                .reason = fmt::format("the first {} is done, and gets {} to show any fault", what,
                                      FormatDuration(length))},
               after);
  }

  Ids AddPool(std::span<Visit> visits, Ids after) {
    const model::DesiredHost& first = *visits.front().host;
    after = AddVisit(visits.front(), after);
    if (visits.size() == 1) return after;
    after = AddPause(first.host, "host", first.pace.pause_after_first_host, after);
    std::vector<Ids> lanes(std::min(first.pace.hosts_at_once, visits.size() - 1), after);
    for (size_t i = 1; i < visits.size(); ++i) {
      Ids& lane = lanes[(i - 1) % lanes.size()];
      lane = AddVisit(visits[i], lane);
    }
    Ids all;
    for (const Ids& lane : lanes) all = std::move(all) + lane;
    return all;
  }

 private:
  bool IsCordoned(const std::string& host) const {
    const auto& seen = draft_.observed.kubernetes;
    return seen && seen->nodes.contains(host) && HasOurCordon(seen->nodes.at(host));
  }

  Ids Add(Step step, const Ids& after) {
    step.after = step.after + after;
    step.wave = wave_;
    return {draft_.plan.Add(std::move(step))};
  }

  Ids AwaitNode(const model::Host& host, const Ids& after) {
    if (!host.is_node() || !CanBeReady(draft_, host.name)) return after;
    return Add({.action = Action::kAwaitNode,
                .host = host.name,
                .target = std::string(model::kKubelet),
                .reason = "it must be Ready before the next host is touched"},
               after);
  }

  Draft& draft_;
  std::optional<int> wave_;
  size_t workers_;
};

}  // namespace

void PlanVisits(Draft& draft, std::vector<Visit> visits, Ids after, std::optional<int> wave) {
  Round round(draft, wave);
  std::ranges::sort(visits, {}, [&](const Visit& visit) { return round.Rank(visit); });
  auto next = visits.begin();
  for (; next != visits.end() && !OnlyWorks(next->host->host); ++next) after = round.AddVisit(*next, after);
  for (bool first = true; next != visits.end(); first = false) {
    const model::Host& host = next->host->host;
    const auto end = std::find_if(next, visits.end(),
                                  [&](const Visit& visit) { return visit.host->host.pool != host.pool; });
    after = round.AddPool({next, end}, after);
    next = end;
    if (first && next != visits.end())
      after = round.AddPause(host, "pool", draft.desired.pause_after_first_pool, after);
  }
}

void PlanVisitsOneByOne(Draft& draft, std::vector<Visit> visits, Ids after) {
  Round round(draft, {});
  std::ranges::sort(visits, {}, [&](const Visit& visit) { return round.Rank(visit); });
  for (Visit& visit : visits) after = round.AddVisit(visit, after);
}

}  // namespace slipway::plan
