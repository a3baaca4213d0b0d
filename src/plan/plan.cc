#include "plan/plan.h"

#include <ranges>

#include "base/text.h"
#include "base/units.h"
#include "model/adoption.h"
#include "model/pulled_image.h"
#include "plan/access.h"
#include "plan/addons.h"
#include "plan/adoption.h"
#include "plan/cloud.h"
#include "plan/departures.h"
#include "plan/difference.h"
#include "plan/draft.h"
#include "plan/nodes.h"
#include "plan/pki_checks.h"
#include "plan/preflight.h"
#include "plan/refusals.h"
#include "spec/spec.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Plan;
using model::Presence;
using model::Step;

// Whether a machine that is on and silent may never answer, and must not hold up the others.
bool IsNotWaitedFor(const model::Observed& observed, const std::string& name) {
  if (!observed.record || !observed.record->hosts.contains(name)) return false;
  const model::RecordedHost& recorded = observed.record->hosts.at(name);
  if (recorded.retired || (observed.kubernetes && OnlyWorks(recorded.host))) return true;
  // The plan then says how to do without it.
  const std::vector<std::string> holders = observed.record->Holders();
  const auto answers = [&](const std::string& holder) { return !observed.hosts.at(holder).unknown(); };
  return PhaseOf(observed) == model::Phase::kFounded &&
         std::cmp_less(std::ranges::count_if(holders, answers), model::MajorityOf(holders.size()));
}

std::string WhyStart(const model::Observed& observed, const std::string& name) {
  if (observed.machines->at(name).running) return "it does not answer yet";
  return observed.ServerOf(name) != nullptr ? observed.ServerOf(name)->WhyNotReady() : "it is off";
}

// What a machine that is off holds cannot be known, so starting it is a plan of its own.
Plan StartMachines(const model::Desired& desired, const model::Observed& observed) {
  Plan plan{.partial = true};
  // A restore goes ahead without those that are off, and they must not be started before it has ended.
  if (observed.replaced || (observed.record && observed.record->restore)) return plan;
  std::vector<Step> starts;
  for (const auto& [name, host] : observed.hosts) {
    if (!host.unknown() || !observed.machines || !observed.machines->contains(name)) continue;
    if (observed.machines->at(name).running && !host.may_be_booting) continue;
    if (!desired.hosts.contains(name)) continue;
    if (observed.machines->at(name).running && IsNotWaitedFor(observed, name)) continue;
    starts.push_back({.action = Action::kStartMachine,
                      .host = name,
                      .impact = Impact::kLive,
                      .reason = WhyStart(observed, name)});
  }
  if (starts.empty() && !FirewallMayLockOut(desired, observed)) return plan;
  const Ids ground = PlanGround(desired, observed, Ground::kToReachServers, plan);
  for (Step& start : starts) {
    start.after = ground;
    plan.Add(std::move(start));
  }
  AddCost(desired, observed, plan);
  return plan;
}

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

std::vector<std::string> ChangedPkiSettings(const model::Record& before, const model::Record& after) {
  std::vector<std::string> keys = ChangedSettings(before.pki.policy.settings, after.pki.policy.settings);
  const std::vector<std::string> values = ChangedSettings(before.values, after.values);
  if (Contains(values, model::kCfsslKeyValue)) keys.emplace_back(spec::kPkiCfsslAuthKey.path);
  if (before.pki.key_generation != after.pki.key_generation) keys.emplace_back(spec::kPkiCaCertificate.path);
  return keys;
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

// Its reason stays empty if the record itself needs no writing.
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

std::vector<std::string> DescribeServer(const model::Desired& desired, const std::string& host) {
  if (!desired.cloud) return {};
  const model::Server& server = desired.cloud->servers.at(host);
  return {fmt::format("{} in {}", server.type, server.location)};
}

// Returns the steps after which every host has passed preflight.
Ids PlanMachines(Draft& draft) {
  const Ids ground = PlanGround(draft.desired, draft.observed, Ground::kAll, draft.plan);
  const Ids emptied = ground + PlanEmptying(draft, ground);
  Ids others = PlanServerEdits(draft, ground);
  const bool anew = draft.observed.replaced.has_value();
  Step preflight{.action = Action::kPreflight, .reason = "new machines can be checked only once they run"};
  for (const model::DesiredHost* host : draft.hosts) {
    if (draft.observed.kubernetes) others = std::move(others) + PlanNewNode(draft, *host, {});
    if (draft.observed.hosts.at(host->host.name).presence != Presence::kAbsent) continue;
    preflight.items.push_back(host->host.name);
    preflight.after.push_back(draft.plan.Add({.action = Action::kCreateMachine,
                                              .host = host->host.name,
                                              .impact = anew ? Impact::kReplace : Impact::kLive,
                                              .reason = anew ? "it is made anew" : "it does not exist",
                                              .settings = {"pools." + host->host.pool},
                                              .details = DescribeServer(draft.desired, host->host.name),
                                              .after = emptied}));
  }
  return others + (preflight.items.empty() ? emptied : Ids{draft.plan.Add(preflight)});
}

std::optional<Step> ArtifactStep(const model::DesiredHost& host, const model::HostReport& report) {
  Step step{.action = Action::kSendArtifacts, .host = host.host.name, .impact = Impact::kLive};
  std::int64_t bytes = 0;
  for (const model::Artifact& artifact : MissingArtifacts(host, report)) {
    step.items.push_back(ArtifactKey(artifact));
    step.details.push_back(artifact.image.empty() ? artifact.name + " " + artifact.version : artifact.image);
    bytes += artifact.size;
  }
  if (step.items.empty()) return std::nullopt;
  step.reason =
      "it lacks " + Counted(step.items.size(), "file") + (bytes > 0 ? " (" + DescribeBytes(bytes) + ")" : "");
  return step;
}

void PrepareHost(Draft& draft, const model::DesiredHost& host, const Ids& checked) {
  PlanEnrolment(draft, host);
  if (auto step = ArtifactStep(host, draft.ReportOf(host.host.name))) {
    step->after = checked;
    draft.prepared[host.host.name].push_back(draft.plan.Add(*step));
  }
  PlanGroundwork(draft, host);
}

void PlanApiServers(Draft& draft) {
  // A new server first reads all of etcd, so where that is in use they start one at a time.
  const bool in_use = !draft.observed.HostsWithHealthy(model::kApiServer).empty();
  Ids previous;
  for (const model::DesiredHost* host : draft.hosts) {
    const std::string& name = host->host.name;
    const bool queues = in_use && host->host.Has(model::Role::kControlPlane) &&
                        draft.ReportOf(name).Find(model::kApiServer) == nullptr;
    PlanComponent(draft, *host, model::kApiServer, draft.etcd_ready + (queues ? previous : Ids()));
    if (queues) previous = draft.brought_up[name][model::kApiServer];
  }
  draft.servers_up = draft.AllBringingUp(model::kApiServer);
  const std::vector<std::string> leaving = draft.LeaversServing(model::kApiServer);
  if (draft.observed.HostsWithHealthy(model::kApiServer) == leaving) draft.api_ready = draft.servers_up;
  draft.proxies_wait = !leaving.empty() && draft.desired.HostsWith(model::Role::kControlPlane).size() == 1;
  if (draft.Loses(model::Role::kControlPlane)) return;  // It is published as they go.
  const bool grows = draft.observed.record && draft.observed.record->Holders() != draft.plan.record.Holders();
  if (draft.observed.in_lab() &&
      (draft.observed.api_needs_publishing || grows || draft.plan.record.restore)) {
    draft.plan.Add({.action = Action::kPublishApi,
                    .impact = Impact::kLive,
                    .reason = "so that kubectl on this computer reaches the lab",
                    .after = draft.recorded + draft.api_ready});
  }
}

bool IsPolicy(std::string_view path) { return path.starts_with("/apis/admissionregistration.k8s.io/"); }
bool IsGrant(std::string_view path) { return path.find("/clusterrolebindings/") != std::string_view::npos; }

// A right may be safe only within an admission policy. So it is given after the policies that are listed
// before it, and taken away before any is.
Ids PlanObjects(Draft& draft) {
  const std::optional<model::KubernetesView>& seen = draft.observed.kubernetes;
  const Ids after = draft.recorded + draft.api_ready;
  Ids steps;
  Ids policies;
  std::set<std::string> wanted;
  for (const model::Object& object : draft.desired.objects) {
    wanted.insert(object.path);
    Step step{.action = Action::kApplyObject, .target = object.path, .impact = Impact::kLive, .after = after};
    if (!seen) {
      step.reason = draft.observed.record ? "the API does not answer, so it could not be compared"
                                          : "it does not exist";
    } else if (!seen->objects.contains(object.path)) {
      step.reason = "it does not exist";
      if (!draft.observed.record->objects.contains(object.path))
        step.settings = ChangedSettings({}, object.settings);
    } else if (!doc::Includes(seen->objects.at(object.path), object.body)) {
      step.settings = ChangedSettings(draft.observed.record->objects.at(object.path), object.settings);
      step.reason = step.settings.empty() ? "it differs from what the file gives"
                                          : Join(step.settings, ", ") + " changed";
    } else {
      continue;
    }
    if (IsGrant(object.path)) step.after = step.after + policies;
    steps.push_back(draft.plan.Add(step));
    if (IsPolicy(object.path)) policies.push_back(steps.back());
  }
  Ids revoked;
  for (const auto& entry : std::views::reverse(draft.plan.record.objects)) {
    if (wanted.contains(entry.first)) continue;
    std::string id = draft.plan.Add({.action = Action::kDeleteObject,
                                     .target = entry.first,
                                     .impact = Impact::kLive,
                                     .reason = "the file no longer gives it",
                                     .settings = ChangedSettings(entry.second, {}),
                                     .after = IsPolicy(entry.first) ? after + revoked : after});
    if (IsGrant(entry.first)) revoked.push_back(std::move(id));
  }
  return steps;
}

std::vector<std::string> NodeSettings(const model::DesiredHost& host, const model::HostReport& report,
                                      const doc::Value& node, const doc::Value& patch) {
  std::vector<std::string> keys = LabelSettings(host, node, patch);
  const model::ComponentReport* kubelet = report.Find(model::kKubelet);
  if (patch["spec"]["taints"].is_null() || kubelet == nullptr) return keys;
  // The kubelet is given the taints too, to register with.
  for (const std::string& key :
       ChangedSettings(kubelet->current.settings, host.Find(model::kKubelet)->settings)) {
    if (key.ends_with(".taints")) keys.push_back(key);
  }
  return keys;
}

// Returns the step after which the node is Ready, if there is one.
Ids PlanNode(Draft& draft, const model::DesiredHost& host, const Ids& objects, const Ids& network) {
  const std::string& name = host.host.name;
  auto& up = draft.brought_up[name];
  PlanProxy(draft, host);
  const Ids api = draft.api_ready + up[model::kApiProxy];
  PlanComponent(draft, host, model::kControllerManager, api);
  PlanComponent(draft, host, model::kScheduler, api);
  PlanComponent(draft, host, model::kProjects, api + objects);
  PlanComponent(draft, host, model::kCni, {});
  PlanComponent(draft, host, model::kContainerd, up[model::kCni]);
  const auto& seen = draft.observed.kubernetes;
  const Ids cleared = seen ? Ids() : PlanNewNode(draft, host, draft.recorded + draft.api_ready);
  PlanComponent(draft, host, model::kKubelet, api + up[model::kContainerd] + cleared);

  const doc::Value node =
      seen && seen->nodes.contains(name) && !NeedsNewNode(draft, host) ? seen->nodes.at(name) : doc::Value();
  Ids registered = draft.recorded + api + up[model::kKubelet];
  // An upgrade that was cut short goes on where it was, and lifts its cordon itself.
  const bool keeps_cordon = IsDrainedByUpgrade(draft, host) || NeedsResize(draft, name);
  if (const doc::Value patch = NodePatch(host, node, keeps_cordon); !patch.is_null()) {
    registered = {draft.plan.Add(
        {.action = Action::kConfigureNode,
         .host = name,
         .impact = Impact::kLive,
         .reason = HasOurCordon(node) && !keeps_cordon
                       ? "it was cordoned by a run that was cut short, or to be removed, and stays after all"
                       : "its Node does not have the pod range, labels and taints that the file gives",
         .settings = NodeSettings(host, draft.ReportOf(name), node, patch),
         .details = DescribeNodePatch(node, patch),
         .after = registered})};
  }
  PlanComponent(draft, host, model::kPodNetwork, registered + objects);
  // kube-proxy looks for its Node as it starts, and is slow to look again.
  PlanComponent(draft, host, model::kKubeProxy, registered);
  const std::string problem = NodeProblem(node);
  if (problem.empty()) return {};
  if (!draft.desired.pod_network) return registered;
  return {draft.plan.Add(
      {.action = Action::kAwaitNode, .host = name, .reason = problem, .after = registered + network})};
}

void PlanDns(Draft& draft, const Ids& after) {
  if (!draft.desired.pod_network || draft.desired.awaits_workers) return;
  const auto& seen = draft.observed.kubernetes;
  const std::string path(model::kDnsDeploymentPath);
  if (seen && seen->objects.contains(path) && IsAvailable(seen->objects.at(path))) return;
  const auto& artifacts = draft.desired.catalog.artifacts;
  if (draft.observed.in_lab() && std::ranges::count(artifacts, "coredns", model::ImageNameOf) == 0) {
    draft.plan.warnings.emplace_back(
        "lab machines reach no registry and the artifact source has no images, so no pod will "
        "start. `./dev artifacts` makes a folder that has them");
    return;
  }
  Ids needed = draft.api_ready + after;
  for (const auto component :
       {model::kControllerManager, model::kScheduler, model::kPodNetwork, model::kKubeProxy}) {
    needed = std::move(needed) + draft.AllBringingUp(component);
  }
  // A restart may be what loads its image, or what mends its network.
  for (const Step& step : draft.plan.steps) {
    if (step.action == Action::kRestart) needed.push_back(step.id);
  }
  draft.plan.Add(
      {.action = Action::kAwaitDns, .reason = "no CoreDNS pod is known to serve", .after = needed});
}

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
