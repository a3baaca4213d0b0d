// A member gives unused space back, under the permit.
#include "base/units.h"
#include "base/window.h"
#include "clients/etcd.h"
#include "node/host_store.h"
#include "node/pki/peers.h"
#include "node/turn.h"
#include "node/upkeep/upkeep.h"

namespace slipway::node {

Status DefragmentIfWorthwhile(const System& system, size_t width, const Context& context) {
  TRY_ASSIGN(const model::UpkeepConfig config, LoadUpkeep(system.files));
  if (!config.defrag || !IsInWindow(config.defrag->window, context.clock().UnixSeconds())) return {};
  TRY_ASSIGN(const auto enrolment, HostStore(system.files).Load<model::Enrolment>(HostStore::kEnrolment));
  if (!enrolment) return {};
  TRY_ASSIGN(const auto peers, OpenPeers(system, *enrolment, width));
  clients::Etcd etcd(*peers, enrolment->host);
  // One that is down is for others to report.
  const model::EtcdStatus before = etcd.OwnStatus(context).ValueOr({});
  const std::int64_t gain = before.size - before.size_in_use;
  if (before.leader_id.empty() || gain < config.defrag->least_gain || 3 * gain < before.size) return {};

  Turn turn{"defragmenting etcd", model::kEtcd};
  if (before.full()) turn.vital = {std::string(model::kEtcd)};
  return InTurn(*peers, *enrolment, std::move(turn), context, [&](const Context& locked) -> Status {
    TRY(CheckOthersServe(*peers, *enrolment, model::kEtcd, locked));
    TRY(etcd.Defragment(locked));
    system.machine.Log(model::kRenewer,
                       fmt::format("defragmented etcd from {} to {}", DescribeBytes(before.size),
                                   DescribeBytes(etcd.OwnStatus(locked).ValueOr({}).size)));
    return {};
  });
}

}  // namespace slipway::node
