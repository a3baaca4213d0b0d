// OKD's OAuth server, whose place Dex takes.
#include <algorithm>
#include <array>

#include "base/percent.h"
#include "base/text.h"
#include "import/components.h"
#include "import/listed_hosts.h"
#include "import/okd/parts.h"
#include "import/secrecy.h"

namespace slipway::imports::okd {
namespace {

using enum KeyStatus;

constexpr auto kRules = std::to_array<KeyRule>({
    {"alwaysShowProviderSelection", kMapped, "auth.alwaysShowChooser"},
    {"grantConfig.method", kMapped, "auth.consent"},
    {"tokenConfig.accessTokenMaxAgeSeconds", kMapped, "auth.sessionLifetime", "s"},
    {"tokenConfig.authorizeTokenMaxAgeSeconds", kMapped, "auth.loginTimeout", "s"},
    {"sessionConfig", kObsolete, "Dex sets no cookie"},
    {"masterCA masterPublicURL masterURL", kObsolete, "the login server has a URL of its own, auth.issuer"},
    {"assetPublicURL", kObsolete, "there is no web console; list one that you install in auth.clients"},
    {"grantConfig.serviceAccountMethod", kObsolete, "a service account is no OAuth client"},
    {"templates", kUnsupported, "Dex's pages have other variables; rewrite it for auth.pages"},
});

constexpr auto kProviderRules = std::to_array<KeyRule>({
    {"challenge login", kObsolete, "every login is in a browser"},
    {"mappingMethod", kObsolete, "a user's name starts with that of the provider, so none collide"},
    {"provider.apiVersion", kObsolete, "it names the format of the file"},
});

constexpr auto kTypes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"HTPasswdPasswordIdentityProvider", "htpasswd"},
    {"LDAPPasswordIdentityProvider", "ldap"},
    {"KeystonePasswordIdentityProvider", "keystone"},
    {"RequestHeaderIdentityProvider", "requestHeader"},
    {"OpenIDIdentityProvider", "openId"},
    {"GoogleIdentityProvider", "google"},
    {"GitHubIdentityProvider", "github"},
    {"GitLabIdentityProvider", "gitlab"},
});

class ProviderMapper {
 public:
  ProviderMapper(Conversion& conversion, const InputKey& item, std::string_view type)
      : conversion_(conversion),
        item_(item),
        provider_(item["provider"]),
        type_(type),
        name_(item["name"].IsSet() ? AsDnsLabel(item["name"].Text()) : Lower(type)),
        key_(fmt::format("auth.providers[{}].", conversion.Get("auth.providers").list().size())) {}

  void Map() {
    conversion_.Map(provider_["kind"].source(), key_ + "type", type_);
    if (item_["name"].IsSet()) conversion_.Map(item_["name"].source(), key_ + "name", name_);
    conversion_.Fill(key_ + "name", name_);
    if (type_ == "htpasswd") {
      File("file", "users");
      Require("users", "the file of users, as {file: PATH}");
    } else if (type_ == "ldap") {
      Ldap();
    } else if (type_ == "keystone") {
      Keystone();
    } else if (type_ == "requestHeader") {
      First("headers", "userHeader");
      Require("proxyNamespace", "the namespace of your proxy");
    } else {
      OAuthClient();
    }
    if (!conversion_.Get(key_ + "url").is_null()) File("ca", "ca");
    ApplyRules(conversion_, item_, kProviderRules);
    ReportRest(conversion_, item_, kUnsupported, "Dex has nothing like it");
  }

 private:
  void Leaf(std::string_view from, const char* to) { MapLeaf(conversion_, provider_[from], key_ + to); }
  void Require(const char* member, std::string_view what) { conversion_.Fill(key_ + member, Gap(what)); }

  void File(std::string_view from, const char* to) {
    if (const InputKey file = provider_[from]; file.IsSet())
      conversion_.Map(file.source(), key_ + to, GapForFile(file.Text()));
  }

  // OKD tries each in turn.
  void First(std::string_view from, const char* to) {
    const InputKey list = provider_[from];
    if (!list.IsSet()) return;
    conversion_.Map(list.source(), key_ + to, list.Texts().front());
    if (list.Texts().size() > 1) conversion_.Unsupported(list.source(), "only the first is used");
  }

  // It is text, or a map that names a value, a variable or a file.
  void Secret(const char* member) {
    const InputKey secret = provider_[member];
    const InputKey variable = secret["env"];
    conversion_.Fill(key_ + member,
                     SecretFrom(variable.IsSet() ? variable.Text() : VariableFor(name_ + "-" + member)));
    for (const InputKey& leaf : secret.Leaves()) conversion_.Used(leaf.source(), key_ + member);
  }

  // ldap://HOST/BASE?ATTRIBUTE?SCOPE?FILTER
  void LdapUrl(const InputKey& url) {
    std::vector<std::string> parts = Split(url.Text(), '?');
    parts.resize(4);
    const size_t path = parts[0].find('/', std::min(parts[0].find("://"), parts[0].size()) + 3);

    conversion_.Map(url.source(), key_ + "url", parts[0].substr(0, path));
    const std::string base = path == std::string::npos ? "" : parts[0].substr(path + 1);
    for (const auto& [to, text] : {std::pair("userBase", base),
                                   {"userAttribute", Split(parts[1], ',').front()},
                                   {"userFilter", parts[3]}}) {
      if (!text.empty()) conversion_.Map(url.source(), key_ + to, PercentDecode(text));
    }
    if (parts[2] == "one")
      conversion_.Map(url.source(), key_ + "config.userSearch", doc::Object({{"scope", "one"}}));
  }

  void Ldap() {
    if (provider_["url"].IsSet()) LdapUrl(provider_["url"]);
    Require("url", "the LDAP server");
    Require("userBase", "the DN that the users are under");
    Leaf("bindDN", "bindUser");
    if (!conversion_.Get(key_ + "bindUser").is_null()) Secret("bindPassword");
    const InputKey insecure = provider_["insecure"];
    ReportRest(conversion_, insecure, insecure.Value().flag() ? kUnsupported : kObsolete,
               "Dex always speaks TLS to the server");
    constexpr std::string_view kOneName = "a user is named by userAttribute alone";
    const InputKey preferred = provider_["attributes.preferredUsername"];
    const std::string& attribute = conversion_.Get(key_ + "userAttribute").text();
    if (preferred.Text() != (attribute.empty() ? "uid" : attribute))
      ReportRest(conversion_, preferred, kUnsupported, kOneName);
    ReportRest(conversion_, provider_["attributes"], kObsolete, kOneName);
  }

  void Keystone() {
    if (const InputKey url = provider_["url"]; url.IsSet()) {
      const std::string text = url.Text();
      conversion_.Map(url.source(), key_ + "url", text.substr(0, text.rfind("/v3")));
    }
    Require("url", "the URL of Keystone");
    Leaf("domainName", "domain");
    Require("bindUser", "an admin of Keystone, who looks users up");
    Secret("bindPassword");
  }

  void GitHub() {
    Leaf("organizations", "allowedGroups");
    const InputKey teams = provider_["teams"];
    if (!teams.IsSet()) Leaf("teams", "allowedGroups");
    for (std::string team : teams.IsSet() ? teams.Texts() : std::vector<std::string>()) {
      std::ranges::replace(team, '/', ':');
      conversion_.MapItem(teams.source(), key_ + "allowedGroups", team);
    }
    if (const InputKey host = provider_["hostname"]; host.IsSet())
      conversion_.Map(host.source(), key_ + "url", "https://" + host.Text());
  }

  void OpenId() {
    Require("url", "the provider's issuer, which OKD does not name");
    ReportRest(conversion_, provider_["urls"], kObsolete, "Dex asks the issuer for its URLs");
    First(provider_["claims.preferredUsername"].IsSet() ? "claims.preferredUsername" : "claims.id",
          "usernameClaim");
    ReportRest(conversion_, provider_["claims"], kObsolete, "Kubernetes knows a user by one claim alone");
    Leaf("extraScopes", "scopes");
  }

  void OAuthClient() {
    Leaf("clientID", "clientId");
    Require("clientId", "the ID of your application there");
    Secret("clientSecret");
    if (type_ == "github") GitHub();
    if (type_ == "gitlab") Leaf("url", "url");
    if (type_ == "google") Leaf("hostedDomain", "allowedDomains");
    if (type_ == "openId") OpenId();
  }

  Conversion& conversion_;
  InputKey item_;
  InputKey provider_;
  std::string_view type_;
  std::string name_;
  std::string key_;
};

}  // namespace

void MapLogins(Conversion& conversion, const InputKey& oauth) {
  constexpr size_t kMostProviders = 100;
  for (const InputKey& item : oauth["identityProviders"].Children()) {
    const std::string kind = item["provider.kind"].Text();
    const auto* type = std::ranges::find_if(kTypes, [&](const auto& known) { return known.first == kind; });
    if (conversion.Get("auth.providers").list().size() == kMostProviders) {
      ReportRest(conversion, item, kUnsupported,
                 fmt::format("only the first {} providers are read", kMostProviders));
    } else if (type != kTypes.end()) {
      ProviderMapper(conversion, item, type->second).Map();
    } else if (kind == "DenyAllPasswordIdentityProvider") {
      ReportRest(conversion, item, kObsolete, "with no provider, nobody logs in");
    } else {
      ReportRest(conversion, item, kUnsupported, "Dex has no provider of this kind");
    }
  }
  if (conversion.Get("auth.providers").is_null())
    return ReportRest(conversion, oauth, kObsolete, "with no provider, there is no login server");
  ApplyRules(conversion, oauth, kRules);
  if (const doc::Value& domain = conversion.Get("projects.routingSubdomain");
      domain.is_text() && !Contains(domain.text(), ' '))
    conversion.Fill("auth.issuer", "https://login." + domain.text(), "Dex needs a URL of its own.");
  conversion.Fill("auth.issuer", Gap("the URL that the login server is to have"));
}

}  // namespace slipway::imports::okd
