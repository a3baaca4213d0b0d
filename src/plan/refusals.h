// The reasons for which a file must not be applied to what was found.
#pragma once

#include <vector>

#include "model/desired.h"
#include "model/observed.h"
#include "model/plan.h"

namespace slipway::plan {

model::Step Refusal(std::optional<std::string> host, std::string reason,
                    std::vector<std::string> settings = {});

model::Plan Refuse(const std::vector<model::Step>& refusals, const model::Observed& observed);
// What to run once etcd's quorum, or the record's, is lost for good.
std::string HowToRecover(const model::Observed& observed);

// Whether the hosts are all of one cluster, that cluster is this file's, and enough of it answers; or else
// whether it is certain that there is none.
std::vector<model::Step> CheckIdentity(const model::Desired& desired, const model::Observed& observed);

// Edits that cannot be made to a cluster that exists.
std::vector<model::Step> CheckEdits(const model::Desired& desired, const model::Record& record);

// Edits that cannot be rolled out from what the host runs.
std::vector<model::Step> CheckTransitions(const model::DesiredHost& host, const model::HostReport& report);
// The API server of a host that is rebuilt must fit those that go on running.
std::vector<model::Step> CheckRebuiltServer(const model::Desired& desired, const model::Observed& observed);

// The record's phase, unless a host knows better.
model::Phase PhaseOf(const model::Observed& observed);

}  // namespace slipway::plan
