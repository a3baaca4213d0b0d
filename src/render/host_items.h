// The user's files, units and disks for one host, gathered from the levels at which the file can give them.
#pragma once

#include <map>
#include <set>
#include <string>

#include "model/cloud.h"
#include "spec/spec.h"

namespace slipway::render {

struct HostItem {
  std::string key;  // Of the list that it is in.
  doc::Value record;
  std::string device;  // Of a volume, which the file does not name.

  bool operator==(const HostItem&) const = default;
};

// By path, by name and by folder. Their members are read with the settings under `os`.
struct HostItems {
  std::map<std::string, HostItem> files;
  std::map<std::string, HostItem> units;
  std::map<std::string, HostItem> disks;  // With etcd's.
  std::set<std::string> taken_files;      // By a component other than `base`.

  bool operator==(const HostItems&) const = default;
};

int ModeOf(const HostItem& file);

HostItems GatherHostItems(const spec::Spec& spec, const spec::Host& listed, const model::Host& host);
// Adds the host's volumes to its disks.
void GatherVolumes(const spec::Spec& spec, const model::Cloud& cloud, const model::Host& host,
                   HostItems& items);

std::string EtcdFolder(const model::Host& host);

}  // namespace slipway::render
