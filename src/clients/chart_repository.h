// Downloading a chart, from a chart repository or from a registry.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clients/registry.h"

namespace slipway::clients {

inline constexpr size_t kMaxChartBytes = size_t{100} << 20;

struct ChartEntry {
  std::string url;     // It may be relative to the repository.
  std::string sha256;  // Empty if the index gives none.
};

// Reads a repository's index.yaml as a stream, since some have tens of megabytes. A "v" before a version is
// free. kNotFound names the versions that there are.
Result<ChartEntry> FindInChartIndex(std::string_view index, const std::string& chart,
                                    const std::string& version);

// The archive, verified. The login goes only to the repository's own origin.
Result<std::string> DownloadChart(const RegistryEndpoint& repository, const std::string& chart,
                                  const std::string& version, const Context& context);
// The same from the first of `endpoints` that has it. `name` is its whole path there.
Result<std::string> PullChart(const std::vector<RegistryEndpoint>& endpoints, const std::string& name,
                              const std::string& version, const Context& context);

}  // namespace slipway::clients
