#include "plan/chores.h"

#include "base/text.h"
#include "plan/dependents.h"
#include "plan/nodes.h"
#include "plan/refusals.h"
#include "plan/visits.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Plan;
using model::Step;

std::vector<Step> CheckCluster(const model::Desired& desired, const model::Observed& observed) {
  if (!observed.record || PhaseOf(observed) != model::Phase::kFounded)
    return {Refusal({}, "no host that answers holds the record of a cluster that has been created")};
  if (observed.record->restore)
    return {Refusal({}, "a restore is under way. Finish it with `slipway apply`")};
  if (desired.name != observed.record->stamp.cluster_name)
    return {
        Refusal({}, "these hosts belong to the cluster " + observed.record->stamp.cluster_name, {"name"})};
  return CheckIdentity(desired, observed);
}

// Its hosts are those of the file that are in the cluster and answer.
Draft DraftOn(const model::Desired& desired, const model::Observed& observed) {
  Draft draft{desired, observed, Plan{.basis = observed.record->stamp, .record = *observed.record}};
  ListHosts(draft);
  std::erase_if(draft.hosts, [&](const model::DesiredHost* host) {
    const model::ObservedHost& seen = observed.hosts.at(host->host.name);
    return !seen.report.enrolment || seen.superseded;
  });
  return draft;
}

Step RebootStep(Draft& draft, const model::DesiredHost& host, std::vector<Step>& refusals) {
  Step step{.action = Action::kReboot,
            .host = host.host.name,
            .impact = Impact::kReboot,
            .reason = "it was asked for"};
  GuardWholeHost(draft, host, step, refusals);
  if (OnlyWorks(host.host)) return step;
  if (const std::string why = WhyOthersDependOn(host.host, draft.desired, draft.observed); !why.empty())
    refusals.push_back(Refusal(host.host.name, "it cannot reboot: " + why));
  return step;
}

// Takes out the hosts that an earlier run has rebooted. True if there were any.
bool DropRebooted(Draft& draft, const std::set<std::string>& named) {
  const std::map<std::string, std::string> round = RebootRoundUnderWay(draft.observed);
  // The last host takes the last mark with it, and leaves only its cordon.
  const bool at_its_end =
      round.empty() && std::ranges::any_of(draft.observed.kubernetes->nodes, [&](const auto& entry) {
        return named.contains(entry.first) && IsCordonedToReboot(entry.second);
      });
  return std::erase_if(draft.hosts, [&](const model::DesiredHost* host) {
           const std::string& name = host->host.name;
           return at_its_end ||
                  (round.contains(name) && round.at(name) != draft.ReportOf(name).facts.boot_id);
         }) > 0;
}

}  // namespace

std::map<std::string, std::string> RebootRoundUnderWay(const model::Observed& observed) {
  std::map<std::string, std::string> round;
  for (const auto& [name, host] : observed.hosts)
    round.insert(host.report.reboot_round.begin(), host.report.reboot_round.end());
  // Another host's mark may be from an earlier round.
  for (const auto& [name, host] : observed.hosts) {
    if (!host.report.reboot_round.empty()) round[name] = host.report.facts.boot_id;
  }
  return round;
}

Plan MakeBackupPlan(const model::Desired& desired, const model::Observed& observed) {
  if (!desired.backs_up)
    return Refuse(
        {Refusal({},
                 "there is nobody to encrypt a backup to. Give backup.recipients a public key, and apply")},
        observed);
  // It takes no lock, so it is worth having even while too few hosts answer for any change.
  const bool ours =
      observed.record && observed.record->stamp.cluster_name == desired.name &&
      observed.record->stamp.cluster_id == desired.id.value_or(observed.record->stamp.cluster_id);
  if (!ours) return Refuse({Refusal({}, "no host that answers holds the record of this cluster")}, observed);
  Draft draft = DraftOn(desired, observed);
  draft.plan.Add({.action = Action::kBackUp, .impact = Impact::kLive, .reason = "it was asked for"});
  return std::move(draft.plan);
}

Plan MakeRebootPlan(const model::Desired& desired, const model::Observed& observed,
                    const std::set<std::string>& hosts, bool only_required) {
  std::vector<Step> refusals = CheckCluster(desired, observed);
  if (refusals.empty() && !observed.kubernetes)
    refusals = {Refusal(
        {}, "the API does not answer, so no node can be drained. Mend it with `slipway apply` first")};
  if (!refusals.empty()) return Refuse(refusals, observed);
  Draft draft = DraftOn(desired, observed);
  std::erase_if(draft.hosts, [&](const model::DesiredHost* host) {
    return !hosts.contains(host->host.name) ||
           (only_required && !draft.ReportOf(host->host.name).reboot_required);
  });
  if (DropRebooted(draft, hosts))
    draft.plan.warnings.emplace_back(
        "an earlier run was cut short, so only the hosts that it left are rebooted");

  Ids ready;
  for (const auto& [name, node] : observed.kubernetes->nodes) {
    if (!hosts.contains(name) || !HasOurCordon(node) || Contains(draft.hosts, &desired.hosts.at(name)))
      continue;
    ready.push_back(draft.plan.Add({.action = Action::kAwaitNode,
                                    .host = name,
                                    .target = "system",
                                    .reason = "an earlier run did not see it come back"}));
    ready.back() = draft.plan.Add({.action = Action::kUncordon,
                                   .host = name,
                                   .impact = Impact::kLive,
                                   .reason = "an earlier run left it cordoned",
                                   .after = {ready.back()}});
  }
  std::vector<Visit> visits;
  for (const model::DesiredHost* host : draft.hosts) {
    ready.push_back(draft.plan.Add({.action = Action::kAskReboot,
                                    .host = host->host.name,
                                    .reason = "so that another run knows which hosts are left"}));
    visits.push_back({.host = host,
                      .purpose = "to be rebooted",
                      .drains = true,
                      .work = {RebootStep(draft, *host, refusals)}});
  }
  PlanVisits(draft, std::move(visits), ready, {});
  return refusals.empty() ? std::move(draft.plan) : Refuse(refusals, observed);
}

Plan MakeEtcdPlan(const model::Desired& desired, const model::Observed& observed, EtcdChore chore) {
  std::vector<Step> refusals = CheckCluster(desired, observed);
  if (refusals.empty() && desired.external_etcd)
    refusals = {Refusal({}, "the cluster's etcd is not one that Slipway runs")};
  if (refusals.empty() && !observed.etcd)
    refusals = {Refusal({}, "etcd has no quorum; " + HowToRecover(observed))};
  if (!refusals.empty()) return Refuse(refusals, observed);
  Draft draft = DraftOn(desired, observed);
  draft.plan.mends_etcd = true;
  Ids after;
  if (chore != EtcdChore::kDefrag) {
    after = {draft.plan.Add({.action = Action::kCompactEtcd,
                             .impact = Impact::kLive,
                             .reason = "all history is dropped, so a watcher that lags must list again"})};
  }
  std::ranges::stable_partition(
      draft.hosts, [&](const model::DesiredHost* host) { return !LeadsEtcd(draft, host->host.name); });
  for (const model::DesiredHost* host : draft.hosts) {
    if (chore == EtcdChore::kCompact || !draft.ReportOf(host->host.name).Healthy(model::kEtcd)) continue;
    Step step{.action = Action::kDefragEtcd,
              .host = host->host.name,
              .impact = Impact::kLive,
              .reason = "its database is written anew, and requests to it wait meanwhile",
              .preconditions = {model::Precondition::kPermit},
              .after = after};
    // One that takes no writes has little to lose.
    if (!observed.etcd->full && observed.etcd->members.size() > 2)
      step.preconditions.push_back(model::Precondition::kOthersFormQuorum);
    after = {draft.plan.Add(std::move(step))};
  }
  if (chore == EtcdChore::kRecoverSpace) {
    draft.plan.Add({.action = Action::kDisarmEtcd,
                    .impact = Impact::kLive,
                    .reason = "if every member then has room, etcd may take writes again",
                    .after = after});
  }
  return std::move(draft.plan);
}

}  // namespace slipway::plan
