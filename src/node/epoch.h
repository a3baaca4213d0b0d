// A host's part in a restore: leaving the old epoch, and starting the new one's etcd.
#pragma once

#include "model/recovery_protocol.h"
#include "node/system.h"

namespace slipway::node {

Status SalvageEtcd(const System& system, const model::SalvageEtcd& request, const Context& context);
Status EndEpoch(const System& system, const model::EndEpoch& request, const Context& context);
Status RestoreEtcd(const System& system, const model::RestoreEtcd& request, const Context& context);

}  // namespace slipway::node
