// The key by which the cluster knows this host. It never leaves the host.
#pragma once

#include <string>

#include "model/protocol.h"
#include "node/system.h"

namespace slipway::node {

// A key that is missing or damaged is made anew. With `algorithm`, so is one of another kind.
Result<crypto::PrivateKey> EnsureKey(Files& files, const std::string& path,
                                     std::optional<crypto::KeyAlgorithm> algorithm = std::nullopt);
Result<crypto::PrivateKey> ReadKey(Files& files, const std::string& path);

Result<crypto::PrivateKey> ReadIdentityKey(Files& files);
// Public halves, which are empty if the host has no such key.
std::string ReadIdentity(Files& files);
std::string ReadNextIdentity(Files& files);
Result<std::string> Identify(Files& files, const model::Identify& request, const Context& context);
// Takes the successor if that is what the record pins. The caller holds HostStore::Exclusive.
Status FollowPin(Files& files, const std::string& pinned);

// For TLS with other hosts. Its certificate is signed by the key before it, so that a host which was off
// while the identities were replaced still knows this one.
Result<Credentials> IdentityCredentials(Files& files);

}  // namespace slipway::node
