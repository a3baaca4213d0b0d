// Every setting of the cluster file, each declared once:
//
//   SLIPWAY_SETTING(C++ type, constant, members of spec::Declaration in their order)
//   SLIPWAY_SECTION(members of spec::Section)
//
// That one declaration makes the typed key, the parser's entry, the JSON Schema, `explain` and the reference
// page. After a change, run the tests with SLIPWAY_UPDATE_GOLDEN=1 to rewrite docs/settings.md.

// clang-format off
#include "spec/settings/host_lists.inc"
#include "spec/settings/cluster.inc"
#include "spec/settings/machines.inc"
#include "spec/settings/hetzner.inc"
#include "spec/settings/boot.inc"
#include "spec/settings/pools.inc"
#include "spec/settings/network.inc"
#include "spec/settings/api_server.inc"
#include "spec/settings/controllers.inc"
#include "spec/settings/etcd.inc"
#include "spec/settings/node.inc"
#include "spec/settings/os.inc"
#include "spec/settings/pki.inc"
#include "spec/settings/upkeep.inc"
// clang-format on
