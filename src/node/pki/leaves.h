// A host's certificates. No key of theirs ever leaves the host, and each certificate gets a new one.
#pragma once

#include <map>
#include <string>

#include "model/protocol.h"
#include "node/system.h"

namespace slipway::node {

Result<model::Sign> RequestLeaves(Files& files, const model::RequestLeaves& request, const Context& context);
// Refuses all of them unless each is for this host's key, from a CA that it trusts, and valid by its clock.
Status InstallLeaves(Files& files, const model::InstallLeaves& request, const Context& context);
Status RemoveLeaf(Files& files, const std::string& name);
// The usable certificates on the host, by name.
Result<std::map<std::string, model::LeafReport>> ReportLeaves(Files& files, const model::Values& values);

// What a host's identity key signs to ask for certificates.
std::string SignedPartOf(const model::Sign& request, const std::string& cluster_id);
// A leaf's file starts with this and its series, on a line that readers of PEM pass over.
inline constexpr std::string_view kSeriesMark = "Slipway series ";

}  // namespace slipway::node
