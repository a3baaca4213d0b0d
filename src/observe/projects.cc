#include "observe/projects.h"

#include "base/text.h"
#include "clients/kubernetes.h"
#include "model/projects.h"
#include "observe/observe.h"
#include "render/projects/projects.h"

namespace slipway::observe {

Status CheckNoProjectIsTrusted(const spec::Spec& spec, const model::Observed& observed, clients::Fleet& fleet,
                               const Context& context) {
  if (!spec.Get(spec::kProjectsEnabled) || !observed.kubernetes || observed.masked()) return {};
  const std::vector<std::string> hosts = observed.HostsWithHealthy(model::kApiServer);
  clients::Kubernetes api(fleet, hosts, RunningApiPort(observed, hosts.at(0)));
  spec::Reader reader(spec);
  for (const auto& [name, key] : render::TrustedNamespaces(reader)) {
    TRY_ASSIGN(const doc::Value metadata, api.GetMetadata("/api/v1/namespaces/" + name, context));
    const std::string& requester = metadata["annotations"][model::kRequesterAnnotation].text();
    if (requester.empty()) continue;
    return Refused(
        "{}: {} is a project that {} requested\nhint: choose another namespace, or take their rights there "
        "away "
        "and remove its annotation {}",
        key, name, Printable(requester), model::kRequesterAnnotation);
  }
  return {};
}

}  // namespace slipway::observe
