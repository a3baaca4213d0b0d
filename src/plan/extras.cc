// The components that depend on the file, and not only on a host's roles.
#include "base/text.h"
#include "model/traits.h"
#include "plan/difference.h"
#include "plan/draft.h"

namespace slipway::plan {
namespace {

void PlanUninstall(Draft& draft, const std::string& host, const model::ComponentReport& found) {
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
  draft.restarts.push_back(std::move(step));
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
    for (auto entry = installed.rbegin(); entry != installed.rend(); ++entry) {
      const bool goes =
          host.Find(entry->first) == nullptr && entry->first.starts_with(model::kDiskPrefix) == disks;
      if (goes) PlanUninstall(draft, name, entry->second);
    }
  }
}

}  // namespace slipway::plan
