// The names that each version of etcd and Kubernetes accepts. The data is in tables/; see docs/tables.md.
#pragma once

#include <optional>
#include <string_view>

#include "base/units.h"
#include "spec/setting.h"

namespace slipway::spec {

enum class NameKind { kFlag, kFeatureGate, kAdmissionPlugin, kController, kConfigField };

// `component` is etcd, kube-apiserver, kube-controller-manager, kube-scheduler, kubelet or kube-proxy. Only
// the major and minor of `version` count; without one, any supported version will do. `value` is a feature
// gate's ("true"/"false"), and empty for the other kinds. What no table covers is not a problem.
std::optional<Problem> CheckKnownName(NameKind kind, std::string_view component,
                                      std::optional<Version> version, std::string_view name,
                                      std::string_view value = {});

}  // namespace slipway::spec
