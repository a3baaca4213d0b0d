// Edits whose old and new values are each fine, but between which no rollout is safe.
#include "base/text.h"
#include "model/traits.h"
#include "plan/difference.h"
#include "plan/refusals.h"
#include "spec/settings.h"

namespace slipway::plan {
namespace {

using model::Component;

// The default issuer, which has no name here, is always accepted.
bool Accepts(const Component& server, const std::string& issuer) {
  return issuer.empty() || issuer == TraitOf(server, model::kIssuerTrait) ||
         Contains(Words(TraitOf(server, model::kAcceptedIssuersTrait)), issuer);
}

std::string WhyNotIssuer(const Component& before, const Component& after) {
  const std::string old_issuer = TraitOf(before, model::kIssuerTrait);
  const std::string new_issuer = TraitOf(after, model::kIssuerTrait);
  const std::string_view list = spec::kApiServerServiceAccountAcceptedIssuers.path;
  if (!Accepts(before, new_issuer)) {
    return fmt::format(
        "while the issuer {} rolled out, the other API servers would refuse its tokens. First "
        "apply it under {}, and then make it the issuer",
        new_issuer, list);
  }
  if (Accepts(after, old_issuer)) return "";
  return fmt::format("running pods hold tokens from {}. Keep it under {} until those have run out",
                     old_issuer, list);
}

std::string WhyNotEtcd(const Component& before, const Component& after) {
  const std::vector<std::string> old_members = Words(TraitOf(before, model::kExternalEtcdTrait));
  const std::vector<std::string> new_members = Words(TraitOf(after, model::kExternalEtcdTrait));
  if (old_members.empty() || std::ranges::find_first_of(old_members, new_members) != old_members.end())
    return "";
  return "none of its etcd endpoints would stay, and an API server on another etcd is healthy and empty. "
         "First "
         "apply the new ones beside the old, and then remove the old";
}

std::string WhyNotDisk(const std::string& host, const Component& before, const Component& after) {
  if (before.disk && after.disk && before.disk != after.disk) {
    return fmt::format("{} is {} with {}, and cannot become {} with {}. {}", before.disk->folder,
                       before.disk->device, before.disk->filesystem, after.disk->device,
                       after.disk->filesystem, spec::kOsDisksDevice.why_fixed);
  }
  if (TraitOf(before, model::kDisksTrait) == TraitOf(after, model::kDisksTrait)) return "";
  // It has only its audit log there.
  if (after.name == model::kApiServer) return "";
  return fmt::format(
      "mounting or unmounting a disk there would hide the data of {}. Rebuild the host with "
      "`slipway replace {}`",
      after.name, host);
}

}  // namespace

std::vector<model::Step> CheckTransitions(const model::DesiredHost& host, const model::HostReport& report) {
  std::vector<model::Step> refusals;
  const std::string& name = host.host.name;
  for (const Component& after : host.components) {
    const model::ComponentReport* found = report.Find(after.name);
    if (found == nullptr || found->damaged) continue;
    const Component& before = found->current;
    // A disk that could never be mounted holds nothing of ours.
    if (before.disk && !found->settled && !found->running) continue;
    for (const std::string& why :
         {WhyNotIssuer(before, after), WhyNotEtcd(before, after), WhyNotDisk(name, before, after)}) {
      if (!why.empty())
        refusals.push_back(Refusal(name, why, ChangedSettings(before.settings, after.settings)));
    }
  }
  return refusals;
}

std::vector<model::Step> CheckRebuiltServer(const model::Desired& desired, const model::Observed& observed) {
  const Component* after = desired.hosts.at(observed.replaced->name).Find(model::kApiServer);
  for (const auto& [name, host] : observed.hosts) {
    const model::ComponentReport* found = host.report.Find(model::kApiServer);
    if (after == nullptr || found == nullptr || found->damaged) continue;
    for (const std::string& why :
         {WhyNotIssuer(found->current, *after), WhyNotEtcd(found->current, *after)}) {
      if (!why.empty())
        return {
            Refusal(observed.replaced->name, why, ChangedSettings(found->current.settings, after->settings))};
    }
  }
  return {};
}

}  // namespace slipway::plan
