#include "base/text.h"
#include "plan/cloud.h"
#include "plan/refusals.h"
#include "plan/visits.h"
#include "spec/settings.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Step;

std::string GroupSetting(const model::Server& wanted, const model::Server& found) {
  const std::string existing = model::ExistingGroupKey("");
  const bool named = wanted.group.starts_with(existing) || found.group.starts_with(existing);
  return std::string(named ? spec::kHetznerExistingPlacementGroup.path : spec::kHetznerPlacementGroups.path);
}

Step ServerEdit(const Draft& draft, const model::Host& host, const model::Server& found) {
  const model::Cloud& cloud = *draft.desired.cloud;
  const model::Server& wanted = cloud.servers.at(host.name);
  Step step{.action = Action::kChangeResource,
            .host = host.name,
            .target = std::string(model::kServerTarget),
            .impact = Impact::kLive,
            .reason = "it differs from what the file gives"};
  const auto note = [&](const char* detail, std::string_view setting) {
    step.details.emplace_back(detail);
    if (!setting.empty() && !Contains(step.settings, setting)) step.settings.emplace_back(setting);
  };
  if (found.resource.name != wanted.resource.name) note("it is renamed", spec::kHetznerDomain.path);
  if (found.reverse_name != wanted.reverse_name) note("its reverse DNS changes", spec::kHetznerDomain.path);
  if (found.control_plane != wanted.control_plane || found.worker != wanted.worker)
    note("it gets the labels by which load balancers find it", "");
  if (found.is_public && !found.firewalled) note("the firewall is applied to it", "");
  if (!found.group.empty() && wanted.group.empty())
    note("it leaves its placement group", GroupSetting(wanted, found));
  for (const auto& [key, volume] : cloud.volumes) {
    const auto& volumes = draft.observed.cloud->found.volumes;
    if (volume.host == host.name && (!volumes.contains(key) || volumes.at(key).host != host.name))
      note("a volume is attached", "pools." + host.pool + ".volumes");
  }
  return step;
}

Visit Resize(Draft& draft, const model::DesiredHost& host, std::vector<Step>& refusals) {
  const model::Server& wanted = draft.desired.cloud->servers.at(host.host.name);
  const model::Server& found = *draft.observed.ServerOf(host.host.name);
  Step step{.action = Action::kResize, .host = host.host.name, .impact = Impact::kReboot};
  std::vector<std::string> aims;
  if (found.type != wanted.type) {
    aims.push_back(fmt::format("to change from {} to {}", found.type, wanted.type));
    step.settings.push_back(wanted.type_setting);
  }
  if (!wanted.group.empty() && found.group != wanted.group) {
    aims.emplace_back("to join its placement group");
    step.settings.push_back(GroupSetting(wanted, found));
  }
  step.reason = "it is powered off " + Join(aims, " and ");
  GuardWholeHost(draft, host, step, refusals);
  return {.host = &host,
          .purpose = "to be powered off",
          .drains = true,
          .settings = step.settings,
          .work = {step}};
}

}  // namespace

Ids PlanServerEdits(Draft& draft, const Ids& after) {
  Ids steps;
  for (const model::DesiredHost* host : draft.hosts) {
    const model::Server* found = draft.observed.ServerOf(host->host.name);
    if (found == nullptr || !draft.desired.cloud) continue;
    Step step = ServerEdit(draft, host->host, *found);
    step.after = after;
    if (!step.details.empty()) steps.push_back(draft.plan.Add(std::move(step)));
  }
  return steps;
}

bool NeedsNewNode(const Draft& draft, const model::DesiredHost& host) {
  const model::Observed& observed = draft.observed;
  const std::string& name = host.host.name;
  if (!observed.cloud || !host.host.is_node() || draft.ReportOf(name).Find(model::kKubelet) != nullptr)
    return false;
  if (observed.kubernetes) return observed.kubernetes->nodes.contains(name);
  return observed.record && observed.record->hosts.contains(name) &&
         PhaseOf(observed) == model::Phase::kFounded;
}

Ids PlanNewNode(Draft& draft, const model::DesiredHost& host, const Ids& after) {
  // A kubelet that is already running would not register again.
  if (!NeedsNewNode(draft, host) || draft.planned.contains({host.host.name, model::kKubelet})) return {};
  return {draft.plan.Add({.action = Action::kDeleteNode,
                          .host = host.host.name,
                          .impact = Impact::kLive,
                          .reason = "a Node that names its former server must not be used for the new one",
                          .after = after})};
}

bool NeedsResize(const Draft& draft, const std::string& host) {
  const model::Server* found = draft.observed.ServerOf(host);
  if (found == nullptr || !draft.desired.cloud || draft.plan.record.restore) return false;
  const model::Server& wanted = draft.desired.cloud->servers.at(host);
  return found->type != wanted.type || (!wanted.group.empty() && found->group != wanted.group);
}

std::vector<Step> PlanResizes(Draft& draft) {
  std::vector<Step> refusals;
  std::vector<Visit> visits;
  for (const model::DesiredHost* host : draft.hosts) {
    if (NeedsResize(draft, host->host.name)) visits.push_back(Resize(draft, *host, refusals));
  }
  if (visits.empty()) return refusals;
  const Ids after = LastSteps(draft.plan);
  draft.plan.id_prefix = "resize/";
  PlanVisitsOneByOne(draft, std::move(visits), after);
  draft.plan.id_prefix.clear();
  return refusals;
}

std::string SuccessorOf(const model::Desired& desired, const model::Observed& observed,
                        const std::string& leaver) {
  const model::Server* server = observed.ServerOf(leaver);
  if (server == nullptr || !desired.cloud) return "";
  for (const auto& [name, wanted] : desired.cloud->servers) {
    if (wanted.slot == server->slot) return name;
  }
  return "";
}

}  // namespace slipway::plan
