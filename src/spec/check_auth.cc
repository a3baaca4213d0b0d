// Logins: what each type of provider takes, and what would leave a door open or lead nowhere.
#include <array>

#include "base/text.h"
#include "spec/addons.h"
#include "spec/auth_rules.h"
#include "spec/auth_settings.h"
#include "spec/cross_checks.h"
#include "spec/rules.h"
#include "spec/suggest.h"

namespace slipway::spec {
namespace {

struct ProviderType {
  std::string_view name;
  std::string_view required, optional;  // Members, separated by spaces.
};
constexpr auto kTypes = std::to_array<ProviderType>({
    {"htpasswd", "users", ""},
    {"ldap", "url userBase",
     "label config ca bindUser bindPassword userFilter userAttribute groupBase groupMemberAttribute"},
    {"keystone", "url bindUser bindPassword", "label config ca domain"},
    {"requestHeader", "proxyNamespace", "label config userHeader groupHeader"},
    {"openId", "url clientId clientSecret", "label config ca allowedGroups scopes usernameClaim groupsClaim"},
    {"google", "clientId clientSecret", "label config allowedDomains"},
    {"github", "clientId clientSecret", "label config url ca allowedGroups"},
    {"gitlab", "clientId clientSecret", "label config url ca allowedGroups"},
});
// The first member has no effect without the second.
constexpr auto kCompanions =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"bindUser", "bindPassword"},
                                                                  {"bindPassword", "bindUser"},
                                                                  {"groupMemberAttribute", "groupBase"},
                                                                  {"ca", "url"}});

bool IsSound(const Given& record) {
  return !record.bad && !record.has_unknown_keys && !record.lost_entries &&
         std::ranges::none_of(record.children, &Given::bad);
}

std::string TextOf(const Given& record, std::string_view member) {
  const Given* given = record.Child(member);
  return given == nullptr ? "" : given->leaf.text();
}

class AuthChecker {
 public:
  AuthChecker(const Draft& draft, Diagnostics& out) : draft_(draft), out_(out) {}

  void Check() {
    for (const Use* providers : draft_.UsesOf(kAuthProviders)) {
      CheckProviders(providers->given);
      CheckIngress(providers->given);
    }
    for (const Use* issuer : draft_.UsesOf(kAuthIssuer)) CheckIssuer(*issuer);
    for (const Use* role : draft_.UsesOf(kGrantRole)) CheckGrant(*role);
    for (const Use* id : draft_.UsesOf(kLoginClientId)) {
      if (id->given.leaf.text() == kOwnLoginClient)
        out_.AddError(id->given.where, id->key + ": that is the ID of `slipway login`", "choose another");
    }
    if (draft_.Find(kAuthProviders.path) == nullptr && !draft_.InDoubt(kAuthProviders.path))
      CheckWithoutProviders();
  }

 private:
  void CheckProviders(const Given& list) {
    if (list.children.empty())
      out_.AddError(list.key, "auth.providers is empty, and Dex does not start so",
                    "add one, or remove auth.issuer too");
    std::set<std::string> types;
    for (size_t i = 0; i < list.children.size(); ++i) {
      const Given& provider = list.children[i];
      if (!IsSound(provider)) continue;
      const std::string key = fmt::format("auth.providers[{}]", i);
      const std::string type = TextOf(provider, "type");
      if (!types.insert(type).second && (type == "htpasswd" || type == "requestHeader")) {
        out_.AddError(provider.Child("type")->where,
                      fmt::format("{}: there can be only one of type {}", key, type), "merge the two");
      }
      if (!CheckMembers(provider, key, *std::ranges::find(kTypes, type, &ProviderType::name))) continue;
      CheckName(provider, key, type);
      if (const Given* url = provider.Child("url")) CheckUrl(*url, key, type);
      CheckWhoGetsIn(provider, key, type);
    }
  }

  bool CheckMembers(const Given& provider, const std::string& key, const ProviderType& type) {
    const size_t errors = out_.error_count();
    const std::vector<std::string> taken =
        Words(fmt::format("name type {} {}", type.required, type.optional));
    for (const Given& member : provider.children) {
      if (Contains(taken, member.name)) continue;
      out_.AddError(member.key, fmt::format("{}.{} has no effect with type {}", key, member.name, type.name),
                    "the settings of that type are " + Join(taken, ", "));
    }
    for (const std::string& name : Words(type.required)) {
      if (provider.Child(name) != nullptr) continue;
      out_.AddError(provider.Child("type")->where,
                    fmt::format("{}: type {} needs '{}'", key, type.name, name),
                    fmt::format("see `slipway explain auth.providers.{}`", name));
    }
    if (out_.error_count() > errors) return false;
    for (const auto& [name, companion] : kCompanions) {
      if (const Given* member = provider.Child(name);
          member != nullptr && provider.Child(companion) == nullptr) {
        out_.AddError(member->key, fmt::format("{}.{} has no effect without {}", key, name, companion),
                      "add that, or remove this");
      }
    }
    return true;
  }

  void CheckName(const Given& provider, const std::string& key, const std::string& type) {
    const Given& name = *provider.Child("name");
    if (name.leaf.text() == kPasswordConnector && type != "htpasswd")
      out_.AddError(name.where, key + ": Dex keeps that name for its own list of passwords",
                    "choose another");
    for (const Use* issuer : draft_.UsesOf(kOidcIssuer)) {
      const doc::Value other = issuer->parent.Canonical();
      for (const std::string& prefix :
           {MemberOf(other, kOidcUsernamePrefix).value_or(""), MemberOf(other, kOidcGroupsPrefix)}) {
        if (!prefix.starts_with(name.leaf.text() + ":")) continue;
        out_.AddError(name.where,
                      fmt::format("{}: its users or groups could pass for those of {}, whose prefix is {}",
                                  key, issuer->given.leaf.text(), Quoted(prefix)),
                      "choose another name");
        break;
      }
    }
  }

  void CheckUrl(const Given& url, const std::string& key, const std::string& type) {
    const auto web = PlainUrl::Parse(url.leaf.text());
    if (web.has_value() == (type == "ldap")) {
      out_.AddError(url.where, fmt::format("{}.url: type {} needs {}", key, type,
                                           web ? "ldaps:// or ldap://" : "https://"));
    } else if (web &&
               (type == "github" ? !web->path.empty() : type == "keystone" && web->path.ends_with("/v3"))) {
      out_.AddError(url.where, key + ".url: Dex adds the API's path itself",
                    type == "github" ? "give the server alone" : "leave out /v3");
    }
  }

  void CheckWhoGetsIn(const Given& provider, const std::string& key, const std::string& type) {
    const SourceRange where = provider.Child("type")->where;
    const bool is_public = type == "google" || (type.starts_with("git") && provider.Child("url") == nullptr);
    const std::string_view limit = type == "google" ? "allowedDomains" : "allowedGroups";
    if (is_public && provider.Child(limit) == nullptr) {
      out_.Add(
          {Severity::kWarning, where,
           fmt::format("{}: anyone with an account there can log in, and is in system:authenticated", key),
           fmt::format("add {}", limit)});
    }
    if (const Given* scopes = provider.Child("scopes"); scopes != nullptr &&
                                                        TextOf(provider, "usernameClaim") == "email" &&
                                                        !Contains(scopes->Canonical().texts(), "email"))
      out_.AddError(scopes->key, key + ": the claim email comes only with the scope email", "add it");
    const auto plugin = draft_.Get(kNetworkPlugin);
    if (type == "requestHeader" && plugin && (plugin->value == "builtin" || plugin->value == "flannel")) {
      out_.AddError(
          where,
          fmt::format("{}: any pod could send Dex the header and be anyone, since the {} network "
                      "enforces no NetworkPolicy",
                      key, plugin->value),
          "choose cilium or calico as network.plugin, or use apiServer.aggregation.clientCa for a proxy "
          "in front of the API");
    }
  }

  void CheckIngress(const Given& providers) {
    const Given* ingress = draft_.Find("auth.ingress");
    if (draft_.InDoubt("auth.ingress") || (ingress != nullptr && !IsSound(*ingress)) ||
        !std::ranges::all_of(providers.children, IsSound))
      return;
    const auto is_proxy = [](const Given& provider) { return TextOf(provider, "type") == "requestHeader"; };
    if (std::ranges::any_of(providers.children, is_proxy)) {
      if (ingress != nullptr)
        out_.AddError(ingress->key, "auth.ingress has no effect with a requestHeader provider", "remove it");
      return;
    }
    const auto has = [&](const char* member) {
      return ingress != nullptr && ingress->Child(member) != nullptr;
    };
    if (has("clusterIssuer") && has("certificate"))
      out_.AddError(ingress->key, "auth.ingress has both a clusterIssuer and a certificate",
                    "keep one of them");
    if (has("className") || providers.children.empty()) return;
    const std::vector<std::string> on = EnabledAddons(GivenIn(draft_));
    if (!Contains(on, "traefik") && !Contains(on, "ingressNginx")) {
      out_.Add({Severity::kWarning, providers.key,
                "auth: no ingress controller is on, so nothing leads to Dex",
                "turn on addons.traefik, or name the class of your own as auth.ingress.className"});
    } else if (ingress == nullptr) {
      out_.Add(
          {Severity::kWarning, providers.key,
           "auth: Dex gets the ingress controller's default certificate, which is self-signed unless you "
           "have replaced it",
           "give auth.ingress a clusterIssuer or a certificate, or else its className"});
    }
  }

  void CheckIssuer(const Use& issuer) {
    for (const Use& use : draft_.uses()) {
      if (&use.setting != &kOidcIssuer && &use.setting != &kApiServerServiceAccountIssuer &&
          &use.setting != &kApiServerServiceAccountAcceptedIssuers)
        continue;
      if (use.given.leaf == issuer.given.leaf || Contains(use.given.Canonical().list(), issuer.given.leaf))
        out_.AddError(issuer.given.where, "auth.issuer is also given as " + use.key, "keep them apart");
    }
  }

  void CheckGrant(const Use& role) {
    if (!IsSound(role.parent)) return;
    if (role.parent.children.size() == 1)
      out_.AddError(role.given.where, role.key + " is given to nobody", "add groups or users, or remove it");
    // Another issuer's names may have any form.
    if (draft_.Find(kApiServerOidc.path) != nullptr) return;
    std::vector<std::string> providers;
    for (const Use* name : draft_.UsesOf(kProviderName)) providers.push_back(name->given.leaf.text());
    for (const Given& list : role.parent.children) {
      for (const Given& holder : list.children) {
        const std::string& name = holder.leaf.text();
        const std::string prefix = name.substr(0, name.find(':'));
        if (providers.empty() || (prefix != name && (prefix == "system" || Contains(providers, prefix))))
          continue;
        const std::string meant = Closest(prefix, providers).value_or(providers.front());
        out_.Add({Severity::kWarning, holder.where,
                  fmt::format("auth.roles: no provider gives the name {}", Quoted(name)),
                  fmt::format("a provider's names start with its own, as in {}",
                              Quoted(meant + ":" + name.substr(name.find(':') + 1)))});
      }
    }
  }

  void CheckWithoutProviders() {
    const Given* certificate = draft_.Find(kAuthIngressCertificate.path);
    if (certificate != nullptr && !certificate->bad) {
      out_.AddError(certificate->key, "auth.ingress.certificate has no effect without auth.providers",
                    "add that, or remove this");
    }
    const Given* dex = draft_.Find("addons.dex");
    if (dex == nullptr || !IsSound(*dex)) return;
    const doc::Value addon = dex->Canonical();
    if (addon["enabled"] != doc::Value(false) && addon["values"].is_null()) {
      out_.AddError(dex->key, "addons.dex: Dex does not start without a URL and a provider",
                    "give auth.issuer and auth.providers, which turn it on");
    }
  }

  const Draft& draft_;
  Diagnostics& out_;
};

}  // namespace

void CheckAuth(const Draft& draft, Diagnostics& out) { AuthChecker(draft, out).Check(); }

}  // namespace slipway::spec
