// The user's files, units and disks for one host, gathered from the levels at which the file can give them.
#pragma once

#include <map>
#include <set>
#include <string>

#include "spec/spec.h"

namespace slipway::render {

struct HostItem {
  std::string key;  // Of the list that it is in.
  doc::Value record;
};

// By path, by name and by folder. Their members are read with the settings under `os`.
struct HostItems {
  std::map<std::string, HostItem> files;
  std::map<std::string, HostItem> units;
  std::map<std::string, HostItem> disks;  // With etcd's.
  std::set<std::string> taken_files;      // By a component other than `base`.
};

HostItems GatherHostItems(const spec::Spec& spec, const spec::Host& listed, const model::Host& host);

std::string EtcdFolder(const model::Host& host);

}  // namespace slipway::render
