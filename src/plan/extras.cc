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
                   .impact = found.running ? model::Impact::kRestart : model::Impact::kLive,
                   .reason = component.disk
                                 ? "the file no longer gives it, so it is unmounted and keeps its data"
                                 : "the file no longer gives it",
                   .settings = ChangedSettings(component.settings, {}),
                   .after = draft.prepared[host] + draft.brought_up[host][model::kBase]};
  for (const model::File& file : component.files) step.details.push_back("remove " + file.path);
  if (found.running) {
    draft.restarts.push_back(std::move(step));
  } else {
    draft.plan.Add(std::move(step));
  }
}

}  // namespace

void PlanGroundwork(Draft& draft, const model::DesiredHost& host) {
  auto& up = draft.brought_up[host.host.name];
  const auto lay = [&](std::string_view component) {
    PlanComponent(draft, host, component, {});
    if (component != model::kBase) up[model::kBase] = up[model::kBase] + up[component];
  };
  lay(model::kBase);
  bool runs_pods = false;
  for (const model::Component& component : host.components) {
    if (component.disk) lay(component.name);
    runs_pods |= !TraitOf(component, model::kPodTrait).empty();
  }
  if (!runs_pods) return;
  for (const std::string_view component : {model::kCni, model::kContainerd, model::kKubelet}) lay(component);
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
  for (const auto& [component, found] : draft.ReportOf(name).components) {
    if (host.Find(component) == nullptr) PlanUninstall(draft, name, found);
  }
}

}  // namespace slipway::plan
