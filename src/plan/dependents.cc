#include "plan/dependents.h"

#include "base/text.h"
#include "model/paths.h"

namespace slipway::plan {
namespace {

struct Dependency {
  std::string_view client;
  std::string_view server;
  std::string_view noun;
  int port = 0;
};

// As a JSON string or in a URL, so that 10.0.0.1 is not found in 110.0.0.1.
bool Names(const model::Component& client, const HostPort& server) {
  return std::ranges::any_of(client.files, [&](const model::File& file) {
    const std::string text = file.Display();
    return text.find('"' + server.ToString()) != std::string::npos ||
           text.find(server.Url()) != std::string::npos;
  });
}

std::string WhoDepends(const model::Host& host, const Dependency& dependency, const model::Desired& desired,
                       const model::Observed& observed) {
  std::vector<HostPort> others;
  for (const std::string& name : observed.HostsWithHealthy(dependency.server)) {
    if (name != host.name && observed.record->hosts.contains(name))
      others.push_back(observed.record->hosts.at(name).host.At(dependency.port));
  }
  // That there is no other at all is a different matter, which the step's own guards see to.
  if (others.empty()) return "";
  for (const auto& entry : desired.hosts) {
    const model::ComponentReport* found = observed.hosts.at(entry.first).report.Find(dependency.client);
    if (entry.first == host.name || found == nullptr) continue;
    const auto knows = [&](const HostPort& server) { return Names(found->current, server); };
    if (knows(host.At(dependency.port)) && std::ranges::none_of(others, knows)) return entry.first;
  }
  return "";
}

}  // namespace

std::string WhyOthersDependOn(const model::Host& host, const model::Desired& desired,
                              const model::Observed& observed) {
  if (host.addresses.empty()) return "";
  for (const Dependency& dependency :
       {Dependency{model::kApiProxy, model::kApiServer, "API server", desired.api_port},
        Dependency{model::kApiServer, model::kEtcd, "etcd member", model::kEtcdClientPort}}) {
    const std::string dependent = WhoDepends(host, dependency, desired, observed);
    if (dependent.empty()) continue;
    return fmt::format("{} knows no other {} that is healthy. Tell it of them with `slipway apply` first",
                       dependent, dependency.noun);
  }
  return "";
}

}  // namespace slipway::plan
