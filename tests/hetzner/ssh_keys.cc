// SSH keys.
#include <openssl/evp.h>

#include <array>

#include "base/text.h"
#include "hetzner/rules.h"

namespace slipway::fake::cloud {
namespace {

// MD5, in pairs of hex digits with colons between them.
std::string FingerprintOf(const std::string& public_key) {
  const std::vector<std::string> words = Words(public_key);
  const auto bytes = words.size() >= 2 ? DecodeBase64(words[1]) : std::nullopt;
  if (!bytes || bytes->empty() || !public_key.starts_with(words[0]))
    throw Invalid("public_key", "not an SSH public key");
  std::array<unsigned char, 16> digest{};
  EVP_Digest(bytes->data(), bytes->size(), digest.data(), nullptr, EVP_md5(), nullptr);
  std::string fingerprint;
  for (const unsigned char byte : digest) fingerprint += fmt::format(":{:02x}", byte);
  return fingerprint.substr(1);
}

Value Create(Project& project, const Value& body) {
  auto key = project.Draft<SshKey>(body);
  key.public_key = body["public_key"].text();
  key.fingerprint = FingerprintOf(key.public_key);
  for (const auto& [id, other] : project.ssh_keys) {
    if (other.fingerprint == key.fingerprint) throw NotUnique("public_key");
  }
  return Object({{"ssh_key", View(project, project.ssh_keys.Add(key))}});
}

Reply Remove(Project& project, Id id) {
  project.ssh_keys.erase(id);
  return {204};
}

}  // namespace

Kind SshKeyKind() {
  Kind kind = KindOf(&Project::ssh_keys);
  kind.unique_names = true;
  kind.create = Create;
  kind.remove = Remove;
  return kind;
}

}  // namespace slipway::fake::cloud
