// All that is not a server. Each is made if it is absent, and brought to what is wanted.
#pragma once

#include "machines/hetzner/project.h"

namespace slipway::machines::hetzner {

Status ProvideFirewall(Project& project, const model::Cloud& wanted, const Context& context);
// Of the routes, it makes only the additions and removals in `routes`.
Status ProvideNetwork(Project& project, const model::Cloud& wanted, const std::vector<std::string>& routes,
                      const Context& context);
Status ProvideGroup(Project& project, const model::Cloud& wanted, const std::string& key,
                    const Context& context);
// With `serving`, one for the API is not done until it has a healthy target.
Status ProvideBalancer(Project& project, const model::Cloud& wanted, const std::string& key, bool serving,
                       const Context& context);
Status ProvideVolume(Project& project, const model::Cloud& wanted, const std::string& key,
                     const Context& context);
Status DetachVolume(Project& project, std::int64_t id, const Context& context);

// For a server or a load balancer. An empty name brings back Hetzner's own.
Requests SetReverseName(const Handle& member, const doc::Value& state, const std::string& name);

}  // namespace slipway::machines::hetzner
