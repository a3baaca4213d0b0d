#include "backup/inventory.h"

#include "base/text.h"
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

}  // namespace

Result<std::string> DecryptSecret(std::string_view stored, const model::Values& values) {
  for (const auto& [name, key] : values) {
    const std::string start = fmt::format("k8s:enc:secretbox:v1:{}:", model::EncryptionKeyName(key));
    if (name.starts_with("encryption/") && stored.starts_with(start))
      return crypto::OpenSecretbox(DecodeBase64(key).value_or(""), stored.substr(start.size()));
  }
  return Refused("it is under none of the backup's keys");
}

Result<Inventory> TakeInventory(const ScratchEtcd& etcd, const std::string& folder,
                                const model::Values& values, const Context& context) {
  Inventory inventory;
  std::string from = folder + "/";
  for (bool more = true; more;) {
    // '0' is the character after '/'.
    const doc::Value range = doc::Object({{"key", Base64(from)},
                                          {"range_end", Base64(folder + "0")},
                                          {"limit", kPageSize},
                                          {"keys_only", true}});
    TRY_ASSIGN(const doc::Value page, etcd.Range(range, context));
    inventory.revision = ParseInteger(page["header"]["revision"].text()).value_or(0);
    for (const doc::Value& entry : page["kvs"].list()) {
      from = DecodeBase64(entry["key"].text()).value_or("");
      const std::string key = from.substr(std::min(from.size(), folder.size() + 1));
      ++inventory.objects[ResourceOf(key)];
      if (ResourceOf(key) == "secrets" && inventory.decrypted.empty())
        inventory.decrypted = key.substr(key.find('/') + 1);
      from += '\0';
    }
    more = page["more"].flag() && !page["kvs"].list().empty();
  }
  if (inventory.decrypted.empty()) return inventory;
  TRY_ASSIGN(const doc::Value found,
             etcd.Range(doc::Object({{"key", Base64(folder + "/secrets/" + inventory.decrypted)}}), context));
  const std::string stored =
      found["kvs"].list().empty() ? "" : DecodeBase64(found["kvs"].list()[0]["value"].text()).value_or("");
  TRY(DecryptSecret(stored, values).Within("the Secret " + Printable(inventory.decrypted)));
  return inventory;
}

}  // namespace slipway::backup
