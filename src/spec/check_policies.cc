// Admission, audit, logins and controllers: what would start, and then not do what was meant.
#include "base/text.h"
#include "spec/component_rules.h"
#include "spec/cross_checks.h"

namespace slipway::spec {
namespace {

// Of the plugins that take a configuration, those that upstream turns on.
constexpr std::string_view kOnByDefault =
    "PodSecurity ResourceQuota MutatingAdmissionWebhook ValidatingAdmissionWebhook";

void CheckAdmission(const Draft& draft, Diagnostics& out) {
  const auto enabled = draft.Get(kApiServerAdmissionEnable);
  const auto flags = draft.Get(kApiServerExtraArgs);
  if (!enabled || !flags) return;
  for (const Use* disabled : draft.UsesOf(kApiServerAdmissionDisable)) {
    for (const Given& plugin : disabled->given.children) {
      if (!Contains(enabled->value, plugin.leaf.text())) continue;
      out.AddError(plugin.where,
                   fmt::format("the plugin {} is both enabled and disabled", plugin.leaf.text()),
                   "keep one of them");
    }
  }
  std::string on = Join(Words(kOnByDefault), ",") + "," + Join(enabled->value, ",");
  if (flags->value.contains("enable-admission-plugins"))
    on += "," + Join(flags->value.at("enable-admission-plugins"), ",");
  for (const Use* config : draft.UsesOf(kApiServerAdmissionConfig)) {
    for (const auto& [plugin, value] : config->given.leaf.map()) {
      if (value.is_map() && Contains(Split(on, ','), plugin)) continue;
      out.AddError(config->given.key,
                   fmt::format("{}: that of {} {}", config->key, Quoted(plugin),
                               value.is_map() ? "has no effect, since the plugin is off or takes none"
                                              : "is not a map"),
                   "give a map, for a plugin in apiServer.admission.enable");
    }
  }
}

void CheckAudit(const Draft& draft, Diagnostics& out) {
  for (const Use* use : draft.UsesOf(kApiServerAuditPolicy)) {
    doc::Value policy = doc::Object({{"apiVersion", "audit.k8s.io/v1"}, {"kind", "Policy"}});
    doc::Merge(policy, use->given.leaf);
    if (const auto problem = CheckAuditPolicy(policy))
      out.AddError(use->given.key, use->key + ": " + problem->message, problem->hint);
  }
}

void CheckProviders(const Draft& draft, Diagnostics& out) {
  std::vector<std::string> ours;
  if (const auto accepted = draft.Get(kApiServerServiceAccountAcceptedIssuers)) ours = accepted->value;
  for (const Use* issuer : draft.UsesOf(kApiServerServiceAccountIssuer))
    ours.push_back(issuer->given.leaf.text());
  for (const Use* issuer : draft.UsesOf(kOidcIssuer)) {
    if (!Contains(ours, issuer->given.leaf.text())) continue;
    out.AddError(issuer->given.where, issuer->key + " is also an issuer of service accounts' tokens",
                 "keep them apart");
  }
  for (const Use* claims : draft.UsesOf(kOidcRequiredClaims)) {
    for (const Given& claim : claims->given.children) {
      if (claim.leaf.text() != "true" && claim.leaf.text() != "false") continue;
      out.Add({Severity::kWarning, claim.where,
               fmt::format("{}: no token passes whose claim {} is a boolean and not text", claims->key,
                           Quoted(claim.name)),
               "with usernameClaim: email, email_verified is checked anyway"});
    }
  }
}

// The controller manager is healthy with none.
void CheckControllers(const Draft& draft, Diagnostics& out) {
  const auto names = draft.Get(kControllerManagerControllers);
  if (!names || names->value.empty() || Contains(names->value, "*")) return;
  const bool none =
      std::ranges::all_of(names->value, [](const std::string& name) { return name.starts_with('-'); });
  out.Add({none ? Severity::kError : Severity::kWarning, names->where(),
           fmt::format("controllerManager.controllers has no '*', so it turns off {}",
                       none ? "every controller" : "all that it does not name"),
           "to keep the usual ones, add \"*\" to the list"});
}

}  // namespace

void CheckPolicies(const Draft& draft, Diagnostics& out) {
  CheckAdmission(draft, out);
  CheckAudit(draft, out);
  CheckProviders(draft, out);
  CheckControllers(draft, out);
}

}  // namespace slipway::spec
