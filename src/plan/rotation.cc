#include "plan/rotation.h"

#include "base/text.h"
#include "base/units.h"
#include "doc/codec.h"
#include "model/keys.h"
#include "plan/draft.h"
#include "plan/nodes.h"
#include "plan/plan.h"
#include "plan/refusals.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Ca;
using model::Impact;
using model::Plan;
using model::Rotation;
using model::Stage;
using model::Step;

constexpr size_t kMostNamed = 30;

std::string Subjects(const Rotation& rotation) {
  std::vector<std::string> names;
  names.reserve(rotation.cas.size());
  for (const Ca ca : rotation.cas) names.push_back(fmt::format("the {} CA", doc::NameOf(ca)));
  if (rotation.service_account) names.emplace_back("the service-account key");
  if (rotation.encryption) names.emplace_back("the encryption key");
  return Join(names, ", ");
}

std::string ReasonFor(const Rotation& rotation) {
  if (rotation.only_certificates()) return "every certificate is called in";
  const std::string subjects = Subjects(rotation);
  switch (rotation.stage) {
    case Stage::kTrust:
      return "new keys are accepted beside the old, for " + subjects +
             (rotation.identities ? "; and each host gets a new identity key" : "");
    case Stage::kSwitch:
      return "all accept the new keys, so those are used from now on";
    case Stage::kRefresh:
      return "nothing is made with the old keys any longer, so what they made is replaced";
    case Stage::kDrop:
      return "the old keys are accepted no longer, which cannot be undone";
    case Stage::kFinish:
      break;
  }
  return "the rotation is struck from the record";
}

bool HasOtherCa(const model::PkiPolicy& file, const model::PkiPolicy& record) {
  return file.own_ca != record.own_ca || file.ca_name != record.ca_name;
}

// The rotation to go through, or why there is none.
Result<Rotation> Choose(const model::Desired& desired, const model::Pki& pki, Rotation asked) {
  if (asked.only_certificates()) return asked;
  if (pki.rotation && pki.rotation->command == asked.command) return *pki.rotation;
  if (pki.rotation)
    return Refused("`slipway rotate {}` was begun, and must be finished first", pki.rotation->command);
  if (!asked.Replaces(Ca::kKubernetes)) return asked;
  asked.bridged = pki.policy.own_ca.empty();
  if (desired.pki.own_ca.empty()) return asked;
  if (desired.pki.own_ca == pki.policy.own_ca) {
    std::erase(asked.cas, Ca::kKubernetes);
    if (!asked.cas.empty()) return asked;
    return Refused(
        "the Kubernetes CA is your own. Put the one that is to follow it under pki.ca, and run this again");
  }
  if (!desired.supplied.contains(desired.pki.cfssl ? CaCertificateValue(Ca::kKubernetes)
                                                   : CaKeyValue(Ca::kKubernetes)))
    return Refused("moving to your own CA takes its key, and what pki.ca.key names is not here");
  return asked;
}

// A rotation shares no plan with an edit, since its stages count on the components staying as they are.
std::vector<Step> CheckReady(const Plan& base, const model::Observed& observed, const model::Desired& desired,
                             const Rotation& rotation) {
  std::set<std::string> edits;
  for (const Step& step : base.steps) edits.insert(step.settings.begin(), step.settings.end());
  if (!edits.empty()) {
    const std::vector<std::string> keys(edits.begin(), edits.end());
    return {Refusal(
        {}, fmt::format("the cluster is not yet as {} says. Run `slipway apply` first", Join(keys, ", ")),
        keys)};
  }
  std::vector<Step> refusals;
  if (rotation.only_certificates()) return refusals;
  for (const auto& [name, why] : base.unreachable) {
    if (!desired.hosts.at(name).host.is_peer()) continue;
    refusals.push_back(
        Refusal(name,
                "each stage must reach every host of the control plane, etcd and the CA before the "
                "next begins. Bring this one back, or remove it: " +
                    why));
  }
  if (refusals.empty() && !observed.kubernetes)
    refusals.push_back(Refusal({}, "the API does not answer. Mend it with `slipway apply` first"));
  return refusals;
}

class Stages {
 public:
  Stages(const model::Desired& desired, const model::Observed& observed, Rotation rotation, Plan base,
         bool drop_old)
      : desired_(desired),
        observed_(observed),
        rotation_(std::move(rotation)),
        plan_(std::move(base)),
        drop_old_(drop_old) {}

  Plan Run(Stage first) && {
    const model::Record record = plan_.record;
    plan_.rotation = rotation_;
    Warn();
    const Stage last = rotation_.only_certificates() ? first : Stage::kFinish;
    for (Stage stage = first; stage <= last && refusals_.empty();
         stage = static_cast<Stage>(static_cast<int>(stage) + 1)) {
      if (!rotation_.only_certificates() && !PlanWayTo(stage)) break;
      PlanStage(stage);
    }
    if (!refusals_.empty()) return Refuse(refusals_, observed_);
    plan_.record = record;
    plan_.stage.reset();
    std::set<std::string> said;
    std::erase_if(plan_.warnings, [&](const std::string& warning) { return !said.insert(warning).second; });
    return std::move(plan_);
  }

 private:
  void Warn() {
    if (rotation_.Replaces(Ca::kKubernetes)) {
      plan_.warnings.emplace_back(
          "every kubeconfig, and every certificate from the API's CertificateSigningRequests, stops working "
          "when "
          "the old CA is dropped. Run `slipway kubeconfig` again");
    } else if (rotation_.command == "all" || rotation_.command == "ca") {
      plan_.warnings.emplace_back(
          "the Kubernetes CA is your own and stays, so what it has signed for people stays valid. To replace "
          "it, "
          "put the next one under pki.ca");
    }
    if (rotation_.only_certificates()) {
      plan_.warnings.emplace_back(
          "the old certificates stay valid until they expire. If a key has leaked, use `slipway rotate all`");
    }
    for (const auto& entry : plan_.unreachable) {
      plan_.warnings.push_back(entry.first + ": it catches up by itself when it is back" +
                               (rotation_.identities ? ", but keeps its identity key" : ""));
    }
  }

  void Add(Step step) {
    step.after = LastSteps(plan_);
    plan_.Add(std::move(step));
  }

  // What must be done before a stage may begin. Each can be repeated. False if the plan ends here.
  bool PlanWayTo(Stage stage) {
    const bool pods_need_ca = rotation_.Replaces(Ca::kKubernetes);
    if (stage == Stage::kSwitch && pods_need_ca) {
      Add({.action = Action::kRestartDns,
           .impact = Impact::kRestart,
           .reason =
               "once every namespace has the new CA, CoreDNS's pods are replaced one by one to read it"});
    }
    // With no bridge, a pod that trusts only the old CA is cut off as soon as the API server switches.
    if (stage == Stage::kSwitch && pods_need_ca && !rotation_.bridged) {
      Rotation so_far = rotation_;
      so_far.service_account = false;
      return PlanGate(so_far, "switch to the new CA");
    }
    if (stage != Stage::kDrop) return true;
    if (rotation_.encryption) {
      Add({.action = Action::kRewriteSecrets,
           .impact = Impact::kLive,
           .reason = "each Secret that a scan of etcd finds under the old key is written again"});
    }
    if (rotation_.cas.empty() && !rotation_.service_account) return true;
    Add({.action = Action::kAwaitClients,
         .reason = rotation_.cas.empty()
                       ? "pods take up to a minute to read their new tokens"
                       : "Kubernetes' clients take up to five minutes to read their new certificates"});
    if (!PlanGate(rotation_, "drop the old keys")) return false;
    if (rotation_.service_account && !observed_.tokens.empty()) {
      Add({.action = Action::kReissueTokens,
           .impact = Impact::kLive,
           .reason = "each Secret that holds a token from the old key gets a new one"});
    }
    return true;
  }

  bool PlanGate(const Rotation& rotation, std::string_view next) {
    if (!rotation.Replaces(Ca::kKubernetes) && !rotation.service_account) return true;
    std::vector<std::string> names = Dependants(rotation, observed_);
    const size_t count = names.size();
    names.resize(std::min(count, kMostNamed));
    if (count > kMostNamed) names.push_back(fmt::format("and {} more", count - kMostNamed));
    const std::string list = "\n  " + Join(names, "\n  ");
    if (drop_old_) {
      if (count > 0) plan_.warnings.push_back("these may fail once the old keys are dropped:" + list);
      return true;
    }
    if (count == 0) {
      Add({.action = Action::kCheckDependants, .reason = fmt::format("it must be safe to {}", next)});
      return true;
    }
    plan_.held_back = fmt::format(
        "it is not yet safe to {}. See to the following and run `slipway rotate {}` again, or give "
        "--drop-old:{}",
        next, rotation.command, list);
    plan_.warnings.push_back("these steps do not finish the rotation, and after them " + plan_.held_back);
    return false;
  }

  // Plans for the world as all earlier steps will have left it, against the record as this stage makes it.
  void PlanStage(Stage stage) {
    const model::Observed settled = AsIfSettled(desired_, observed_, plan_.record);
    rotation_.stage = stage;
    model::Record& record = plan_.record;
    model::BeginStage(rotation_, model::StandInsForFreshValues(rotation_, record.values), record.pki,
                      record.values);
    plan_.stage = stage;
    Draft draft{desired_, settled, std::move(plan_)};
    draft.peers_change = stage == Stage::kTrust && rotation_.identities;
    Step begin{.action = Action::kRotate,
               .target = std::string(doc::NameOf(stage)),
               .impact = Impact::kLive,
               .reason = ReasonFor(rotation_),
               .after = LastSteps(draft.plan)};
    ListHosts(draft);
    for (const model::DesiredHost* host : draft.hosts) {
      if (draft.peers_change) begin.items.push_back(host->host.name);
    }
    draft.recorded = {draft.plan.Add(begin)};
    for (const model::DesiredHost* host : draft.hosts) {
      PlanEnrolment(draft, *host);
      for (const model::Component& component : host->components)
        PlanComponent(draft, *host, component.name, {});
    }
    refusals_ = PlanRestarts(draft);
    plan_ = std::move(draft.plan);
  }

  const model::Desired& desired_;
  const model::Observed& observed_;
  Rotation rotation_;
  Plan plan_;
  bool drop_old_;
  std::vector<Step> refusals_;
};

}  // namespace

Result<Rotation> RotationNamed(const std::string& what, const std::string& ca) {
  const bool all = what == "all";
  Rotation rotation{.command = ca.empty() ? what : what + " " + ca,
                    .service_account = all || what == "service-account-key",
                    .encryption = all || what == "encryption-key",
                    .certificates = all || what == "certificates",
                    .identities = all};
  if (all || what == "ca") rotation.cas = {model::kAllCas.begin(), model::kAllCas.end()};
  if (rotation.only_certificates() && !rotation.certificates)
    return Refused("there is no '{}' to rotate", what);
  if (ca.empty()) return rotation;
  if (what != "ca") return Refused("only `rotate ca` takes a name");
  const std::optional<Ca> named = doc::EnumNamed<Ca>(ca);
  if (!named)
    return Refused("no CA is named '{}'\nhint: they are kubernetes, etcd, front-proxy and services", ca);
  rotation.cas = {*named};
  return rotation;
}

std::vector<model::Dependant> Predating(std::vector<model::Dependant> found, std::int64_t time) {
  // The times are in one zone, so they sort as text.
  std::erase_if(found,
                [&](const model::Dependant& one) { return time != 0 && one.since >= FormatTime(time); });
  return found;
}

std::vector<std::string> Dependants(const Rotation& rotation, const model::Observed& observed) {
  std::vector<std::string> names;
  if (rotation.Replaces(Ca::kKubernetes)) {
    for (const model::Dependant& workload : Predating(observed.workloads, rotation.published_at)) {
      if (workload.name != kDnsWorkload)
        names.push_back(workload.name + " needs a restart to see the new CA");
    }
  }
  if (rotation.service_account) {
    for (const model::Dependant& token :
         Predating(observed.tokens, rotation.stage == Stage::kRefresh ? rotation.since : 0))
      names.push_back(token.name + " holds a token from the old key: make it anew, and hand the new one out");
  }
  for (const auto& [name, host] : observed.hosts) {
    const auto& nodes = observed.kubernetes->nodes;
    if (host.unknown() && nodes.contains(name) && IsReady(nodes.at(name)))
      names.push_back(name + " runs pods and cannot be reached, so it has none of the new keys");
  }
  return names;
}

Plan MakeRotationPlan(const model::Desired& desired, const model::Observed& observed, Rotation asked,
                      bool drop_old) {
  if (!observed.record || PhaseOf(observed) != model::Phase::kFounded)
    return Refuse({Refusal({}, "no host that answers holds the record of a cluster that has been created")},
                  observed);
  const model::Pki& pki = observed.record->pki;
  Result<Rotation> rotation = Choose(desired, pki, std::move(asked));
  if (!rotation.ok()) return Refuse({Refusal({}, rotation.error().message)}, observed);
  const bool resumes = pki.rotation && !rotation->only_certificates();

  // The record takes the file's CA only with the rotation's first stage.
  std::optional<model::Desired> with_old_ca;
  if (!resumes && rotation->Replaces(Ca::kKubernetes) && HasOtherCa(desired.pki, pki.policy)) {
    with_old_ca = desired;
    std::erase_if(with_old_ca->supplied,
                  [](const auto& value) { return value.first != model::kCfsslKeyValue; });
    with_old_ca->pki.own_ca = pki.policy.own_ca;
    with_old_ca->pki.ca_name = pki.policy.ca_name;
  }
  Plan base = MakePlan(with_old_ca ? *with_old_ca : desired, observed, Purpose::kRotation);
  if (base.forbidden()) return base;
  if (const auto refusals = CheckReady(base, observed, desired, *rotation); !refusals.empty())
    return Refuse(refusals, observed);
  const Stage first = resumes ? static_cast<Stage>(static_cast<int>(rotation->stage) + 1)
                      : rotation->only_certificates() ? Stage::kSwitch
                                                      : Stage::kTrust;
  return Stages(desired, observed, std::move(*rotation), std::move(base), drop_old).Run(first);
}

}  // namespace slipway::plan
