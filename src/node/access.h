// People's SSH keys, in the authorized_keys files of one account and of root.
#pragma once

#include "model/report.h"
#include "node/system.h"

namespace slipway::node {

// Makes the keys of `wanted` work. Any other that an `earlier` state named is taken out wherever it stands,
// whoever put it there, and an observer's is left only with its restriction. Other lines stay as they are.
Status GrantAccess(Files& files, const std::vector<const model::Component*>& earlier,
                   const model::Component& wanted);
std::vector<model::Drift> FindAccessDrift(Files& files, const model::Component& component);

}  // namespace slipway::node
