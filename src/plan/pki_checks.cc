#include "plan/pki_checks.h"

#include <set>

#include "base/text.h"
#include "doc/codec.h"
#include "plan/refusals.h"
#include "spec/settings.h"

namespace slipway::plan {
namespace {

using model::Step;

bool IsHeld(const model::Observed& observed, const std::string& name, const std::string& digest) {
  return std::ranges::any_of(observed.hosts, [&](const auto& host) {
    return host.second.report.values.contains(name) && host.second.report.values.at(name) == digest;
  });
}

// Other work can go on while the signers are down, and a signer with a new system finds its keys on its disk.
// But during a rotation a silent signer may have gone a stage further, and dropped what this record still
// names.
bool CanDoWithoutSigningKeys(const model::Desired& desired, const model::Observed& observed) {
  if (observed.replaced || observed.record->pki.rotation) return false;
  return std::ranges::all_of(desired.hosts, [&](const auto& entry) {
    const model::Host& host = entry.second.host;
    if (!host.signs) return true;
    const auto recorded = observed.record->hosts.find(host.name);
    return recorded != observed.record->hosts.end() && recorded->second.host.signs &&
           (observed.hosts.at(host.name).unknown() || !host.key_disk.empty());
  });
}

Step NeedsRotation(const spec::Declaration& setting) {
  return Refusal({}, fmt::format("{} has changed. {}", setting.path, setting.why_fixed),
                 {std::string(setting.path)});
}

}  // namespace

std::vector<Step> CheckPkiEdits(const model::PkiPolicy& file, const model::PkiPolicy& record) {
  if (file.cfssl.has_value() != record.cfssl.has_value()) {
    return {Refusal(
        {}, "a cluster cannot move to or from cfssl. Create a new cluster and move the workloads to it",
        {"pki.cfssl"})};
  }
  if (file.own_ca != record.own_ca) return {NeedsRotation(spec::kPkiCaCertificate)};
  if (file.ca_name != record.ca_name) return {NeedsRotation(spec::kPkiCaCommonName)};
  return {};
}

std::vector<Step> CheckKeysExist(const model::Desired& desired, const model::Observed& observed) {
  if (!observed.record) {
    if (desired.pki.own_ca.empty() || desired.pki.cfssl ||
        desired.supplied.contains(CaKeyValue(model::Ca::kKubernetes)))
      return {};
    return {Refusal({},
                    "creating the cluster takes the key of your CA, and what pki.ca.key names is not here",
                    {"pki.ca.key"})};
  }
  const bool without_signing = CanDoWithoutSigningKeys(desired, observed);
  std::vector<std::string> lost;
  for (const auto& [name, digest] : observed.record->values) {
    if (name == model::kCfsslKeyValue || (without_signing && model::IsSigningSecret(name))) continue;
    if (!IsHeld(observed, name, digest)) lost.push_back(name);
  }
  if (lost.empty()) return {};
  return {Refusal(
      {}, fmt::format("no host that answers holds {}. New keys would lock the cluster out of its own data; "
                      "bring back a control-plane or ca host that has them",
                      Join(lost, ", ")))};
}

void WarnOfPki(const model::Desired& desired, const model::Observed& observed, model::Plan& plan) {
  if (!observed.record) return;
  const model::Pki& pki = observed.record->pki;
  if (pki.rotation) {
    plan.warnings.push_back(
        fmt::format("a rotation has stopped at the stage `{}`. `slipway rotate {}` goes on with it",
                    doc::NameOf(pki.rotation->stage), pki.rotation->command));
  }
  if (desired.pki.algorithm != pki.policy.algorithm)
    plan.warnings.emplace_back(
        "the CAs and the service-account key keep their algorithm until they are rotated");
  std::set<std::string> said;
  for (const auto& [host, seen] : observed.hosts) {
    for (const auto& [name, not_after] : seen.report.ca_expiry) {
      const std::string warning = model::WarningOfCaEnd({desired.pki}, name, not_after, observed.now);
      if (!warning.empty() && said.insert(name).second) plan.warnings.push_back(warning);
    }
  }
}

}  // namespace slipway::plan
