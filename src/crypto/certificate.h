// X.509 certificates and the authorities that issue them. Nothing here reads a clock.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "base/result.h"
#include "crypto/key.h"

namespace slipway::crypto {

// Whom a certificate names, and what it may be used for.
struct CertificateSpec {
  std::string common_name;
  std::vector<std::string> organizations;
  std::vector<std::string> dns_names;
  std::vector<IpAddress> addresses;
  bool server = false;
  bool client = false;

  bool operator==(const CertificateSpec&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("commonName", self.common_name), field("organizations", self.organizations);
    field("dnsNames", self.dns_names), field("addresses", self.addresses);
    field("server", self.server), field("client", self.client);
  }
};

// In Unix seconds.
struct Validity {
  std::int64_t not_before = 0;
  std::int64_t not_after = 0;

  bool operator==(const Validity&) const = default;
};

// Immutable, cheap to copy and safe to share between threads.
class Certificate {
 public:
  // Holds no certificate, until one is assigned.
  Certificate();
  // The first certificate. Other blocks, and text between blocks, are passed over.
  static Result<Certificate> FromPem(std::string_view pem);
  // Fails if there is none, or if any is damaged.
  static Result<std::vector<Certificate>> AllFromPem(std::string_view pem);
  static Result<Certificate> FromDer(std::string der);

  std::string ToPem() const;
  const std::string& ToDer() const;
  // Equal to the spec that it was issued for: lists keep their order.
  const CertificateSpec& spec() const;
  Validity validity() const;
  const PublicKey& public_key() const;
  // Whether it may sign certificates.
  bool is_ca() const;

  bool Matches(const PrivateKey& key) const { return public_key() == key.public_key(); }
  // Whether `issuer` is a CA that has this certificate's issuer name and made its signature. Ignores dates.
  bool IsSignedBy(const Certificate& issuer) const;
  bool operator==(const Certificate& other) const { return ToDer() == other.ToDer(); }

  // For crypto only: the encoded subject name, and the subject key identifier (empty if there is none).
  std::string_view subject_der() const;
  std::string_view key_identifier() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

struct Authority {
  Certificate certificate;
  PrivateKey key;
};

// A self-signed CA with a new key.
Result<Authority> MakeAuthority(std::string_view common_name, Validity validity,
                                KeyAlgorithm algorithm = KeyAlgorithm::kP256);

// A leaf certificate for `key`. It ends when the CA does, if that is sooner than `validity` says; a CA that
// has ended by `validity.not_before` is refused.
Result<Certificate> Issue(const Authority& authority, const CertificateSpec& spec, const PublicKey& key,
                          Validity validity);

}  // namespace slipway::crypto
