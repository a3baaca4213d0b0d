// Where a trial takes place: a cluster, or the room for one, among things that are other people's.
#pragma once

#include <memory>

#include "campaign/wish.h"
#include "sim/cloud.h"

namespace slipway::campaign {

inline constexpr const char* kLedger = "/api/v1/namespaces/default/secrets/ledger";

struct Site {
  // Throws if what is to be there cannot be made.
  Site(Wish first, bool founded);

  // Puts the users' own files on every host, and their objects in Kubernetes once that serves.
  void MoveIn();
  // The hosts that the file gives by address and the world lacks.
  void ProvideHosts(const Wish& wanted);
  // Where no provider lists the machines, a file must name a host that has the record.
  bool LeadsToCluster(const Wish& wanted) const;
  // On any host, or on one that that file lists.
  bool HasRecord(const Wish* listing = nullptr) const;

  Wish wish;
  sim::World world;
  sim::World neighbours;  // Another cluster of the same name, in the same project if there is one.
  std::unique_ptr<sim::Cloud> cloud;
  bool has_data = false;
};

// Each of these is made once. A trial runs in a process of its own, and so has copies.
std::vector<std::unique_ptr<Site>> MakeSites();

}  // namespace slipway::campaign
