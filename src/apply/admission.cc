#include "apply/admission.h"

#include "apply/effects.h"
#include "observe/observe.h"
#include "plan/addon_change.h"
#include "plan/nodes.h"
#include "plan/only.h"
#include "plan/plan.h"

namespace slipway::apply {
namespace {

// Both must hold: a signer that is cut off from a host sees its Node Ready, and one whose kubelet is broken
// answers.
bool IsGone(const model::Observed& observed, const std::string& name, Duration patience) {
  if (!observed.hosts.at(name).unknown() || !observed.kubernetes) return false;
  const auto node = observed.kubernetes->nodes.find(name);
  if (node == observed.kubernetes->nodes.end()) return true;
  const std::string limit = FormatTime(observed.now - patience / 1s);
  return std::ranges::any_of(node->second["status"]["conditions"].list(), [&](const doc::Value& condition) {
    return condition["type"].text() == "Ready" && condition["status"].text() != "True" &&
           !condition["lastTransitionTime"].is_null() && condition["lastTransitionTime"].text() <= limit;
  });
}

// An earlier admission was cut short.
bool IsUnfinished(const model::Observed& observed, const std::string& name) {
  if (observed.hosts.at(name).unknown() || !observed.kubernetes) return false;
  const auto node = observed.kubernetes->nodes.find(name);
  return node == observed.kubernetes->nodes.end() || node->second["spec"]["podCIDRs"].is_null() ||
         observed.hosts.at(name).report.Find(model::kKubeProxy) == nullptr;
}

std::set<std::string> AddonsAwaitingWorkers(const model::Desired& desired, const model::Observed& observed) {
  std::set<std::string> names;
  const auto works = [](const auto& entry) { return entry.second.host.Has(model::Role::kWorker); };
  if (!observed.kubernetes || std::ranges::any_of(observed.record->hosts, works)) return names;
  for (const model::Addon& addon : desired.addons) {
    if (plan::CompareAddon(addon, observed.kubernetes->addons).is_new) names.insert(addon.name);
  }
  return names;
}

}  // namespace

Result<Prepared> PrepareFounding(const spec::Spec& spec, const std::string& signers_key,
                                 const observe::World& world, const Context& context) {
  Prepared prepared;
  TRY_ASSIGN(prepared.observed, Observe(spec, world, observe::Depth::kCluster, context));
  TRY(Desire(spec, world, prepared, context));
  prepared.desired.supplied[std::string(model::kSignersKeyValue)] = signers_key;
  prepared.plan = plan::MakePlan(prepared.desired, prepared.observed);
  return prepared;
}

Result<Prepared> PrepareAdmission(const spec::Spec& spec, const std::vector<model::Candidate>& candidates,
                                  const observe::World& world, const Context& context) {
  std::map<std::string, std::vector<spec::Host>> newcomers;
  for (const model::Candidate& candidate : candidates)
    newcomers[candidate.pool].push_back(spec::JoinedHost(candidate.name, {candidate.address}));
  Prepared prepared;
  model::Observed& observed = prepared.observed;
  TRY_ASSIGN(observed, Observe(spec.WithJoined(newcomers), world, observe::Depth::kCluster, context));
  if (!observed.record) return NotFound("no host that answers holds the cluster's record");

  plan::Selection selection;
  for (const auto& [name, recorded] : observed.record->hosts) {
    if (!spec.Get(spec::kPoolMaxCount, recorded.host.pool)) continue;
    if (IsGone(observed, name, spec.Get(spec::kBootForgetAfter))) observed.gone.insert(name);
    if (recorded.retired || observed.gone.contains(name) || IsUnfinished(observed, name))
      selection.hosts.insert(name);
  }
  // One that has gone again must not hold up the others.
  for (auto& [pool, hosts] : newcomers) {
    std::erase_if(hosts, [&](const spec::Host& host) {
      return !observed.hosts.contains(host.name) || observed.hosts.at(host.name).unknown();
    });
    for (const spec::Host& host : hosts) selection.hosts.insert(host.name);
  }
  for (const model::Candidate& candidate : candidates) {
    if (!selection.hosts.contains(candidate.name) && !observed.record->hosts.contains(candidate.name))
      observed.hosts.erase(candidate.name);
  }
  std::vector<std::string> turned_away;
  while (!selection.hosts.empty()) {
    TRY(Desire(spec.WithJoined(newcomers), world, prepared, context));
    selection.addons = AddonsAwaitingWorkers(prepared.desired, observed);
    prepared.plan = plan::Only(plan::MakePlan(prepared.desired, observed), selection);
    // Nor must one that is unfit.
    const auto unfit = std::ranges::find_if(prepared.plan.steps, [&](const model::Step& step) {
      return step.action == model::Action::kRefuse && step.host &&
             !observed.record->hosts.contains(*step.host) && selection.hosts.contains(*step.host);
    });
    if (unfit == prepared.plan.steps.end()) break;
    const std::string name = *unfit->host;
    turned_away.push_back(name + " cannot join: " + unfit->reason);
    for (auto& entry : newcomers)
      std::erase_if(entry.second, [&](const spec::Host& host) { return host.name == name; });
    selection.hosts.erase(name);
    observed.hosts.erase(name);
    prepared.plan = {};
  }
  prepared.plan.warnings = std::move(turned_away);
  return prepared;
}

}  // namespace slipway::apply
