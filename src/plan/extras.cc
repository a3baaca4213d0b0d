// The components that depend on the file, and not only on a host's roles.
#include <ranges>

#include "base/text.h"
#include "model/traits.h"
#include "plan/difference.h"
#include "plan/draft.h"

namespace slipway::plan {

model::Step UninstallStep(Draft& draft, const std::string& host, const model::ComponentReport& found) {
  const model::Component& component = found.current;
  model::Step step{.action = model::Action::kUninstall,
                   .host = host,
                   .target = component.name,
                   .impact = found.running || model::IsUsersUnit(component.name) ? model::Impact::kRestart
                                                                                 : model::Impact::kLive,
                   .reason = component.disk
                                 ? "the file no longer gives it, so it is unmounted and keeps its data"
                                 : "the file no longer gives it",
                   .settings = ChangedSettings(component.settings, {}),
                   .after = draft.prepared[host] + draft.brought_up[host][model::kBase]};
  for (const model::File& file : component.files) step.details.push_back("remove " + file.path);
  return step;
}

namespace {

void PlanUninstall(Draft& draft, const std::string& host, const model::ComponentReport& found) {
  const model::Component& component = found.current;
  // It has the last add-ons to uninstall first.
  if (component.name == model::kHelm) return;
  model::Step step = UninstallStep(draft, host, found);
  if (!component.access) return draft.restarts.push_back(std::move(step));
  // Taking keys away waits for nothing else.
  step.details = Compare(component, {}).details;
  draft.plan.Add(std::move(step));
}

}  // namespace

void PlanGroundwork(Draft& draft, const model::DesiredHost& host) {
  auto& up = draft.brought_up[host.host.name];
  PlanComponent(draft, host, model::kBase, {});
  bool runs_pods = false;
  bool pods_down = false;
  for (const model::Component& component : host.components) {
    if (component.disk) {
      PlanComponent(draft, host, component.name, {});
      up[model::kBase] = up[model::kBase] + up[component.name];
    }
    if (TraitOf(component, model::kPodTrait).empty()) continue;
    runs_pods = true;
    pods_down |= !draft.ReportOf(host.host.name).Healthy(component.name);
  }
  if (!runs_pods) return;
  for (const std::string_view component : {model::kCni, model::kContainerd, model::kKubelet}) {
    // A wrong password or proxy may be what keeps them down.
    pods_down ? PlanRepair(draft, host, component) : PlanComponent(draft, host, component, {});
    up[model::kBase] = up[model::kBase] + up[component];
  }
}

void PlanExtras(Draft& draft, const model::DesiredHost& host) {
  const std::string& name = host.host.name;
  auto& up = draft.brought_up[name];
  PlanComponent(draft, host, model::kVirtualAddress, up[model::kApiServer]);
  PlanComponent(draft, host, model::kNodeExporter, {});
  PlanComponent(draft, host, model::kAccess, {});
  PlanComponent(draft, host, model::kHelm, {});
  // A new cluster does not need them to come up, and so has its processors for what it does need.
  const Ids founded = draft.observed.record ? Ids() : draft.api_ready;
  for (const auto component : {model::kSigner, model::kPeer, model::kRenewer})
    PlanComponent(draft, host, component, founded);
  // A timer or a socket needs the unit that it starts.
  Ids written;
  for (const bool started : {false, true}) {
    for (const model::Component& component : host.components) {
      if (!model::IsUsersUnit(component.name) || component.service.has_value() != started) continue;
      PlanComponent(draft, host, component.name, written);
      written = std::move(written) + up[component.name];
    }
  }
  // What may be using a disk goes before it, and so does a disk that is mounted inside it.
  const auto& installed = draft.ReportOf(name).components;
  for (const bool disks : {false, true}) {
    for (const auto& [component, found] : std::views::reverse(installed)) {
      const bool goes = host.Find(component) == nullptr && component.starts_with(model::kDiskPrefix) == disks;
      if (goes) PlanUninstall(draft, name, found);
    }
  }
}

}  // namespace slipway::plan
