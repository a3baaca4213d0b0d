#include "node/turn.h"

#include "base/text.h"

namespace slipway::node {

using model::Role;

std::vector<std::string> PeersWith(const model::Enrolment& enrolment, std::initializer_list<Role> roles) {
  std::vector<std::string> names;
  for (const model::Peer& peer : enrolment.peers) {
    if (std::ranges::find_first_of(peer.roles, roles) != peer.roles.end()) names.push_back(peer.name);
  }
  return names;
}

bool TakesTurns(const model::Enrolment& enrolment) {
  return Contains(PeersWith(enrolment, {Role::kControlPlane, Role::kEtcd}), enrolment.host);
}

Status CheckOthersServe(clients::Fleet& peers, const model::Enrolment& enrolment, std::string_view component,
                        const Context& context) {
  const bool etcd = component == model::kEtcd;
  const std::vector<std::string> all = PeersWith(enrolment, {etcd ? Role::kEtcd : Role::kControlPlane});
  if ((!etcd && component != model::kApiServer) || !Contains(all, enrolment.host)) return {};
  const size_t needed = std::min(etcd ? model::MajorityOf(all.size()) : 1, all.size() - 1);
  const auto healthy = static_cast<size_t>(std::ranges::count_if(all, [&](const std::string& name) {
    return name != enrolment.host &&
           peers.Call(name, model::CheckHealth{{std::string(component)}}, context).ok();
  }));
  if (healthy >= needed) return {};
  return Unavailable("{} cannot restart while only {} of the others are healthy", component, healthy);
}

Result<std::unique_ptr<rollout::Writer>> LockCluster(clients::Fleet& peers, const model::Enrolment& enrolment,
                                                     std::string_view doing, const Context& context,
                                                     std::vector<std::string> vital) {
  const std::vector<std::string> holders = PeersWith(enrolment, {Role::kControlPlane, Role::kCa});
  rollout::Quorum quorum{holders, holders, model::MajorityOf(holders.size()),
                         PeersWith(enrolment, {Role::kControlPlane, Role::kEtcd}), std::move(vital)};
  auto writer = std::make_unique<rollout::Writer>(
      peers, std::move(quorum), fmt::format("{}, which is {}", enrolment.host, doing), context);
  TRY(writer->AcquireAsHost(enrolment.stamp, context));
  return writer;
}

Status InTurn(clients::Fleet& peers, const model::Enrolment& enrolment, Turn turn, const Context& context,
              const std::function<Status(const Context&)>& work) {
  const Context locked = context.Child();
  TRY_ASSIGN(const auto writer, LockCluster(peers, enrolment, turn.doing, locked, std::move(turn.vital)));
  TRY(writer->TakePermit(enrolment.host, std::string(turn.component), locked));
  const Status worked = work(locked);
  const Status released = writer->ReleasePermit(enrolment.host, locked);
  return worked.ok() ? released : worked;
}

}  // namespace slipway::node
