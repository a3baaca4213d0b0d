// Kubernetes as far as Slipway sees it: an API whose objects live in etcd, Nodes, evictions, and CoreDNS's
// availability.
#pragma once

#include "sim/world.h"

namespace slipway::sim {

inline constexpr std::string_view kPublishedCaPath = "/api/v1/namespaces/default/configmaps/kube-root-ca.crt";

// The ID of the etcd that the host's API server can read with the keys that it has, or 0 if it is not ready.
std::uint64_t StorageOf(const World& world, const Host& host);
// Whether the component, which runs, and that API server would each accept the other's certificate.
bool TrustEachOther(const World& world, const Host& host, std::string_view component, std::string_view leaf,
                    const Host& server);
// What etcd's gateway answers when it is asked for a page of the Secrets.
model::Http::Reply RangeOfSecrets(const EtcdCluster& storage, const doc::Value& range);
// What kubelets, controllers and the pod network do by themselves.
void RunKubernetes(World& world);

std::string ApiPathOf(const doc::Value& object, const std::string& space);
model::Http::Reply AnswerApi(World& world, const Host& host, const model::Http& request);

}  // namespace slipway::sim
