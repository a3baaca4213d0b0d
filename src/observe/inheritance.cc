#include "observe/inheritance.h"

#include "base/parallel.h"
#include "base/text.h"

namespace slipway::observe {
namespace {

constexpr Duration kSurveyTimeout = 3min;

std::vector<std::string> HostsToSurvey(const spec::Spec& spec, const model::Observed& observed) {
  std::vector<std::string> names;
  for (const auto& [name, host] : observed.hosts) {
    if (host.presence != model::Presence::kPresent || host.report.masked) continue;
    if (!observed.record) {
      if (spec.Get(spec::kId) && !host.report.facts.cluster_traces.empty()) names.push_back(name);
    } else if (const auto& adoption = observed.record->adoption;
               adoption && Contains(adoption->hosts, name)) {
      const auto recorded = observed.record->hosts.find(name);
      if (recorded != observed.record->hosts.end() && !IsTakenOver(recorded->second.host, host.report))
        names.push_back(name);
    }
  }
  return names;
}

}  // namespace

Status FindInheritance(const spec::Spec& spec, clients::Fleet& fleet, model::Observed& observed,
                       const Context& context) {
  const std::vector<std::string> names = HostsToSurvey(spec, observed);
  std::vector<Result<model::InheritedHost>> surveys(names.size(), Error());
  ForEachParallel(names.size(), fleet.width(),
                  [&](size_t i) { surveys[i] = fleet.Call(names[i], model::SurveyHost(), context); });
  TRY(context.Check());
  model::Inheritance found;
  for (size_t i = 0; i < names.size(); ++i)
    found.hosts[names[i]] = surveys[i].ok() ? std::move(*surveys[i])
                                            : model::InheritedHost{.obstacles = {surveys[i].error().message}};
  const auto is_the_files = [&](const auto& entry) {
    return model::AdoptionId(entry.second.ca) == spec.Get(spec::kId);
  };
  if (observed.record ? names.empty() : std::ranges::none_of(found.hosts, is_the_files)) return {};

  // Until a host is enrolled, its agent looks for etcd's data only in the usual folder.
  for (const auto& [name, host] : found.hosts) {
    if (host.etcd_data) observed.hosts.at(name).report.etcd_data = host.etcd_data;
  }
  std::string problem = "no host of the file has an API server of kubeadm's";
  for (const auto& [name, host] : found.hosts) {
    if (found.cluster || host.Find(model::kApiServer) == nullptr) continue;
    auto cluster = fleet.Call(name, model::SurveyCluster(), context, kSurveyTimeout);
    if (cluster.ok()) found.cluster = std::move(*cluster);
    if (!cluster.ok()) problem = name + ": " + cluster.error().message;
  }
  TRY(context.Check());
  if (!found.cluster && !observed.record)
    return Unavailable("the cluster cannot be adopted just now: {}", problem);
  observed.inherited = std::make_shared<const model::Inheritance>(std::move(found));
  return {};
}

}  // namespace slipway::observe
