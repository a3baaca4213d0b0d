#include "crypto/age_key.h"

#include <openssl/evp.h>

#include "base/text.h"
#include "base/utf8.h"
#include "crypto/bech32.h"
#include "crypto/digest.h"
#include "crypto/openssl.h"

namespace slipway::crypto {
namespace {

using Key = Owned<EVP_PKEY, EVP_PKEY_free>;

constexpr size_t kKeySize = 32;
constexpr std::string_view kPublicPrefix = "age";
constexpr std::string_view kSecretPrefix = "age-secret-key-";

Key SecretKey(std::string_view bytes) {
  return Key(EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, nullptr, Bytes(bytes), bytes.size()));
}

std::string Upper(std::string text) {
  for (char& c : text) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return text;
}

std::string_view WhyNotASecretKey(std::string_view line) {
  const std::string lower = Lower(line);
  if (lower.starts_with("age-secret-key-1")) return "the key is mistyped or cut short";
  if (lower.starts_with("age1")) return "this is a public key, and it takes the secret one";
  if (lower.starts_with("age-encryption.org/") || lower.starts_with("-----begin age"))
    return "the file is itself encrypted. Open it with `age --decrypt` first";
  return "this is not a key that starts with AGE-SECRET-KEY-1";
}

}  // namespace

Result<AgeRecipient> AgeRecipient::Parse(std::string_view text) {
  text = Trim(text);
  const std::string lower = Lower(text);
  if (lower.starts_with(kSecretPrefix))
    return Refused("this is a secret key\nhint: `age-keygen -y` prints its public one");
  // Other kinds have a longer prefix, and the last '1' ends it.
  if (!lower.starts_with("age1") || lower.rfind('1') != kPublicPrefix.size())
    return Refused("this is not an X25519 key of age, as `age-keygen` makes them");
  AgeRecipient recipient;
  recipient.bytes_ = FromBech32(kPublicPrefix, text).value_or("");
  if (recipient.bytes_.size() != kKeySize) return Refused("the key is mistyped or cut short");
  TRY_ASSIGN(const AgeIdentity any, AgeIdentity::Generate());
  TRY(any.SecretWith(recipient.bytes_));
  return recipient;
}

std::string AgeRecipient::ToString() const { return ToBech32(kPublicPrefix, bytes_); }

Result<AgeIdentity> AgeIdentity::FromBytes(std::string bytes) {
  AgeIdentity identity;
  identity.bytes_ = std::move(bytes);
  const Key key = SecretKey(identity.bytes_);
  std::string& made = identity.recipient_.bytes_;
  size_t size = kKeySize;
  made.resize(size);
  if (!key || EVP_PKEY_get_raw_public_key(key.get(), WritableBytes(made), &size) != 1)
    return Refused("cannot use an X25519 key: {}", TakeLibraryError());
  return identity;
}

Result<AgeIdentity> AgeIdentity::Generate() { return FromBytes(RandomBytes(kKeySize)); }

Result<std::vector<AgeIdentity>> AgeIdentity::FromFile(std::string_view text) {
  // Windows PowerShell writes this for `age-keygen >FILE`. A key is ASCII, so the other bytes can go.
  const bool wide = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  std::string plain(wide ? text.substr(2) : WithoutByteOrderMark(text));
  if (wide) std::erase(plain, '\0');
  if (plain.find('\n') == std::string::npos) std::ranges::replace(plain, '\r', '\n');

  std::vector<AgeIdentity> identities;
  const std::vector<std::string> lines = Lines(plain);
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = Trim(lines[i]);
    if (line.empty() || line.starts_with('#')) continue;
    std::string bytes = FromBech32(kSecretPrefix, line).value_or("");
    if (bytes.size() != kKeySize) return Refused("line {}: {}", i + 1, WhyNotASecretKey(line));
    TRY_ASSIGN(AgeIdentity identity, FromBytes(std::move(bytes)));
    identities.push_back(std::move(identity));
  }
  if (identities.empty()) return Refused("it holds no key");
  return identities;
}

std::string AgeIdentity::ToFile() const {
  return fmt::format("# public key: {}\n{}\n", recipient_.ToString(), Upper(ToBech32(kSecretPrefix, bytes_)));
}

Result<std::string> AgeIdentity::SecretWith(std::string_view public_key) const {
  const Key own = SecretKey(bytes_);
  const Key other(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, nullptr, Bytes(public_key), public_key.size()));
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> exchange(own ? EVP_PKEY_CTX_new(own.get(), nullptr) : nullptr);
  std::string secret(kKeySize, '\0');
  size_t size = secret.size();
  // OpenSSL fails where the result is all zeros.
  if (!exchange || !other || EVP_PKEY_derive_init(exchange.get()) != 1 ||
      EVP_PKEY_derive_set_peer(exchange.get(), other.get()) != 1 ||
      EVP_PKEY_derive(exchange.get(), WritableBytes(secret), &size) != 1) {
    return Refused("the key would keep nothing secret: {}", TakeLibraryError());
  }
  return secret;
}

}  // namespace slipway::crypto
