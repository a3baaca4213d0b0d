#include "backup/inventory.h"

#include "base/text.h"
#include "clients/etcd.h"
#include "crypto/cipher.h"
#include "model/keys.h"

namespace slipway::backup {
namespace {

constexpr int kPageSize = 5000;

// A custom resource comes after its group, which has a dot.
std::string ResourceOf(std::string_view key) {
  const std::vector<std::string> parts = Split(key, '/');
  return Contains(parts[0], '.') && parts.size() > 2 ? parts[1] + "." + parts[0] : parts[0];
}

// With the providers that an adopted cluster came with. Only its own service could open what KMS has written.
std::optional<Result<std::string>> DecryptInherited(const doc::Value& providers, std::string_view stored,
                                                    std::string_view etcd_key) {
  for (const doc::Value& provider : providers.list()) {
    for (const auto& [kind, config] : provider.map()) {
      if (kind == "identity" && !stored.starts_with("k8s:enc:")) return std::string(stored);
      if (kind == "kms" && stored.starts_with("k8s:enc:kms:")) return NotFound("it is under a key of a KMS");
      for (const doc::Value& entry : config["keys"].list()) {
        const std::string start = fmt::format("k8s:enc:{}:v1:{}:", kind, entry["name"].text());
        if (!stored.starts_with(start)) continue;
        const std::string key = DecodeBase64(entry["secret"].text()).value_or("");
        const std::string_view sealed = stored.substr(start.size());
        return kind == "aescbc"   ? crypto::OpenAesCbc(key, sealed)
               : kind == "aesgcm" ? crypto::OpenAesGcm(key, sealed, etcd_key)
                                  : crypto::OpenSecretbox(key, sealed);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Result<std::string> DecryptSecret(std::string_view stored, const model::Values& values,
                                  std::string_view etcd_key) {
  for (const auto& [name, key] : values) {
    const bool is_key = name.starts_with("encryption/") && name.ends_with("key");
    if (auto opened =
            DecryptInherited(is_key ? model::InheritedProviders(key) : doc::Value(), stored, etcd_key))
      return std::move(*opened);
    const std::string start = fmt::format("k8s:enc:secretbox:v1:{}:", model::EncryptionKeyName(key));
    if (name.starts_with("encryption/") && stored.starts_with(start))
      return crypto::OpenSecretbox(DecodeBase64(key).value_or(""), stored.substr(start.size()));
  }
  return Refused("it is under none of the backup's keys");
}

Result<Inventory> TakeInventory(const ScratchEtcd& etcd, const std::string& folder,
                                const model::Values& values, const Context& context) {
  Inventory inventory;
  const auto read = [&](const doc::Value& range) { return etcd.Range(range, context); };
  const auto take = [&](const std::string& key, const std::string& /*value*/) {
    ++inventory.objects[ResourceOf(key)];
    if (ResourceOf(key) == "secrets" && inventory.decrypted.empty())
      inventory.decrypted = key.substr(key.find('/') + 1);
  };
  TRY_ASSIGN(
      inventory.revision,
      clients::ReadEtcdFolder(folder, doc::Object({{"limit", kPageSize}, {"keys_only", true}}), read, take));
  if (inventory.decrypted.empty()) return inventory;
  TRY_ASSIGN(const doc::Value found,
             etcd.Range(doc::Object({{"key", Base64(folder + "/secrets/" + inventory.decrypted)}}), context));
  const std::string stored =
      found["kvs"].list().empty() ? "" : DecodeBase64(found["kvs"].list()[0]["value"].text()).value_or("");
  auto opened = DecryptSecret(stored, values, folder + "/secrets/" + inventory.decrypted);
  if (opened.Is(ErrorKind::kNotFound)) {
    inventory.decrypted.clear();
  } else {
    TRY(std::move(opened).Within("the Secret " + Printable(inventory.decrypted)));
  }
  return inventory;
}

}  // namespace slipway::backup
