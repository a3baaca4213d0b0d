#include "model/cloud.h"

#include "base/text.h"

namespace slipway::model {

std::string FirewallRule::Spelt() const {
  std::vector<std::string> ranges;
  ranges.reserve(from.size());
  for (const IpRange& range : from) ranges.push_back(range.ToString());
  return fmt::format("{}{}{} {} {}", ports, ports.empty() ? "" : "/", protocol, outbound ? "to" : "from",
                     Join(ranges, ", "));
}

std::string Server::WhyNotReady() const {
  if (fresh) return "an earlier apply did not finish making it";
  if (!attached) return "it is not on the cluster's network";
  return on ? "" : "it is off";
}

std::string ExistingGroupKey(const std::string& name) { return "existing:" + name; }

std::string ProviderId(const Server& server) { return fmt::format("hcloud://{}", server.resource.id); }

}  // namespace slipway::model
