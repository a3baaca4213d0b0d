// What must hold before a host is taken out of the cluster.
#include "base/text.h"
#include "plan/departures.h"
#include "plan/dependents.h"
#include "plan/refusals.h"

namespace slipway::plan {
namespace {

using model::Role;
using model::Step;

// The host whose silence keeps the permit from being taken, as the end of a sentence, or nothing.
std::string WhyNoPermit(const model::Desired& desired, const model::Observed& observed) {
  const std::optional<model::Permit> permit = observed.LeftPermit();
  if (!permit || !desired.hosts.contains(permit->host) || !observed.hosts.at(permit->host).unknown())
    return "";
  return fmt::format("{} is back: that host went silent while its {} was being restarted", permit->host,
                     permit->component);
}

std::string WhyTooFewStay(const model::Desired& desired, const model::Observed& observed, Role role) {
  const std::vector<std::string> staying = desired.HostsWith(role);
  std::vector<std::string> silent = staying;
  std::erase_if(silent, [&](const std::string& name) { return !observed.hosts.at(name).unknown(); });
  if (staying.size() - silent.size() >= model::MajorityOf(staying.size())) return "";
  return fmt::format(
      "a majority of the {} hosts that stay must answer, and {} does not. Bring that back first",
      role == Role::kEtcd ? "etcd" : "control-plane", Join(silent, " and "));
}

std::string WhoHasItsAddress(const model::Desired& desired, const model::Host& leaver) {
  for (const auto& [name, wanted] : desired.hosts) {
    if (std::ranges::find_first_of(wanted.host.addresses, leaver.addresses) != wanted.host.addresses.end())
      return name;
  }
  return "";
}

std::string WhyItStays(const model::Desired& desired, const model::Observed& observed, const Leaver& leaver) {
  if (const std::string heir = WhoHasItsAddress(desired, leaver.host); !heir.empty()) {
    return fmt::format(
        "{} has its address, and a host cannot be renamed. Keep the name, or remove the host "
        "in one apply and add the new one in the next",
        heir);
  }
  if (!leaver.Is(Role::kEtcd) && !leaver.Is(Role::kControlPlane)) return "";
  if (PhaseOf(observed) == model::Phase::kFounding &&
      Contains(observed.record->etcd_founders, leaver.host.name)) {
    return "it is one of etcd's first members, and the cluster is not founded yet. Put it back and apply, or "
           "start again with `slipway destroy`";
  }
  if (leaver.Is(Role::kEtcd) && !observed.etcd)
    return "etcd has no quorum, and its members change only with one. Put it back and apply, to mend etcd "
           "first";
  for (const Role role : {Role::kControlPlane, Role::kEtcd}) {
    if (!leaver.Is(role)) continue;
    if (std::string why = WhyTooFewStay(desired, observed, role); !why.empty()) return why;
  }
  const std::string permit = WhyNoPermit(desired, observed);
  return permit.empty() || !leaver.answers ? "" : "it must wait until " + permit;
}

std::string WhyHolderIsNeeded(const model::Desired& desired, const model::Observed& observed,
                              const Leaver& leaver) {
  const std::vector<std::string> holders = observed.record->Holders();
  if (leaver.Is(Role::kControlPlane) && desired.HostsWith(Role::kControlPlane).size() == 1) {
    return "it is the only control-plane host, and so the only one with the cluster's keys and an API "
           "server. "
           "Add two more first, or add another in its place and then remove this one";
  }
  const auto others = static_cast<size_t>(std::ranges::count_if(
      holders, [&](const std::string& name) { return observed.hosts.at(name).report.record.has_value(); }));
  if (others < model::MajorityOf(holders.size())) {
    return fmt::format(
        "a change takes {} of the {} hosts that hold the record, and only {} would. "
        "Bring back the others, or add one, first",
        model::MajorityOf(holders.size()), holders.size(), others);
  }
  if (observed.HostsWithHealthy(model::kApiServer).empty())
    return "no other API server is ready. Mend one with `slipway apply` first";
  return "";
}

// etcd takes no new member while any voter is missing, so a mere quorum of the others is not enough.
std::string WhyMemberIsNeeded(const model::Desired& desired, const model::Observed& observed) {
  if (!observed.etcd) return "etcd has no quorum. Bring back its other members first";
  size_t voters = 0;
  for (const std::string& name : desired.HostsWith(Role::kEtcd)) {
    const model::EtcdMember* member = observed.etcd->MemberAt(desired.hosts.at(name).host);
    if (member == nullptr) continue;
    if (member->learner || !observed.hosts.at(name).report.Healthy(model::kEtcd)) {
      return fmt::format(
          "etcd needs all its other members for a quorum and to take this one back, and the one "
          "on {} is not seen to vote. Mend that with `slipway apply`, or remove it, first",
          name);
    }
    ++voters;
  }
  return voters > 0 ? ""
                    : "it is etcd's only member, and so has the only copy of the data. Add two more first";
}

std::string WhyNotRebuilt(const model::Desired& desired, const model::Observed& observed) {
  const Leaver host = ReplacedHost(observed);
  if (!host.recorded || host.retired) return "it is not in the cluster. `slipway apply` adds it";
  if (PhaseOf(observed) == model::Phase::kFounding)
    return "the cluster is not founded yet. Finish that with `slipway apply`";
  if (std::string why = WhyStranger(*observed.record, host.host.name, host.seen->report); !why.empty())
    return why;
  if (host.seen->unknown() && !observed.machines) {
    return fmt::format(
        "it does not answer ({}), and this provider makes no machines. Install a new system at "
        "its address and apply, or put a host of another name in its place in the file",
        host.seen->problem);
  }
  for (const auto& entry : observed.hosts) {
    const bool recorded =
        observed.record->hosts.contains(entry.first) && !observed.record->hosts.at(entry.first).retired;
    if (recorded != desired.hosts.contains(entry.first))
      return fmt::format("the file also {} {}. Apply that first", recorded ? "removes" : "adds", entry.first);
  }
  std::string why = host.holds_record() ? WhyHolderIsNeeded(desired, observed, host) : "";
  if (why.empty() && host.Is(Role::kEtcd)) why = WhyMemberIsNeeded(desired, observed);
  if (!why.empty()) return why;
  if (!observed.kubernetes) return "the API does not answer. Mend it with `slipway apply` first";
  if (!host.Is(Role::kControlPlane) && !host.Is(Role::kEtcd)) return "";
  why = WhyOthersDependOn(host.host, desired, observed);
  if (!why.empty()) return why;
  why = WhyNoPermit(desired, observed);
  return why.empty() ? "" : "it must wait until " + why;
}

}  // namespace

std::vector<Step> CheckDepartures(const model::Desired& desired, const model::Observed& observed) {
  std::vector<Step> refusals;
  for (const Leaver& leaver : LeaversOf(desired, observed)) {
    const std::string why = WhyItStays(desired, observed, leaver);
    if (why.empty()) continue;
    refusals.push_back(
        Refusal(leaver.host.name, "it cannot be removed: " + why, {"pools." + leaver.host.pool}));
  }
  return refusals;
}

std::vector<Step> CheckReplacement(const model::Desired& desired, const model::Observed& observed) {
  const std::string why = WhyNotRebuilt(desired, observed);
  if (why.empty()) return {};
  return {Refusal(observed.replaced->name, "it cannot be replaced: " + why)};
}

}  // namespace slipway::plan
