// Kubernetes as far as Slipway sees it: an API whose objects live in etcd, Nodes, evictions, and CoreDNS's
// availability.
#pragma once

#include "sim/world.h"

namespace slipway::sim {

// The ID of the etcd that the host's API server can read with the keys that it has, or 0 if it is not ready.
std::uint64_t StorageOf(const World& world, const Host& host);
// What kubelets, controllers and the pod network do by themselves.
void RunKubernetes(World& world);

model::Http::Reply AnswerApi(World& world, const Host& host, const model::Http& request);

}  // namespace slipway::sim
