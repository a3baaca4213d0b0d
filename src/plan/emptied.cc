// The world as it will be once one host is empty.
#include "plan/plan.h"

namespace slipway::plan {
namespace {

model::Facts FactsOnceEmpty(const model::HostReport& report) {
  model::Facts facts = report.facts;
  if (report.components.empty()) return facts;
  facts.listening_ports.clear();
  facts.cluster_traces.clear();
  for (const auto& entry : report.components) {
    for (const model::Artifact& artifact : entry.second.current.Artifacts()) {
      facts.install_free_bytes += artifact.size;
      if (facts.one_file_system) facts.data_free_bytes += artifact.size;
    }
  }
  return facts;
}

}  // namespace

void AssumeEmptied(const std::string& name, model::Observed& observed) {
  model::ObservedHost& host = observed.hosts.at(name);
  model::Replaced replaced{.name = name, .host = host};
  if (observed.machines) {
    observed.machines->erase(name);
    host = {.presence = model::Presence::kAbsent};
  } else {
    host.report = {.facts = FactsOnceEmpty(host.report)};
    host.superseded = false;
  }
  if (observed.kubernetes) {
    if (auto node = observed.kubernetes->nodes.extract(name)) replaced.node = std::move(node.mapped());
  }
  if (observed.etcd && observed.record && observed.record->hosts.contains(name)) {
    if (const model::EtcdMember* member = observed.etcd->MemberAt(observed.record->hosts.at(name).host)) {
      replaced.member = *member;
      std::erase_if(observed.etcd->members,
                    [&](const model::EtcdMember& other) { return other.id == replaced.member->id; });
    }
  }
  observed.replaced = std::move(replaced);
}

}  // namespace slipway::plan
