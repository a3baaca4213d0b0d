// What a host that boots into a cluster is given, and how it and the signers come to trust each other.
//
// Whoever renders the boot configs has two keys. One signs tokens, and only its public half leaves that
// computer. The other, the bootstrap key, goes to the first signer, and every config pins it. That signer
// uses it once, to vouch for a key that it makes itself and that every later signer gets.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "crypto/key.h"

namespace slipway::model {

inline constexpr int kDoorPort = 7450;
inline constexpr std::string_view kBootUnit = "slipway-boot.service";
// Apart from all else of Slipway's, so that a host which is emptied can still be reached.
inline constexpr std::string_view kBootConfigFile = "/etc/slipway-boot/config.json";
inline constexpr std::string_view kFirstSignerFile = "/etc/slipway-boot/first-signer.json";
inline constexpr std::string_view kBootAgent = "/opt/slipway-boot/slipway";
inline constexpr std::string_view kInstanceFile = "/run/slipway-boot/instance.json";
// On signers, what the file's {file: PATH} and {env: NAME} stand for.
inline constexpr std::string_view kOutsideFile = "/etc/slipway/base/outside.json";

struct BootConfig {
  static constexpr int kFormat = 1;

  int format = kFormat;
  std::string host;  // One of these two is set.
  std::string pool;
  std::string token;
  std::string bootstrap_key;  // Its public half.
  std::vector<IpAddress> signers;
  bool listens_on_v6 = false;
  std::string cloud;  // aws or gce, if the host asks a metadata service who it is.
  std::string metadata_url;
  std::vector<std::string> written;  // The paths of the user's files and units that came with it.

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("host", self.host), field("pool", self.pool),
        field("token", self.token);
    field("bootstrapKey", self.bootstrap_key), field("signers", self.signers),
        field("listensOnV6", self.listens_on_v6);
    field("cloud", self.cloud), field("metadataUrl", self.metadata_url), field("written", self.written);
  }
};

// What the first signer founds the cluster with. It deletes this once that is done.
struct FirstSigner {
  static constexpr int kFormat = 1;

  int format = kFormat;
  std::string file;
  std::map<std::string, std::string> outside;  // By Content::Origin.
  std::string token_key;                       // Its public half.
  std::string bootstrap_key;                   // Until it has vouched for `signers_key`.
  std::string signers_key;                     // A SignersKey, as the cluster's value has it.

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("file", self.file), field("outside", self.outside);
    field("tokenKey", self.token_key), field("bootstrapKey", self.bootstrap_key),
        field("signersKey", self.signers_key);
  }
};

// Shows that the holder of an identity key is a signer of the cluster whose configs pin a bootstrap key.
struct SignerProof {
  std::string signers_key;  // Its public half.
  std::string voucher;      // For that, by the bootstrap key.
  std::string signature;    // For the identity key, by that.

  bool Holds(const std::string& bootstrap_key, const crypto::PublicKey& identity) const;
  static void Fields(auto& self, auto&& field) {
    field("signersKey", self.signers_key), field("voucher", self.voucher), field("signature", self.signature);
  }
};

struct SignersKey {
  std::string key;
  std::string voucher;
  std::string token_key;  // Its public half.

  static Result<SignersKey> Make(const crypto::PrivateKey& bootstrap_key, std::string token_key);
  Result<SignerProof> Prove(const crypto::PublicKey& identity) const;
  static void Fields(auto& self, auto&& field) {
    field("key", self.key), field("voucher", self.voucher), field("tokenKey", self.token_key);
  }
};

// A token is a signature of one of these, so a signer can check any that will ever be made, and make none.
std::string HostClaim(const std::string& host);
std::string PoolClaim(const std::string& pool, int generation);
Result<std::string> MakeToken(const crypto::PrivateKey& token_key, const std::string& claim);
bool IsTokenFor(const std::string& token, const std::string& claim, const std::string& token_key);

// What a cloud's metadata service says of a machine.
struct Instance {
  std::string name;
  std::string provider_id;
  std::string zone;

  bool operator==(const Instance&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("name", self.name), field("providerId", self.provider_id), field("zone", self.zone);
  }
};

// A machine that has shown a token, and waits to be brought into the cluster.
struct Candidate {
  std::string name;
  std::string pool;
  IpAddress address;
  std::string identity;

  static void Fields(auto& self, auto&& field) {
    field("name", self.name), field("pool", self.pool), field("address", self.address),
        field("identity", self.identity);
  }
};

}  // namespace slipway::model
