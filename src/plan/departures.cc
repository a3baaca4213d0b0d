#include "plan/departures.h"

#include "base/text.h"
#include "plan/cloud.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Precondition;
using model::Role;
using model::Step;

constexpr std::array kControlPlaneInStoppingOrder{model::kVirtualAddress, model::kScheduler,
                                                  model::kControllerManager, model::kApiServer,
                                                  model::kProjects};

constexpr std::string_view kBeforeAnUpgrade = ", and before an upgrade leaves its older API server behind";

// Adds one host's steps. Each method adds one if it is needed, and returns what the next waits for.
class Departure {
 public:
  Departure(Draft& draft, Leaver leaver) : draft_(draft), leaver_(std::move(leaver)) {
    for (const Step& step : draft_.plan.steps) {
      if (step.action == Action::kStop && step.host == leaver_.host.name) stopped_ = stopped_ + step.items;
    }
  }

  const Leaver& leaver() const { return leaver_; }

  Ids Cordon(const Ids& after) {
    if (!leaver_.has_node || leaver_.cordoned) return after;
    return Add({.action = Action::kCordon, .impact = Impact::kLive}, "it takes no new pods", after);
  }

  Ids Drain(const Ids& after) {
    if (!leaver_.has_node) return after;
    return Add({.action = Action::kDrain, .impact = Impact::kDrain}, "its pods are evicted", after);
  }

  Ids StopControlPlane(const Ids& after, std::optional<int> wave = {}) {
    Step step{.action = Action::kStop,
              .preconditions = {Precondition::kPermit, Precondition::kAnotherApiServerReady},
              .wave = wave};
    for (const std::string_view component : kControlPlaneInStoppingOrder) {
      if (CanStop(component)) step.items.emplace_back(component);
    }
    if (step.items.empty()) return after;
    step.details = step.items;
    return Add(step, "its control plane finishes its requests and stops", after);
  }

  void StopIfOlder(std::string_view controller, int minor) {
    const std::optional<Version> running = RunningVersion(*leaver_.seen, controller);
    if (!CanStop(controller) || !running || running->minor >= minor) return;
    const std::string name(controller);
    Add({.action = Action::kStop,
         .target = name,
         .items = {name},
         .preconditions = {Precondition::kPermit},
         .wave = 0},
        "the upgrade passes it by", LastSteps(draft_.plan));
  }

  Ids LeaveEtcd(const Ids& after) {
    if (!leaver_.member) return after;
    Step step{.action = Action::kLeaveEtcd};
    if (CanStop(model::kEtcd)) step.items.emplace_back(model::kEtcd);
    if (leaver_.is_dead_member())
      return Add(step, "its member, which is not seen to vote, is removed", after);
    step.preconditions = {Precondition::kPermit};
    return Add(step, "its etcd member stops and is removed", after);
  }

  Ids DeleteNode(Ids after) {
    if (!leaver_.has_node) return after;
    if (CanStop(model::kKubelet)) {
      const std::string kubelet(model::kKubelet);
      after = Add({.action = Action::kStop, .target = kubelet, .items = {kubelet}},
                  "it must not register again", after);
    }
    return Add({.action = Action::kDeleteNode}, "its Node is deleted", after);
  }

  Ids Retire(const Ids& after) {
    if (!leaver_.recorded || leaver_.retired) return after;
    return Add({.action = Action::kRetire},
               leaver_.host.holds_record() ? "it holds the record no longer, and gets no more certificates"
                                           : "it gets no more certificates",
               after);
  }

  Ids Unroute(const Ids& after) {
    Step step{.action = Action::kChangeResource, .target = std::string(model::kNetworkTarget)};
    for (const model::Route& route : RoutesThrough(draft_.desired, draft_.observed, leaver_.host))
      step.items.push_back(route.Removal());
    return step.items.empty() ? after : Add(step, "the route to its pods is removed", after);
  }

  Ids Clean(const Ids& after) {
    const model::ObservedHost& seen = *leaver_.seen;
    if (seen.presence == model::Presence::kAbsent) return after;
    if (leaver_.is_stranger()) return Warn("is left as it is, because " + seen.problem, after);
    Step step{.action = draft_.observed.machines ? Action::kDeleteMachine : Action::kReset};
    for (const auto& [name, component] : seen.report.components) {
      if (component.running && !Contains(stopped_, name)) step.items.push_back(name);
    }
    if (draft_.observed.machines) return Add(step, "its machine is deleted, with its disk", after);
    if (seen.unknown()) {
      return Warn(fmt::format("cannot be cleaned, because it does not answer ({}). Whatever runs there goes "
                              "on, with the keys that it has: wipe it before it is used again{}",
                              seen.problem, leaver_.Is(Role::kControlPlane) ? kBeforeAnUpgrade : ""),
                  after);
    }
    if (!leaver_.answers && seen.report.artifacts.empty()) return after;
    return Add(step,
               seen.report.etcd_data ? "its programs and keys are removed, and etcd's data is moved aside"
                                     : "its programs and keys are removed",
               after);
  }

  void Forget(const Ids& after) {
    if (leaver_.recorded) Add({.action = Action::kForget}, "the record lists it no longer", after);
  }

 private:
  // An agent stops nothing for a cluster that its host is not enrolled in.
  bool CanStop(std::string_view component) const {
    const model::ComponentReport* found = leaver_.seen->report.Find(component);
    return leaver_.seen->report.enrolment && found != nullptr && found->running &&
           !Contains(stopped_, component);
  }

  Ids Add(Step step, std::string_view what, const Ids& after) {
    const bool replaced = draft_.observed.replaced.has_value();
    step.host = leaver_.host.name;
    const std::string successor = SuccessorOf(draft_.desired, draft_.observed, leaver_.host.name);
    if (step.impact == Impact::kNone)
      step.impact = replaced || !successor.empty() ? Impact::kReplace : Impact::kDelete;
    const std::string fate = replaced                                           ? "is to be rebuilt"
                             : draft_.observed.gone.contains(leaver_.host.name) ? "is gone"
                             : successor.empty()                                ? "has left the file"
                                                                                : "gives way to " + successor;
    step.reason = fmt::format("it {}, so {}", fate, what);
    if (!replaced) step.settings = {leaver_.recorded ? "pools." + leaver_.host.pool : "pools"};
    step.after = after;
    stopped_.insert(stopped_.end(), step.items.begin(), step.items.end());
    return {draft_.plan.Add(std::move(step))};
  }

  Ids Warn(const std::string& text, const Ids& after) {
    draft_.plan.warnings.push_back(leaver_.host.name + ": it has left the file and " + text);
    return after;
  }

  Draft& draft_;
  Leaver leaver_;
  std::vector<std::string> stopped_;
};

void WarnOfStrandedHosts(Draft& draft) {
  const std::vector<std::string> before = draft.observed.record->Holders();
  if (std::ranges::any_of(before,
                          [&](const std::string& name) { return draft.desired.hosts.contains(name); }))
    return;
  for (const auto& entry : draft.plan.unreachable) {
    draft.plan.warnings.push_back(
        entry.first + ": it knows none of the new API servers, and is cut off until an apply reaches it");
  }
}

// Those that answer are stopped in time.
void WarnOfOlderServers(Draft& draft) {
  const int target = TargetVersion(draft.desired, "kubernetes").minor;
  if (!draft.api_versions || draft.api_versions->oldest.minor >= target) return;
  for (const Leaver& leaver : draft.leavers) {
    if (!leaver.host.Has(Role::kControlPlane) || !leaver.seen->unknown()) continue;
    draft.plan.warnings.push_back(leaver.host.name +
                                  ": it does not answer, so it cannot be stopped before the upgrade. Keep it "
                                  "off, or the new controllers meet its older API server");
  }
}

// It may be only SSH that does not get through.
void WarnOfLastServer(Draft& draft, const Leaver& leaver) {
  if (!leaver.Is(Role::kControlPlane) || !leaver.seen->unknown() ||
      !draft.observed.HostsWithHealthy(model::kApiServer).empty())
    return;
  draft.plan.warnings.push_back(leaver.host.name +
                                ": it does not answer, and no other API server is ready. If its own still "
                                "runs, removing its etcd member takes the API down until another is");
}

}  // namespace

void PlanDeadMembers(Draft& draft) {
  for (const Leaver& leaver : draft.leavers) {
    if (!leaver.is_dead_member()) continue;
    WarnOfLastServer(draft, leaver);
    draft.etcd_ready = Departure(draft, leaver).LeaveEtcd(draft.recorded + draft.etcd_ready);
  }
}

void PlanStopsOfLaggingControllers(Draft& draft, int minor) {
  for (const Leaver& leaver : draft.leavers) {
    for (const auto controller : {model::kScheduler, model::kControllerManager})
      Departure(draft, leaver).StopIfOlder(controller, minor - 1);
  }
}

void PlanStopsOfOlderLeavers(Draft& draft) {
  const int target = TargetVersion(draft.desired, "kubernetes").minor;
  for (const Leaver& leaver : draft.leavers) {
    const auto is_older = [&](std::string_view component) {
      const std::optional<Version> running = RunningVersion(*leaver.seen, component);
      return running && running->minor < target;
    };
    if (std::ranges::any_of(std::array{model::kApiServer, model::kControllerManager, model::kScheduler},
                            is_older))
      Departure(draft, leaver).StopControlPlane(LastSteps(draft.plan), /*wave=*/1);
  }
}

void PlanDepartures(Draft& draft) {
  if (draft.leavers.empty()) return;
  std::vector<Departure> departures;
  departures.reserve(draft.leavers.size());
  for (const Leaver& leaver : draft.leavers) departures.emplace_back(draft, leaver);
  WarnOfOlderServers(draft);

  // Retiring makes a new generation, under which a request that is still on its way would be refused.
  Ids turn = LastSteps(draft.plan);
  if (draft.Loses(Role::kControlPlane)) {
    WarnOfStrandedHosts(draft);
    if (draft.observed.in_lab()) {
      turn = {draft.plan.Add({.action = Action::kPublishApi,
                              .impact = Impact::kLive,
                              .reason = "so that kubectl on this computer uses the API servers that stay",
                              .after = turn})};
    }
  }
  // No pod is moved to a host that it would have to leave again.
  for (Departure& departure : departures) turn = departure.Cordon(turn);
  std::map<std::string, Ids> drained;
  for (Departure& departure : departures)
    drained[departure.leaver().host.name] = turn = departure.Drain(turn);
  // The leaving API servers still use the leaving members.
  for (Departure& departure : departures) turn = departure.StopControlPlane(turn);
  for (Departure& departure : departures) {
    if (!departure.leaver().is_dead_member()) turn = departure.LeaveEtcd(turn);
  }
  // Holders retire one at a time, the silent ones first, so that those that answer are always a majority.
  for (Departure& departure : departures) {
    const model::Host& host = departure.leaver().host;
    const bool controls = host.holds_record() || host.Has(Role::kEtcd);
    const Ids retired = departure.Retire(departure.DeleteNode(controls ? turn : drained.at(host.name)));
    if (controls) turn = retired;
    departure.Forget(departure.Clean(departure.Unroute(retired)));
  }
}

Ids PlanEmptying(Draft& draft, const Ids& after) {
  if (!draft.observed.replaced) return {};
  Departure departure(draft, ReplacedHost(draft.observed));
  const Ids stopped = departure.StopControlPlane(departure.Drain(departure.Cordon(after)));
  return departure.Clean(departure.DeleteNode(departure.LeaveEtcd(stopped)));
}

void PlanEndOfReplacement(Draft& draft) {
  const std::string& name = draft.observed.replaced->name;
  const std::optional<model::Permit> left = draft.observed.LeftPermit();
  const bool takes = std::ranges::any_of(
      draft.plan.steps, [](const Step& step) { return Contains(step.preconditions, Precondition::kPermit); });
  if (!takes && !(left && left->host == name)) return;
  draft.plan.Add({.action = Action::kReleasePermit,
                  .host = name,
                  .reason = "no other host may be disrupted until this one is healthy",
                  .after = LastSteps(draft.plan)});
}

}  // namespace slipway::plan
