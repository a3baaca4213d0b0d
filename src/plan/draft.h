// A plan while it is being made. Each part of the planner adds its steps, and notes what later ones wait for.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/desired.h"
#include "model/observed.h"
#include "model/plan.h"
#include "plan/leavers.h"
#include "plan/skew.h"
#include "plan/turns.h"

namespace slipway::plan {

struct Draft {
  const model::Desired& desired;
  const model::Observed& observed;
  model::Plan plan;

  // The hosts that this plan works on: all but those that do not answer.
  std::vector<const model::DesiredHost*> hosts;
  // For each host, the steps after which it has its programs, values and certificates.
  std::map<std::string, Ids> prepared;
  // For each host and component, the steps that bring it up. Restarts are not among them: none of them
  // waits for a restart, which keeps the graph free of cycles.
  std::map<std::string, std::map<std::string_view, Ids>> brought_up;
  std::set<std::pair<std::string_view, std::string_view>>
      planned;  // The hosts and components that were looked at.
  // Restarts of what is healthy, and what else may disturb a host. They are put in order, and added, last.
  std::vector<model::Step> restarts;
  Turns base_turns{desired};  // A change to the operating system restarts nothing, but can break a host.
  Ids recorded;
  Ids etcd_ready;
  Ids api_ready;
  Ids servers_up;             // The steps that bring up API servers.
  bool peers_change = false;  // Every host must be told anew which hosts sign.
  std::vector<Leaver> leavers = LeaversOf(desired, observed);
  // Updates of proxies come before any API server restarts, or after if only leavers would serve meanwhile.
  bool proxies_wait = false;
  Ids proxies_updated;
  std::vector<model::Step> late_proxies;
  std::optional<VersionSpan> api_versions = SpanOf(observed, model::kApiServer);
  // By host and name, each component that an upgrade is still to move, as the steps so far leave it.
  std::map<std::pair<std::string, std::string_view>, const model::Component*> upgrading;
  // By host, the restarts that wait until the upgrade comes to that node.
  std::map<std::string, std::vector<model::Step>> during_visits;
  Ids before_restarts;  // Of an upgrade: the backup, and every host's programs.
  Ids epoch_ended;      // No host that answers runs anything of an earlier epoch.

  const model::HostReport& ReportOf(const std::string& host) const { return observed.hosts.at(host).report; }
  // Those of every host.
  Ids AllBringingUp(std::string_view component) const;
  bool Loses(model::Role role) const;
  std::vector<std::string> LeaversServing(std::string_view component) const;
};

// Fills in Draft::hosts, workers last, and the plan's unreachable hosts.
void ListHosts(Draft& draft);
// The fewest steps after which all are done. DNS is left out, since it may be waiting for a leaver to go.
Ids LastSteps(const model::Plan& plan);
// Adds the digests of the values that follow the file: cfssl's key, and the edition of the user's CA.
void NoteSupplied(const model::Desired& desired, bool masked, model::Record& record);

// Those of `names` that the host does not hold as the next record has them.
std::vector<std::string> LackedValues(const Draft& draft, const std::string& host,
                                      std::vector<std::string> names);
// Gives the host its place, its values and its certificates, and sets Draft::prepared.
void PlanEnrolment(Draft& draft, const model::DesiredHost& host);
// Takes the CAs' keys from holders that sign no longer, once all else is done.
void PlanKeyDrops(Draft& draft);

// The step, if any, that makes the component true on the host. It lacks only its dependencies.
std::optional<model::Step> ComponentStep(const Draft& draft, const model::DesiredHost& host,
                                         const model::Component& component);
// Adds that step after `after`, or sets it aside if it disrupts something healthy.
void PlanComponent(Draft& draft, const model::DesiredHost& host, std::string_view component,
                   const Ids& after);

// The same, but a restart is not set aside: something that is down needs it.
void PlanRepair(Draft& draft, const model::DesiredHost& host, std::string_view component);

// What all else on the host waits for: `base`, the data disks and, where pods are to run etcd or the control
// plane, the kubelet. All count as bringing up `base`.
void PlanGroundwork(Draft& draft, const model::DesiredHost& host);
model::Step UninstallStep(Draft& draft, const std::string& host, const model::ComponentReport& found);
// The components that the file may add to a host, and the removal of those that it no longer gives.
void PlanExtras(Draft& draft, const model::DesiredHost& host);

// As PlanComponent, but an update may be set aside until PlanLateProxies, which follows the restarts.
void PlanProxy(Draft& draft, const model::DesiredHost& host);
void PlanLateProxies(Draft& draft);

// Forms, repairs or grows etcd, and marks the cluster as founded. Gives the reasons if that cannot be done.
std::vector<model::Step> PlanEtcd(Draft& draft);
// Adds the restarts that were set aside, one after another. Gives the reasons if that cannot be done safely.
std::vector<model::Step> PlanRestarts(Draft& draft);
// Sets what must hold before the step stops its target, or says that it means downtime.
void Guard(Draft& draft, model::Step& step, std::vector<model::Step>& refusals);
// The same for a step that stops all that the host runs.
void GuardWholeHost(Draft& draft, const model::DesiredHost& host, model::Step& step,
                    std::vector<model::Step>& refusals);
bool CanBeReady(const Draft& draft, const std::string& host);
bool LeadsEtcd(const Draft& draft, const std::string& host);

// Known once the node's kubelet has been planned.
bool IsDrainedByUpgrade(const Draft& draft, const model::DesiredHost& host);
// These three come in this order: after etcd, before the restarts, and after them.
void PlanBackupFirst(Draft& draft);
void PrepareUpgrade(Draft& draft);
std::vector<model::Step> PlanUpgrade(Draft& draft);

// Gives the steps after which a restore's snapshot is on its first member's host.
Ids PlanSnapshot(Draft& draft, const Ids& after);
void PlanEndOfEpoch(Draft& draft);

}  // namespace slipway::plan
