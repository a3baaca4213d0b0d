// The settings that most of the code reads. The others have headers of their own.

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
