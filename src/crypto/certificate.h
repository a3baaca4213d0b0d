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
  // Whether that key made its signature, whatever the names.
  bool IsSignedWith(const PublicKey& key) const;
  // Whether both have one name and one key, so that either vouches for the same certificates.
  bool IsEditionOf(const Certificate& other) const {
    return subject_der() == other.subject_der() && public_key() == other.public_key();
  }
  bool operator==(const Certificate& other) const { return ToDer() == other.ToDer(); }

  // The encoded subject name, and the subject key identifier (empty if there is none).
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

Result<Certificate> SelfSign(std::string_view common_name, Validity validity, const PrivateKey& key);
// A self-signed CA with a new key.
Result<Authority> MakeAuthority(std::string_view common_name, Validity validity,
                                KeyAlgorithm algorithm = KeyAlgorithm::kP256);

// A leaf certificate for `key`. It ends when the CA does, if that is sooner than `validity` says; a CA that
// has ended by `validity.not_before` is refused.
Result<Certificate> Issue(const Authority& authority, const CertificateSpec& spec, const PublicKey& key,
                          Validity validity);

// Another edition of the CA `subject`. From itself, that prolongs it. From another CA, it lets those who
// trust only that one verify what `subject` signs.
Result<Certificate> Certify(const Authority& issuer, const Certificate& subject, Validity validity);

// A certificate that says only that `signer` vouches for `key`, for peers that know each other by their keys.
Result<Certificate> Endorse(const PrivateKey& signer, const PublicKey& key);

// A PKCS#10 request that names nobody and asks for nothing, so that all it can prove is possession of the
// key. The holder signs its body, and whoever has that signature can put it together.
std::string RequestBody(const PublicKey& key);
Result<std::string> RequestPem(const PublicKey& key, std::string_view signature);

// The CA in a file that may also hold its issuers, in any order.
struct Lineage {
  Certificate ca;
  std::string chain;  // What follows a leaf: the CA and its issuers, short of a root.
  std::string whole;  // The same with the root.
};
// The CA is the one that has the key or, without one, the one that has signed no other.
Result<Lineage> FindLineage(std::string_view certificates_pem, const PrivateKey* key);

// Issues a certificate for `spec`, and has OpenSSL verify it as a server's and as a client's. That finds what
// constraints, usages or weak keys anywhere in the lineage would forbid.
Status TryOut(const Lineage& lineage, const PrivateKey& key, const CertificateSpec& spec, std::int64_t now);

}  // namespace slipway::crypto
