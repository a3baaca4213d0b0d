// Emptying a node through the Eviction API, so that disruption budgets hold.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "clients/kubernetes.h"

namespace slipway::rollout {

// Asks once for each pod to go. Succeeds if none is left that is worth waiting for.
// No pod that runs is asked while `may_begin` fails.
Status EvictPods(clients::Kubernetes& api, const std::string& host, const Context& context,
                 const std::function<Status()>& may_begin = {});

// After a restart of the controller manager that led, none does until its lease has run out. Until then
// nothing would replace an evicted pod, or take it out of its Services.
class LeaderWatch {
 public:
  explicit LeaderWatch(clients::Kubernetes& api) : api_(api) {}

  // Succeeds once it has seen the lease renewed, which takes no agreement between clocks. A lease that nobody
  // uses holds it up only for twice its length.
  Status Check(const Context& context);

 private:
  clients::Kubernetes& api_;
  std::string renewed_;
  std::optional<Duration> first_look_;
  bool passed_ = false;
};

}  // namespace slipway::rollout
