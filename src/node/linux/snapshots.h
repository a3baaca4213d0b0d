// Snapshots of etcd on a real host. The caller holds the lock "scratch".
#pragma once

#include "backup/etcd_tools.h"
#include "backup/job.h"

namespace slipway::node {

backup::JobResult RunBackupOnHost(const std::string& root, const backup::Job& job,
                                  const std::vector<HostPort>& members, const Context& context);
Status SalvageOnHost(const std::string& root, const std::string& member_folder, const std::string& path,
                     const Context& context);

}  // namespace slipway::node
