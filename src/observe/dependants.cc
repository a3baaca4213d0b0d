#include "observe/dependants.h"

#include <algorithm>

namespace slipway::observe {
namespace {

bool IsGivenTheCa(const doc::Value& pod) {
  const auto is_ca = [](const doc::Value& source) {
    return source["configMap"]["name"].text() == "kube-root-ca.crt";
  };
  return std::ranges::any_of(pod["spec"]["volumes"].list(), [&](const doc::Value& volume) {
    return is_ca(volume) || std::ranges::any_of(volume["projected"]["sources"].list(), is_ca);
  });
}

// What a person would restart.
std::string OwnerOf(const doc::Value& metadata) {
  std::string kind = "Pod";
  std::string name = metadata["name"].text();
  for (const doc::Value& owner : metadata["ownerReferences"].list()) {
    if (!owner["controller"].flag()) continue;
    kind = owner["kind"].text();
    name = owner["name"].text();
  }
  const std::string hash = "-" + metadata["labels"]["pod-template-hash"].text();
  if (kind == "ReplicaSet" && hash.size() > 1 && name.ends_with(hash)) {
    kind = "Deployment";
    name.resize(name.size() - hash.size());
  }
  return fmt::format("{} {}/{}", kind, metadata["namespace"].text(), name);
}

}  // namespace

Result<std::vector<model::Dependant>> FindWorkloads(clients::Kubernetes& api, const Context& context) {
  TRY_ASSIGN(const auto pods, api.List("/api/v1/pods", context));
  std::map<std::string, std::string> oldest;
  for (const doc::Value& pod : pods) {
    if (!IsGivenTheCa(pod) || !pod["metadata"]["deletionTimestamp"].is_null()) continue;
    for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
      for (const doc::Value& container : pod["status"][list].list()) {
        const std::string& started = container["state"]["running"]["startedAt"].text();
        if (started.empty()) continue;
        std::string& since = oldest.emplace(OwnerOf(pod["metadata"]), started).first->second;
        since = std::min(since, started);
      }
    }
  }
  std::vector<model::Dependant> workloads;
  workloads.reserve(oldest.size());
  for (const auto& [name, since] : oldest) workloads.push_back({name, since});
  return workloads;
}

Result<std::vector<model::Dependant>> FindTokens(clients::Kubernetes& api, const Context& context) {
  TRY_ASSIGN(const auto secrets,
             api.List("/api/v1/secrets?fieldSelector=type%3Dkubernetes.io%2Fservice-account-token", context));
  std::vector<model::Dependant> tokens;
  for (const doc::Value& secret : secrets) {
    const std::string& space = secret["metadata"]["namespace"].text();
    const std::string& name = secret["metadata"]["name"].text();
    tokens.push_back({fmt::format("Secret {}/{}", space, name),
                      secret["metadata"]["creationTimestamp"].text(),
                      fmt::format("/api/v1/namespaces/{}/secrets/{}", space, name)});
  }
  return tokens;
}

Status FindDependants(const model::Rotation& rotation, clients::Kubernetes& api, model::Observed& observed,
                      const Context& context) {
  if (rotation.Replaces(model::Ca::kKubernetes)) {
    TRY_ASSIGN(observed.workloads, FindWorkloads(api, context));
  }
  if (rotation.service_account) {
    TRY_ASSIGN(observed.tokens, FindTokens(api, context));
  }
  return {};
}

}  // namespace slipway::observe
