#include "observe/deprecations.h"

#include "base/text.h"
#include "model/protocol.h"
#include "observe/observe.h"

namespace slipway::observe {

std::map<std::string, std::string> DeprecatedApisIn(std::string_view metrics) {
  constexpr std::string_view kMetric = "apiserver_requested_deprecated_apis{";
  std::map<std::string, std::string> apis;
  for (const std::string& line : Lines(metrics)) {
    if (!line.starts_with(kMetric)) continue;
    std::map<std::string, std::string> labels;
    for (const std::string& label : Split(line.substr(kMetric.size()), ',')) {
      const std::vector<std::string> parts = Split(label, '"');
      if (parts.size() > 1) labels[parts[0].substr(0, parts[0].find('='))] = parts[1];
    }
    if (labels["removed_release"].empty()) continue;
    const std::string group = labels["group"].empty() ? "" : labels["group"] + "/";
    apis[fmt::format("{} in {}{}", labels["resource"], group, labels["version"])] = labels["removed_release"];
  }
  return apis;
}

Status FindDeprecatedApis(clients::Fleet& fleet, model::Observed& observed, const Context& context) {
  for (const std::string& host : observed.HostsWithHealthy(model::kApiServer)) {
    const model::Http request{.endpoint = model::LocalApiServer(RunningApiPort(observed, host)),
                              .target = "/metrics"};
    TRY_ASSIGN(const auto reply, fleet.Call(host, request, context).Within(host));
    if (reply.status != 200) return Unavailable("{}: its metrics answer {}", host, reply.status);
    observed.deprecated_apis.merge(DeprecatedApisIn(reply.body));
  }
  return {};
}

}  // namespace slipway::observe
