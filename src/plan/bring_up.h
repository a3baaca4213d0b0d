// What waits for what, from a host's programs to DNS.
#pragma once

#include "plan/draft.h"

namespace slipway::plan {

// Its place in the cluster, its programs and its groundwork. `checked` are the steps of preflight.
void PrepareHost(Draft& draft, const model::DesiredHost& host, const Ids& checked);
// Sets Draft::servers_up and Draft::api_ready.
void PlanApiServers(Draft& draft);
// Gives the step after which the node is Ready, if there is one.
Ids PlanNode(Draft& draft, const model::DesiredHost& host, const Ids& objects, const Ids& network);
void PlanDns(Draft& draft, const Ids& after);

}  // namespace slipway::plan
