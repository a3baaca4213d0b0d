#include "plan/leavers.h"

#include <algorithm>

namespace slipway::plan {
namespace {

bool IsPinned(const model::Record& record, const std::string& name, const model::HostReport& report) {
  return record.hosts.contains(name) && report.HasIdentity(record.hosts.at(name).identity);
}

Leaver Describe(const model::Observed& observed, const std::string& name, const model::ObservedHost& seen) {
  Leaver leaver{.host = {.name = name}, .seen = &seen};
  if (!observed.record || !observed.record->hosts.contains(name)) return leaver;
  const model::RecordedHost& recorded = observed.record->hosts.at(name);
  leaver.host = recorded.host;
  leaver.recorded = true;
  leaver.retired = recorded.retired;
  leaver.answers = seen.report.Claim() || IsPinned(*observed.record, name, seen.report);
  return leaver;
}

void NoteNode(Leaver& leaver, const doc::Value& node) {
  leaver.has_node = !node.is_null();
  leaver.cordoned = node["spec"]["unschedulable"].flag();
}

}  // namespace

std::vector<Leaver> LeaversOf(const model::Desired& desired, const model::Observed& observed) {
  std::vector<Leaver> leavers;
  for (const auto& [name, seen] : observed.hosts) {
    if (desired.hosts.contains(name)) continue;
    Leaver& leaver = leavers.emplace_back(Describe(observed, name, seen));
    if (!leaver.recorded) continue;
    if (!observed.kubernetes) {
      leaver.has_node = leaver.host.is_node() && !leaver.retired;
    } else if (observed.kubernetes->nodes.contains(name)) {
      NoteNode(leaver, observed.kubernetes->nodes.at(name));
    }
    if (const model::EtcdMember* member = observed.etcd ? observed.etcd->MemberAt(leaver.host) : nullptr)
      leaver.member = *member;
  }
  std::ranges::stable_sort(leavers, {}, &Leaver::answers);
  return leavers;
}

Leaver ReplacedHost(const model::Observed& observed) {
  Leaver leaver = Describe(observed, observed.replaced->name, observed.replaced->host);
  NoteNode(leaver, observed.replaced->node);
  leaver.member = observed.replaced->member;
  return leaver;
}

std::string WhyStranger(const model::Record& record, const std::string& name,
                        const model::HostReport& report) {
  const auto claim = report.Claim();
  if (claim && !claim->SameCluster(record.stamp)) {
    return fmt::format("the machine at its address belongs to another cluster, {} ({})", claim->cluster_name,
                       claim->cluster_id);
  }
  if (report.enrolment && report.enrolment->host != name)
    return "the machine at its address is the host " + report.enrolment->host;
  if (!claim && !report.components.empty() && !IsPinned(record, name, report))
    return "the machine at its address runs components of a cluster, and nothing on it says which";
  return "";
}

}  // namespace slipway::plan
