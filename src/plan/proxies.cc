// When each host's proxy learns of a change to the API servers. It must know one that serves throughout.
#include "plan/draft.h"

namespace slipway::plan {

void PlanProxy(Draft& draft, const model::DesiredHost& host) {
  const std::string& name = host.host.name;
  std::optional<model::Step> step = ComponentStep(draft, host, *host.Find(model::kApiProxy));
  if (!step || step->action != model::Action::kUpdate) {
    // Proxies with no healthy server check often, and every failed check slows a starting server down.
    PlanComponent(draft, host, model::kApiProxy, draft.api_ready);
    return;
  }
  if (draft.proxies_wait) {
    step->after = draft.prepared[name] + draft.brought_up[name][model::kBase] + draft.servers_up;
    draft.late_proxies.push_back(std::move(*step));
    return;
  }
  PlanComponent(draft, host, model::kApiProxy, draft.servers_up);
  draft.proxies_updated = std::move(draft.proxies_updated) + draft.brought_up[name][model::kApiProxy];
}

void PlanLateProxies(Draft& draft) {
  Ids restarted;
  for (const model::Step& step : draft.plan.steps) {
    if (step.action == model::Action::kRestart && step.target == model::kApiServer)
      restarted.push_back(step.id);
  }
  // From here on the leavers' servers cover for no restart.
  for (model::Step& step : std::exchange(draft.late_proxies, {})) {
    step.after = step.after + restarted;
    draft.plan.Add(step);
  }
}

}  // namespace slipway::plan
