// A simulated cluster that kubeadm has made: static pods, a kubelet and containerd with their own units, and
// keys in /etc/kubernetes.
#pragma once

#include "sim/world.h"

namespace slipway::sim {

inline constexpr std::string_view kKubeadmFolder = "/etc/kubernetes";

// Turns a running cluster of Slipway's into one, with the same data. Gives the `id` that adopts it.
std::string HandToKubeadm(World& world);

// What kubeadm's kubelet does with its manifests.
void RunStaticPods(World& world, Host& host);

}  // namespace slipway::sim
