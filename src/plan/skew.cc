#include "plan/skew.h"

#include "base/text.h"
#include "model/traits.h"
#include "plan/refusals.h"
#include "render/versions.h"
#include "spec/upkeep_rules.h"

namespace slipway::plan {
namespace {

using model::Step;

// The oldest patch from which etcd can go on to the next minor version.
constexpr std::array<Version, 2> kEtcdSteppingStones{{{3, 5, 32}, {3, 6, 11}}};

auto Minor(const Version& version) { return std::pair(version.major, version.minor); }

Step VersionRefusal(std::string_view release, std::optional<std::string> host, std::string reason) {
  return Refusal(std::move(host), std::move(reason), {std::string(render::VersionKey(release))});
}

// It is still possible to go back while one of them has not moved, since none uses what is new until all
// have.
bool IsDowngrade(const VersionSpan& running, const Version& target) {
  return Minor(running.oldest) > Minor(target) || running.newest.minor > target.minor + 1;
}

Step Downgrade(std::string_view release, std::string_view name, const Version& from, const Version& to) {
  return VersionRefusal(
      release, {},
      fmt::format("{} cannot go back from {} to {}, which upstream does not support. `slipway restore` "
                  "can bring back a backup from before the upgrade",
                  name, from.ToString(), to.ToString()));
}

void RequireAll(const model::Desired& desired, const model::Observed& observed, model::Role role,
                std::string_view release, std::vector<Step>& refusals) {
  for (const std::string& name : desired.HostsWith(role)) {
    if (!observed.hosts.at(name).unknown()) continue;
    refusals.push_back(
        VersionRefusal(release, name,
                       "a new minor version must reach every such host, and this one does not answer. "
                       "Bring it back, or remove it: " +
                           observed.hosts.at(name).problem));
  }
}

// A Node remembers the version of a kubelet that cannot be asked.
std::optional<Version> KubeletVersion(const model::Observed& observed, const std::string& name) {
  if (!observed.hosts.at(name).unknown()) return RunningVersion(observed.hosts.at(name), model::kKubelet);
  if (!observed.kubernetes || !observed.kubernetes->nodes.contains(name)) return std::nullopt;
  const std::string& text =
      observed.kubernetes->nodes.at(name)["status"]["nodeInfo"]["kubeletVersion"].text();
  const Result<Version> version = Version::Parse(text.substr(0, text.find_first_of("-+")));
  return version.ok() ? std::optional(*version) : std::nullopt;
}

bool LeavesRecordedMinor(const model::Observed& observed, const Version& target) {
  const std::optional<model::Record>& record = observed.record;
  if (!record || record->restore || !record->catalog.versions.contains("kubernetes")) return false;
  return Minor(Version::Parse(record->catalog.versions.at("kubernetes")).ValueOr(target)) != Minor(target);
}

void CheckKubernetes(const model::Desired& desired, const model::Observed& observed,
                     std::vector<Step>& refusals) {
  const std::optional<VersionSpan> servers = SpanOf(observed, model::kApiServer);
  const Version target = TargetVersion(desired, "kubernetes");
  if (!servers) {
    // The only ones may be on hosts that do not answer.
    if (LeavesRecordedMinor(observed, target))
      RequireAll(desired, observed, model::Role::kControlPlane, "kubernetes", refusals);
    return;
  }
  if (IsDowngrade(*servers, target))
    return refusals.push_back(Downgrade("kubernetes", "Kubernetes", servers->newest, target));
  if (servers->oldest.minor == target.minor || observed.replaced) return;
  RequireAll(desired, observed, model::Role::kControlPlane, "kubernetes", refusals);
  if (const auto& rotation = observed.record->pki.rotation) {
    refusals.push_back(
        VersionRefusal("kubernetes", {},
                       fmt::format("`slipway rotate {}` must be finished before an upgrade, with the "
                                   "version that runs in the file",
                                   rotation->command)));
  }
  for (const auto& entry : desired.hosts) {
    const std::optional<Version> kubelet = KubeletVersion(observed, entry.first);
    if (!kubelet || target.minor - kubelet->minor <= spec::kMostKubeletSkew) continue;
    refusals.push_back(
        VersionRefusal("kubernetes", entry.first,
                       fmt::format("its kubelet is {}, and may be only three minor versions behind the API "
                                   "servers. Upgrade to 1.{} first",
                                   kubelet->ToString(), kubelet->minor + spec::kMostKubeletSkew)));
  }
}

void CheckEtcd(const model::Desired& desired, const model::Observed& observed, std::vector<Step>& refusals) {
  const std::optional<VersionSpan> members = SpanOf(observed, model::kEtcd);
  const Version target = TargetVersion(desired, "etcd");
  if (!members) return;
  if (IsDowngrade(*members, target))
    return refusals.push_back(Downgrade("etcd", "etcd", members->newest, target));
  const Version& oldest = members->oldest;
  // Its members would restart before the backup is made.
  if (observed.etcd && observed.etcd->full && oldest == members->newest && oldest != target)
    return refusals.push_back(
        VersionRefusal("etcd", {}, "etcd is full. Make room in it before changing its version"));
  if (oldest.minor == target.minor) return;
  Version next{oldest.major, oldest.minor + 1};
  for (const Version& stone : kEtcdSteppingStones) {
    if (stone.minor == oldest.minor && oldest < stone) next = stone;
  }
  if (next.minor < target.minor) {
    refusals.push_back(VersionRefusal(
        "etcd", {},
        fmt::format("etcd cannot go from {} to {} at once. First apply {} or a later patch of it",
                    oldest.ToString(), target.ToString(), next.ToString())));
  } else if (!observed.replaced) {
    RequireAll(desired, observed, model::Role::kEtcd, "etcd", refusals);
  }
}

void CheckNodes(const model::Desired& desired, const model::Observed& observed, std::vector<Step>& refusals) {
  for (const auto& [name, host] : desired.hosts) {
    for (const auto component : {model::kKubelet, model::kContainerd}) {
      const std::optional<Version> running = RunningVersion(observed.hosts.at(name), component);
      if (!running || host.Find(component) == nullptr) continue;
      const Version wanted = VersionOf(*host.Find(component)).value_or(*running);
      if (Minor(*running) <= Minor(wanted)) continue;
      refusals.push_back(
          VersionRefusal(component == model::kKubelet ? "kubernetes" : component, name,
                         fmt::format("its {} cannot go back from {} to {} in place, which upstream does not "
                                     "support. `slipway replace {}` rebuilds it with the older one",
                                     component, running->ToString(), wanted.ToString(), name)));
    }
  }
}

// Of those that have at least that minor version.
std::optional<VersionSpan> SpanFrom(int minor, const model::Observed& observed, std::string_view component) {
  std::optional<VersionSpan> span;
  for (const auto& entry : observed.hosts) {
    const std::optional<Version> version = RunningVersion(entry.second, component);
    if (!version || version->minor < minor) continue;
    if (!span) span = {*version, *version};
    span = {std::min(span->oldest, *version), std::max(span->newest, *version)};
  }
  return span;
}

// An upgrade has gone on without it, while its host was to leave, and it is too old to start again.
bool IsLeftBehind(std::string_view component, const Version& version, const VersionSpan& api_servers) {
  if (component == model::kApiServer) return version.minor < api_servers.oldest.minor;
  return model::IsControlPlane(component) && version.minor < api_servers.newest.minor - 1;
}

// One that a host runs already is kept to, so that an upgrade which is taken up again takes the same way.
Version WaypointFor(int minor, const model::Observed& observed, const std::vector<model::Artifact>& index) {
  for (const auto& entry : observed.hosts) {
    const std::optional<Version> running = RunningVersion(entry.second, model::kApiServer);
    if (running && running->minor == minor) return *running;
  }
  return render::WaypointFor(minor, index);
}

}  // namespace

Version TargetVersion(const model::Desired& desired, const std::string& release) {
  return Version::Parse(desired.catalog.versions.at(release)).ValueOr({});
}

std::optional<Version> RunningVersion(const model::ObservedHost& host, std::string_view component) {
  const model::ComponentReport* found = host.report.Find(component);
  if (found == nullptr || host.superseded) return std::nullopt;
  const std::int64_t epoch = host.report.Claim().value_or(model::Stamp()).epoch;
  if (epoch > 1 && TraitOf(found->current, model::kEpochTrait) != std::to_string(epoch)) return std::nullopt;
  return VersionOf(found->current);
}

std::optional<VersionSpan> SpanOf(const model::Observed& observed, std::string_view component) {
  const std::optional<VersionSpan> all = SpanFrom(0, observed, component);
  if (!all || component != model::kApiServer) return all;
  // Controllers move only after every API server that stays, so one that is older has been left behind.
  int reached = 0;
  for (const auto controller : {model::kControllerManager, model::kScheduler}) {
    if (const auto span = SpanFrom(0, observed, controller)) reached = std::max(reached, span->newest.minor);
  }
  return SpanFrom(std::min(reached, all->newest.minor), observed, component);
}

std::map<std::string, std::string> VersionsOfData(const model::Observed& observed) {
  std::map<std::string, std::string> versions;
  for (const auto& [release, component] : model::kDataWriters) {
    if (const auto span = SpanOf(observed, component)) versions.emplace(release, span->oldest.ToString());
  }
  return versions;
}

bool CanWait(const model::ObservedHost& seen, std::string_view component) {
  const model::ComponentReport* found = seen.report.Find(component);
  return RunningVersion(seen, component) && found->healthy() && found->settled && !found->restart_owed;
}

std::optional<Version> VersionMeanwhile(const model::DesiredHost& host, const model::ObservedHost& seen,
                                        std::string_view component,
                                        const std::optional<VersionSpan>& api_servers) {
  if (!api_servers || !Contains(kKubernetesParts, component) || host.Find(component) == nullptr)
    return std::nullopt;
  const Version wanted = VersionOf(*host.Find(component)).value_or(Version());
  const std::optional<Version> running = RunningVersion(seen, component);
  if (!running || (IsLeftBehind(component, *running, *api_servers) && !CanWait(seen, component)))
    return api_servers->oldest.minor < wanted.minor ? std::optional(api_servers->oldest) : std::nullopt;
  // Another patch may be what mends one that is down.
  if (*running == wanted || (running->minor == wanted.minor && !CanWait(seen, component)))
    return std::nullopt;
  return running;
}

std::vector<int> MinorsOnTheWay(const model::Desired& desired, const model::Observed& observed) {
  const int target = TargetVersion(desired, "kubernetes").minor;
  int lowest = target;
  for (const auto component : {model::kApiServer, model::kControllerManager, model::kScheduler}) {
    if (const auto span = SpanOf(observed, component)) lowest = std::min(lowest, span->oldest.minor);
  }
  std::vector<int> minors;
  for (int minor = lowest + 1; minor < target && !observed.replaced; ++minor) minors.push_back(minor);
  return minors;
}

render::Route FindRoute(const model::Desired& desired, const model::Observed& observed,
                        const std::vector<model::Artifact>& index) {
  const std::optional<VersionSpan> servers = SpanOf(observed, model::kApiServer);
  std::vector<Version> waypoints;
  for (const int minor : MinorsOnTheWay(desired, observed))
    waypoints.push_back(WaypointFor(minor, observed, index));
  render::Route route;
  for (const auto& [name, host] : desired.hosts) {
    if (!observed.hosts.contains(name) || observed.hosts.at(name).unknown()) continue;
    const model::ObservedHost& seen = observed.hosts.at(name);
    for (const std::string_view component : kKubernetesParts) {
      const std::optional<Version> start = VersionMeanwhile(host, seen, component, servers);
      if (start && !CanWait(seen, component)) route[name][start->ToString()].emplace(component);
      for (const Version& waypoint : waypoints) {
        if (start && start->minor < waypoint.minor && model::IsControlPlane(component))
          route[name][waypoint.ToString()].emplace(component);
      }
    }
  }
  return route;
}

std::vector<Step> CheckVersions(const model::Desired& desired, const model::Observed& observed) {
  std::vector<Step> refusals;
  if (!observed.record) return refusals;
  CheckKubernetes(desired, observed, refusals);
  CheckEtcd(desired, observed, refusals);
  if (refusals.empty() && !observed.replaced) CheckNodes(desired, observed, refusals);
  return refusals;
}

void WarnOfVersions(const model::Desired& desired, const model::Observed& observed, model::Plan& plan) {
  const Version target = TargetVersion(desired, "kubernetes");
  std::map<int, Version> used{{target.minor, target}};
  for (const auto& entry : desired.hosts) {
    const model::Component* kubelet = entry.second.Find(model::kKubelet);
    if (const auto version = kubelet != nullptr ? VersionOf(*kubelet) : std::nullopt)
      used.emplace(version->minor, *version);
  }
  for (const auto& [minor, version] : used) {
    const std::string_view end = render::EndOfSupport(version);
    if (!end.empty() && FormatTime(observed.now).substr(0, end.size()) > end)
      plan.warnings.push_back(fmt::format("upstream's support of Kubernetes 1.{} ended on {}", minor, end));
  }
  for (const auto& [api, removed_in] : observed.deprecated_apis) {
    if (Version::Parse(removed_in + ".0").ValueOr({2}) > target) continue;
    plan.warnings.push_back(fmt::format(
        "something has asked an API server for {}, which Kubernetes {} removes", api, removed_in));
  }
  const Version containerd = TargetVersion(desired, "containerd");
  if (target.minor >= 36 && Minor(containerd) < std::pair(2, 2)) {
    plan.warnings.push_back(
        fmt::format("upstream lists containerd 2.2 or later for Kubernetes 1.{}, and this is {}",
                    target.minor, containerd.ToString()));
  }
}

}  // namespace slipway::plan
