// The steps that make, change and delete a cluster's resources on a cloud. Without one, each adds nothing.
#pragma once

#include "plan/draft.h"

namespace slipway::plan {

// cloud_checks.cc. Every limit that only the provider can tell.
std::vector<model::Step> CheckCloud(const model::Desired& desired, const model::Observed& observed);
void WarnOfCloud(const model::Desired& desired, const model::Observed& observed, model::Plan& plan);

// cloud_ground.cc. All that needs no host: the firewall, the network, placement groups, load balancers and
// volumes. These steps come first in a plan, since what they make has addresses and names that hosts need.
enum class Ground {
  kAll,
  // Until the hosts answer there may be no record, and so pod ranges are guesses and forbidden edits go
  // unnoticed.
  kToReachServers,
};
Ids PlanGround(const model::Desired& desired, const model::Observed& observed, Ground scope,
               model::Plan& plan);
// Whether the firewall is not as the file says, and may be why a host is silent.
bool FirewallMayLockOut(const model::Desired& desired, const model::Observed& observed);
// Those of the network's routes to the cluster's pods that lead to this host.
std::vector<model::Route> RoutesThrough(const model::Desired& desired, const model::Observed& observed,
                                        const model::Host& host);
// Whether the route leads to pods of this cluster, or did.
bool IsOurs(const model::Route& route, const model::Desired& desired, const model::Observed& observed);

// cloud_servers.cc
// What a server can take while it runs.
Ids PlanServerEdits(Draft& draft, const Ids& after);
// A Node's provider ID cannot change, so a host that has a new server needs a new Node. Adds the step if that
// is, or may be, so.
Ids PlanNewNode(Draft& draft, const model::DesiredHost& host, const Ids& after);
bool NeedsNewNode(const Draft& draft, const model::DesiredHost& host);
bool NeedsResize(const Draft& draft, const std::string& host);
// Gives the reasons if that cannot be done safely.
std::vector<model::Step> PlanResizes(Draft& draft);
// The host that takes a leaver's place in another location, or nothing.
std::string SuccessorOf(const model::Desired& desired, const model::Observed& observed,
                        const std::string& leaver);

// cloud_removals.cc
// What has left the file goes once all else is done. Gives the reasons if something is protected.
std::vector<model::Step> PlanCloudRemovals(Draft& draft);
model::Plan PlanCloudDestroy(const model::Observed& observed);

// cloud_cost.cc. For a plan that has all its steps.
void AddCost(const model::Desired& desired, const model::Observed& observed, model::Plan& plan);

inline bool OnCloud(const model::Desired& desired, const model::Observed& observed) {
  return desired.cloud && observed.cloud;
}
inline std::string TargetOf(std::string_view kind, const std::string& key) {
  return std::string(kind) + "/" + key;
}
std::string SettingOf(const model::LoadBalancer& balancer);

}  // namespace slipway::plan
