#include "plan/record_step.h"

#include "base/text.h"
#include "model/adoption.h"
#include "plan/adoption.h"
#include "plan/difference.h"
#include "plan/refusals.h"
#include "spec/spec.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Step;

std::vector<std::string> ChangedPkiSettings(const model::Record& before, const model::Record& after) {
  std::vector<std::string> keys = ChangedSettings(before.pki.policy.settings, after.pki.policy.settings);
  const std::vector<std::string> values = ChangedSettings(before.values, after.values);
  if (Contains(values, model::kCfsslKeyValue)) keys.emplace_back(spec::kPkiCfsslAuthKey.path);
  if (before.pki.key_generation != after.pki.key_generation) keys.emplace_back(spec::kPkiCaCertificate.path);
  return keys;
}

}  // namespace

model::Record NextRecord(const model::Desired& desired, const model::Observed& observed) {
  model::Record record = observed.record.value_or(
      model::Record{.stamp = {.cluster_id = desired.id.value_or(""), .cluster_name = desired.name},
                    .etcd_founders = desired.HostsWith(model::Role::kEtcd)});
  record.stamp.phase = PhaseOf(observed);
  record.fixed = desired.fixed;
  record.for_new_hosts = desired.for_new_hosts;
  record.catalog = desired.catalog;
  record.pki.policy = desired.pki;
  NoteSupplied(desired, observed.masked(), record);
  for (const auto& [name, host] : desired.hosts) {
    model::RecordedHost& recorded = record.hosts[name];
    recorded.host = host.host;
    recorded.leaves = host.Leaves();
    if (recorded.retired && observed.hosts.at(name).unknown()) continue;
    if (std::exchange(recorded.retired, false)) std::erase(record.revoked_identities, recorded.identity);
  }
  // An object that has left the file stays in the record until it is seen to be gone.
  std::erase_if(record.objects, [&](const auto& entry) {
    return observed.kubernetes && !observed.kubernetes->objects.contains(entry.first);
  });
  for (const model::Object& object : desired.objects) record.objects[object.path] = object.settings;
  // A backup from before the end of an adoption still has kubeadm's kube-proxy.
  if (record.adoption && !record.adoption->hosts.empty() && !IsAdopting(desired)) {
    for (const auto path : {model::kProxyDaemonSetPath, model::kProxyConfigPath})
      record.objects[std::string(path)];
  }
  record.adoption = desired.adoption;
  return record;
}

// Those that leave are forgotten by themselves, and `replace` touches no other host.
bool PeersChange(const Draft& draft, const Step& record_step) {
  if (!draft.observed.record || draft.observed.replaced) return false;
  if (draft.observed.restoring) return true;
  const std::vector<model::Peer> before = draft.observed.record->Peers();
  return std::ranges::any_of(draft.plan.record.Peers(), [&](const model::Peer& peer) {
    return !Contains(before, peer) || Contains(record_step.items, peer.name);
  });
}

Step RecordStep(const Draft& draft) {
  Step step{.action = Action::kWriteRecord};
  std::vector<std::string> behind;
  for (const model::DesiredHost* host : draft.hosts) {
    const std::string& name = host->host.name;
    const model::HostReport& report = draft.ReportOf(name);
    if (!report.HasIdentity(draft.plan.record.hosts.at(name).identity)) step.items.push_back(name);
    if (!host->host.holds_record()) continue;
    std::vector<std::string> kept;
    for (const auto& entry : draft.plan.record.values) {
      if (host->host.Keeps(entry.first)) kept.push_back(entry.first);
    }
    if (report.record != draft.observed.record || !LackedValues(draft, name, kept).empty())
      behind.push_back(name);
  }
  const auto& now = draft.plan.record.for_new_hosts;
  if (draft.observed.record)
    step.settings = ChangedSettings(spec::WithDefaults(draft.observed.record->for_new_hosts, now), now);
  if (!draft.observed.record) {
    step.impact = Impact::kLive;
    step.reason = "there is no cluster on these hosts, so one is founded with new keys";
  } else if (draft.observed.restoring) {
    step.impact = Impact::kLive;
    step.reason = fmt::format(
        "epoch {} begins, with a new etcd CA. From here on `slipway apply` can finish the restore",
        draft.plan.record.stamp.epoch);
  } else if (const auto keys = ChangedPkiSettings(*draft.observed.record, draft.plan.record); !keys.empty()) {
    step.impact = Impact::kLive;
    step.settings = step.settings + keys;
    step.reason = Join(step.settings, ", ") + " changed";
  } else if (!step.settings.empty()) {
    step.impact = Impact::kNewHostsOnly;
    step.reason = Join(step.settings, ", ") + " changed, which only hosts that are made from now on get";
  } else if (!step.items.empty()) {
    step.reason = "the record does not have the identity of " + Join(step.items, ", ");
  } else if (draft.plan.record != *draft.observed.record) {
    step.reason = "the record differs from the file";
  } else if (!behind.empty()) {
    step.reason = "the record is out of date on " + Join(behind, ", ");
  }
  return step;
}

// Every change goes under a new generation of the record, which is what shuts out an earlier apply that is
// still running somewhere. A plan that only waits needs none.
void SettleRecordStep(Draft& draft, Purpose purpose) {
  std::vector<Step>& steps = draft.plan.steps;
  const auto record = std::ranges::find(steps, Action::kWriteRecord, &Step::action);
  if (!record->reason.empty()) return;
  if (purpose == Purpose::kRotation ||
      std::ranges::any_of(steps, [](const Step& step) { return step.impact != Impact::kNone; })) {
    record->reason = "every change is recorded before it is made";
    return;
  }
  steps.erase(record);
  for (Step& step : steps) std::erase(step.after, draft.recorded.at(0));
}

}  // namespace slipway::plan
