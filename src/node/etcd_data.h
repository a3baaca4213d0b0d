// etcd's data folder, looked at without etcd.
#pragma once

#include <optional>
#include <string>

#include "model/report.h"
#include "node/system.h"

namespace slipway::node {

std::string EtcdFolderOf(const std::optional<model::Enrolment>& enrolment);

// The member and cluster named at the start of a write-ahead log file.
std::optional<model::EtcdData> ParseWalHeader(std::string_view bytes);

// nullopt if there is no log, which is how etcd itself tells that it is new. A log that cannot be read
// gives empty IDs: data, but nobody's that we know.
Result<std::optional<model::EtcdData>> ReadEtcdData(Files& files, const std::string& folder);

// Refuses if `first_start` would found a cluster in a folder that holds a member's data, whole or not.
Status CheckFounding(Files& files, const std::string& folder, std::string_view first_start);

// Stops etcd and renames its data within the data folder, which may be a mount. Empty if there was none.
Result<std::string> SetEtcdDataAside(const System& system, const std::string& folder, const Context& context);

// Removes the member's data and all that was set aside, and nothing else in the folder.
Status RemoveEtcdData(Files& files, const std::string& folder);

}  // namespace slipway::node
