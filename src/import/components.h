// From the flags and config files of upstream's components back to the settings that feed them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "import/conversion.h"

namespace slipway::imports {

// `component` is "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet" or
// "kube-proxy". With a `pool`, a kubelet's settings go under that pool.

// `flag` has no dashes. It goes to its typed key, or else to `extraArgs`. One that Slipway sets itself, such
// as the path of a certificate, is reported as obsolete. A flag that stands alone has the value "true".
// Give the service range before a kubelet's DNS addresses, and etcd's mode of compaction before its
// retention.
void MapFlag(Conversion& conversion, const Source& source, std::string_view component, std::string_view flag,
             std::string_view value, std::string_view pool = {});

// A KubeletConfiguration, KubeProxyConfiguration or KubeSchedulerConfiguration. Each field goes to its typed
// key, or else to `config`, and is reported as `prefix` followed by its path.
void MapConfig(Conversion& conversion, const Input& config, const std::string& prefix,
               std::string_view component, std::string_view pool = {});

// A setting's value as a flag spells it: in the flag's unit, with commas in a list, and as a=b in a map.
void MapText(Conversion& conversion, const Source& source, std::string_view key, std::string_view text);

// Regular expressions of the origins that may call the API. Only those that name one host can be mapped.
void MapOrigins(Conversion& conversion, const Source& source, const std::vector<std::string>& patterns);

// A gap in the place of what that file on the old host holds.
doc::Value GapForFile(std::string_view path);

}  // namespace slipway::imports
