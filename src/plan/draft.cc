#include "plan/draft.h"

#include "base/text.h"
#include "crypto/digest.h"
#include "doc/codec.h"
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

void ListHosts(Draft& draft) {
  const model::Observed& observed = draft.observed;
  for (const auto& [name, host] : draft.desired.hosts) {
    if (observed.hosts.at(name).unknown()) {
      draft.plan.unreachable[name] = observed.hosts.at(name).problem;
    } else if (!observed.replaced || observed.replaced->name == name) {
      draft.hosts.push_back(&host);
    }
  }
  std::ranges::stable_partition(draft.hosts,
                                [](const model::DesiredHost* host) { return !OnlyWorks(host->host); });
}

Ids LastSteps(const model::Plan& plan) {
  std::set<std::string> last;
  for (const model::Step& step : plan.steps) {
    if (step.action == Action::kAwaitDns) continue;
    for (const std::string& id : step.after) last.erase(id);
    last.insert(step.id);
  }
  return {last.begin(), last.end()};
}

void NoteSupplied(const model::Desired& desired, bool masked, model::Record& record) {
  const bool rotating = record.pki.rotation && record.pki.rotation->Replaces(model::Ca::kKubernetes);
  bool new_edition = false;
  for (const auto& [name, value] : desired.supplied) {
    // An observer is not given cfssl's key, and so cannot tell whether it has changed.
    const bool follows = name == model::kCfsslKeyValue ? !masked : !rotating && !model::IsSigningSecret(name);
    if (!follows) continue;
    const std::string before = std::exchange(record.values[name], crypto::Sha256(value));
    new_edition |= name != model::kCfsslKeyValue && !before.empty() && before != record.values[name];
  }
  if (!new_edition) return;
  ++record.pki.key_generation;
  // Each leaf's file holds the chain, and the leaf may have been cut short by the end of the old edition.
  ++record.pki.reissues[std::string(doc::NameOf(model::Ca::kKubernetes))];
}

namespace {

// The files whose text is the same, and that the cluster's keys now give other content. One that a rotation
// has got as far as is found changed on the host, and is no drift.
std::vector<const model::File*> Rekeyed(const Draft& draft, const model::HostReport& report,
                                        const model::Component& component, std::vector<model::Drift>& drift) {
  const auto& right = draft.plan.record.values;
  std::vector<const model::File*> files;
  for (const model::File& file : component.files) {
    const std::set<std::string> names = file.ClusterValues();
    bool changes = std::ranges::any_of(names, [&](const std::string& name) {
      return report.values.contains(name) && right.contains(name) && report.values.at(name) != right.at(name);
    });
    if (!names.empty() && draft.plan.record.pki.rotation) {
      const std::string finding = file.path + " has other content";
      changes |= std::erase_if(drift, [&](const model::Drift& one) { return one.what == finding; }) > 0;
    }
    if (changes) files.push_back(&file);
  }
  return files;
}

}  // namespace

std::optional<model::Step> ComponentStep(const Draft& draft, const model::DesiredHost& host,
                                         const model::Component& component) {
  const model::HostReport& report = draft.ReportOf(host.host.name);
  model::Step step{
      .action = Action::kInstall, .host = host.host.name, .target = component.name, .impact = Impact::kLive};
  const model::ComponentReport* found = report.Find(component.name);
  if (found == nullptr) {
    step.reason = "it is not installed";
    // On a host that is in the cluster already, it is a setting that brings the component.
    step.settings =
        report.components.empty() ? std::vector<std::string>() : ChangedSettings({}, component.settings);
    if (step.settings.empty()) step.settings = {"pools." + host.host.pool};
    if (component.access) step.details = Compare({}, component).details;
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
    const bool restored = draft.plan.record.restore || draft.observed.hosts.at(host.host.name).superseded;
    reasons.push_back(!step.settings.empty() ? Join(step.settings, ", ") + " changed"
                      : restored             ? "the cluster has been restored"
                                             : "this version of Slipway installs it differently");
  }
  std::vector<model::Drift> drifted = found->drift;
  const std::vector<const model::File*> rekeyed = Rekeyed(draft, report, component, drifted);
  if (!rekeyed.empty()) reasons.emplace_back("its CAs or keys change");
  for (const model::File* file : rekeyed) {
    difference.details.push_back("change " + file->path);
    difference.restarts |= file->restarts;
  }
  if (found->restart_owed) {
    if (!damaged) reasons.emplace_back("an earlier change was cut short");
  } else if (!drifted.empty()) {
    reasons.emplace_back("it has drifted");
  }
  for (const model::Drift& drift : drifted) {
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
  const model::ObservedHost& seen = draft.observed.hosts.at(name);
  std::optional<std::string> version;
  if (const auto meanwhile = VersionMeanwhile(host, seen, component, draft.api_versions)) {
    version = meanwhile->ToString();
    const bool waits = CanWait(seen, component);
    wanted = draft.upgrading[{name, component}] =
        waits ? &seen.report.Find(component)->current : host.Find(component, version);
    if (waits) return std::nullopt;
  }
  std::optional<model::Step> step = ComponentStep(draft, host, *wanted);
  if (!step) return step;
  step->after = draft.prepared[name] + draft.brought_up[name][model::kBase];
  step->version = version;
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
