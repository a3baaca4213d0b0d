#include "crypto/cipher.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>

#include "crypto/openssl.h"

namespace slipway::crypto {
namespace {

constexpr size_t kKeySize = 32;
constexpr int kTag = static_cast<int>(kTagSize);

int SizeOf(std::string_view bytes) { return static_cast<int>(bytes.size()); }

// Writes the tag when it encrypts, and checks it when it decrypts.
bool Transform(bool encrypt, std::string_view key, std::string_view nonce, std::string_view input,
               std::string& output, std::string& tag) {
  static const EVP_CIPHER* const cipher = EVP_CIPHER_fetch(nullptr, "ChaCha20-Poly1305", nullptr);
  const Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> owner(EVP_CIPHER_CTX_new());
  EVP_CIPHER_CTX* const state = owner.get();
  output.resize(input.size());
  int size = 0;
  return state != nullptr && key.size() == kKeySize && nonce.size() == kNonceSize &&
         EVP_CipherInit_ex2(state, cipher, Bytes(key), Bytes(nonce), encrypt ? 1 : 0, nullptr) == 1 &&
         (encrypt || EVP_CIPHER_CTX_ctrl(state, EVP_CTRL_AEAD_SET_TAG, kTag, tag.data()) == 1) &&
         (input.empty() ||
          EVP_CipherUpdate(state, WritableBytes(output), &size, Bytes(input), SizeOf(input)) == 1) &&
         EVP_CipherFinal_ex(state, WritableBytes(output) + size, &size) == 1 &&
         (!encrypt || EVP_CIPHER_CTX_ctrl(state, EVP_CTRL_AEAD_GET_TAG, kTag, tag.data()) == 1);
}

// `sealed` is the IV, the blocks and then any tag.
Result<std::string> OpenAes(std::string_view mode, std::string_view key, std::string_view sealed,
                            size_t iv_size, size_t tag_size, std::string_view associated = {}) {
  if (sealed.size() < iv_size + tag_size) return Refused("it is cut short");
  const std::string_view input = sealed.substr(iv_size, sealed.size() - iv_size - tag_size);
  std::string tag(sealed.substr(sealed.size() - tag_size));
  const Owned<EVP_CIPHER, EVP_CIPHER_free> cipher(
      EVP_CIPHER_fetch(nullptr, fmt::format("AES-{}-{}", 8 * key.size(), mode).c_str(), nullptr));
  const Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> owner(EVP_CIPHER_CTX_new());
  EVP_CIPHER_CTX* const state = owner.get();
  std::string plain(input.size() + EVP_MAX_BLOCK_LENGTH, '\0');
  int size = 0;
  int rest = 0;
  if (cipher == nullptr || state == nullptr ||
      EVP_DecryptInit_ex2(state, cipher.get(), Bytes(key), Bytes(sealed), nullptr) != 1 ||
      (!tag.empty() && EVP_CIPHER_CTX_ctrl(state, EVP_CTRL_AEAD_SET_TAG, SizeOf(tag), tag.data()) != 1) ||
      (!associated.empty() &&
       EVP_DecryptUpdate(state, nullptr, &size, Bytes(associated), SizeOf(associated)) != 1) ||
      EVP_DecryptUpdate(state, WritableBytes(plain), &size, Bytes(input), SizeOf(input)) != 1 ||
      EVP_DecryptFinal_ex(state, WritableBytes(plain) + size, &rest) != 1) {
    ERR_clear_error();
    return Refused("it has been altered, or is under another key");
  }
  plain.resize(size + rest);
  return plain;
}

}  // namespace

Result<std::string> OpenAesCbc(std::string_view key, std::string_view iv_and_blocks) {
  constexpr size_t kBlockSize = 16;
  return OpenAes("CBC", key, iv_and_blocks, kBlockSize, 0);
}

Result<std::string> OpenAesGcm(std::string_view key, std::string_view nonce_and_sealed,
                               std::string_view associated) {
  return OpenAes("GCM", key, nonce_and_sealed, kNonceSize, kTagSize, associated);
}

Result<std::string> DeriveKey(std::string_view secret, std::string_view salt, std::string_view purpose) {
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> owner(EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, nullptr));
  EVP_PKEY_CTX* const state = owner.get();
  std::string key(kKeySize, '\0');
  size_t size = key.size();
  if (state == nullptr || EVP_PKEY_derive_init(state) != 1 ||
      EVP_PKEY_CTX_set_hkdf_md(state, EVP_sha256()) != 1 ||
      EVP_PKEY_CTX_set1_hkdf_key(state, Bytes(secret), SizeOf(secret)) != 1 ||
      (!salt.empty() && EVP_PKEY_CTX_set1_hkdf_salt(state, Bytes(salt), SizeOf(salt)) != 1) ||
      EVP_PKEY_CTX_add1_hkdf_info(state, Bytes(purpose), SizeOf(purpose)) != 1 ||
      EVP_PKEY_derive(state, WritableBytes(key), &size) != 1) {
    return Refused("cannot derive a key: {}", TakeLibraryError());
  }
  return key;
}

Result<std::string> Seal(std::string_view key, std::string_view nonce, std::string_view plain) {
  std::string sealed;
  std::string tag(kTagSize, '\0');
  if (!Transform(true, key, nonce, plain, sealed, tag))
    return Refused("cannot encrypt: {}", TakeLibraryError());
  return std::move(sealed) + tag;
}

Result<std::string> Unseal(std::string_view key, std::string_view nonce, std::string_view sealed) {
  if (sealed.size() < kTagSize) return Refused("it is cut short");
  std::string plain;
  std::string tag(sealed.substr(sealed.size() - kTagSize));
  sealed.remove_suffix(kTagSize);
  if (Transform(false, key, nonce, sealed, plain, tag)) return plain;
  ERR_clear_error();
  return Refused("it has been altered, or is for another key");
}

bool SameSecret(std::string_view one, std::string_view other) {
  return one.size() == other.size() && CRYPTO_memcmp(one.data(), other.data(), one.size()) == 0;
}

}  // namespace slipway::crypto
