#include "plan/draft.h"

#include "base/text.h"
#include "plan/difference.h"

namespace slipway::plan {

using model::Action;
using model::Impact;

Ids Draft::AllBringingUp(std::string_view component) const {
  Ids ids;
  for (const auto& [host, components] : brought_up) {
    if (components.contains(component)) ids = std::move(ids) + components.at(component);
  }
  return ids;
}

bool Draft::Loses(model::Role role) const {
  return std::ranges::any_of(leavers, [&](const Leaver& leaver) { return leaver.Is(role); });
}

std::vector<std::string> Draft::LeaversServing(std::string_view component) const {
  std::vector<std::string> names;
  for (const Leaver& leaver : leavers) {
    if (leaver.Serves(component)) names.push_back(leaver.host.name);
  }
  return names;
}

std::optional<model::Step> ComponentStep(const model::DesiredHost& host, const model::Component& component,
                                         const model::HostReport& report) {
  model::Step step{
      .action = Action::kInstall, .host = host.host.name, .target = component.name, .impact = Impact::kLive};
  const model::ComponentReport* found = report.Find(component.name);
  if (found == nullptr) {
    step.reason = "it is not installed";
    // On a host that is in the cluster already, it is a setting that brings the component.
    step.settings =
        report.components.empty() ? std::vector<std::string>() : ChangedSettings({}, component.settings);
    if (step.settings.empty()) step.settings = {"pools." + host.host.pool};
    if (component.disk) {
      step.details = {fmt::format("mount {} on {}, formatted as {} only if it is blank",
                                  component.disk->device, component.disk->folder,
                                  component.disk->filesystem)};
    }
    return step;
  }

  Difference difference = Compare(found->current, component);
  std::vector<std::string> reasons;
  const bool damaged = found->damaged;
  if (damaged) {
    difference.details.clear();
    reasons.emplace_back("the host's note of what it installed is damaged");
  } else if (!difference.empty()) {
    step.settings = ChangedSettings(found->current.settings, component.settings);
    reasons.push_back(step.settings.empty() ? "this version of Slipway installs it differently"
                                            : Join(step.settings, ", ") + " changed");
  }
  if (found->restart_owed) {
    if (!damaged) reasons.emplace_back("an earlier change was cut short");
  } else if (!found->drift.empty()) {
    reasons.emplace_back("it has drifted");
  }
  for (const model::Drift& drift : found->drift) {
    step.drift.push_back(drift.what);
    difference.restarts |= drift.restarts;
  }
  step.details = difference.details;

  if (component.service && !found->running) {
    step.action = Action::kStart;
    reasons.emplace_back("it is not running");
    if (found->settled && found->current.service) step.drift.emplace_back("it is not running");
  } else if (!component.service && found->current.service && found->running) {
    step.action = Action::kRestart;
    step.impact = Impact::kRestart;
    reasons.emplace_back("it is stopped");
  } else if (component.service && (difference.restarts || found->restart_owed)) {
    step.action = Action::kRestart;
    step.impact = Impact::kRestart;
  } else if (!reasons.empty()) {
    step.action = Action::kUpdate;
  } else if (!found->settled || !found->healthy()) {
    step.action = Action::kAwait;
    step.impact = Impact::kNone;
    reasons.push_back(found->healthy() ? "an earlier apply did not see it become healthy"
                                       : "it is not healthy: " + found->problem);
  } else {
    return std::nullopt;
  }
  step.reason = Join(reasons, "; ");
  return step;
}

namespace {

std::optional<model::Step> NextStep(Draft& draft, const model::DesiredHost& host,
                                    std::string_view component) {
  const std::string& name = host.host.name;
  const model::Component* wanted = host.Find(component);
  if (wanted == nullptr || !draft.planned.emplace(name, component).second) return std::nullopt;
  std::optional<model::Step> step = ComponentStep(host, *wanted, draft.ReportOf(name));
  if (step) step->after = draft.prepared[name] + draft.brought_up[name][model::kBase];
  return step;
}

// It may take the place of a unit that runs, or be one that cuts the host off.
bool StartsUsersUnit(const model::Step& step, const model::DesiredHost& host,
                     const model::HostReport& report) {
  if (!model::IsUsersUnit(*step.target) || !host.Find(*step.target)->service || report.components.empty())
    return false;
  return step.action == Action::kInstall || (step.action == Action::kStart && !step.settings.empty());
}

}  // namespace

void PlanComponent(Draft& draft, const model::DesiredHost& host, std::string_view component,
                   const Ids& after) {
  std::optional<model::Step> step = NextStep(draft, host, component);
  if (!step) return;
  const model::HostReport& report = draft.ReportOf(host.host.name);
  step->after = step->after + after;
  if (StartsUsersUnit(*step, host, report) ||
      (step->action == Action::kRestart && report.Healthy(component))) {
    step->impact = Impact::kRestart;
    draft.restarts.push_back(std::move(*step));
    return;
  }
  const bool takes_turns =
      component == model::kBase && step->action == Action::kUpdate && !step->settings.empty();
  if (takes_turns) step->after = step->after + draft.base_turns.Before(host.host);
  const std::string id = draft.plan.Add(std::move(*step));
  if (takes_turns) draft.base_turns.Done({id});
  draft.brought_up[host.host.name][component].push_back(id);
}

void PlanRepair(Draft& draft, const model::DesiredHost& host, std::string_view component) {
  if (auto step = NextStep(draft, host, component)) {
    draft.brought_up[host.host.name][component].push_back(draft.plan.Add(std::move(*step)));
  }
}

}  // namespace slipway::plan
