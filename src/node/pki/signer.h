// Issues certificates on a host that holds the CAs, and logs each. It needs neither etcd nor the API.
#pragma once

#include "model/protocol.h"
#include "node/system.h"

namespace slipway::node {

// NotFound unless this host holds one.
Result<model::Record> LoadRecord(Files& files);

// Gives a host whose pinned identity signed the request exactly the leaves that the record lists for it.
Result<model::Issued> SignForHost(const System& system, const model::Record& record,
                                  const model::Sign& request, const Context& context);
Result<model::SignUser::Reply> SignForUser(const System& system, const model::SignUser& request,
                                           const Context& context);
// New editions of those of Slipway's own CAs that are near their end, by the dates in `ca_expiry`.
Result<std::map<std::string, std::string>> Prolong(const System& system, const model::Pki& pki,
                                                   const std::map<std::string, std::int64_t>& ca_expiry,
                                                   const Context& context);

}  // namespace slipway::node
