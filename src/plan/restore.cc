#include "plan/restore.h"

#include "base/text.h"
#include "doc/codec.h"
#include "model/daemon_config.h"
#include "plan/draft.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Role;

// More than a cluster writes in years, so that no client can have seen a later revision.
constexpr std::int64_t kRevisionsPerEpoch = 1'000'000'000;

// A node that has joined since the backup keeps the range that its pods are in.
std::vector<IpRange> PodRangesInUse(const model::HostReport& report) {
  const model::ComponentReport* network = report.Find(model::kPodNetwork);
  for (const model::File& file : network != nullptr ? network->current.files : std::vector<model::File>()) {
    if (file.path.ends_with("/config.json"))
      return doc::DecodeJson<model::NetworkConfig>(file.Display()).ValueOr({}).own_pods;
  }
  return {};
}

// What the hosts know is newer than a backup.
void TakeOverWhatIsKnown(const model::Observed& observed, model::Record& record) {
  const auto see = [&](const model::Stamp& stamp) {
    record.stamp.epoch = std::max(record.stamp.epoch, stamp.epoch);
    record.stamp.generation = std::max(record.stamp.generation, stamp.generation);
  };
  for (const auto& entry : observed.hosts) {
    if (entry.second.report.enrolment) see(entry.second.report.enrolment->stamp);
    if (entry.second.report.record) see(entry.second.report.record->stamp);
  }
  if (!observed.record || !observed.record->stamp.SameCluster(record.stamp)) return;
  for (const auto& [name, recorded] : observed.record->hosts) record.hosts[name] = recorded;
  record.revoked_identities = observed.record->revoked_identities;
  record.objects.insert(observed.record->objects.begin(), observed.record->objects.end());
}

// A machine that comes back with it is then told that its epoch has ended.
void Revoke(const std::string& identity, model::Record& record) {
  if (!identity.empty() && !Contains(record.revoked_identities, identity))
    record.revoked_identities.push_back(identity);
}

void PlaceHost(const model::Host& listed, const model::Observed& observed, model::Record& record) {
  const model::ObservedHost& seen = observed.hosts.at(listed.name);
  const auto [entry, fresh] = record.hosts.try_emplace(listed.name, model::RecordedHost{listed});
  model::RecordedHost& recorded = entry->second;
  if (fresh) recorded.host.pod_ranges = PodRangesInUse(seen.report);
  std::vector<IpAddress> addresses = listed.addresses;
  if (observed.machines && observed.machines->contains(listed.name))
    addresses = observed.machines->at(listed.name).addresses;
  if (!addresses.empty() && !std::ranges::is_permutation(addresses, recorded.host.addresses))
    recorded.host.addresses = addresses;
  if (seen.unknown()) {
    recorded.retired |= listed.is_peer();
    return;
  }
  recorded.retired = false;
  // It may have been given another since. SSH vouches for it, as it does for a new host.
  if (!seen.report.HasIdentity(recorded.identity))
    Revoke(std::exchange(recorded.identity, seen.report.enrolment ? seen.report.identity : ""), record);
  std::erase(record.revoked_identities, recorded.identity);
}

// They are retired here, and removed by the next apply.
void SetUnlistedAside(const std::map<std::string, model::Host>& listed, model::Record& record,
                      model::Restoring& how) {
  std::set<IpAddress> in_use;
  for (const auto& entry : listed) {
    const std::vector<IpAddress>& addresses = record.hosts.at(entry.first).host.addresses;
    in_use.insert(addresses.begin(), addresses.end());
  }
  std::erase_if(record.hosts, [&](const auto& entry) {
    if (listed.contains(entry.first)) return false;
    const bool succeeded = std::ranges::any_of(entry.second.host.addresses,
                                               [&](const IpAddress& a) { return in_use.contains(a); });
    how.warnings.push_back(entry.first + (succeeded
                                              ? ": another host has its address, so delete its Node yourself"
                                              : ": it is not in the file, and the next apply removes it"));
    if (succeeded) Revoke(entry.second.identity, record);
    return succeeded;
  });
  for (auto& [name, recorded] : record.hosts) recorded.retired |= !listed.contains(name);
}

// Empty if there is none.
std::string FirstAnswering(const std::map<std::string, model::Host>& listed, const model::Observed& observed,
                           const std::function<bool(const model::Host&)>& fits) {
  for (const auto& [name, host] : listed) {
    if (fits(host) && !observed.hosts.at(name).unknown()) return name;
  }
  return "";
}

Result<std::string> ChooseSeed(const std::map<std::string, model::Host>& listed,
                               const model::Observed& observed) {
  const auto first = [&](Role role) {
    return FirstAnswering(listed, observed, [role](const model::Host& host) { return host.Has(role); });
  };
  const bool own_etcd =
      std::ranges::any_of(listed, [](const auto& entry) { return entry.second.Has(Role::kEtcd); });
  if (!first(Role::kControlPlane).empty() && !(own_etcd && first(Role::kEtcd).empty()) &&
      !FirstAnswering(listed, observed, &model::Host::signs).empty()) {
    return first(Role::kEtcd);
  }
  std::string silent;
  for (const auto& [name, host] : listed) {
    if (host.is_peer() && observed.hosts.at(name).unknown())
      silent += "\n  " + name + ": " + observed.hosts.at(name).problem;
  }
  return Unavailable(
      "a restore takes a host that answers for each of the control plane, etcd and the signer:{}", silent);
}

}  // namespace

void AssumeEpochEnded(model::Observed& observed) {
  for (auto& [name, host] : observed.hosts) {
    const std::optional<model::Stamp> claim = host.report.Claim();
    host.superseded = observed.record && claim && claim->SameCluster(observed.record->stamp) &&
                      claim->epoch < observed.record->stamp.epoch;
    if (!host.superseded) continue;
    host.report.etcd_data.reset();
    host.report.permit.reset();
    for (auto& [component, found] : host.report.components) {
      if (model::IsControlPlane(component)) found.running = found.settled = false;
      if (model::IsControlPlane(component) || component == model::kKubelet)
        found.problem = "it is from before a restore";
    }
  }
}

std::vector<std::string> WarnOfRevivedKeys(const model::Record& record, const model::Observed& observed) {
  const std::map<std::string, std::string_view> telling{
      {TrustValue(model::Ca::kKubernetes), "the Kubernetes CA"},
      {TrustValue(model::Ca::kFrontProxy), "the front proxy's CA"},
      {TrustValue(model::Ca::kServices), "the services CA"},
      {std::string(model::kTokenSeriesValue), "the service-account key"},
      {std::string(record.adoption ? model::kEncryptionProvidersValue : model::kEncryptionKeysValue),
       "the encryption key"}};
  std::vector<std::string> revived;
  std::vector<std::string> unknown;
  for (const auto& [value, name] : telling) {
    std::set<std::string> held;
    for (const auto& entry : observed.hosts) {
      if (entry.second.report.values.contains(value)) held.insert(entry.second.report.values.at(value));
    }
    if (held.empty()) unknown.emplace_back(name);
    if (held.size() > (held.contains(record.values.at(value)) ? 1U : 0U)) revived.emplace_back(name);
  }
  std::vector<std::string> warnings;
  if (!revived.empty()) {
    warnings.push_back(
        fmt::format("this revives keys that have been retired since the backup: {}. Whoever has them "
                    "gets in again until you run `slipway rotate all`",
                    Join(revived, ", ")));
  }
  if (!unknown.empty()) {
    warnings.push_back(
        fmt::format("no host is left to say whether these have been rotated since the backup: {}. If "
                    "so, the old ones come back, and must be rotated again",
                    Join(unknown, ", ")));
  }
  return warnings;
}

Status AssumeRestored(model::Record record, const std::map<std::string, model::Host>& listed,
                      const std::string& seed, model::Restoring how, model::Observed& observed) {
  TRY_ASSIGN(const std::string first, ChooseSeed(listed, observed));
  const std::int64_t source_epoch = record.stamp.epoch;
  TakeOverWhatIsKnown(observed, record);
  ++record.stamp.epoch;
  record.stamp.phase = model::Phase::kFounded;
  for (const auto& entry : listed) PlaceHost(entry.second, observed, record);
  SetUnlistedAside(listed, record, how);
  std::erase_if(observed.hosts, [&](const auto& entry) { return !record.hosts.contains(entry.first); });
  // Restoring one backup twice must not come to the same revision twice.
  record.restore = {seed.empty() ? first : seed, kRevisionsPerEpoch * (record.stamp.epoch - source_epoch)};
  record.etcd_founders = {record.restore->seed};
  record.etcd_cluster_id.clear();
  for (const auto& [name, host] : listed) {
    if (!record.hosts.at(name).retired) continue;
    how.warnings.push_back(name +
                           ": if it comes back, it stops what it runs of the old cluster as soon as it hears "
                           "of this one, and the next apply takes it in afresh");
  }
  observed.record = std::move(record);
  observed.restoring = std::move(how);
  observed.etcd.reset();
  observed.kubernetes.reset();
  AssumeEpochEnded(observed);
  return {};
}

Ids PlanSnapshot(Draft& draft, const Ids& after) {
  const std::optional<model::Restoring>& how = draft.observed.restoring;
  if (!how) return after;
  draft.plan.warnings.insert(draft.plan.warnings.end(), how->warnings.begin(), how->warnings.end());
  if (draft.desired.external_etcd) return after;
  return {draft.plan.Add(
      {.action = how->from_member ? Action::kSalvageEtcd : Action::kSendSnapshot,
       .host = draft.plan.record.restore->seed,
       .impact = Impact::kReplace,
       .reason = "the cluster goes back to " + how->source + ", and what was written later is lost",
       .after = after})};
}

void PlanEndOfEpoch(Draft& draft) {
  for (const auto& [name, host] : draft.observed.hosts) {
    model::Step step{
        .action = Action::kEndEpoch,
        .host = name,
        .impact = Impact::kRestart,
        .reason = "what it runs is from before the restore, so that stops, and etcd's data is moved aside",
        .after = draft.recorded};
    for (const auto& entry : host.report.components) {
      if (model::IsControlPlane(entry.first)) step.items.push_back(entry.first);
    }
    if (host.superseded && !step.items.empty()) draft.epoch_ended.push_back(draft.plan.Add(std::move(step)));
  }
}

}  // namespace slipway::plan
