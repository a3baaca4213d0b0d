// What a snapshot holds, as a scratch etcd shows it.
#pragma once

#include "backup/etcd_tools.h"
#include "model/values.h"

namespace slipway::backup {

struct Inventory {
  std::int64_t revision = 0;
  std::map<std::string, std::int64_t> objects;  // By resource.
  std::string decrypted;                        // "NAMESPACE/NAME" of a Secret, or empty if there is none.
};

// `folder` is where the API servers keep their keys. Fails if a Secret is there and none of `values` opens
// it.
Result<Inventory> TakeInventory(const ScratchEtcd& etcd, const std::string& folder,
                                const model::Values& values, const Context& context);

// What the API server had encrypted, under that key of etcd. kNotFound if that takes a KMS.
Result<std::string> DecryptSecret(std::string_view stored, const model::Values& values,
                                  std::string_view etcd_key = {});

}  // namespace slipway::backup
