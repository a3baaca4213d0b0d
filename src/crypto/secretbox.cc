// OpenSSL has no Salsa20.
#include <sodium/crypto_secretbox.h>

#include "crypto/cipher.h"

namespace slipway::crypto {

Result<std::string> OpenSecretbox(std::string_view key, std::string_view nonce_and_box) {
  constexpr size_t kOverhead = crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES;
  if (key.size() != crypto_secretbox_KEYBYTES) return Refused("the key is not one of 32 bytes");
  if (nonce_and_box.size() < kOverhead) return Refused("it is too short");
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
  };
  const std::string_view box = nonce_and_box.substr(crypto_secretbox_NONCEBYTES);
  std::string plain(nonce_and_box.size() - kOverhead, '\0');
  if (crypto_secretbox_open_easy(reinterpret_cast<unsigned char*>(plain.data()), bytes(box), box.size(),
                                 bytes(nonce_and_box), bytes(key)) != 0) {
    return Refused("it has been altered, or is under another key");
  }
  return plain;
}

}  // namespace slipway::crypto
