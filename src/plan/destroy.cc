#include "base/text.h"
#include "plan/cloud.h"
#include "plan/plan.h"
#include "plan/refusals.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;

bool HasTraces(const model::HostReport& report) {
  return report.Claim() || !report.identity.empty() || !report.artifacts.empty() ||
         !report.components.empty() || !report.damaged.empty();
}

std::string WhatGoes(const model::Observed& observed, const std::string& name) {
  const model::HostReport& report = observed.hosts.at(name).report;
  const bool adopted =
      observed.record && observed.record->adoption && Contains(observed.record->adoption->hosts, name);
  if (adopted && report.Find(model::kEtcd) == nullptr && report.Find(model::kContainerd) == nullptr)
    return "Slipway's programs and keys are removed, and what is still kubeadm's stays";
  return report.etcd_data ? "its pods, programs, keys and etcd's data are removed"
                          : "its pods, programs and keys are removed";
}

// The holders go last: until then the record still says whose the others are, if this is cut short.
void PlanResets(const model::Observed& observed, model::Plan& plan) {
  Ids others;
  for (const bool holders : {false, true}) {
    const Ids after = others;
    for (const auto& [name, host] : observed.hosts) {
      if (!HasTraces(host.report) || host.report.record.has_value() != holders) continue;
      others.push_back(plan.Add({.action = Action::kReset,
                                 .host = name,
                                 .impact = Impact::kDelete,
                                 .reason = WhatGoes(observed, name),
                                 .after = after}));
    }
  }
}

}  // namespace

model::Plan MakeDestroyPlan(const std::string& name, const std::optional<std::string>& id,
                            const model::Observed& observed) {
  model::Plan plan;
  std::string& cluster_id = plan.record.stamp.cluster_id;
  cluster_id = id.value_or(observed.record ? observed.record->stamp.cluster_id : "");
  for (const auto& [host_name, host] : observed.hosts) {
    const auto claim = host.report.Claim();
    if (claim && cluster_id.empty()) cluster_id = claim->cluster_id;
    if (!claim || (claim->cluster_name == name && claim->cluster_id == cluster_id)) continue;
    plan.Add(Refusal(host_name, fmt::format("it belongs to the cluster {} ({}), which is not this file's",
                                            claim->cluster_name, claim->cluster_id)));
  }
  if (observed.cloud && !observed.cloud->found.name.empty() && observed.cloud->found.name != name)
    plan.Add(Refusal({}, "the file's id is that of the cluster " + observed.cloud->found.name, {"name"}));
  if (!plan.steps.empty()) return plan;

  if (observed.cloud) return PlanCloudDestroy(observed);
  if (observed.machines) {
    model::Step step{.action = Action::kDeleteMachines, .impact = Impact::kDelete};
    for (const auto& entry : *observed.machines) step.items.push_back(entry.first);
    step.details = step.items;
    step.reason = "the lab's network and " + Counted(step.items.size(), "machine") +
                  " are deleted, with all their data";
    plan.Add(step);
    return plan;
  }
  for (const auto& [host_name, host] : observed.hosts) {
    if (host.unknown()) plan.unreachable[host_name] = host.problem;
  }
  if (observed.record) plan.basis = observed.record->stamp;
  PlanResets(observed, plan);
  return plan;
}

}  // namespace slipway::plan
