#include "render/addons/dex_connectors.h"

#include <array>

#include "base/text.h"
#include "render/logins.h"
#include "spec/auth_rules.h"
#include "spec/auth_settings.h"
#include "spec/htpasswd.h"
#include "spec/rules.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;

class Provider {
 public:
  Provider(AddonDraft& draft, const doc::Value& record) : draft_(draft), record_(record) {}

  template <class T>
  T Get(const spec::Setting<T>& member) const {
    return spec::MemberOf(record_, member);
  }
  doc::Value Secret(const spec::Setting<std::optional<spec::Secret>>& member) const {
    const std::string_view name = member.path.substr(member.path.rfind('.') + 1);
    return draft_.Give(std::string(spec::kAuthProviders.path),
                       fmt::format("{}/{}", Get(spec::kProviderName), name), member, *Get(member));
  }
  bool has_ca() const { return Get(spec::kProviderCa).has_value(); }
  std::string ca_path() const { return ProviderCaPath(record_); }
  // Dex adds paths to it.
  std::string BaseUrl() const {
    const spec::PlainUrl url = *spec::PlainUrl::Parse(*Get(spec::kProviderUrl));
    return "https://" + url.authority + url.path;
  }
  doc::Value OAuthClient() const {
    return Object({{"clientID", *Get(spec::kProviderClientId)},
                   {"clientSecret", Secret(spec::kProviderClientSecret)},
                   {"redirectURI", *draft_.Get(spec::kAuthIssuer) + "/callback"}});
  }

 private:
  AddonDraft& draft_;
  const doc::Value& record_;
};

void SetUnlessEmpty(doc::Value& config, std::string_view key, const std::vector<std::string>& texts) {
  if (!texts.empty()) config.Set(key, texts);
}

doc::Value Ldap(const Provider& provider) {
  const spec::LdapUrl url = *spec::LdapUrl::Parse(*provider.Get(spec::kProviderUrl));
  const std::string attribute = provider.Get(spec::kProviderUserAttribute);
  doc::Value users = Object({{"baseDN", *provider.Get(spec::kProviderUserBase)}});
  // Dex refuses an entry that lacks any of these, and this is the one attribute that each has.
  for (const char* use : {"username", "idAttr", "emailAttr", "nameAttr"}) users.Set(use, attribute);
  if (const auto filter = provider.Get(spec::kProviderUserFilter)) users.Set("filter", *filter);
  doc::Value config =
      Object({{"host", url.server.ToString()}, {"startTLS", url.start_tls}, {"userSearch", users}});
  if (provider.has_ca()) config.Set("rootCA", provider.ca_path());
  if (const auto user = provider.Get(spec::kProviderBindUser)) {
    config.Set("bindDN", *user);
    config.Set("bindPW", provider.Secret(spec::kProviderBindPassword));
  }
  if (const auto base = provider.Get(spec::kProviderGroupBase)) {
    const std::string member = provider.Get(spec::kProviderGroupMemberAttribute);
    const doc::Value matcher =
        Object({{"userAttr", Lower(member) == "memberuid" ? attribute : "DN"}, {"groupAttr", member}});
    config.Set("groupSearch",
               Object({{"baseDN", *base}, {"nameAttr", "cn"}, {"userMatchers", Array({matcher})}}));
  }
  return config;
}

doc::Value Keystone(const Provider& provider) {
  return Object({{"keystoneHost", provider.BaseUrl()},
                 {"domain", provider.Get(spec::kProviderDomain)},
                 {"keystoneUsername", *provider.Get(spec::kProviderBindUser)},
                 {"keystonePassword", provider.Secret(spec::kProviderBindPassword)}});
}

// Dex has a default for each header that is not named, and a proxy would let a browser's own through. So all
// are named: for no groups, by a name that HTTP does not allow.
doc::Value RequestHeader(const Provider& provider) {
  doc::Value config = Object({{"groupHeader", provider.Get(spec::kProviderGroupHeader).value_or("(none)")}});
  for (const char* use : {"userHeader", "userIDHeader", "userNameHeader", "emailHeader"})
    config.Set(use, provider.Get(spec::kProviderUserHeader));
  return config;
}

doc::Value OpenId(const Provider& provider) {
  const std::string claim = provider.Get(spec::kProviderUsernameClaim);

  doc::Value config = provider.OAuthClient();
  doc::Merge(config,
             Object({{"issuer", *provider.Get(spec::kProviderUrl)},
                     {"scopes", provider.Get(spec::kProviderScopes)},
                     {"userIDKey", claim},
                     {"userNameKey", claim},
                     {"insecureSkipEmailVerified", claim != "email"},
                     // Dex calls it so because groups are only as fresh as the token.
                     {"insecureEnableGroups", true},
                     {"overrideClaimMapping", true},
                     {"claimMapping", Object({{"groups", provider.Get(spec::kProviderGroupsClaim)}})}}));
  SetUnlessEmpty(config, "allowedGroups", provider.Get(spec::kProviderAllowedGroups));
  if (provider.has_ca()) config.Set("rootCAs", Array({provider.ca_path()}));
  return config;
}

doc::Value Google(const Provider& provider) {
  doc::Value config = provider.OAuthClient();
  SetUnlessEmpty(config, "hostedDomains", provider.Get(spec::kProviderAllowedDomains));
  return config;
}

doc::Value GitHub(const Provider& provider) {
  const std::vector<std::string> allowed = provider.Get(spec::kProviderAllowedGroups);
  std::map<std::string, std::vector<std::string>> teams;  // By organisation. None stands for all.
  for (const std::string& group : allowed) {
    const std::string organisation = group.substr(0, group.find(':'));
    std::vector<std::string>& listed = teams[organisation];
    if (!Contains(allowed, organisation)) listed.push_back(group.substr(organisation.size() + 1));
  }
  doc::Value config = provider.OAuthClient();
  config.Set("teamNameField", "slug");
  if (teams.empty()) config.Set("loadAllGroups", true);
  for (const auto& [name, listed] : teams) {
    doc::Value organisation = Object({{"name", name}});
    SetUnlessEmpty(organisation, "teams", listed);
    config.Member("orgs").Append(std::move(organisation));
  }
  if (const auto url = provider.Get(spec::kProviderUrl))
    config.Set("hostName", spec::PlainUrl::Parse(*url)->authority);
  if (provider.has_ca()) config.Set("rootCA", provider.ca_path());
  return config;
}

doc::Value GitLab(const Provider& provider) {
  doc::Value config = provider.OAuthClient();
  SetUnlessEmpty(config, "groups", provider.Get(spec::kProviderAllowedGroups));
  if (provider.Get(spec::kProviderUrl)) config.Set("baseURL", provider.BaseUrl());
  return config;
}

struct ConnectorType {
  std::string_view ours, dex;
  doc::Value (*configure)(const Provider&);
  bool takes_ca = true;  // Otherwise it trusts what the whole container does.
};
constexpr auto kConnectorTypes = std::to_array<ConnectorType>({
    {"ldap", "ldap", Ldap},
    {"keystone", "keystone", Keystone, false},
    {"requestHeader", "authproxy", RequestHeader},
    {"openId", "oidc", OpenId},
    {"google", "google", Google},
    {"github", "github", GitHub},
    {"gitlab", "gitlab", GitLab, false},
});

const ConnectorType& TypeOf(const doc::Value& provider) {
  return *std::ranges::find(kConnectorTypes, spec::MemberOf(provider, spec::kProviderType),
                            &ConnectorType::ours);
}

}  // namespace

doc::Value DexConnector(AddonDraft& draft, const doc::Value& provider) {
  const ConnectorType& type = TypeOf(provider);
  doc::Value config = type.configure(Provider(draft, provider));
  doc::Merge(config, spec::MemberOf(provider, spec::kProviderConfig));
  const std::string id = ConnectorId(provider);
  return Object({{"type", type.dex},
                 {"id", id},
                 {"name", spec::MemberOf(provider, spec::kProviderLabel).value_or(id)},
                 {"config", std::move(config)}});
}

doc::Value DexPasswords(AddonDraft& draft, const doc::Value& provider) {
  const spec::Secret source = *spec::MemberOf(provider, spec::kProviderUsers);
  // One that is absent can be compared only by where it would come from.
  doc::Value passwords = source.Origin();
  if (const auto text = draft.cluster().spec.Read(spec::kProviderUsers, source)) {
    const auto hashes = *spec::ReadHtpasswd(*text);
    // What Dex calls the email is whatever is typed into its form.
    for (const auto& [name, hash] : hashes)
      passwords.Append(Object({{"email", name}, {"username", name}, {"userID", name}, {"hash", hash}}));
  }
  return draft.Hide(std::string(spec::kAuthProviders.path),
                    spec::MemberOf(provider, spec::kProviderName) + "/users", std::move(passwords));
}

std::string ProviderCaPath(const doc::Value& provider) {
  return fmt::format("{}/provider-{}.crt", TypeOf(provider).takes_ca ? "/etc/slipway" : "/etc/ssl/certs",
                     ConnectorId(provider));
}

}  // namespace slipway::render
