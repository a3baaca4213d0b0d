// Key pairs. Keys are immutable, cheap to copy and safe to share between threads.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

struct evp_pkey_st;

namespace slipway::crypto {

enum class KeyAlgorithm { kP256, kP384, kRsa2048, kRsa4096 };
constexpr std::array<std::string_view, 4> EnumNames(KeyAlgorithm /*tag*/) {
  return {"p256", "p384", "rsa2048", "rsa4096"};
}

class PublicKey {
 public:
  // Holds no key: it verifies nothing, and its PEM is empty.
  PublicKey() = default;
  // The first "PUBLIC KEY" block.
  static Result<PublicKey> FromPem(std::string_view pem);
  // A SubjectPublicKeyInfo.
  static Result<PublicKey> FromDer(std::string_view der);

  std::string ToPem() const;
  const std::string& ToDer() const;
  // nullopt for a key that Generate could not have made.
  std::optional<KeyAlgorithm> algorithm() const;
  // Whether PrivateKey::Sign made `signature` for `message`.
  bool Verify(std::string_view message, std::string_view signature) const;
  bool operator==(const PublicKey& other) const { return ToDer() == other.ToDer(); }

  // For crypto and net only. Lives as long as this key; nullptr if there is none.
  evp_pkey_st* native() const;

 private:
  friend class PrivateKey;
  struct State;
  std::shared_ptr<const State> state_;
};

class PrivateKey {
 public:
  // Holds no key, until one is assigned.
  PrivateKey() = default;
  static Result<PrivateKey> Generate(KeyAlgorithm algorithm = KeyAlgorithm::kP256);
  // The first private key, as PKCS#1, SEC1 or PKCS#8. EC or RSA. Never prompts: a key under a passphrase is
  // refused, with advice.
  static Result<PrivateKey> FromPem(std::string_view pem);

  // PKCS#8, not encrypted.
  std::string ToPem() const;
  const PublicKey& public_key() const { return public_key_; }
  // ECDSA or RSA PKCS#1 v1.5 over SHA-256, as raw bytes: what `openssl dgst -sha256 -sign` gives.
  Result<std::string> Sign(std::string_view message) const;

  // For crypto and net only. Lives as long as this key; nullptr if there is none.
  evp_pkey_st* native() const { return key_.get(); }

 private:
  static Result<PrivateKey> Adopt(std::shared_ptr<evp_pkey_st> key);
  std::shared_ptr<evp_pkey_st> key_;
  PublicKey public_key_;
};

}  // namespace slipway::crypto
