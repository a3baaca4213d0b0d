// The parts of the importer, in the order in which they run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "import/kubespray/mapper.h"

namespace slipway::imports::kubespray {

// The name of a control-plane host that stands in where the inventory has none. No file can give it.
inline constexpr std::string_view kMissingHost = "[]";

struct Pool {
  std::string name;
  std::vector<std::string> roles;
  Hosts hosts;

  bool Has(std::string_view role) const;
  bool is_node() const { return Has("control-plane") || Has("worker"); }
};

// Hosts with the same roles and the same settings as nodes. Those of the control plane come first.
std::vector<Pool> FormPools(const ansible::Inventory& inventory, Ledger& ledger);
// Those of the pools that have any of the roles, which are separated by spaces.
Hosts HostsWith(const std::vector<Pool>& pools, std::string_view roles);
// Lower case, with a dash for all that a DNS label may not have.
std::string AsLabel(std::string_view name);

struct Families {
  bool v4 = true, v6 = false;
};

void MapVersion(const Mapper& nodes, const ansible::Inventory& inventory);
Families MapNetwork(const Mapper& nodes);
void MapHosts(const Mapper& all, const std::vector<Pool>& pools, Families families);
void MapSsh(const Mapper& all, const ansible::Inventory& inventory);
void MapEtcd(const Mapper& members);
void MapControlPlane(const Mapper& control);
void MapApiAccess(const Mapper& control);
// What all nodes agree on goes to the cluster, and the rest to their pools.
void MapNodes(const Mapper& nodes, const std::vector<Pool>& pools);
void MapAddons(const Mapper& control);
// The groups and the hosts themselves, apart from their variables.
void ReportGroups(Conversion& conversion, const ansible::Inventory& inventory,
                  const std::vector<Pool>& pools);

// Parts of MapNodes, each with the variables that it reads.
inline constexpr std::string_view kMirrorVariables =
    "containerd_registries_mirrors containerd_registries containerd_insecure_registries";
void MapMirrors(const Mapper& nodes);
inline constexpr std::string_view kCredentialVariables = "containerd_registry_auth";
void MapCredentials(const Mapper& nodes);
inline constexpr std::string_view kProxyVariables = "http_proxy https_proxy no_proxy additional_no_proxy";
void MapProxy(const Mapper& nodes);
// All that MapNodes reads.
std::vector<std::string> NodeVariables();

// Items such as "ImageVolume=true" become members of the map at `key`.
void MapFeatureGates(const Mapper& mapper, const Variable& gates, std::string_view key,
                     const std::string& note = {});

}  // namespace slipway::imports::kubespray
