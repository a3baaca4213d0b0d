// Lifetimes that must fit each other, the signer, and people's keys.
#include "base/text.h"
#include "spec/cross_checks.h"
#include "spec/pki_rules.h"

namespace slipway::spec {
namespace {

// Five minutes for Kubernetes' clients to read the new file, and as long again for trying.
constexpr Duration kLeastSpare = 10min;
constexpr int kLeavesPerCa = 3;

void CheckSchedule(const Draft& draft, Diagnostics& out) {
  const auto lifetime = draft.Get(kPkiLeafLifetime);
  const auto interval = draft.Get(kPkiRenewalInterval);
  const auto jitter = draft.Get(kPkiRenewalJitter);
  if (!lifetime || !interval || !jitter) return;
  const RenewalSchedule schedule = ScheduleFor(lifetime->value, interval->value, jitter->value);
  const Duration latest = schedule.interval + schedule.jitter;
  const auto where = interval->given != nullptr ? interval->where() : jitter->where();
  const std::string said = fmt::format("a host may renew as late as {} into the {} that a certificate lasts",
                                       FormatDuration(latest), FormatDuration(lifetime->value));
  if (latest + kLeastSpare > lifetime->value) {
    out.AddError(where, "pki.renewal cannot keep up with pki.leafLifetime: " + said,
                 "the interval and the jitter together must leave at least 10m");
  } else if (3 * latest > 2 * lifetime->value) {
    out.Add({Severity::kWarning, where, said + ", which leaves little time to notice a signer that is down"});
  }
}

void CheckCaLifetime(const Draft& draft, Diagnostics& out) {
  const auto leaf = draft.Get(kPkiLeafLifetime);
  const auto ca = draft.Get(kPkiCaLifetime);
  if (!leaf || !ca || ca->value >= kLeavesPerCa * leaf->value) return;
  out.AddError(ca->given != nullptr ? ca->where() : leaf->where(),
               fmt::format("pki.ca.lifetime ({}) is less than {} times pki.leafLifetime ({})",
                           FormatDuration(ca->value), kLeavesPerCa, FormatDuration(leaf->value)),
               "a CA is signed again when a third of it is left, and that must outlast a certificate");
}

void CheckSource(const Draft& draft, Diagnostics& out) {
  const auto forbid = [&](const Declaration& setting, const Declaration& cause) {
    for (const Use* use : draft.UsesOf(setting)) {
      if (draft.UsesOf(cause).empty()) continue;
      out.AddError(use->given.key, fmt::format("{} has no effect with {}", use->key, cause.path),
                   "remove one of them");
    }
  };
  forbid(kPkiCaCommonName, kPkiCaCertificate);
  forbid(kPkiCaKey, kPkiCfsslUrl);
  const auto absent = [&](const Declaration& setting) {
    return draft.Find(setting.path) == nullptr && !draft.InDoubt(setting.path);
  };
  for (const Use* url : draft.UsesOf(kPkiCfsslUrl)) {
    if (absent(kPkiCaCertificate))
      out.AddError(url->given.key, "pki.cfssl needs pki.ca.certificate", "give the CA that it signs with");
    const bool https = url->given.leaf.text().starts_with("https");
    if (https && absent(kPkiCfsslServerCa))
      out.AddError(url->given.where, "an https URL needs pki.cfssl.serverCa",
                   "give the CA of cfssl's TLS certificate");
    if (!https && !draft.UsesOf(kPkiCfsslServerCa).empty())
      out.AddError(url->given.where, "pki.cfssl.serverCa has no effect with an http URL",
                   "use https, or remove it");
  }
}

void CheckSigners(const Draft& draft, Diagnostics& out) {
  bool any = false;
  for (const Use* roles : draft.UsesOf(kPoolRoles)) {
    const std::vector<std::string> names = roles->given.Canonical().texts();
    any |= Contains(names, "ca");
    if (!Contains(names, "ca") || !Contains(names, "worker")) continue;
    out.Add({Severity::kWarning, roles->given.where,
             fmt::format("pool {} runs workloads beside the CAs' keys", Quoted(roles->pool))});
  }
  for (const Use* disk : draft.UsesOf(kPkiSignerDataDisk)) {
    if (!any)
      out.AddError(disk->given.key, disk->key + " has no effect, since no pool has the role ca", "remove it");
  }
}

// A kubelet's certificate has its host's name.
void CheckHostNames(const Draft& draft, Diagnostics& out) {
  for (const Use* use : draft.UsesOf(kPoolHostName)) {
    const std::string& name = use->given.leaf.text();
    if (name != "kubernetes" && !(name + ".").starts_with("kubernetes.default.")) continue;
    out.AddError(use->given.where, fmt::format("a host named {} could pose as the API server", Quoted(name)),
                 "choose another name");
  }
}

void CheckAccess(const Draft& draft, Diagnostics& out) {
  std::map<std::string, std::string> owners;
  const Use* first = nullptr;
  for (const Use& use : draft.uses()) {
    if (&use.setting != &kAccessAdmins && &use.setting != &kAccessObservers) continue;
    for (const Given& login : use.given.children) {
      if (first == nullptr) first = &use;
      const auto [owner, fresh] = owners.emplace(BareSshKey(login.leaf.text()), use.key + "." + login.name);
      if (!fresh) out.AddError(login.where, "this is also the key of " + owner->second, "give each key once");
    }
  }
  const auto provider = draft.Get(kMachinesProvider);
  const auto user = draft.Get(kAccessUser);
  const auto login = draft.Get(kMachinesSshUser);
  if (first == nullptr || !provider || provider->value != "ssh" || !user || user->value || !login ||
      login->value)
    return;
  out.AddError(first->given.key, first->key + " needs to know which account its keys are for",
               "set machines.ssh.user or access.user");
}

}  // namespace

void CheckPki(const Draft& draft, Diagnostics& out) {
  CheckSchedule(draft, out);
  CheckCaLifetime(draft, out);
  CheckSource(draft, out);
  CheckSigners(draft, out);
  CheckHostNames(draft, out);
  CheckAccess(draft, out);
}

}  // namespace slipway::spec
