// Reads the world, and changes nothing in it.
#pragma once

#include "model/observed.h"
#include "observe/world.h"
#include "spec/spec.h"

namespace slipway::observe {

enum class Depth {
  kHosts,    // The machines, their reports and the record.
  kCluster,  // Also etcd and Kubernetes.
  kHealth,   // Also the health of every service.
};

// Tells the fleet where each host of the file is, and gives the provider's machines. No host is contacted.
Result<std::optional<std::map<std::string, model::Machine>>> FindHosts(const spec::Spec& spec,
                                                                       const World& world,
                                                                       const Context& context);

// A host that does not answer is unknown in the result, and no failure. One that has left the file, and whose
// machine is now someone else's, is present with an empty report and a problem that says so.
Result<model::Observed> Observe(const spec::Spec& spec, const World& world, Depth depth,
                                const Context& context);

// The file with the hosts that have joined its pools by themselves, as the first holder that answers knows
// them.
Result<spec::Spec> WithJoinedHosts(const spec::Spec& spec, const World& world, const Context& context);

// On a cloud, adds what the cluster's own controllers have made there.
Status FindLeftovers(const World& world, model::Observed& observed, const Context& context);

// Adds the hosts that only this record lists, such as one from a backup.
void ObserveHostsOf(const model::Record& record, const World& world, model::Observed& observed,
                    const Context& context);

// Sets ObservedHost::login_key where a key is to lose its rights, which takes one more login there.
Status FindLoginKeys(const model::Desired& desired, const World& world, model::Observed& observed,
                     const Context& context);

model::ObservedHost ObserveHost(clients::Fleet& fleet, const std::string& name, Depth depth,
                                const Context& context);

// The API's port as the cluster has it, whatever the file now says.
int RunningApiPort(const model::Observed& observed, const std::string& host);

}  // namespace slipway::observe
