#include "render/host_items.h"

#include "model/paths.h"
#include "render/flatcar.h"
#include "spec/catalog.h"

namespace slipway::render {
namespace {

void Gather(std::map<std::string, HostItem>& items, const std::string& key, const spec::Records& records,
            const spec::Setting<std::string>& identity) {
  for (const doc::Value& record : records) items[spec::MemberOf(record, identity)] = {key, record};
}

}  // namespace

int ModeOf(const HostItem& file) {
  // It may start with "0" or "0o".
  const std::string mode = spec::MemberOf(file.record, spec::kOsFilesMode);
  return std::stoi(mode.substr(mode.size() - 3), nullptr, 8);
}

HostItems GatherHostItems(const spec::Spec& spec, const spec::Host& listed, const model::Host& host) {
  HostItems items;
  const auto gather = [&](auto& into, const auto& for_cluster, const auto& for_pool, const auto& identity) {
    Gather(into, std::string(for_cluster.path), spec.Get(for_cluster), identity);
    Gather(into, spec::PoolKey(for_pool, host.pool), spec.Get(for_pool, host.pool), identity);
  };
  gather(items.files, spec::kOsFiles, spec::kPoolFiles, spec::kOsFilesPath);
  gather(items.units, spec::kOsUnits, spec::kPoolUnits, spec::kOsUnitsName);
  gather(items.disks, spec::kOsDisks, spec::kPoolDisks, spec::kOsDisksFolder);
  if (!host.etcd_disk.empty()) {
    Gather(items.disks, std::string(spec::kEtcdDataDisk.path),
           {doc::Object({{"device", host.etcd_disk}, {"folder", EtcdFolder(host)}})}, spec::kOsDisksFolder);
  }
  if (!host.key_disk.empty()) {
    Gather(items.disks, std::string(spec::kPkiSignerDataDisk.path),
           {doc::Object({{"device", host.key_disk}, {"folder", model::kSignerFolder}})},
           spec::kOsDisksFolder);
  }
  Gather(items.disks, spec::PoolKey(spec::kPoolHosts, host.pool), listed.disks, spec::kOsDisksFolder);
  AddFlatcarItems(spec, host, items);
  return items;
}

void GatherVolumes(const spec::Spec& spec, const model::Cloud& cloud, const model::Host& host,
                   HostItems& items) {
  const model::Server& server = cloud.servers.at(host.name);
  for (const doc::Value& record : spec.Get(spec::kPoolVolumes, host.pool)) {
    const model::Volume named{.slot = server.slot,
                              .given_name = spec::MemberOf(record, spec::kPoolVolumeName),
                              .location = server.location};
    items.disks[spec::MemberOf(record, spec::kPoolVolumeFolder)] = {
        spec::PoolKey(spec::kPoolVolumes, host.pool), record, cloud.volumes.at(named.Key()).device};
  }
}

std::string EtcdFolder(const model::Host& host) {
  return host.etcd_folder.empty() ? std::string(model::kEtcdDataFolder) : host.etcd_folder;
}

}  // namespace slipway::render
