#include "crypto/digest.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <cstdio>
#include <cstdlib>

#include "base/files.h"
#include "base/text.h"
#include "crypto/openssl.h"

namespace slipway::crypto {
namespace {

constexpr size_t kSha256Size = 32;

// A wrong digest or a guessable secret would be worse than stopping.
void Require(bool succeeded, const char* what) {
  if (succeeded) return;
  std::fprintf(stderr, "fatal: cannot %s: %s\n", what, TakeLibraryError().c_str());
  std::abort();
}

// Fetched once: looking it up costs more than hashing a small file.
const EVP_MD* Algorithm() {
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  return algorithm;
}

}  // namespace

Hasher::Hasher() : state_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  Require(state_ && EVP_DigestInit_ex(state_.get(), Algorithm(), nullptr) == 1, "hash");
}

void Hasher::Add(std::string_view data) {
  Require(EVP_DigestUpdate(state_.get(), data.data(), data.size()) == 1, "hash");
}

std::string Hasher::Finish() {
  std::string digest(kSha256Size, '\0');
  Require(EVP_DigestFinal_ex(state_.get(), WritableBytes(digest), nullptr) == 1 &&
              EVP_DigestInit_ex(state_.get(), Algorithm(), nullptr) == 1,
          "hash");
  return Hex(digest);
}

std::string Sha256(std::string_view data) {
  Hasher hasher;
  hasher.Add(data);
  return hasher.Finish();
}

Result<std::string> Sha256OfFile(const std::string& path) {
  Hasher hasher;
  TRY(ReadInPieces(path, [&hasher](std::string_view piece) -> Status {
    hasher.Add(piece);
    return {};
  }));
  return hasher.Finish();
}

bool IsSha256(std::string_view text) {
  return text.size() == 2 * kSha256Size &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string HmacSha256(std::string_view key, std::string_view message) {
  std::string code(EVP_MAX_MD_SIZE, '\0');
  size_t size = 0;
  EVP_Q_mac(nullptr, "HMAC", nullptr, "SHA256", nullptr, key.data(), key.size(), Bytes(message),
            message.size(), WritableBytes(code), code.size(), &size);
  code.resize(size);
  return code;
}

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  Require(RAND_priv_bytes_ex(nullptr, WritableBytes(bytes), count, 0) == 1, "get random bytes");
  return bytes;
}

}  // namespace slipway::crypto
