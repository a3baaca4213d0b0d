#include "cli/login_entry.h"

#include "base/diagnostic.h"
#include "base/text.h"
#include "cli/kubeconfig_file.h"
#include "render/logins.h"
#include "spec/auth_rules.h"
#include "spec/auth_settings.h"

namespace slipway::cli {
namespace {

using doc::Object;

struct Offer {
  std::vector<std::string> clients, scopes;
  std::optional<spec::Content> ca;
};

std::map<std::string, Offer> OffersOf(const spec::Spec& spec) {
  std::map<std::string, Offer> offers;
  for (const doc::Value& provider : spec.Get(spec::kApiServerOidc)) {
    offers[spec::MemberOf(provider, spec::kOidcIssuer)] = {
        .clients = spec::MemberOf(provider, spec::kOidcAudiences),
        .ca = spec::MemberOf(provider, spec::kOidcCa)};
  }
  if (const auto issuer = spec.Get(spec::kAuthIssuer))
    offers[*issuer] = {{std::string(spec::kOwnLoginClient)}, render::DexScopes(), spec.Get(spec::kAuthCa)};
  return offers;
}

// The one that is `given`, or else the only one.
Result<std::string> Choose(const std::string& given, const std::vector<std::string>& choices,
                           std::string_view option) {
  if (given.empty() && choices.size() == 1) return choices.front();
  if (Contains(choices, given)) return given;
  return Refused("{} must be one of those that the API servers take: {}", option, Join(choices, ", "));
}

doc::Value Named(const std::vector<doc::Value>& configs, const std::string& kind, const std::string& name) {
  for (const doc::Value& config : configs) {
    for (const doc::Value& entry : config[kind + "s"].list()) {
      if (entry["name"].text() == name) return entry[kind];
    }
  }
  return {};
}

}  // namespace

Result<LoginOptions> ChooseLogin(const spec::Spec& spec, LoginOptions given) {
  const std::map<std::string, Offer> offers = OffersOf(spec);
  if (offers.empty())
    return Refused("the file names nowhere to log in\nhint: add auth.providers, or apiServer.oidc");
  std::vector<std::string> issuers;
  issuers.reserve(offers.size());
  for (const auto& entry : offers) issuers.push_back(entry.first);
  if (given.issuer.empty()) given.issuer = spec.Get(spec::kAuthIssuer).value_or("");
  TRY_ASSIGN(given.issuer, Choose(given.issuer, issuers, "--issuer"));
  const Offer& offer = offers.at(given.issuer);
  TRY_ASSIGN(given.client_id, Choose(given.client_id, offer.clients, "--client-id"));
  for (const std::string& scope : offer.scopes) {
    if (!Contains(given.scopes, scope)) given.scopes.push_back(scope);
  }
  if (offer.ca) {
    const std::optional<std::string> pem = spec.Read(spec::kOidcCa, *offer.ca);
    if (!pem) return NotFound("the issuer's CA is {}, which is not here", offer.ca->Origin());
    given.ca_data = Base64(*pem);
  }
  return given;
}

doc::Value LoginUser(const LoginOptions& login) {
  std::vector<std::string> arguments{"login", "--credential", "--issuer=" + login.issuer,
                                     "--client-id=" + login.client_id};
  for (const std::string& scope : login.scopes) arguments.push_back("--scope=" + scope);
  if (login.port != 0) arguments.push_back(fmt::format("--port={}", login.port));
  if (login.device) arguments.emplace_back("--device");
  if (!login.ca_data.empty()) arguments.push_back("--ca-data=" + login.ca_data);
  return Object({{"exec", Object({{"apiVersion", kCredentialApi},
                                  {"command", "slipway"},
                                  {"args", arguments},
                                  {"installHint", "Logging in to this cluster needs slipway on your PATH."},
                                  {"interactiveMode", "Never"}})}});
}

Result<LoginOptions> FindLogin(const std::vector<std::string>& kubeconfigs, std::string context_name) {
  constexpr std::string_view kHint = "hint: an admin makes one with `slipway kubeconfig --login`";
  std::vector<doc::Value> configs;
  for (const std::string& path : kubeconfigs) {
    TRY_ASSIGN(doc::Value config, ReadKubeconfig(path));
    if (context_name.empty()) context_name = config["current-context"].text();
    if (!config.is_null()) configs.push_back(std::move(config));
  }
  const std::string where = Join(kubeconfigs, ", ");
  if (configs.empty()) return NotFound("there is no kubeconfig at {}\n{}", where, kHint);
  if (context_name.empty()) return Refused("{} has no current context\nhint: name one with --context", where);
  const doc::Value context = Named(configs, "context", context_name);
  if (context.is_null()) return NotFound("{} has no context {}", where, Quoted(context_name));
  const std::vector<std::string> arguments =
      Named(configs, "user", context["user"].text())["exec"]["args"].texts();
  if (arguments.empty() || arguments[0] != "login" || !Contains(arguments, "--credential"))
    return Refused("the context {} is not one that logs in with Slipway\n{}", Quoted(context_name), kHint);
  const std::variant<Options, int> parsed = ParseOptions(arguments);
  if (std::holds_alternative<int>(parsed))
    return Refused("the context {} has arguments that this Slipway does not take", Quoted(context_name));
  return std::get<Options>(parsed).login;
}

}  // namespace slipway::cli
