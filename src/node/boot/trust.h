// Who may open a host's door, and which machines a signer takes for the cluster's. Pure.
#pragma once

#include "crypto/certificate.h"
#include "model/boot.h"
#include "model/record.h"
#include "spec/spec.h"

namespace slipway::node {

// What a machine says of itself to a signer that has proved to be one.
struct Introduction {
  std::string name;
  std::string pool;  // Only if its token is that pool's.
  std::string token;

  static void Fields(auto& self, auto&& field) {
    field("name", self.name), field("pool", self.pool), field("token", self.token);
  }
};

struct Caller {
  crypto::Certificate certificate;  // Of the identity key that it has proved.
  IpAddress address;
};

// A host that is in a cluster opens only to `signers`, as it knows them. One that is not opens to a signer
// that the config vouches for, at an address that the config lists.
Status CheckMayEnter(const model::BootConfig& config, const std::optional<std::vector<model::Peer>>& signers,
                     const Caller& caller, const model::SignerProof& proof);

// All that a signer judges by.
struct Registry {
  spec::Spec spec;
  std::optional<model::Record> record;
  std::string token_key;
  std::vector<model::Candidate> candidates;
};

struct Expectation {
  std::string name;   // Empty for whichever host of a pool has that address.
  bool anew = false;  // An operator is rebuilding it, so its token counts again.
};
// For a machine that the signer has dialled: it must have the key that is pinned for its name or, if none is,
// its token.
Status CheckDialled(const Registry& registry, const Expectation& expected, const Caller& machine,
                    const Introduction& said);
// For one that asks to be admitted.
Result<model::Candidate> CheckAnnounced(const Registry& registry, const Caller& machine,
                                        const Introduction& said);

}  // namespace slipway::node
