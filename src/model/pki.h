// How the cluster's certificates are issued and renewed.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "crypto/certificate.h"
#include "model/component.h"

namespace slipway::model {

inline constexpr std::int64_t kDaySeconds = 86400;
// Validity starts this early, so clocks may differ by as much.
inline constexpr std::int64_t kBackdateSeconds = 300;
// Kubernetes' clients look at their certificate's file every five minutes.
inline constexpr std::int64_t kReloadSeconds = 330;

// A cfssl server that signs in place of the Kubernetes CA.
struct Cfssl {
  std::string url;
  std::string trust;  // Of its own TLS.
  std::string label;
  std::string profile;
  std::string user_profile;

  bool operator==(const Cfssl&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("url", self.url), field("trust", self.trust), field("label", self.label);
    field("profile", self.profile), field("userProfile", self.user_profile);
  }
};

// What the file says. Times are in seconds.
struct PkiPolicy {
  std::int64_t leaf_lifetime = 7 * kDaySeconds;
  std::int64_t renewal_interval = kDaySeconds;
  std::int64_t renewal_jitter = 3600;
  std::int64_t ca_lifetime = 3650 * kDaySeconds;
  crypto::KeyAlgorithm algorithm = crypto::KeyAlgorithm::kP256;
  // Of the Kubernetes CA: its name if that is not the usual one, or the digest of the user's own.
  std::string ca_name;
  std::string own_ca;
  std::optional<Cfssl> cfssl;
  std::map<std::string, std::string> settings;  // As in Component.

  // When a host renews the leaf. `chance`, from 0 to 1, places that within the jitter.
  std::int64_t RenewalTime(crypto::Validity leaf, double chance) const;
  // When renewal has plainly failed: halfway from the latest time for it to the leaf's end.
  std::int64_t OverdueTime(crypto::Validity leaf) const;
  // Whether a CA that ends then has less than a third of its lifetime left.
  bool CaIsNearItsEnd(std::int64_t not_after, std::int64_t now) const {
    return not_after - now < ca_lifetime / 3;
  }

  bool operator==(const PkiPolicy&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("leafLifetime", self.leaf_lifetime), field("renewalInterval", self.renewal_interval);
    field("renewalJitter", self.renewal_jitter), field("caLifetime", self.ca_lifetime);
    field("algorithm", self.algorithm), field("caName", self.ca_name), field("ownCa", self.own_ca);
    field("cfssl", self.cfssl), field("settings", self.settings);
  }
};

enum class Stage {
  kTrust,    // The new keys are accepted beside the old.
  kSwitch,   // The new keys sign and encrypt.
  kRefresh,  // What the old keys made is replaced.
  kDrop,     // The old keys are accepted no longer.
  kFinish,   // Never recorded: the rotation is struck from the record.
};
constexpr std::array<std::string_view, 5> EnumNames(Stage /*tag*/) {
  return {"trust", "switch", "refresh", "drop", "finish"};
}

// What is being replaced, and how far that has come.
struct Rotation {
  std::string command;  // The words after `slipway rotate` that began it.
  std::vector<Ca> cas;
  bool service_account = false;
  bool encryption = false;
  bool certificates = false;  // Also those of the CAs that stay.
  bool identities = false;
  // Whether the old Kubernetes CA vouches for the new one until it is dropped. Slipway's own always does.
  bool bridged = true;
  Stage stage = Stage::kTrust;  // The last that was begun.
  // On a control-plane host's clock: when that stage began, and when pods were given both CAs.
  std::int64_t since = 0;
  std::int64_t published_at = 0;

  bool Replaces(Ca ca) const;
  bool only_certificates() const { return cas.empty() && !service_account && !encryption; }

  bool operator==(const Rotation&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("command", self.command), field("cas", self.cas), field("serviceAccount", self.service_account);
    field("encryption", self.encryption), field("certificates", self.certificates);
    field("identities", self.identities), field("bridged", self.bridged), field("stage", self.stage);
    field("since", self.since), field("publishedAt", self.published_at);
  }
};

struct Pki {
  PkiPolicy policy;
  std::int64_t key_generation = 0;               // A record may change a key only if this changes too.
  std::map<std::string, std::int64_t> reissues;  // By CA. It changes whenever its leaves are called in.
  std::optional<Rotation> rotation;

  // Each leaf is marked with this, and is issued again once it has changed.
  std::string SeriesOf(Ca ca) const;
  bool SignsElsewhere(Ca ca) const { return ca == Ca::kKubernetes && policy.cfssl; }
  // Whether Slipway made the CA, and so may prolong it.
  bool IsOurs(Ca ca) const;

  bool operator==(const Pki&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("policy", self.policy), field("keyGeneration", self.key_generation);
    field("reissues", self.reissues), field("rotation", self.rotation);
  }
};

// What people should know of a CA that ends then. Empty while that is far off.
std::string WarningOfCaEnd(const Pki& pki, const std::string& ca, std::int64_t not_after, std::int64_t now);

crypto::CertificateSpec SpecOf(const Leaf& leaf);
// Whether a certificate names just who is wanted, and can be used as wanted. cfssl sorts names, and its
// profile may allow more uses.
bool Serves(crypto::CertificateSpec found, crypto::CertificateSpec wanted);

std::string MakeClusterId();

}  // namespace slipway::model
