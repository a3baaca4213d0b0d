#include "hetzner/project.h"

#include <algorithm>

#include "base/units.h"

namespace slipway::fake::cloud {

Record Project::NewRecord(const Value& body) {
  return {next_id++, body["name"].text(), LabelsIn(body), FormatTime(clock.UnixSeconds())};
}

std::vector<Host*> Project::Hosts() {
  std::vector<Host*> hosts;
  hosts.reserve(servers.size() + balancers.size());
  for (auto& [id, server] : servers) hosts.push_back(&server);
  for (auto& [id, balancer] : balancers) hosts.push_back(&balancer);
  return hosts;
}

std::vector<Id> Project::MembersOf(const PlacementGroup& group) const {
  std::vector<Id> ids;
  for (const auto& [id, server] : servers) {
    if (server.placement_group == group.id) ids.push_back(id);
  }
  return ids;
}

std::vector<Id> Project::VolumesOf(const Machine& server) const {
  std::vector<Id> ids;
  for (const auto& [id, volume] : volumes) {
    if (volume.server == server.id) ids.push_back(id);
  }
  return ids;
}

std::vector<Id> Project::FirewallsOf(const Machine& server) const {
  std::vector<Id> ids;
  const auto covers = [&](const Target& target) { return target.Covers(server); };
  for (const auto& [id, firewall] : firewalls) {
    if (server.is_public() && std::ranges::any_of(firewall.targets, covers)) ids.push_back(id);
  }
  return ids;
}

void Project::Forget(Id server) {
  for (auto& [id, firewall] : firewalls) std::erase(firewall.targets, Target{server});
  for (auto& [id, balancer] : balancers) std::erase(balancer.targets, Target{server});
  for (auto& [id, volume] : volumes) {
    if (volume.server == server) volume.server = 0;
  }
  servers.erase(server);
}

std::optional<IpAddress> TargetAddress(const Balancer& balancer, const Target& target,
                                       const Machine& server) {
  if (!target.use_private_ip) return server.ipv4;
  if (balancer.attachments.empty()) return std::nullopt;
  const Attachment* attachment = server.AttachmentTo(balancer.attachments.front().network);
  return attachment != nullptr ? std::optional(attachment->ip) : std::nullopt;
}

}  // namespace slipway::fake::cloud
