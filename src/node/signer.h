// Issues certificates on a host that holds the CAs. It needs neither etcd nor the API.
#pragma once

#include "model/protocol.h"
#include "node/system.h"

namespace slipway::node {

// Gives a host whose pinned identity signed the request exactly the leaves that the record lists for it.
Result<model::Sign::Reply> SignForHost(Files& files, const model::Sign& request, const Context& context);
Result<model::SignUser::Reply> SignForUser(Files& files, const model::SignUser& request,
                                           const Context& context);

}  // namespace slipway::node
