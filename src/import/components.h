// From the flags and config files of upstream's components back to the settings that feed them.
#pragma once

#include <string>
#include <string_view>

#include "import/conversion.h"

namespace slipway::imports {

// `component` is "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet" or
// "kube-proxy". With a `pool`, a kubelet's settings go under that pool.

// `flag` has no dashes. It goes to its typed key, or else to `extraArgs`. One that Slipway sets itself, such
// as the path of a certificate, is reported as obsolete.
void MapFlag(Conversion& conversion, const Source& source, std::string_view component, std::string_view flag,
             std::string_view value, std::string_view pool = {});

// A KubeletConfiguration, KubeProxyConfiguration or KubeSchedulerConfiguration. Each field goes to its typed
// key, or else to `config`, and is reported as `prefix` followed by its path.
void MapConfig(Conversion& conversion, const Input& config, const std::string& prefix,
               std::string_view component, std::string_view pool = {});

}  // namespace slipway::imports
