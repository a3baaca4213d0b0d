// The steps that take running components to another version: for each minor version all API servers and then
// all controllers, and at last the nodes.
#include "base/text.h"
#include "model/traits.h"
#include "plan/departures.h"
#include "plan/difference.h"
#include "plan/visits.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Step;

bool ChangesVersion(const Draft& draft, const model::DesiredHost& host, std::string_view component) {
  const std::optional<Version> running = RunningVersion(draft.observed.hosts.at(host.host.name), component);
  return running && host.Find(component) != nullptr && running != VersionOf(*host.Find(component));
}

bool ChangesMinor(const model::Component& before, const model::Component& after) {
  const Version from = VersionOf(before).value_or(Version());
  const Version to = VersionOf(after).value_or(Version());
  return from.major != to.major || from.minor != to.minor;
}

// nullptr if the upgrade has nothing left to do to it.
const model::Component* Standing(const Draft& draft, const std::string& host, std::string_view component) {
  const auto found = draft.upgrading.find({host, component});
  return found == draft.upgrading.end() ? nullptr : found->second;
}

bool IsVisited(const Draft& draft, const model::DesiredHost& host) {
  const std::string& name = host.host.name;
  return !draft.observed.replaced && (Standing(draft, name, model::kKubelet) != nullptr ||
                                      Standing(draft, name, model::kKubeProxy) != nullptr ||
                                      ChangesVersion(draft, host, model::kContainerd));
}

Step Move(Draft& draft, const model::DesiredHost& host, std::string_view component,
          const std::optional<std::string>& version) {
  const std::string& name = host.host.name;
  const model::Component& after = *host.Find(component, version);
  const model::Component& before = *std::exchange(draft.upgrading.at({name, component}), &after);
  const Difference difference = Compare(before, after);
  Step step{.action = Action::kRestart,
            .host = name,
            .target = std::string(component),
            .impact = Impact::kRestart,
            .settings = ChangedSettings(before.settings, after.settings),
            .details = difference.details,
            .version = version};
  step.reason = fmt::format("{} changed, so it goes from {} to {}", Join(step.settings, ", "),
                            VersionOf(before)->ToString(), VersionOf(after)->ToString());
  if (!difference.restarts) {
    step.action = Action::kUpdate;
    step.impact = Impact::kLive;
    draft.plan.warnings.push_back(
        fmt::format("{}: artifacts.images names the image of {}, which stays as it is", name, component));
  }
  return step;
}

// The versions on the way, and then nullopt for the file's.
std::vector<std::optional<std::string>> Stations(const Draft& draft) {
  const std::vector<int> minors = MinorsOnTheWay(draft.desired, draft.observed);
  std::set<Version> waypoints;
  for (const auto& [key, standing] : draft.upgrading) {
    for (const auto& entry : draft.desired.hosts.at(key.first).interim) {
      const Version version = *Version::Parse(entry.first);
      if (Contains(minors, version.minor) && version.minor > VersionOf(*standing)->minor)
        waypoints.insert(version);
    }
  }
  std::vector<std::optional<std::string>> stations;
  stations.reserve(waypoints.size() + 1);
  for (const Version& version : waypoints) stations.emplace_back(version.ToString());
  stations.emplace_back();
  return stations;
}

// Host by host, and the components of one side by side.
Ids PlanWave(Draft& draft, std::initializer_list<std::string_view> components,
             const std::optional<std::string>& version, int wave, Ids after, std::vector<Step>& refusals) {
  for (const model::DesiredHost* host : draft.hosts) {
    Ids moved;
    for (const std::string_view component : components) {
      const model::Component* standing = Standing(draft, host->host.name, component);
      const model::Component* next = host->Find(component, version);
      if (standing == nullptr || next == nullptr || (version && !ChangesMinor(*standing, *next))) continue;
      Step step = Move(draft, *host, component, version);
      Guard(draft, step, refusals);
      step.wave = wave;
      step.after = after;
      moved.push_back(draft.plan.Add(std::move(step)));
    }
    if (!moved.empty()) after = std::move(moved);
  }
  return after;
}

Visit VisitFor(Draft& draft, const model::DesiredHost& host) {
  const std::string& name = host.host.name;
  Visit visit{.host = &host,
              .purpose = "to be upgraded",
              .drains = IsDrainedByUpgrade(draft, host),
              .work = std::move(draft.during_visits[name])};
  for (const auto component : {model::kKubelet, model::kKubeProxy}) {
    if (Standing(draft, name, component) != nullptr)
      visit.then_together.push_back(Move(draft, host, component, {}));
  }
  for (const auto* steps : {&visit.work, &visit.then_together}) {
    for (const Step& step : *steps) {
      for (const std::string& key : step.settings) {
        if (key.ends_with(".version") && !Contains(visit.settings, key)) visit.settings.push_back(key);
      }
    }
  }
  return visit;
}

// etcd and the API servers are what write the data.
bool PutsDataAtRisk(const Draft& draft) {
  return std::ranges::any_of(draft.hosts, [&](const model::DesiredHost* host) {
    return ChangesVersion(draft, *host, model::kEtcd) || ChangesVersion(draft, *host, model::kApiServer);
  });
}

// A backup of half-upgraded data would be the newest, and might push out the one from before.
bool HasBegun(const Draft& draft) {
  const auto& before = draft.observed.record->catalog.versions;
  const auto& wanted = draft.desired.catalog.versions;
  if (before.at("kubernetes") != wanted.at("kubernetes") || before.at("etcd") != wanted.at("etcd"))
    return false;
  const std::optional<VersionSpan> members = SpanOf(draft.observed, model::kEtcd);
  return (members && members->oldest != members->newest) ||
         std::ranges::any_of(draft.observed.hosts, [](const auto& entry) {
           const std::optional<Version> server = RunningVersion(entry.second, model::kApiServer);
           const std::optional<Version> kubelet = RunningVersion(entry.second, model::kKubelet);
           return server && kubelet && *server != *kubelet;
         });
}

}  // namespace

bool IsDrainedByUpgrade(const Draft& draft, const model::DesiredHost& host) {
  const std::string& name = host.host.name;
  if (!IsVisited(draft, host)) return false;
  const model::Component* kubelet = Standing(draft, name, model::kKubelet);
  if (kubelet != nullptr && ChangesMinor(*kubelet, *host.Find(model::kKubelet))) return true;
  // One that is down is simply started.
  return ChangesVersion(draft, host, model::kContainerd) &&
         draft.ReportOf(name).Healthy(model::kContainerd) &&
         ChangesMinor(draft.ReportOf(name).Find(model::kContainerd)->current, *host.Find(model::kContainerd));
}

void PlanBackupFirst(Draft& draft) {
  if (draft.observed.replaced || !PutsDataAtRisk(draft) || HasBegun(draft)) return;
  if (!draft.desired.backs_up || (!draft.observed.etcd && !draft.desired.external_etcd)) {
    draft.plan.warnings.push_back(
        fmt::format("no backup is made before this upgrade, since {}",
                    draft.desired.backs_up ? "etcd has no quorum" : "there is no recipient"));
    return;
  }
  Step step{.action = Action::kBackUp,
            .impact = Impact::kLive,
            .reason = "a restore is the only way back from an upgrade",
            .after = draft.etcd_ready};
  for (const model::DesiredHost* host : draft.hosts) {
    if (!host->host.signs) continue;
    // It brings the host what a backup takes.
    PlanRepair(draft, *host, model::kRenewer);
    step.after =
        step.after + draft.prepared[host->host.name] + draft.brought_up[host->host.name][model::kRenewer];
  }
  draft.before_restarts = {draft.plan.Add(std::move(step))};
}

void PrepareUpgrade(Draft& draft) {
  const auto visited = [&](const model::DesiredHost* host) { return IsVisited(draft, *host); };
  if (!PutsDataAtRisk(draft) && std::ranges::none_of(draft.hosts, visited)) return;
  for (const Step& step : draft.plan.steps) {
    if (step.action == Action::kSendArtifacts) draft.before_restarts.push_back(step.id);
  }
  std::vector<Step> others;
  for (Step& step : draft.restarts) {
    const bool of_node =
        Contains(std::array{model::kContainerd, model::kKubelet, model::kKubeProxy}, *step.target);
    const bool waits = of_node && !step.version && IsVisited(draft, draft.desired.hosts.at(*step.host));
    (waits ? draft.during_visits[*step.host] : others).push_back(std::move(step));
  }
  draft.restarts = std::move(others);
}

std::vector<Step> PlanUpgrade(Draft& draft) {
  std::vector<Step> refusals;
  if (draft.observed.replaced || (draft.upgrading.empty() && draft.during_visits.empty())) return refusals;
  const std::vector<std::optional<std::string>> stations = Stations(draft);
  const Version first =
      stations[0] ? *Version::Parse(*stations[0]) : TargetVersion(draft.desired, "kubernetes");
  PlanStopsOfLaggingControllers(draft, first.minor);
  Ids after = LastSteps(draft.plan);
  int wave = 0;
  for (const std::optional<std::string>& version : stations) {
    after = PlanWave(draft, {model::kApiServer}, version, ++wave, after, refusals);
    if (wave == 1 && !draft.leavers.empty()) {
      PlanLateProxies(draft);
      PlanStopsOfOlderLeavers(draft);
      after = LastSteps(draft.plan);
    }
    after = PlanWave(draft, {model::kControllerManager, model::kScheduler}, version, ++wave, after, refusals);
    draft.plan.crosses_minors |= version.has_value();
  }
  std::vector<Visit> visits;
  for (const model::DesiredHost* host : draft.hosts) {
    if (!IsVisited(draft, *host)) continue;
    Visit visit = VisitFor(draft, *host);
    if (!visit.work.empty() || !visit.then_together.empty()) visits.push_back(std::move(visit));
  }
  PlanVisits(draft, std::move(visits), after, ++wave);
  return refusals;
}

}  // namespace slipway::plan
