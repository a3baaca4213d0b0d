// Stands in a systemd unit for a static pod, so that the pod starts, logs, fails and stops as a service does.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/context.h"
#include "model/paths.h"

namespace slipway::node {

struct PodHost {
  std::string manifest_folder{model::kStaticPodFolder};
  std::string log_folder = "/var/log/pods";
  std::string proc_folder = "/proc";
  std::vector<std::string> environment;  // The supervisor's own, as NAME=VALUE.
  std::function<void(std::string_view)> print;
  Duration tick = 250ms;
  Duration reminder = 30s;
  // The log is made just before the process. With neither a line nor a process for this long, it has failed.
  Duration longest_start = 30s;
};
PodHost ThisPodHost();

// Has the kubelet run the pod in `manifest` once. Fails when its container exits. When `context` ends it
// stops the container in good order, with no need of the kubelet, and succeeds.
Status SupervisePod(const std::string& manifest, const PodHost& host, const Context& context);

}  // namespace slipway::node
