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

}  // namespace

Status Spread(const System& system, size_t width, const Context& context) {
  HostStore store(system.files);
  TRY_ASSIGN(Adopted adopted, store.LoadAdopted());
  if (!adopted.restarts_owed) return {};
  TRY_ASSIGN(const auto enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
  if (!enrolment) return {};
  TRY_ASSIGN(const model::Values values, store.Values());
  TRY_ASSIGN(const auto peers, OpenPeers(system, *enrolment, width));
  const auto refresh = [&](const Context& within) { return RefreshAll(system, *peers, *enrolment, within); };
  TRY(TakesTurns(*enrolment)
          ? InTurn(*peers, *enrolment, {"restarting for a prolonged CA", model::kApiServer}, context, refresh)
          : refresh(context));
  // The renewer may have adopted more meanwhile.
  TRY_ASSIGN(const auto guard, store.Exclusive(context));
  TRY_ASSIGN(const model::Values now, store.Values());
  TRY_ASSIGN(adopted, store.LoadAdopted());
  adopted.restarts_owed = now != values;
  return store.Save(Adopted::kFile, adopted);
}

}  // namespace slipway::node
