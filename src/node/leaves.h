// A host's own keys and certificates. No private key here ever leaves the host.
#pragma once

#include <map>
#include <string>

#include "model/protocol.h"
#include "node/system.h"

namespace slipway::node {

// The public half of the identity key, or empty if the host has none.
std::string ReadIdentity(Files& files);
Result<std::string> EnsureIdentity(Files& files, const Context& context);

Result<model::Sign> RequestLeaves(Files& files, const model::RequestLeaves& request, const Context& context);
Status InstallLeaves(Files& files, const model::InstallLeaves& request, const Context& context);
// The usable certificates on the host, by name.
Result<std::map<std::string, model::LeafReport>> ReportLeaves(Files& files, const model::Values& values);

// What a host's identity key signs to ask for certificates.
std::string SignedPartOf(const model::Sign& request, const std::string& cluster_id);

}  // namespace slipway::node
