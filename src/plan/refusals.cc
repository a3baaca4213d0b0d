#include "plan/refusals.h"

#include "base/text.h"
#include "doc/codec.h"
#include "plan/leavers.h"
#include "plan/pki_checks.h"
#include "spec/spec.h"

namespace slipway::plan {
namespace {

using model::Step;

std::string Describe(const model::Stamp& stamp) {
  return fmt::format("{} ({})", stamp.cluster_name, stamp.cluster_id);
}

void CheckNoClusterExists(const model::Observed& observed, std::vector<Step>& refusals) {
  for (const auto& [name, host] : observed.hosts) {
    if (host.unknown()) {
      refusals.push_back(Refusal(name,
                                 "a new cluster is founded only when every host is known to be empty, and "
                                 "this one does not answer: " +
                                     host.problem));
    } else if (const auto claim = host.report.Claim()) {
      refusals.push_back(Refusal(
          name,
          fmt::format(
              "it belongs to the cluster {}, whose record no control-plane host that answers holds. "
              "Founding a new cluster would abandon that one's data and keys. Bring back one of its "
              "control-plane hosts, run `slipway restore`, or give the cluster up with `slipway destroy`",
              Describe(*claim))));
    } else if (!host.report.damaged.empty() || !host.report.components.empty()) {
      refusals.push_back(
          Refusal(name,
                  "it has been part of a cluster, and its note of which one is missing or damaged. "
                  "Bring back a control-plane host, or clear this one with `slipway destroy`"));
    }
  }
}

void CheckHost(const model::Record& record, const std::string& name, const model::HostReport& report,
               std::vector<Step>& refusals) {
  const auto claim = report.Claim();
  const auto recorded = record.hosts.find(name);
  const bool pinned = recorded != record.hosts.end() && report.HasIdentity(recorded->second.identity);
  if (claim && claim->cluster_id == record.stamp.cluster_id && !claim->SameCluster(record.stamp)) {
    refusals.push_back(Refusal(name,
                               "it is left over from another cluster that had the same id. Wipe it, or run "
                               "`slipway destroy` with a file that lists only such hosts"));
  } else if (claim && claim->cluster_id != record.stamp.cluster_id) {
    refusals.push_back(
        Refusal(name, fmt::format("it belongs to the cluster {}, while other hosts belong to {}",
                                  Describe(*claim), Describe(record.stamp))));
  } else if (claim && claim->epoch > record.stamp.epoch) {
    refusals.push_back(
        Refusal(name, "it has seen a later epoch of the cluster than any record that was found"));
  } else if (report.enrolment && report.enrolment->host != name) {
    refusals.push_back(
        Refusal(name, fmt::format("the machine at this address is the cluster's host {}; check the "
                                  "addresses in the file",
                                  report.enrolment->host)));
  } else if (report.enrolment && !pinned && !report.identity.empty() && recorded != record.hosts.end()) {
    refusals.push_back(
        Refusal(name,
                "its identity key is not the one that the record pins for it. If it was restored from "
                "an old image, remove /var/lib/slipway/identity.key there to have a new one pinned"));
  } else if (!claim && !pinned && !report.components.empty()) {
    refusals.push_back(Refusal(name, "it runs components of a cluster, and nothing on it says which"));
  }
}

void CheckEnoughAnswer(const model::Desired& desired, const model::Observed& observed,
                       std::vector<Step>& refusals) {
  const std::vector<std::string> holders = observed.record->Holders();
  const bool founding = PhaseOf(observed) == model::Phase::kFounding;
  std::vector<std::string> silent;
  for (const auto& [name, wanted] : desired.hosts) {
    const bool needed = Contains(holders, name) || (founding && wanted.host.Has(model::Role::kEtcd));
    if (needed && observed.hosts.at(name).unknown()) silent.push_back(name);
  }
  for (const Leaver& leaver : LeaversOf(desired, observed)) {
    if (leaver.holds_record() && !leaver.answers) silent.push_back(leaver.host.name);
  }
  if (!founding && holders.size() - silent.size() >= model::MajorityOf(holders.size())) return;
  for (const std::string& name : silent) {
    const std::string& problem = observed.hosts.at(name).problem;
    refusals.push_back(Refusal(
        name, fmt::format("{}, and this one does not answer: {}",
                          founding ? "founding takes every control-plane and etcd host"
                                   : fmt::format("a change takes {} of the {} hosts that hold the record",
                                                 model::MajorityOf(holders.size()), holders.size()),
                          problem.empty() ? "it was wiped or deleted" : problem)));
  }
  if (!founding && !silent.empty()) refusals.push_back(Refusal({}, HowToRecover(observed)));
}

Step FixedRefusal(const std::string& key, const std::string& was, const std::string& now) {
  if (key == spec::kExternalEtcdKey) {
    return Refusal(
        {},
        "a cluster cannot move between its own etcd and an external one, since its data would stay "
        "behind. Create a new cluster and move the workloads to it",
        {key});
  }
  const spec::Declaration* setting = spec::FindSetting(key);
  std::string_view why = setting != nullptr ? setting->why_fixed : "";
  if (setting == &spec::kNetworkRouting || setting == &spec::kNetworkEncryption) {
    why =
        "flannel would leave the old routes on every node. Create a new cluster with the setting and move "
        "the "
        "workloads to it.";
  }
  return Refusal({}, fmt::format("{} cannot change from {} to {}. {}", key, was, now, why), {key});
}

void CheckHostEdits(const model::Desired& desired, const model::Host& was, std::vector<Step>& refusals) {
  const auto found = desired.hosts.find(was.name);
  if (found == desired.hosts.end()) return;
  const model::Host& now = found->second.host;
  const auto spelt = [](const auto& list) { return doc::ToJson(doc::Encode(list)); };
  if (now.roles != was.roles) {
    refusals.push_back(FixedRefusal("pools." + now.pool + ".roles", spelt(was.roles), spelt(now.roles)));
    refusals.back().host = was.name;
  }
  if (now.addresses != was.addresses) {
    refusals.push_back(Refusal(
        was.name,
        fmt::format("its address cannot change from {} to {}, since etcd and the other nodes "
                    "know it by that. Add the new address as a host with another name, and remove this one",
                    spelt(was.addresses), spelt(now.addresses)),
        {"pools." + now.pool + ".hosts"}));
  }
}

}  // namespace

Step Refusal(std::optional<std::string> host, std::string reason, std::vector<std::string> settings) {
  return {.action = model::Action::kRefuse,
          .host = std::move(host),
          .impact = model::Impact::kForbidden,
          .reason = std::move(reason),
          .settings = std::move(settings)};
}

model::Plan Refuse(const std::vector<Step>& refusals, const model::Observed& observed) {
  model::Plan plan;
  if (observed.record) plan.basis = observed.record->stamp;
  for (const Step& refusal : refusals) plan.Add(refusal);
  return plan;
}

std::string HowToRecover(const model::Observed& observed) {
  for (const auto& [name, host] : observed.hosts) {
    if (!host.report.etcd_data || observed.etcd) continue;
    return fmt::format(
        "if the others cannot be brought back, `slipway restore --from-member {}` rebuilds the cluster "
        "from that host's data, and `slipway restore` from a backup",
        name);
  }
  return "if the others cannot be brought back, `slipway restore` rebuilds the cluster from a backup";
}

model::Phase PhaseOf(const model::Observed& observed) {
  const bool founded = std::ranges::any_of(observed.hosts, [](const auto& host) {
    const model::HostReport& report = host.second.report;
    return (report.enrolment && report.enrolment->stamp.phase == model::Phase::kFounded) ||
           (report.record && report.record->stamp.phase == model::Phase::kFounded);
  });
  return founded ? model::Phase::kFounded : model::Phase::kFounding;
}

std::vector<Step> CheckIdentity(const model::Desired& desired, const model::Observed& observed) {
  std::vector<Step> refusals;
  if (!observed.record) {
    CheckNoClusterExists(observed, refusals);
    return refusals.empty() ? CheckKeysExist(desired, observed) : refusals;
  }
  const model::Record& record = *observed.record;
  // A record that is only assumed, from a file with no id, has none.
  if (desired.id && !record.stamp.cluster_id.empty() && *desired.id != record.stamp.cluster_id) {
    refusals.push_back(
        Refusal({},
                fmt::format("the file is for the cluster with the id {}, and these hosts belong to {}",
                            *desired.id, Describe(record.stamp)),
                {"id"}));
  }
  for (const auto& [name, host] : observed.hosts) {
    if (!desired.hosts.contains(name)) continue;
    CheckHost(record, name, host.report, refusals);
    // Once recorded, a mistyped address could not be taken back.
    if (host.unknown() && !record.hosts.contains(name)) {
      refusals.push_back(
          Refusal(name, "a host is added only when it answers, and this one does not: " + host.problem));
    }
  }
  // A restore brings the keys, and counts only on the hosts that answer.
  if (observed.restoring) return refusals;
  if (refusals.empty()) CheckEnoughAnswer(desired, observed, refusals);
  return refusals.empty() ? CheckKeysExist(desired, observed) : refusals;
}

std::vector<Step> CheckEdits(const model::Desired& desired, const model::Record& record) {
  std::vector<Step> refusals = CheckPkiEdits(desired.pki, record.pki.policy);
  const auto recorded_settings = spec::WithDefaults(record.fixed, desired.fixed);
  const auto differs = [&](const std::string& key) {
    return recorded_settings.at(key) != desired.fixed.at(key);
  };
  for (const auto& [key, now] : desired.fixed) {
    // A pool's own settings are judged host by host, so that a pool can be renamed.
    if (key.starts_with("pools.") || !differs(key)) continue;
    // It follows from the service range, which is refused by itself.
    if (key == spec::kNetworkDnsAddress.path && differs(std::string(spec::kNetworkServices.path))) continue;
    refusals.push_back(FixedRefusal(key, recorded_settings.at(key), now));
  }
  for (const auto& [name, recorded] : record.hosts) CheckHostEdits(desired, recorded.host, refusals);
  return refusals;
}

}  // namespace slipway::plan
