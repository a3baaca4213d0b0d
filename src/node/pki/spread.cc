#include "node/pki/spread.h"

#include "base/text.h"
#include "node/host_store.h"
#include "node/pki/peers.h"
#include "node/reconciler.h"
#include "rollout/writer.h"

namespace slipway::node {
namespace {

using model::Role;

std::vector<std::string> PeersWith(const model::Enrolment& enrolment, std::initializer_list<Role> roles) {
  std::vector<std::string> names;
  for (const model::Peer& peer : enrolment.peers) {
    if (std::ranges::find_first_of(peer.roles, roles) != peer.roles.end()) names.push_back(peer.name);
  }
  return names;
}

// The only etcd member or API server must restart all the same, or it would stop for good when the CA ends.
Status CheckOthersServe(clients::Fleet& peers, const model::Enrolment& enrolment,
                        const std::string& component, const Context& context) {
  const bool etcd = component == model::kEtcd;
  if (!etcd && component != model::kApiServer) return {};
  const std::vector<std::string> all = PeersWith(enrolment, {etcd ? Role::kEtcd : Role::kControlPlane});
  const size_t needed = std::min(etcd ? model::MajorityOf(all.size()) : 1, all.size() - 1);
  const auto healthy = static_cast<size_t>(std::ranges::count_if(all, [&](const std::string& name) {
    return name != enrolment.host && peers.Call(name, model::CheckHealth{{component}}, context).ok();
  }));
  if (healthy >= needed) return {};
  return Unavailable("{} cannot restart while only {} of the others are healthy", component, healthy);
}

// Each comes after those that it needs in order to become healthy.
Status RefreshAll(const System& system, clients::Fleet& peers, const model::Enrolment& enrolment,
                  const Context& context) {
  TRY_ASSIGN(std::vector<std::string> names, HostStore(system.files).ComponentNames());
  const std::array first{model::kApiProxy, model::kEtcd, model::kApiServer};
  std::ranges::stable_sort(names, {},
                           [&](const std::string& name) { return std::ranges::find(first, name); });
  for (const std::string& name : names) {
    const auto check = [&] {
      Status safe = CheckOthersServe(peers, enrolment, name, context);
      if (safe.ok())
        system.machine.Log(model::kRenewer, "giving " + name + " the CAs that are new to this host");
      return safe;
    };
    TRY(Refresh(system, name, check, context));
  }
  return {};
}

Status RefreshInTurn(const System& system, clients::Fleet& peers, const model::Enrolment& enrolment,
                     const Context& outer) {
  const std::vector<std::string> holders = PeersWith(enrolment, {Role::kControlPlane, Role::kCa});
  const Context context = outer.Child();
  rollout::Writer writer(peers,
                         {holders, holders, model::MajorityOf(holders.size()),
                          PeersWith(enrolment, {Role::kControlPlane, Role::kEtcd})},
                         enrolment.host + ", which is restarting for a prolonged CA", context);
  TRY(writer.AcquireAsHost(enrolment.stamp, context));
  TRY(writer.TakePermit(enrolment.host, std::string(model::kApiServer), context));
  const Status refreshed = RefreshAll(system, peers, enrolment, context);
  const Status released = writer.ReleasePermit(enrolment.host, context);
  return refreshed.ok() ? released : refreshed;
}

}  // namespace

Status Spread(const System& system, size_t width, const Context& context) {
  HostStore store(system.files);
  TRY_ASSIGN(Adopted adopted, store.LoadAdopted());
  if (!adopted.restarts_owed) return {};
  TRY_ASSIGN(const auto enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
  if (!enrolment) return {};
  TRY_ASSIGN(const model::Values values, store.Values());
  TRY_ASSIGN(const auto peers, OpenPeers(system, *enrolment, width));
  const bool takes_turns =
      Contains(PeersWith(*enrolment, {Role::kControlPlane, Role::kEtcd}), enrolment->host);
  TRY((takes_turns ? RefreshInTurn : RefreshAll)(system, *peers, *enrolment, context));
  // The renewer may have adopted more meanwhile.
  TRY_ASSIGN(const auto guard, store.Exclusive(context));
  TRY_ASSIGN(const model::Values now, store.Values());
  TRY_ASSIGN(adopted, store.LoadAdopted());
  adopted.restarts_owed = now != values;
  return store.Save(Adopted::kFile, adopted);
}

}  // namespace slipway::node
