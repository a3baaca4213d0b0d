#include "observe/observe.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "clients/etcd.h"
#include "clients/kubernetes.h"
#include "model/protocol.h"
#include "model/values.h"
#include "observe/addons.h"
#include "plan/access.h"
#include "plan/leavers.h"
#include "plan/nodes.h"
#include "plan/restore.h"
#include "render/addons/addons.h"
#include "render/layout.h"
#include "render/placement.h"

namespace slipway::observe {
namespace {

using model::Presence;

// Long enough to hash every program on a slow host.
constexpr Duration kInspectTimeout = 3min;

Status Inspect(clients::Fleet& fleet, const std::string& name, Depth depth, model::ObservedHost& host,
               const Context& context) {
  const auto session = fleet.Open(name, context);
  host.may_be_booting = session.Is(ErrorKind::kUnavailable);
  TRY(session);
  const Duration before = context.clock().Wall();
  TRY_ASSIGN(const std::int64_t milliseconds, fleet.Call(name, model::ReadClock(), context));
  const Duration theirs(milliseconds);
  // Only the part of the difference that the round trip cannot explain.
  host.clock_ahead_ms =
      (theirs - std::clamp(theirs, before, std::max(before, context.clock().Wall()))).count();
  TRY_ASSIGN(host.report,
             fleet.Call(name, model::Inspect{depth == Depth::kHealth}, context, kInspectTimeout));
  return {};
}

// The cluster that most hosts claim, and of its records the newest. Two of one generation are left by an
// apply that was killed after its first write, and then the one that more hosts hold is the one that took
// effect.
std::optional<model::Record> NewestRecord(const model::Observed& observed) {
  std::map<std::string, size_t> claims;
  std::vector<const model::Record*> records;
  for (const auto& [name, host] : observed.hosts) {
    if (const auto claim = host.report.Claim()) ++claims[claim->founding];
    if (host.report.record) records.push_back(&*host.report.record);
  }
  if (records.empty()) return std::nullopt;
  return *std::ranges::max(records, {}, [&](const model::Record* record) {
    const auto copies =
        std::ranges::count_if(records, [&](const model::Record* other) { return *other == *record; });
    return std::tuple(claims[record->stamp.founding], record->stamp.epoch, record->stamp.generation,
                      record->stamp.phase, !record->restore, copies);
  });
}

void ObserveHosts(const std::vector<std::string>& names, clients::Fleet& fleet, Depth depth,
                  model::Observed& observed, const Context& context) {
  std::vector<std::pair<const std::string*, model::ObservedHost*>> to_ask;
  for (const std::string& name : names) {
    model::ObservedHost& host = observed.hosts[name];
    if (observed.machines && !observed.machines->contains(name)) {
      host.presence = Presence::kAbsent;
    } else if (observed.machines && !observed.machines->at(name).running) {
      host.problem =
          observed.ServerOf(name) != nullptr ? observed.ServerOf(name)->WhyNotReady() : "it is off";
    } else {
      to_ask.emplace_back(&name, &host);
    }
  }
  ForEachParallel(to_ask.size(), fleet.width(), [&](size_t i) {
    *to_ask[i].second = ObserveHost(fleet, *to_ask[i].first, depth, context);
  });
}

// The address of a host that has left the file may be someone else's by now. Nothing found there counts.
void IgnoreStrangers(const std::map<std::string, model::Host>& listed, model::Observed& observed) {
  for (auto& [name, host] : observed.hosts) {
    if (listed.contains(name)) continue;
    if (std::string why = plan::WhyStranger(*observed.record, name, host.report); !why.empty())
      host = {.presence = Presence::kPresent, .problem = std::move(why)};
  }
}

std::vector<std::string> IntroduceUnseen(const model::Record& record, const model::Observed& observed,
                                         clients::Fleet& fleet) {
  std::vector<std::string> names;
  for (const auto& [name, recorded] : record.hosts) {
    if (observed.hosts.contains(name)) continue;
    const model::Host& host = recorded.host;
    fleet.Introduce(name, host.ssh_address.empty() ? host.addresses.at(0).ToString() : host.ssh_address);
    names.push_back(name);
  }
  return names;
}

// Those of the file and the provider, and then those of the record, any of which may hold a newer one.
Status ObserveAllHosts(const spec::Spec& spec, const World& world, Depth depth, model::Observed& observed,
                       const Context& context) {
  const std::map<std::string, model::Host> listed = render::ListedHosts(spec);
  std::vector<std::string> names;
  names.reserve(listed.size());
  for (const auto& entry : listed) names.push_back(entry.first);
  for (const auto& [name, machine] : observed.machines.value_or(std::map<std::string, model::Machine>())) {
    if (listed.contains(name)) continue;
    world.fleet.Introduce(name, machine.addresses.at(0).ToString());
    if (machine.empty) {
      observed.hosts[name].presence = Presence::kPresent;
    } else {
      names.push_back(name);
    }
  }
  while (!names.empty()) {
    ObserveHosts(std::exchange(names, {}), world.fleet, depth, observed, context);
    TRY(context.Check());
    if (observed.record) IgnoreStrangers(listed, observed);
    observed.record = NewestRecord(observed);
    if (!observed.record) return {};
    names = IntroduceUnseen(*observed.record, observed, world.fleet);
  }
  IgnoreStrangers(listed, observed);
  // One that only an older record listed has been forgotten.
  std::erase_if(observed.hosts, [&](const auto& entry) {
    return !listed.contains(entry.first) && !observed.record->hosts.contains(entry.first) &&
           !(observed.machines && observed.machines->contains(entry.first));
  });
  return {};
}

std::optional<model::EtcdView> ObserveEtcd(const model::Observed& observed, clients::Fleet& fleet,
                                           const Context& context) {
  const std::string& ours = observed.record->etcd_cluster_id;
  for (const std::string& host : observed.HostsWithHealthy(model::kEtcd)) {
    auto view = clients::Etcd(fleet, host).View(context);
    if (view.ok() && (ours.empty() || view->cluster_id == ours)) return std::move(*view);
  }
  return std::nullopt;
}

std::optional<model::KubernetesView> ObserveKubernetes(const model::Observed& observed, bool wants_helm,
                                                       clients::Fleet& fleet, const Context& context) {
  std::vector<std::string> hosts = observed.HostsWithHealthy(model::kApiServer);
  // A host whose note of its API server is damaged does not know the port.
  std::erase_if(hosts, [&](const std::string& host) { return RunningApiPort(observed, host) == 0; });
  if (hosts.empty()) return std::nullopt;
  std::vector<std::pair<std::string, Result<doc::Value>>> objects;
  objects.reserve(observed.record->objects.size());
  for (const auto& entry : observed.record->objects) objects.emplace_back(entry.first, doc::Value());
  Result<std::vector<doc::Value>> nodes = Error();
  Result<model::AddonsView> addons = Error();
  // One call at a time on each host, whose agent has just opened a connection to probe its server.
  std::atomic<size_t> next = 0;
  ForEachParallel(hosts.size(), fleet.width(), [&](size_t first) {
    std::vector<std::string> order = hosts;
    std::swap(order[0], order[first]);
    clients::Kubernetes api(fleet, order, RunningApiPort(observed, order[0]));
    if (first == 0) nodes = api.List("/api/v1/nodes", context);
    if (first + 1 == hosts.size()) {
      addons = ObserveAddons(
          api, {.only_notes = observed.masked(), .releases = wants_helm, .width = fleet.width()}, context);
    }
    for (size_t i = next++; i < objects.size(); i = next++)
      objects[i].second = api.Get(objects[i].first, context);
  });
  if (!nodes.ok() || !addons.ok()) return std::nullopt;
  model::KubernetesView view{.addons = std::move(*addons)};
  for (const doc::Value& node : *nodes) view.nodes[node["metadata"]["name"].text()] = node;
  for (auto& [path, object] : objects) {
    if (!object.ok()) return std::nullopt;
    if (!object->is_null()) view.objects[path] = std::move(*object);
  }
  return view;
}

bool RunsWithOldFiles(const model::ComponentReport& kubelet, const model::HostReport& report,
                      const model::Record& record) {
  const std::string trust = model::TrustValue(model::Ca::kKubernetes);
  const bool missed_rotation = report.values.contains(trust) && record.values.contains(trust) &&
                               report.values.at(trust) != record.values.at(trust);
  return missed_rotation || kubelet.restart_owed ||
         std::ranges::any_of(kubelet.drift, &model::Drift::restarts);
}

// These pass their probe, but their Nodes would not come back without a restart, which must not wait its
// turn.
void NoteStuckKubelets(model::Observed& observed) {
  for (auto& [name, host] : observed.hosts) {
    const auto found = host.report.components.find(std::string(model::kKubelet));
    if (found == host.report.components.end() || !found->second.running) continue;
    model::ComponentReport& kubelet = found->second;
    const auto node = observed.kubernetes->nodes.find(name);
    if (node == observed.kubernetes->nodes.end()) {
      kubelet.drift.push_back({"it has no Node, and registers only as it starts", /*restarts=*/true});
      if (kubelet.healthy()) kubelet.problem = "it has no Node";
    } else if (kubelet.healthy() && !plan::IsReady(node->second) &&
               RunsWithOldFiles(kubelet, host.report, *observed.record)) {
      kubelet.problem = "its Node is not Ready";
    }
  }
}

// Listing a whole project takes requests that an unchanged cluster can do without.
bool NeedsNameOrAddress(const spec::Spec& spec, const model::Observed& observed) {
  const auto layout = render::Resolve(spec, observed, {});
  if (!layout.ok()) return false;
  const model::Cloud& found = observed.cloud->found;
  const auto is_new_server = [&](const auto& entry) {
    return !found.servers.contains(entry.first) ||
           found.servers.at(entry.first).resource.name != entry.second.resource.name;
  };
  const auto is_new_balancer = [&](const auto& entry) {
    return !found.balancers.contains(entry.first) ||
           found.balancers.at(entry.first).address != entry.second.address;
  };
  return std::ranges::any_of(layout->cloud->servers, is_new_server) ||
         std::ranges::any_of(layout->cloud->balancers, is_new_balancer);
}

}  // namespace

Result<spec::Spec> WithJoinedHosts(const spec::Spec& spec, const World& world, const Context& context) {
  if (std::ranges::none_of(spec.pools(), [](const spec::Pool& pool) { return pool.max_count.has_value(); }))
    return spec;
  TRY(FindHosts(spec, world, context));
  for (const auto& [name, host] : render::ListedHosts(spec)) {
    if (!host.holds_record()) continue;
    const model::Observed seen{.record =
                                   ObserveHost(world.fleet, name, Depth::kHosts, context).report.record};
    TRY(context.Check());
    if (seen.record) return render::WithHostsOfRecord(spec, seen);
  }
  return spec;
}

Status FindLeftovers(const World& world, model::Observed& observed, const Context& context) {
  std::vector<std::string> volumes;
  const std::vector<std::string> servers = observed.HostsWithHealthy(model::kApiServer);
  // Only Kubernetes knows of a volume that no pod is using. A cluster that is down is destroyed without.
  if (!servers.empty()) {
    clients::Kubernetes api(world.fleet, servers, RunningApiPort(observed, servers[0]));
    for (const doc::Value& volume : api.List("/api/v1/persistentvolumes", context).ValueOr({})) {
      const doc::Value& csi = volume["spec"]["csi"];
      if (csi["driver"].text() == "csi.hetzner.cloud") volumes.push_back(csi["volumeHandle"].text());
    }
  }
  return world.provider.cloud()->FindLeftovers(*observed.cloud, volumes, context);
}

void ObserveHostsOf(const model::Record& record, const World& world, model::Observed& observed,
                    const Context& context) {
  const std::vector<std::string> names = IntroduceUnseen(record, observed, world.fleet);
  ObserveHosts(names, world.fleet, Depth::kHosts, observed, context);
  for (const std::string& name : names) {
    if (std::string why = plan::WhyStranger(record, name, observed.hosts.at(name).report); !why.empty())
      observed.hosts.at(name) = {.presence = Presence::kPresent, .problem = std::move(why)};
  }
}

int RunningApiPort(const model::Observed& observed, const std::string& host) {
  const std::optional<model::Service>& service =
      observed.hosts.at(host).report.Find(model::kApiServer)->current.service;
  return service && service->health.endpoint ? service->health.endpoint->address.port : 0;
}

Status FindLoginKeys(const model::Desired& desired, const World& world, model::Observed& observed,
                     const Context& context) {
  std::vector<const model::Host*> hosts;
  for (const auto& [name, host] : desired.hosts) {
    const model::ObservedHost& seen = observed.hosts.at(name);
    if (seen.presence == Presence::kPresent && !seen.report.masked &&
        !plan::LosingAdmins(host, seen.report).empty())
      hosts.push_back(&host.host);
  }
  std::vector<Result<std::string>> keys(hosts.size(), Error());
  ForEachParallel(hosts.size(), world.fleet.width(), [&](size_t i) {
    const std::string& address = hosts[i]->ssh_address;
    keys[i] =
        world.provider.LoginKey(observed.machines ? hosts[i]->addresses.at(0).ToString() : address, context);
  });
  for (size_t i = 0; i < hosts.size(); ++i) {
    TRY_ASSIGN(observed.hosts.at(hosts[i]->name).login_key,
               std::move(keys[i]).Within(hosts[i]->name + ": cannot tell which key you log in with"));
  }
  return {};
}

model::ObservedHost ObserveHost(clients::Fleet& fleet, const std::string& name, Depth depth,
                                const Context& context) {
  model::ObservedHost host;
  if (const Status inspected = Inspect(fleet, name, depth, host, context); inspected.ok()) {
    host.presence = Presence::kPresent;
  } else {
    host.problem = inspected.error().message;
  }
  return host;
}

Result<std::optional<std::map<std::string, model::Machine>>> FindHosts(const spec::Spec& spec,
                                                                       const World& world,
                                                                       const Context& context) {
  TRY_ASSIGN(auto machines, world.provider.List(context));
  for (const auto& [name, host] : render::ListedHosts(spec)) {
    if (!machines) {
      world.fleet.Introduce(name, host.ssh_address);
    } else if (machines->contains(name)) {
      world.fleet.Introduce(name, machines->at(name).addresses.at(0).ToString());
    }
  }
  return machines;
}

namespace {

Result<model::Observed> ObserveOnce(const spec::Spec& spec, const World& world, Depth depth,
                                    const Context& context) {
  model::Observed observed{.now = context.clock().UnixSeconds()};
  if (machines::Cloud* cloud = world.provider.cloud()) {
    TRY_ASSIGN(observed.cloud, cloud->Survey(context));
  }
  const spec::Spec placed = render::WithPlacedNames(spec, observed.cloud);
  TRY_ASSIGN(observed.machines, FindHosts(placed, world, context));
  if (observed.cloud && NeedsNameOrAddress(placed, observed))
    TRY(world.provider.cloud()->FindTaken(*observed.cloud, context));
  TRY(ObserveAllHosts(placed, world, depth, observed, context));
  plan::AssumeEpochEnded(observed);
  if (observed.in_lab()) {
    TRY_ASSIGN(const auto published, world.provider.PublishedApi(context));
    observed.api_needs_publishing = !published;
  }
  if (depth == Depth::kHosts || !observed.record) return observed;

  ForEachParallel(2, world.fleet.width(), [&](size_t i) {
    if (i == 0) {
      observed.etcd = ObserveEtcd(observed, world.fleet, context);
    } else {
      observed.kubernetes = ObserveKubernetes(observed, render::WantsHelm(spec), world.fleet, context);
    }
  });
  TRY(context.Check());
  if (observed.kubernetes) NoteStuckKubelets(observed);
  return observed;
}

bool DisagreesWithRecord(const model::Observed& observed) {
  if (!observed.record) return false;
  const std::vector<std::string> holders = observed.record->Holders();
  return std::ranges::any_of(observed.hosts, [&](const auto& entry) {
    if (entry.second.presence == Presence::kAbsent) return observed.record->hosts.contains(entry.first);
    const std::optional<model::Record>& held = entry.second.report.record;
    return held ? held->stamp.OlderThan(observed.record->stamp)
                : entry.second.presence == Presence::kPresent && Contains(holders, entry.first);
  });
}

}  // namespace

Result<model::Observed> Observe(const spec::Spec& spec, const World& world, Depth depth,
                                const Context& context) {
  TRY_ASSIGN(model::Observed observed, ObserveOnce(spec, world, depth, context));
  // Another apply may have run between the list of machines and a host's report, or between two reports. The
  // lock notices only one that runs after all.
  if (depth == Depth::kCluster && DisagreesWithRecord(observed))
    return ObserveOnce(spec, world, depth, context);
  return observed;
}

}  // namespace slipway::observe
