// Symmetric encryption, and deriving its keys.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace slipway::crypto {

inline constexpr size_t kNonceSize = 12;
inline constexpr size_t kTagSize = 16;

// 32 bytes by HKDF with SHA-256.
Result<std::string> DeriveKey(std::string_view secret, std::string_view salt, std::string_view purpose);
// ChaCha20-Poly1305, with the tag at the end. A key must never meet the same nonce twice.
Result<std::string> Seal(std::string_view key, std::string_view nonce, std::string_view plain);
Result<std::string> Unseal(std::string_view key, std::string_view nonce, std::string_view sealed);
// NaCl's secretbox, after its nonce, which is how Kubernetes stores a Secret.
Result<std::string> OpenSecretbox(std::string_view key, std::string_view nonce_and_box);
// Kubernetes' aescbc and aesgcm, each after its IV or nonce. The latter also vouches for `associated`.
Result<std::string> OpenAesCbc(std::string_view key, std::string_view iv_and_blocks);
Result<std::string> OpenAesGcm(std::string_view key, std::string_view nonce_and_sealed,
                               std::string_view associated);
// Takes the same time wherever they differ.
bool SameSecret(std::string_view one, std::string_view other);

}  // namespace slipway::crypto
