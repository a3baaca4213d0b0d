#include "plan/plan.h"

#include "base/text.h"
#include "model/adoption.h"
#include "plan/access.h"
#include "plan/addons.h"
#include "plan/adoption.h"
#include "plan/bring_up.h"
#include "plan/cloud.h"
#include "plan/departures.h"
#include "plan/draft.h"
#include "plan/machines.h"
#include "plan/objects.h"
#include "plan/pki_checks.h"
#include "plan/preflight.h"
#include "plan/record_step.h"
#include "plan/refusals.h"
#include "spec/spec.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Plan;
using model::Step;

void PlanPermit(Draft& draft) {
  if (draft.observed.replaced) return PlanEndOfReplacement(draft);
  const std::optional<model::Permit> permit = draft.observed.LeftPermit();
  if (!permit || draft.plan.unreachable.contains(permit->host)) return;
  Step step{.action = Action::kReleasePermit,
            .host = permit->host,
            .reason = fmt::format("{} took it to restart {}, and did not see that through", permit->taken_by,
                                  permit->component)};
  for (const Step& earlier : draft.plan.steps) {
    if (earlier.host == permit->host || !earlier.preconditions.empty()) step.after.push_back(earlier.id);
  }
  draft.plan.Add(step);
}

// Preflight stops a plan that changes something. It cannot stop one that does not.
std::vector<Step> AddFindings(Plan& plan, const std::vector<Finding>& findings) {
  std::vector<Step> refusals;
  for (const Finding& finding : findings) {
    if (finding.blocks && plan.impact() != Impact::kNone) {
      refusals.push_back(Refusal(finding.host, finding.text));
    } else {
      plan.warnings.push_back(finding.host + ": " + finding.text);
    }
  }
  return refusals;
}

void Append(std::vector<Step>& steps, const std::vector<Step>& more) {
  steps.insert(steps.end(), more.begin(), more.end());
}

Plan PlanSteps(const model::Desired& desired, const model::Observed& observed, Purpose purpose,
               const std::vector<Finding>& findings) {
  Draft draft{desired, observed, Plan{.warnings = desired.warnings, .record = NextRecord(desired, observed)}};
  if (observed.record) draft.plan.basis = observed.record->stamp;
  ListHosts(draft);
  const Ids checked = PlanMachines(draft);
  Step record = RecordStep(draft);
  record.after = PlanSnapshot(draft, checked);
  draft.peers_change = PeersChange(draft, record);
  draft.recorded = {draft.plan.Add(record)};
  PlanEndOfEpoch(draft);
  for (const model::DesiredHost* host : draft.hosts) PrepareHost(draft, *host, checked);
  std::vector<Step> refusals = PlanEtcd(draft);
  PlanBackupFirst(draft);
  PlanApiServers(draft);
  const Ids objects = observed.replaced ? Ids() : PlanObjects(draft);
  const bool with_addons = purpose == Purpose::kApply && !observed.replaced;
  AddonPlanner addons(draft);
  const Ids network = with_addons ? addons.PlanFirst(objects) : Ids();
  Ids ready = objects + network;
  for (const model::DesiredHost* host : draft.hosts) {
    if (host->host.is_node()) ready = std::move(ready) + PlanNode(draft, *host, objects, network);
  }
  for (const model::DesiredHost* host : draft.hosts) {
    PlanExtras(draft, *host);
    Append(refusals, CheckLockOut(*host, observed.hosts.at(host->host.name)));
    Append(refusals, CheckTransitions(*host, draft.ReportOf(host->host.name)));
  }
  if (observed.replaced) Append(refusals, CheckRebuiltServer(desired, observed));
  PrepareUpgrade(draft);
  Append(refusals, PlanRestarts(draft));
  Append(refusals, PlanUpgrade(draft));
  PlanLateProxies(draft);
  PlanDns(draft, ready);
  PlanPermit(draft);
  Append(refusals, PlanResizes(draft));
  PlanKeyDrops(draft);
  if (!observed.replaced && !draft.plan.record.restore) PlanDepartures(draft);
  Append(refusals, PlanCloudRemovals(draft));
  if (with_addons) Append(refusals, addons.PlanLast());
  SettleRecordStep(draft, purpose);
  AddCost(desired, observed, draft.plan);
  WarnOfCloud(desired, observed, draft.plan);
  WarnOfKeysLeft(desired, draft.plan);
  WarnOfVersions(desired, observed, draft.plan);
  if (purpose == Purpose::kApply) WarnOfPki(desired, observed, draft.plan);

  Append(refusals, AddFindings(draft.plan, findings));
  if (!refusals.empty()) {
    Plan refused = Refuse(refusals, observed);
    refused.warnings = draft.plan.warnings;
    return refused;
  }
  draft.plan.record.file = desired.file;
  for (const auto& [name, host] : observed.hosts) {
    const std::int64_t seen = host.report.enrolment ? host.report.enrolment->stamp.generation : 0;
    draft.plan.record.stamp.generation = std::max(draft.plan.record.stamp.generation, seen);
  }
  return std::move(draft.plan);
}

}  // namespace

Plan MakePlan(const model::Desired& desired, const model::Observed& observed, Purpose purpose) {
  std::vector<Step> refusals = observed.record ? CheckEdits(desired, *observed.record) : std::vector<Step>();
  if (refusals.empty()) refusals = CheckCloud(desired, observed);
  if (!refusals.empty()) return Refuse(refusals, observed);
  if (Plan starts = StartMachines(desired, observed); !starts.steps.empty() && purpose == Purpose::kApply)
    return starts;
  refusals = observed.replaced ? CheckReplacement(desired, observed) : CheckDepartures(desired, observed);
  if (refusals.empty()) refusals = CheckVersions(desired, observed);
  if (!refusals.empty()) return Refuse(refusals, observed);

  const std::vector<Finding> findings =
      IsAdopting(desired) ? std::vector<Finding>() : Preflight(desired, observed.hosts);
  refusals = CheckIdentity(desired, observed);
  if (refusals.empty() && desired.boots && !observed.record &&
      !desired.supplied.contains(std::string(model::kSignersKeyValue))) {
    refusals = {Refusal(
        {}, "with provider boot, the first signer founds the cluster once every named host has booted")};
  }
  if (!refusals.empty()) {
    Plan refused = Refuse(refusals, observed);
    for (const Step& refusal : AddFindings(refused, findings)) refused.Add(refusal);
    return refused;
  }

  if (!IsAdopting(desired)) return PlanSteps(desired, observed, purpose, findings);

  refusals = CheckAdoption(desired, observed, purpose);
  if (!refusals.empty()) return Refuse(refusals, observed);
  const model::Observed assumed = AsIfTakenOver(desired, observed);
  return WithTakeovers(PlanSteps(desired, assumed, purpose, Preflight(desired, assumed.hosts)), desired,
                       observed);
}

Plan WithinOneMinor(Plan plan) {
  if (!plan.crosses_minors) return plan;
  std::vector<std::string> versions;
  for (const Step& step : plan.steps) {
    if (step.wave && step.version && !Contains(versions, *step.version)) versions.push_back(*step.version);
  }
  Plan refused{.warnings = plan.warnings, .basis = plan.basis};
  refused.Add(Refusal({},
                      fmt::format("the control plane cannot skip a minor version. Apply {} first, or give "
                                  "--stepwise to pass through that on the way",
                                  Join(versions, " and then ")),
                      {std::string(spec::kKubernetesVersion.path)}));
  return refused;
}

Plan OnlyStaging(const Plan& plan) {
  Plan staging = plan;
  std::erase_if(staging.steps, [](const Step& step) {
    return !step.IsGround() &&
           !Contains(std::array{Action::kRefuse, Action::kCreateMachine, Action::kStartMachine,
                                Action::kPreflight, Action::kSendArtifacts},
                     step.action);
  });
  return staging;
}

}  // namespace slipway::plan
