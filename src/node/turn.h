// A host's own claim on the cluster's lock and permit, for what it does with no operator.
#pragma once

#include <memory>

#include "node/system.h"
#include "rollout/writer.h"

namespace slipway::node {

std::vector<std::string> PeersWith(const model::Enrolment& enrolment,
                                   std::initializer_list<model::Role> roles);
// Whether disrupting the host takes the permit.
bool TakesTurns(const model::Enrolment& enrolment);

// The only etcd member or API server may be disrupted all the same, since there is no other way.
Status CheckOthersServe(clients::Fleet& peers, const model::Enrolment& enrolment, std::string_view component,
                        const Context& context);

// Holds the cluster's lock until it goes. `context` is cancelled if that is lost. `doing` is what others are
// told, as in "rebooting".
Result<std::unique_ptr<rollout::Writer>> LockCluster(clients::Fleet& peers, const model::Enrolment& enrolment,
                                                     std::string_view doing, const Context& context,
                                                     std::vector<std::string> vital = {});

struct Turn {
  std::string_view doing;  // As for LockCluster.
  std::string_view component;
  std::vector<std::string> vital;
};
// Does `work` under the lock and the permit, and gives both back whatever comes of it.
Status InTurn(clients::Fleet& peers, const model::Enrolment& enrolment, Turn turn, const Context& context,
              const std::function<Status(const Context&)>& work);

}  // namespace slipway::node
