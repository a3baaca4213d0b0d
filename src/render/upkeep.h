// What the renewer is told about backups, defragmenting and reboots, and what the operator needs of the same.
#pragma once

#include "render/builder.h"

namespace slipway::render {

void AddUpkeep(Builder& builder);

// Where backups are kept. Each is empty if the file has none.
std::string BackupFolder(spec::Reader& reader);
// With its keys, which must be here.
Result<std::optional<model::BucketConfig>> BackupBucket(const spec::Spec& spec);

std::int64_t EtcdQuota(const spec::Spec& spec);

}  // namespace slipway::render
