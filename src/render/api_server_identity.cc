#include "base/text.h"
#include "crypto/key.h"
#include "model/traits.h"
#include "render/api_server_parts.h"
#include "render/certificates.h"
#include "render/logins.h"
#include "spec/auth_settings.h"

namespace slipway::render {
namespace {

using doc::Object;
using spec::MemberOf;

doc::Value Claim(const std::string& claim, const std::string& prefix) {
  return Object({{"claim", claim}, {"prefix", prefix == "-" ? "" : prefix}});
}

doc::Value JwtAuthenticator(Builder& builder, const doc::Value& provider) {
  const std::string url = MemberOf(provider, spec::kOidcIssuer);
  doc::Value issuer = Object({{"url", url},
                              {"audiences", MemberOf(provider, spec::kOidcAudiences)},
                              {"audienceMatchPolicy", "MatchAny"}});
  if (const auto discovery = MemberOf(provider, spec::kOidcDiscoveryUrl))
    issuer.Set("discoveryURL", *discovery);
  if (const auto ca = MemberOf(provider, spec::kOidcCa)) {
    issuer.Set("certificateAuthority",
               builder.Embed(std::string(spec::kApiServerOidc.path), url, spec::kOidcCa, *ca));
  }
  const std::string user = MemberOf(provider, spec::kOidcUsernameClaim);
  const doc::Value mappings = Object(
      {{"username",
        Claim(user,
              MemberOf(provider, spec::kOidcUsernamePrefix).value_or(user == "email" ? "" : url + "#"))},
       {"groups",
        Claim(MemberOf(provider, spec::kOidcGroupsClaim), MemberOf(provider, spec::kOidcGroupsPrefix))}});
  doc::Value authenticator = Object({{"issuer", issuer}, {"claimMappings", mappings}});
  for (const auto& [claim, value] : MemberOf(provider, spec::kOidcRequiredClaims)) {
    authenticator.Member("claimValidationRules").Append(Object({{"claim", claim}, {"requiredValue", value}}));
  }
  // Without a prefix, the provider could otherwise name anyone, a node or the controller manager included.
  authenticator.Member("userValidationRules")
      .Append(Object({{"expression", "!user.username.startsWith('system:')"},
                      {"message", "a provider cannot name Kubernetes' own users"}}));
  return authenticator;
}

// However its file was saved. One that is absent stays as it is.
std::string PlainPublicKey(std::string_view text) {
  const auto key = crypto::PublicKey::FromPem(text);
  return key.ok() ? key->ToPem() : std::string(text);
}

// The cluster's own keys, and then the user's.
std::string AddVerifyingKeys(Builder& builder) {
  const auto& setting = spec::kApiServerServiceAccountAcceptedKeys;
  const std::vector<spec::Content> keys = builder.Get(setting);
  if (keys.empty()) return builder.AddValue("service-account.pub", model::kServiceAccountPublicValue, 0644);
  model::File file{.path = "service-account.pub",
                   .content = {{.reference = std::string(model::kServiceAccountPublicValue)}}};
  for (size_t i = 0; i < keys.size(); ++i)
    file.Append(
        {builder.Give(std::string(setting.path), std::to_string(i), setting, keys[i], PlainPublicKey)});
  return builder.AddFile(std::move(file));
}

void SetTrait(Builder& builder, std::string_view trait, const std::string& value) {
  if (!value.empty()) builder.component().traits.emplace(trait, value);
}

}  // namespace

// A server would reload this file, but keep quiet about one that it cannot use and then exit at its next
// start. So a change restarts it.
void AddAuthentication(Builder& builder, ApiServerFlags& api) {
  doc::Value conditions;
  for (const char* path : {"/healthz", "/livez", "/readyz"}) conditions.Append(Object({{"path", path}}));
  doc::Value config = Object({{"apiVersion", builder.cluster().release.authentication_api},
                              {"kind", "AuthenticationConfiguration"},
                              {"anonymous", Object({{"enabled", true}, {"conditions", conditions}})}});
  spec::Records providers = builder.Get(spec::kApiServerOidc);
  std::ranges::sort(providers, {},
                    [](const doc::Value& provider) { return MemberOf(provider, spec::kOidcIssuer); });
  for (const doc::Value& provider : providers)
    config.Member("jwt").Append(JwtAuthenticator(builder, provider));
  if (doc::Value dex = DexAuthenticator(builder); !dex.is_null()) config.Member("jwt").Append(std::move(dex));
  api.flags["authentication-config"] = builder.AddYaml("authentication.yaml", config);
  api.flags["client-ca-file"] = builder.AddTrust(model::Ca::kKubernetes);
}

void AddServiceAccounts(Builder& builder, ApiServerFlags& api) {
  // Not the endpoint, so that tokens outlive a change of it.
  const std::string usual = "https://kubernetes.default.svc." + builder.Get(spec::kNetworkDnsDomain);
  const std::string issuer = builder.Get(spec::kApiServerServiceAccountIssuer).value_or(usual);
  const std::vector<std::string> accepted = builder.Get(spec::kApiServerServiceAccountAcceptedIssuers);
  SetTrait(builder, model::kIssuerTrait, issuer == usual ? "" : issuer);
  SetTrait(builder, model::kAcceptedIssuersTrait, Join(accepted, " "));

  // The first one signs, and each is an audience too.
  const std::string issuers = CommaList(CommaList(issuer, {usual}), accepted);
  api.lists["service-account-issuer"] = Split(issuers, ',');
  if (const auto audiences = builder.Get(spec::kApiServerServiceAccountAudiences); !audiences.empty()) {
    api.flags["api-audiences"] = CommaList(issuers, audiences);
  }
  api.flags["service-account-key-file"] = AddVerifyingKeys(builder);
  api.flags["service-account-signing-key-file"] =
      builder.AddValue("service-account.key", model::kServiceAccountKeyValue, 0600);
}

void AddAggregation(Builder& builder, ApiServerFlags& api) {
  const spec::Declaration& setting = spec::kApiServerAggregationClientCa;
  const auto users_ca = builder.Get(spec::kApiServerAggregationClientCa);
  const std::string trust =
      users_ca
          ? builder.AddFile({.path = "request-header-ca.crt",
                             .content = {{.reference = TrustValue(model::Ca::kFrontProxy)},
                                         builder.Give(std::string(setting.path), "", setting, *users_ca)}})
          : builder.AddTrust(model::Ca::kFrontProxy);
  api.flags.insert({
      {"requestheader-client-ca-file", trust},
      {"requestheader-allowed-names",
       CommaList(std::string(kFrontProxyUser), builder.Get(spec::kApiServerAggregationAllowedNames))},
      {"requestheader-username-headers",
       CommaList("X-Remote-User", builder.Get(spec::kApiServerAggregationUsernameHeaders))},
      {"requestheader-group-headers",
       CommaList("X-Remote-Group", builder.Get(spec::kApiServerAggregationGroupHeaders))},
      {"requestheader-extra-headers-prefix",
       CommaList("X-Remote-Extra-", builder.Get(spec::kApiServerAggregationExtraHeaderPrefixes))},
  });
}

}  // namespace slipway::render
