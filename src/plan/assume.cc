#include "plan/addon_notes.h"
#include "plan/draft.h"
#include "plan/nodes.h"
#include "plan/plan.h"
#include "plan/preflight.h"

namespace slipway::plan {
namespace {

model::Facts FitFacts(const model::Host& host) {
  constexpr std::int64_t kPlenty = std::int64_t{1} << 40;
  model::Facts facts{.arch = host.arch,
                     .kernel = "6.1.0",
                     .systemd = true,
                     .memory_bytes = kPlenty,
                     .install_free_bytes = kPlenty,
                     .data_free_bytes = kPlenty,
                     .cgroup_v2 = true,
                     .cgroup_controllers = {"cpu", "memory", "pids"},
                     .resolver = "/etc/resolv.conf",
                     .programs = {"nft", "iptables"}};
  for (const IpAddress& address : host.addresses) facts.addresses.push_back({.address = address});
  return facts;
}

model::HostReport AppliedReport(model::DesiredHost wanted, const model::Record& record,
                                const std::vector<model::Peer>& peers, std::int64_t now) {
  const model::Host& host = wanted.host;
  model::HostReport report{
      .facts = FitFacts(host),
      .identity = host.name,
      .enrolment = model::Enrolment{.host = host.name, .stamp = record.stamp, .peers = peers},
      .values = record.values};
  if (host.holds_record()) report.record = record;
  if (!host.signs)
    std::erase_if(report.values, [](const auto& value) { return model::IsSigningSecret(value.first); });
  if (host.Has(model::Role::kEtcd)) report.etcd_data = {host.name, record.etcd_cluster_id};
  for (const model::Leaf& leaf : wanted.Leaves())
    report.leaves[leaf.name] = {leaf, now, now + record.pki.policy.leaf_lifetime,
                                record.pki.SeriesOf(leaf.issuer)};
  for (const model::Artifact& artifact : MissingArtifacts(wanted, {}))
    report.artifacts.push_back(ArtifactKey(artifact));
  for (model::Component& component : wanted.components) {
    model::ComponentReport& found = report.components[component.name];
    found.settled = true;
    found.running = component.service.has_value();
    found.current = std::move(component);
  }
  return report;
}

doc::Value ReadyNode(const model::DesiredHost& host) {
  doc::Value node;
  node.Member("status").Member("conditions").Append(doc::Object({{"type", "Ready"}, {"status", "True"}}));
  doc::Merge(node, NodePatch(host, node));
  return node;
}

model::AddonsView InstalledAddons(const model::Desired& desired) {
  model::AddonsView view;
  for (const model::Addon& addon : desired.addons) {
    model::AddonNote& note = (view.installed[addon.name] = AsInstalled(addon)).note;
    if (!addon.chart) continue;
    note.revision = 1;
    view.releases[ReleaseKey(addon.space, addon.release)] = {note.revision, "deployed", true};
  }
  return view;
}

void AssumeCloudIsMade(const model::Desired& desired, model::Observed& observed) {
  if (!desired.cloud) return;
  model::Cloud& found = (observed.cloud ? *observed.cloud : observed.cloud.emplace()).found = *desired.cloud;
  for (auto& entry : found.servers) entry.second.on = entry.second.attached = entry.second.firewalled = true;
}

}  // namespace

model::Observed AsIfApplied(model::Desired desired, bool provider_makes_machines) {
  model::Record record{.stamp = {.cluster_id = desired.id.value_or(""),
                                 .cluster_name = desired.name,
                                 .phase = model::Phase::kFounded},
                       .fixed = desired.fixed,
                       .for_new_hosts = desired.for_new_hosts,
                       .catalog = desired.catalog,
                       .etcd_founders = desired.HostsWith(model::Role::kEtcd),
                       .etcd_cluster_id = "1",
                       .pki = {desired.pki}};
  NoteSupplied(desired, /*masked=*/false, record);
  model::Observed observed{.etcd = model::EtcdView{.cluster_id = record.etcd_cluster_id},
                           .kubernetes = model::KubernetesView()};
  if (provider_makes_machines) observed.machines.emplace();
  for (const model::Object& object : desired.objects) {
    record.objects[object.path] = object.settings;
    observed.kubernetes->objects[object.path] = object.body;
  }
  observed.kubernetes->addons = InstalledAddons(desired);
  observed.kubernetes->objects[std::string(model::kDnsDeploymentPath)].Member("status").Set(
      "availableReplicas", 1);
  for (const auto& [name, host] : desired.hosts) {
    record.hosts[name] = {host.host, name, host.Leaves()};
    for (const std::string& value : host.Values()) record.values.emplace(value, value);
  }
  const std::vector<model::Peer> peers = record.Peers();
  for (auto& [name, host] : desired.hosts) {
    if (observed.machines) (*observed.machines)[name] = {name, host.host.addresses, true};
    if (host.host.is_node()) observed.kubernetes->nodes[name] = ReadyNode(host);
    if (host.host.Has(model::Role::kEtcd)) {
      observed.etcd->members.push_back({name, name, host.host.At(model::kEtcdPeerPort).Url(), false, true});
    }
    observed.hosts[name] = {.presence = model::Presence::kPresent,
                            .report = AppliedReport(std::move(host), record, peers, observed.now)};
  }
  observed.record = std::move(record);
  AssumeCloudIsMade(desired, observed);
  return observed;
}

model::Observed AsIfSettled(const model::Desired& desired, model::Observed observed,
                            const model::Record& record) {
  const std::vector<model::Peer> peers = record.Peers();
  for (auto& [name, host] : observed.hosts) {
    if (host.unknown() || !desired.hosts.contains(name)) continue;
    const std::optional<model::EtcdData> data = host.report.etcd_data;
    host.report = AppliedReport(desired.hosts.at(name), record, peers, observed.now);
    host.report.etcd_data = data;
    host.superseded = false;
  }
  observed.record = record;
  AssumeCloudIsMade(desired, observed);
  return observed;
}

void AssumeNewHostsAreEmpty(const model::Desired& desired, model::Observed& observed) {
  for (const auto& [name, host] : desired.hosts) {
    if (observed.hosts.contains(name)) continue;
    observed.hosts[name] = observed.machines ? model::ObservedHost{.presence = model::Presence::kAbsent}
                                             : model::ObservedHost{.presence = model::Presence::kPresent,
                                                                   .report = {.facts = FitFacts(host.host)}};
  }
}

}  // namespace slipway::plan
