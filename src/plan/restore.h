// The world as a restore's first record makes it, from which MakePlan plans the rest. Pure.
#pragma once

#include "model/desired.h"
#include "model/observed.h"

namespace slipway::plan {

// Marks the hosts whose epoch the record has ended, and shows what they run of it as stopped.
void AssumeEpochEnded(model::Observed& observed);

// What an operator must know before the keys that `record` names take the place of those that hosts have.
std::vector<std::string> WarnOfRevivedKeys(const model::Record& record, const model::Observed& observed);

// Makes `record` the first of a new epoch on the hosts that `listed` gives, and puts it in the observation.
// Its values already have the new etcd CA. `seed` is the member whose data is used, if the source is no
// backup.
Status AssumeRestored(model::Record record, const std::map<std::string, model::Host>& listed,
                      const std::string& seed, model::Restoring how, model::Observed& observed);

}  // namespace slipway::plan
