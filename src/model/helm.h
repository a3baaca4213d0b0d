// Helm runs on a control-plane host, so the operator needs neither it nor a way to the API.
#pragma once

#include <string>
#include <vector>

#include "model/artifact.h"
#include "model/paths.h"
#include "model/record.h"

namespace slipway::model {

inline constexpr std::string_view kHelmKubeconfig = "/etc/slipway/helm/kubeconfig";
inline constexpr std::string_view kChartFolder = "/opt/slipway/charts";
// In place of a version, for a chart that the file gives by its path.
inline constexpr std::string_view kLocalChart = "local";

inline bool IsLocalChart(const Artifact& artifact) {
  return artifact.component == kChart && artifact.version == kLocalChart;
}

inline std::string ChartPath(const Artifact& chart) {
  return In(kChartFolder,
            chart.name + "-" + (chart.sha256.empty() ? chart.version : chart.sha256.substr(0, 16))) +
         ".tgz";
}

// Gives what Helm prints. Helm is killed if the session ends, which leaves its release pending.
struct RunHelm {
  static constexpr std::string_view kMethod = "run-helm";
  using Reply = std::string;
  Stamp stamp;
  std::vector<std::string> arguments;
  std::string input;

  static void Fields(auto& self, auto&& field) {
    field("stamp", self.stamp), field("arguments", self.arguments), field("input", self.input);
  }
};

}  // namespace slipway::model
