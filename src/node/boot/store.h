// What a host that has booted from a config keeps for that.
#pragma once

#include "node/boot/trust.h"
#include "node/system.h"

namespace slipway::node {

Result<model::BootConfig> LoadBootConfig(Files& files);
// Made if the host has none, as after it was emptied.
Result<Credentials> BootIdentity(Files& files, const Context& context);
// nullopt unless the host is in a cluster.
Result<std::optional<std::vector<model::Peer>>> KnownPeers(Files& files);
// So that one of the config's files goes when it leaves the cluster file, and is not put back as the host's
// own.
Status ClaimWrittenFiles(Files& files, const model::BootConfig& config, const Context& context);

// On the first signer until the cluster is founded, and otherwise nullopt. The first call retires the
// bootstrap key.
Result<std::optional<model::FirstSigner>> LoadFirstSigner(Files& files, const Context& context);
// kNotFound on a host that does not sign.
Result<model::SignersKey> LoadSignersKey(Files& files, const Context& context);
Result<Registry> LoadRegistry(Files& files, const Context& context);

// One that stops asking is forgotten.
Status SaveCandidate(Files& files, const model::Candidate& candidate, const Context& context);
Result<std::vector<model::Candidate>> LoadCandidates(Files& files, const Context& context);
Status RemoveCandidate(Files& files, const std::string& name);

}  // namespace slipway::node
