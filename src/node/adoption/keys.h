// The CAs and keys that kubeadm's programs use on this host.
#pragma once

#include "model/adoption.h"
#include "node/system.h"

namespace slipway::node {

// As the cluster's values. A CA whose key is not here has only its trust bundle.
Result<model::Values> ReadInheritedKeys(Files& files, const model::InheritedHost& host);

// Null if the API server has none.
Result<doc::Value> ReadEncryptionConfig(Files& files, const model::InheritedProgram& server);

}  // namespace slipway::node
