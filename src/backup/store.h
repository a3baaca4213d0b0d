// Where backups are kept: a folder, or a prefix in a bucket. Others' files may lie beside them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "clients/s3.h"
#include "model/upkeep.h"

namespace slipway::backup {

class Store {
 public:
  virtual ~Store() = default;
  // Each of these two makes the copy appear whole or not at all.
  virtual Status Put(const std::string& name, const std::string& path, const Context& context) = 0;
  virtual Status Get(const std::string& name, const std::string& path, const Context& context) = 0;
  // Names and sizes.
  virtual Result<std::map<std::string, std::int64_t>> List(const Context& context) = 0;
  // Absent is success.
  virtual Status Remove(const std::string& name, const Context& context) = 0;
};

std::unique_ptr<Store> FolderStore(std::string folder);
Result<std::unique_ptr<Store>> BucketStore(clients::S3Options options, std::string_view prefix);
Result<std::unique_ptr<Store>> BucketStore(const model::BucketConfig& config, net::ProxySettings proxy);

}  // namespace slipway::backup
