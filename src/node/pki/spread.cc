#include "node/pki/spread.h"

#include <algorithm>

#include "node/host_store.h"
#include "node/pki/peers.h"
#include "node/reconciler.h"
#include "node/turn.h"

namespace slipway::node {
namespace {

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
  const Context context = outer.Child();
  TRY_ASSIGN(const auto writer, LockCluster(peers, enrolment, "restarting for a prolonged CA", context));
  TRY(writer->TakePermit(enrolment.host, std::string(model::kApiServer), context));
  const Status refreshed = RefreshAll(system, peers, enrolment, context);
  const Status released = writer->ReleasePermit(enrolment.host, context);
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
  TRY((TakesTurns(*enrolment) ? RefreshInTurn : RefreshAll)(system, *peers, *enrolment, context));
  // The renewer may have adopted more meanwhile.
  TRY_ASSIGN(const auto guard, store.Exclusive(context));
  TRY_ASSIGN(const model::Values now, store.Values());
  TRY_ASSIGN(adopted, store.LoadAdopted());
  adopted.restarts_owed = now != values;
  return store.Save(Adopted::kFile, adopted);
}

}  // namespace slipway::node
