#include "plan/addons.h"

#include <ranges>

#include "base/text.h"
#include "model/pulled_image.h"
#include "plan/addon_change.h"
#include "plan/addon_notes.h"
#include "plan/difference.h"
#include "plan/nodes.h"
#include "plan/refusals.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Step;

const model::AddonsView& ViewOf(const model::Observed& observed) {
  static const model::AddonsView unseen;
  return observed.kubernetes ? observed.kubernetes->addons : unseen;
}

}  // namespace

bool IsAddonStep(const Step& step) {
  return Contains(std::array{Action::kInstallAddon, Action::kUpdateAddon, Action::kRemoveAddon}, step.action);
}

AddonPlanner::AddonPlanner(Draft& draft) : draft_(draft), view_(ViewOf(draft.observed)) {}

bool AddonPlanner::NodesWork() const {
  const auto& seen = draft_.observed.kubernetes;
  const std::string dns(model::kDnsDeploymentPath);
  return seen && seen->objects.contains(dns) && IsAvailable(seen->objects.at(dns)) &&
         std::ranges::all_of(draft_.hosts, [&](const model::DesiredHost* host) {
           const auto node = seen->nodes.find(host->host.name);
           return !host->host.is_node() || (node != seen->nodes.end() && IsReady(node->second));
         });
}

// A DaemonSet is never ready while one of its nodes is down.
bool AddonPlanner::PodsCanRun() const {
  if (!draft_.plan.unreachable.empty()) return false;
  const model::Desired& desired = draft_.desired;
  const bool lacks_images = draft_.observed.in_lab() &&
                            std::ranges::count(desired.catalog.artifacts, "coredns", model::ImageNameOf) == 0;
  return NodesWork() || (desired.pod_network && !desired.awaits_workers && !lacks_images);
}

// Names the host in the step's items, and gives the steps after which Helm works there.
Ids AddonPlanner::UseHelm(Step& step) {
  std::vector<const model::DesiredHost*> hosts = draft_.hosts;
  std::erase_if(hosts, [&](const model::DesiredHost* host) {
    return host->Find(model::kHelm) == nullptr &&
           draft_.ReportOf(host->host.name).Find(model::kHelm) == nullptr;
  });
  if (hosts.empty()) {
    refusals_.push_back(Refusal({}, fmt::format("no host that answers has Helm, to uninstall {0} with. Write "
                                                "`{0}: false` under `addons` until it is gone",
                                                *step.target)));
    return {};
  }
  const model::DesiredHost& host = **std::ranges::max_element(hosts, {}, [&](const model::DesiredHost* one) {
    return draft_.ReportOf(one->host.name).Healthy(model::kApiServer);
  });
  const std::string& name = host.host.name;
  step.items = {name};
  const model::ComponentReport* proxy = draft_.ReportOf(name).Find(model::kApiProxy);
  if (proxy == nullptr || !proxy->running) PlanComponent(draft_, host, model::kApiProxy, draft_.api_ready);
  PlanComponent(draft_, host, model::kHelm, {});
  auto& up = draft_.brought_up[name];
  return up[model::kHelm] + up[model::kApiProxy] + up[model::kApiServer];
}

void AddonPlanner::PlanOne(const model::Addon& addon, const Ids& after, bool wait) {
  if (done_.contains(addon.name)) return;
  Ids needed;
  for (const std::string& name : addon.needs) {
    PlanOne(*std::ranges::find(draft_.desired.addons, name, &model::Addon::name), after, wait);
    needed = std::move(needed) + done_.at(name);
  }
  done_[addon.name] = needed;
  const auto noted = view_.installed.find(addon.name);
  const model::AddonNote before = noted == view_.installed.end() ? model::AddonNote() : noted->second.note;
  if (before.chart && addon.chart && (before.space != addon.space || before.release != addon.release)) {
    return refusals_.push_back(Refusal(
        {},
        fmt::format("{} is installed in the namespace {}, and a release cannot move. Turn it off, apply, "
                    "and turn it on in {}",
                    addon.name, before.space, addon.space),
        {"addons." + addon.name + ".namespace"}));
  }
  AddonChange change = CompareAddon(addon, view_);
  if (draft_.observed.record && !draft_.observed.kubernetes)
    change = {.reasons = {"the API does not answer, so it could not be compared"}};
  if (change.reasons.empty()) return;
  const bool disturbs = change.restarts || (addon.readies_nodes && change.runs_helm && !change.is_new);
  Step step{.action = change.is_new ? Action::kInstallAddon : Action::kUpdateAddon,
            .target = addon.name,
            .impact = change.only_note    ? Impact::kNone
                      : change.takes_over ? Impact::kReplace
                      : disturbs          ? Impact::kRestart
                                          : Impact::kLive,
            .reason = Join(change.reasons, "; "),
            .settings = std::move(change.settings),
            .details = std::move(change.details),
            .drift = std::move(change.drift),
            .wait = wait,
            .after = after + needed + draft_.recorded + draft_.api_ready};
  if (addon.chart || before.chart) step.after = step.after + UseHelm(step);
  done_[addon.name] = {draft_.plan.Add(step)};
  if (!step.items.empty()) using_helm_ = std::move(using_helm_) + done_[addon.name];
}

Ids AddonPlanner::PlanRemoval(const model::AddonNote& note, const Ids& after) {
  if (std::ranges::count(draft_.desired.addons, note.name, &model::Addon::name) > 0) return {};
  if (const auto [entry, first] = done_.try_emplace(note.name); !first) return entry->second;
  const bool purge = Contains(draft_.desired.purged, note.name);
  if (note.removed && !purge) return {};
  Step step{.action = Action::kRemoveAddon,
            .target = note.name,
            .impact = purge ? Impact::kDelete : Impact::kLive,
            .reason = purge ? "it is to be purged" : "the file no longer turns it on",
            .settings = purge ? Ids{"addons." + note.name + ".purge"} : ChangedSettings(note.settings, {}),
            .details = DescribeRemoval(note, purge),
            .after = after};
  for (const auto& [name, other] : view_.installed) {
    if (Contains(other.note.needs, note.name)) step.after = step.after + PlanRemoval(other.note, after);
  }
  if (note.chart) step.after = step.after + UseHelm(step);
  done_[note.name] = {draft_.plan.Add(step)};
  using_helm_ = std::move(using_helm_) + done_[note.name];
  return done_[note.name];
}

// Two owners would take an object from each other at every apply.
void AddonPlanner::CheckObjects() {
  std::map<std::string, std::string> owners;
  for (const model::Object& object : draft_.desired.objects) owners[TitleOf(object.body)] = "Slipway itself";
  for (const model::Addon& addon : draft_.desired.addons) {
    for (AddonObject& object : ObjectsOf(addon)) {
      if (IsNamespace(object.title)) continue;
      // Only the API knows whether its kind has a namespace.
      doc::Value& space = object.body.Member("metadata").Member("namespace");
      const std::string given = std::exchange(space, {}).text();
      if (!owners.contains(TitleOf(object.body))) space = given.empty() ? addon.space : given;
      const auto [owner, first] = owners.emplace(TitleOf(object.body), addon.name);
      if (first) continue;
      refusals_.push_back(
          Refusal({},
                  owner->second == addon.name
                      ? fmt::format("{} gives {} twice", addon.name, object.title)
                      : fmt::format("both {} and {} give {}", owner->second, addon.name, object.title),
                  {"addons." + addon.name + ".manifests"}));
    }
  }
}

Ids AddonPlanner::PlanFirst(const Ids& after) {
  Ids steps;
  if (NodesWork()) return steps;
  for (const model::Addon& addon : draft_.desired.addons) {
    if (!addon.readies_nodes) continue;
    PlanOne(addon, after, /*wait=*/false);
    steps = std::move(steps) + done_.at(addon.name);
  }
  return steps;
}

std::vector<Step> AddonPlanner::PlanLast() {
  CheckObjects();
  Ids settled = LastSteps(draft_.plan);
  for (const Step& step : draft_.plan.steps) {
    if (step.action == Action::kAwaitDns) settled.push_back(step.id);
  }
  settled = std::move(settled) + draft_.recorded;
  // What is turned on may want the ports, or the names, of what is turned off.
  Ids cleared = settled;
  for (const auto& [name, found] : view_.installed) {
    if (found.note.format > model::AddonNote::kFormat)
      return {Refusal({}, fmt::format("the add-on {} was installed by a newer Slipway. Use that", name))};
    cleared = std::move(cleared) + PlanRemoval(found.note, settled);
  }
  for (const model::Addon& addon : draft_.desired.addons) {
    // Its hooks and webhooks would have nowhere to run, and a signer admits nobody until its founding has
    // ended.
    if (draft_.desired.awaits_workers && !addon.readies_nodes && CompareAddon(addon, view_).is_new &&
        done_.try_emplace(addon.name).second) {
      draft_.plan.warnings.push_back(
          fmt::format("the add-on {} is installed with the first worker", addon.name));
    }
    PlanOne(addon, cleared, PodsCanRun());
  }
  for (const model::DesiredHost* host : draft_.hosts) {
    const model::ComponentReport* helm = draft_.ReportOf(host->host.name).Find(model::kHelm);
    // While the API is down, nothing tells that no release is left.
    if (helm == nullptr || host->Find(model::kHelm) != nullptr || !draft_.observed.kubernetes) continue;
    Step step = UninstallStep(draft_, host->host.name, *helm);
    step.after = step.after + draft_.recorded + using_helm_;
    draft_.plan.Add(std::move(step));
  }
  return std::move(refusals_);
}

}  // namespace slipway::plan
