// What a host needs before its components: its place in the cluster, its values and its certificates.
#include "base/text.h"
#include "base/units.h"
#include "plan/difference.h"
#include "plan/draft.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Step;

// A host that knows one signer hears of the other peers from that.
bool KnowsNoSigner(const Draft& draft, const model::Enrolment& enrolment) {
  return std::ranges::none_of(enrolment.peers, [&](const model::Peer& peer) {
    const auto found = draft.plan.record.hosts.find(peer.name);
    return peer.signs && draft.desired.hosts.contains(peer.name) && found->second.host.signs &&
           found->second.identity == peer.identity;
  });
}

std::string WhyEnrol(const Draft& draft, const model::HostReport& report, const std::string& host,
                     const std::vector<std::string>& lacked) {
  if (!report.enrolment) return "it is not in the cluster";
  if (draft.observed.hosts.at(host).superseded) return "it enters the epoch that a restore has begun";
  const auto is_held = [&](const std::string& name) { return report.values.contains(name); };
  if (!lacked.empty())
    return (std::ranges::all_of(lacked, is_held) ? "it gets the new " : "it lacks ") + Join(lacked, ", ");
  if (!report.next_identity.empty() && report.next_identity == draft.plan.record.hosts.at(host).identity)
    return "it takes its new identity key";
  if (draft.peers_change || KnowsNoSigner(draft, *report.enrolment)) return "it must know which hosts sign";
  return "";
}

std::string WhyIssue(const Draft& draft, const model::Leaf& leaf, const model::HostReport& report) {
  const model::Pki& pki = draft.plan.record.pki;
  const auto found = report.leaves.find(leaf.name);
  if (found == report.leaves.end()) return "is missing";
  const model::LeafReport& held = found->second;
  if (held.leaf.issuer != leaf.issuer || !model::Serves(SpecOf(held.leaf), SpecOf(leaf)))
    return "has other names";
  if (held.series != pki.SeriesOf(leaf.issuer)) return "is to be replaced";
  if (draft.observed.now >= pki.policy.OverdueTime(held.validity()))
    return "was not renewed, and expires at " + FormatTime(held.not_after);
  if (held.not_before > draft.observed.now + model::kBackdateSeconds)
    return "is not valid before " + FormatTime(held.not_before);
  return "";
}

std::optional<Step> CertificateStep(const Draft& draft, const model::DesiredHost& host) {
  const model::HostReport& report = draft.ReportOf(host.host.name);
  Step step{.action = Action::kIssueCertificates, .host = host.host.name, .impact = Impact::kLive};
  for (const model::Component& component : host.components) {
    for (const model::Leaf& leaf : component.leaves) {
      const std::string why = WhyIssue(draft, leaf, report);
      if (why.empty()) continue;
      step.items.push_back(leaf.name);
      step.details.push_back(leaf.name + " " + why);
      const model::ComponentReport* installed = report.Find(component.name);
      if (why == "has other names" && installed != nullptr)
        step.settings = ChangedSettings(installed->current.settings, component.settings);
    }
  }
  if (step.items.empty()) return std::nullopt;
  if (step.settings.empty() && draft.observed.record)
    step.settings =
        ChangedSettings(draft.observed.record->pki.policy.settings, draft.plan.record.pki.policy.settings);
  step.reason =
      step.items.size() == 1 ? step.details[0] : "it needs " + Counted(step.items.size(), "certificate");
  // In a rotation that is all of them, on every host.
  if (draft.plan.stage) step.details.clear();
  return step;
}

}  // namespace

std::vector<std::string> LackedValues(const Draft& draft, const std::string& host,
                                      std::vector<std::string> names) {
  const auto& held = draft.ReportOf(host).values;
  const auto& right = draft.plan.record.values;
  std::erase_if(names, [&](const std::string& name) {
    return held.contains(name) && right.contains(name) && held.at(name) == right.at(name);
  });
  return names;
}

void PlanEnrolment(Draft& draft, const model::DesiredHost& host) {
  const std::string& name = host.host.name;
  Ids& prepared = draft.prepared[name] = draft.recorded + draft.epoch_ended;
  const std::vector<std::string> lacked = LackedValues(draft, name, host.Values());
  if (std::string why = WhyEnrol(draft, draft.ReportOf(name), name, lacked); !why.empty()) {
    prepared = {draft.plan.Add({.action = Action::kEnrol,
                                .host = name,
                                .impact = Impact::kLive,
                                .reason = std::move(why),
                                .items = lacked,
                                .after = prepared})};
  }
  if (auto step = CertificateStep(draft, host)) {
    step->after = prepared;
    prepared = {draft.plan.Add(*step)};
  }
}

void PlanKeyDrops(Draft& draft) {
  const auto signs = [](const model::DesiredHost* host) { return host->host.signs; };
  // A signer that answers has the keys once the record is written.
  if (std::ranges::none_of(draft.hosts, signs)) return;
  const Ids after = LastSteps(draft.plan);
  for (const model::DesiredHost* host : draft.hosts) {
    const auto& held = draft.ReportOf(host->host.name).values;
    if (signs(host) || !host->host.holds_record() ||
        std::ranges::none_of(held, [](const auto& value) { return model::IsSigningSecret(value.first); })) {
      continue;
    }
    draft.plan.Add({.action = Action::kDropKeys,
                    .host = host->host.name,
                    .impact = Impact::kLive,
                    .reason = "only hosts with the role ca keep the CAs' keys",
                    .after = after});
  }
}

}  // namespace slipway::plan
