#include "observe/discovery.h"

#include "base/parallel.h"
#include "base/text.h"
#include "spec/rules.h"

namespace slipway::observe {
namespace {

using model::DiscoveredHost;
using model::Discovery;

constexpr Duration kSurveyTimeout = 3min;

struct Candidate {
  std::string name;
  DiscoveredHost host;
  std::vector<std::string> ways;  // For SSH, to be tried in this order.
  model::InheritedHost found;
};

bool HasAddress(const model::Facts& facts, const std::vector<IpAddress>& addresses) {
  return !addresses.empty() &&
         std::ranges::count(facts.addresses, addresses.front(), &model::LinkAddress::address) > 0;
}

// The others are likeliest to be reached in the way that the first was.
std::vector<Candidate> ListCandidates(const model::InheritedCluster& cluster, const std::string& first) {
  const bool by_name = cluster.nodes.contains(first);
  const bool from_outside = std::ranges::any_of(cluster.nodes, [&](const auto& node) {
    return Contains(model::AddressesOf(node.second, "ExternalIP"), IpAddress::Parse(first).ValueOr({}));
  });
  std::vector<Candidate> candidates;
  for (const auto& [name, node] : cluster.nodes) {
    Candidate& candidate = candidates.emplace_back(Candidate{name, {model::AddressesOf(node)}});
    if (by_name) candidate.ways.push_back(name);
    for (const char* type :
         {from_outside ? "ExternalIP" : "InternalIP", from_outside ? "InternalIP" : "ExternalIP"}) {
      const std::vector<IpAddress> addresses = model::AddressesOf(node, type);
      if (!addresses.empty() && !Contains(candidate.ways, addresses[0].ToString()))
        candidate.ways.push_back(addresses[0].ToString());
    }
  }
  for (const model::EtcdMember& member : cluster.Etcd().members) {
    const std::optional<spec::PlainUrl> url = spec::PlainUrl::Parse(Split(member.peer_url, ',').at(0));
    const auto address = IpAddress::Parse(url ? url->server.host : "");
    const auto has_it = [&](const Candidate& other) {
      return other.name == member.name || (address.ok() && Contains(other.host.addresses, *address));
    };
    if (!url || std::ranges::any_of(candidates, has_it)) continue;
    candidates.push_back(
        {member.name, {address.ok() ? std::vector{*address} : std::vector<IpAddress>()}, {url->server.host}});
  }
  return candidates;
}

Status Visit(clients::Fleet& fleet, const std::string& way, Candidate& candidate, const Context& context) {
  fleet.Introduce(way, way);
  TRY_ASSIGN(const model::HostReport report, fleet.Call(way, model::Inspect(), context, kSurveyTimeout));
  if (!candidate.host.addresses.empty() && !HasAddress(report.facts, candidate.host.addresses))
    return Refused("the machine at {} does not have its address", way);
  TRY_ASSIGN(candidate.found, fleet.Call(way, model::SurveyHost(), context));
  candidate.host.ssh_address = way;
  return {};
}

}  // namespace

Result<Discovery> Discover(clients::Fleet& fleet, const std::string& first, const Context& context) {
  fleet.Introduce(first, first);
  TRY_ASSIGN(const model::HostReport report,
             fleet.Call(first, model::Inspect(), context, kSurveyTimeout).Within(first));
  if (const auto claim = report.Claim()) {
    return Refused("{} is in Slipway's cluster {} already\nhint: use the file that it was applied with",
                   first, claim->cluster_name);
  }
  auto cluster = fleet.Call(first, model::SurveyCluster(), context, kSurveyTimeout).Within(first);
  if (cluster.Is(ErrorKind::kNotFound))
    return NotFound("{}\nhint: name a control-plane host of a cluster that is running",
                    cluster.error().message);
  TRY(cluster);

  std::vector<Candidate> candidates = ListCandidates(*cluster, first);
  ForEachParallel(candidates.size(), fleet.width(), [&](size_t i) {
    Candidate& candidate = candidates[i];
    if (HasAddress(report.facts, candidate.host.addresses)) candidate.ways = {first};
    std::vector<std::string> problems;
    for (const std::string& way : candidate.ways) {
      const Status visited = Visit(fleet, way, candidate, context);
      fleet.Close(way);
      if (visited.ok()) return;
      problems.push_back(way + ": " + visited.error().message);
    }
    candidate.host.problem = problems.empty() ? "its Node has no address" : Join(problems, "; ");
  });
  TRY(context.Check());
  Discovery discovery{.found = {.cluster = std::move(*cluster)}};
  for (Candidate& candidate : candidates) {
    if (candidate.host.problem.empty()) discovery.found.hosts[candidate.name] = std::move(candidate.found);
    discovery.hosts[candidate.name] = std::move(candidate.host);
  }
  if (discovery.found.FirstServer() == nullptr)
    return Unavailable("{} is no Node of its own cluster, or has stopped answering", first);
  return discovery;
}

}  // namespace slipway::observe
