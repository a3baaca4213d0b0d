#include "crypto/library.h"

#include <openssl/crypto.h>

namespace slipway::crypto {

void Initialize() {
  // Without the exit handler, a thread that is still at work when main returns finds OpenSSL intact.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr);
}

std::string LibraryVersion() { return OpenSSL_version(OPENSSL_VERSION); }

}  // namespace slipway::crypto
