// The hosts that are on their way out: those that the file no longer lists, and one that is to be rebuilt.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/desired.h"
#include "model/observed.h"

namespace slipway::plan {

struct Leaver {
  model::Host host;  // Only a name, if the provider alone knows of it.
  const model::ObservedHost* seen = nullptr;
  bool recorded = false;
  bool retired = false;
  bool answers = false;   // And is still the machine that the cluster knew.
  bool has_node = false;  // Or may have, if the API does not answer.
  bool cordoned = false;
  std::optional<model::EtcdMember> member;

  bool Is(model::Role role) const { return !retired && host.Has(role); }
  bool holds_record() const { return !retired && host.holds_record(); }
  bool Serves(std::string_view component) const { return seen->report.Healthy(component); }
  // Its place in etcd does the others no good, and keeps any learner from joining.
  bool is_dead_member() const { return member && (member->learner || !Serves(model::kEtcd)); }
  // Its address leads to a machine that is someone else's now.
  bool is_stranger() const { return !seen->unknown() && !seen->problem.empty(); }
};

// Those that do not answer come first. Each points into `observed`.
std::vector<Leaver> LeaversOf(const model::Desired& desired, const model::Observed& observed);
// The host that Observed::replaced names, as it really is.
Leaver ReplacedHost(const model::Observed& observed);

// Why the machine that gave this report is not the cluster's host of that name. Empty if it is, or is empty.
std::string WhyStranger(const model::Record& record, const std::string& name,
                        const model::HostReport& report);

}  // namespace slipway::plan
