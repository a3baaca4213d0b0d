// The X25519 keys of age (https://c2sp.org/age), spelt as age-keygen spells them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace slipway::crypto {

// A public key: "age1…".
class AgeRecipient {
 public:
  // An error never quotes the text, which may be a secret key in the wrong place.
  static Result<AgeRecipient> Parse(std::string_view text);
  std::string ToString() const;
  const std::string& bytes() const { return bytes_; }
  bool operator==(const AgeRecipient&) const = default;

 private:
  friend class AgeIdentity;
  std::string bytes_;
};

// A secret key: "AGE-SECRET-KEY-1…".
class AgeIdentity {
 public:
  static Result<AgeIdentity> Generate();
  // Every key of a key file, which has at least one. An error names the line, and never quotes it.
  static Result<std::vector<AgeIdentity>> FromFile(std::string_view text);
  std::string ToFile() const;

  const AgeRecipient& recipient() const { return recipient_; }
  // The secret that this key shares with a public one. Refuses a key with which it would be no secret.
  Result<std::string> SecretWith(std::string_view public_key) const;

 private:
  AgeIdentity() = default;
  static Result<AgeIdentity> FromBytes(std::string bytes);
  std::string bytes_;
  AgeRecipient recipient_;
};

}  // namespace slipway::crypto
