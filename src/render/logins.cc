#include "render/logins.h"

#include "base/text.h"
#include "render/kubernetes_object.h"
#include "spec/auth_rules.h"
#include "spec/auth_settings.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;
using spec::MemberOf;

constexpr std::string_view kConnector = "claims.federated_claims.connector_id";

// Dex fills each claim differently for each type. This is the one that is the account's name.
std::string_view NamingClaim(const std::string& type) {
  if (type == "google") return "claims.email";
  if (type == "github" || type == "gitlab") return "claims.preferred_username";
  return type == "keystone" ? "claims.name" : "claims.federated_claims.user_id";
}

bool IsNamedByEmail(const doc::Value& provider) {
  return MemberOf(provider, spec::kProviderType) == "google" ||
         MemberOf(provider, spec::kProviderUsernameClaim) == "email";
}

doc::Value Rule(const std::string& expression, std::string_view message) {
  return Object({{"expression", expression}, {"message", message}});
}

}  // namespace

std::string ConnectorId(const doc::Value& provider) {
  return MemberOf(provider, spec::kProviderType) == "htpasswd" ? std::string(spec::kPasswordConnector)
                                                               : MemberOf(provider, spec::kProviderName);
}

std::vector<std::string> DexScopes() {
  return {"email", "federated:id", "groups", "offline_access", "profile"};
}

doc::Value DexAuthenticator(Builder& builder) {
  const std::optional<std::string> url = builder.Get(spec::kAuthIssuer);
  if (!url) return {};
  doc::Value issuer = Object({{"url", *url}, {"audiences", Array({spec::kOwnLoginClient})}});
  if (const auto ca = builder.Get(spec::kAuthCa))
    issuer.Set("certificateAuthority",
               builder.Embed(std::string(spec::kAuthCa.path), "", spec::kAuthCa, *ca));

  // Not read through the builder: most of what a provider says is nothing to the API server.
  spec::Records providers = builder.cluster().spec.Get(spec::kAuthProviders);
  std::ranges::sort(providers, {}, ConnectorId);
  std::string user, groups;
  std::vector<std::string> known, by_email;
  // Names and IDs are DNS labels, and so need no escapes.
  for (const doc::Value& provider : providers) {
    const std::string id = "'" + ConnectorId(provider) + "'";
    const std::string name = MemberOf(provider, spec::kProviderName);
    user += fmt::format("{} == {} ? '{}:' + {} : ", kConnector, id, name,
                        NamingClaim(MemberOf(provider, spec::kProviderType)));
    groups += fmt::format("{} == {} ? dyn(claims.groups).map(g, '{}:' + g) : ", kConnector, id, name);
    known.push_back(id);
    if (IsNamedByEmail(provider)) by_email.push_back(id);
  }
  builder.Note(std::string(spec::kAuthProviders.path), user + Join(by_email, ","));
  doc::Value rules = Array({Rule(fmt::format("{} in [{}]", kConnector, Join(known, ", ")),
                                 "the token is from a provider that auth.providers does not have")});
  if (!by_email.empty()) {
    rules.Append(
        Rule(fmt::format("!({} in [{}]) || claims.email_verified == true", kConnector, Join(by_email, ", ")),
             "the provider has not verified this email address"));
  }
  const doc::Value mappings =
      Object({{"username", Object({{"expression", user + "''"}})},
              {"groups", Object({{"expression", "!has(claims.groups) ? [] : " + groups + "[]"}})}});
  return Object({{"issuer", issuer}, {"claimMappings", mappings}, {"claimValidationRules", rules}});
}

std::vector<model::Object> RoleBindings(const Cluster& cluster) {
  spec::Reader reader(cluster.spec);
  std::vector<model::Object> bindings;
  for (const doc::Value& grant : reader.Get(spec::kAuthRoles)) {
    doc::Value subjects;
    for (const std::string& group : MemberOf(grant, spec::kGrantGroups)) subjects.Append(GroupSubject(group));
    for (const std::string& user : MemberOf(grant, spec::kGrantUsers))
      subjects.Append(Object({{"kind", "User"}, {"name", user}}));
    // Named after its role, which a binding cannot change.
    const std::string role = MemberOf(grant, spec::kGrantRole);
    bindings.push_back(MakeBinding("slipway-auth-" + role, role, std::move(subjects), &reader));
  }
  std::ranges::sort(bindings, {}, &model::Object::path);
  return bindings;
}

}  // namespace slipway::render
