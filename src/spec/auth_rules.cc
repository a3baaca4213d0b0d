#include "spec/auth_rules.h"

#include <array>

#include "spec/component_rules.h"
#include "spec/rule_parts.h"
#include "spec/rules.h"

namespace slipway::spec {
namespace {

Verdict CheckIssuer(std::string_view text) {
  if (Verdict problem = kHttpsUrl.apply(text)) return problem;
  const PlainUrl url = *PlainUrl::Parse(text);
  if (IpAddress::Parse(url.server.host).ok())
    return Wrong(text, "has an address, which an Ingress cannot route by", "use a DNS name");
  if (text.ends_with('/')) return Wrong(text, "ends with a slash", "leave it out");
  return Require(MadeOf(url.path, IsAlphanumeric, "/._-"), text, "has a path that an Ingress cannot hold",
                 "use letters, digits and /._-");
}

Verdict CheckProviderName(std::string_view text) {
  if (text == "system" || text == "slipway")
    return Wrong(text, "would let the provider name the cluster's own users and groups", "choose another");
  return kDnsLabel.apply(text);
}

struct Lacking {
  std::string_view word;  // In OKD's name for it too, once that is in small letters and without hyphens.
  std::string_view what, nearest;
};
constexpr auto kLacking = std::to_array<Lacking>({
    {"basicauth", "check a password with a remote basic auth server",
     "put a proxy that checks it in front of Dex and use requestHeader, or use ldap if a directory is behind "
     "it"},
    {"allowall", "let in anyone with any password", "use htpasswd with an account to share"},
    {"denyall", "run with no way to log in", "remove the provider: with none, only certificates log in"},
});

Verdict CheckType(std::string_view text) {
  std::string word = Lower(text);
  std::erase_if(word, [](char c) { return !IsLowerOrDigit(c); });
  for (const Lacking& lacking : kLacking) {
    if (word.find(lacking.word) != std::string::npos)
      return Wrong(text, fmt::format("is not possible: Dex cannot {}", lacking.what), lacking.nearest);
  }
  return std::nullopt;
}

Verdict CheckConsent(std::string_view text) {
  return Require(text != "deny", text, "is not possible: Dex cannot refuse every grant",
                 "use prompt. Only `slipway login` and those in auth.clients can ask for one at all");
}

Verdict CheckServer(std::string_view text) {
  if (!text.starts_with("ldap")) return kHttpsUrl.apply(text);
  // Not quoted, since it may hold a password.
  if (LdapUrl::Parse(text)) return std::nullopt;
  return Problem{"it is not ldaps:// or ldap:// and a host, with nothing else",
                 "give the rest as userBase, userAttribute, userFilter and bindUser"};
}

Verdict CheckFilter(std::string_view text) {
  if (Verdict problem = kOneLine.apply(text)) return problem;
  // In a value, a parenthesis is written \28 or \29.
  int depth = 0;
  bool whole = text.size() > 2 && text.starts_with('(');
  for (size_t i = 0; i < text.size(); ++i) {
    depth += int{text[i] == '('} - int{text[i] == ')'};
    whole &= (depth == 0) == (i + 1 == text.size());
  }
  return Require(whole, text, "is not one LDAP filter in parentheses", "join several as in (&(a=b)(c=d))");
}

Verdict CheckAttribute(std::string_view text) {
  return Require(IsToken(text, "-."), text, "is not the name of an LDAP attribute");
}

Verdict CheckRoleName(std::string_view text) {
  constexpr size_t kMaxLength = 200;
  return Require(IsToken(text, "-_.:") && IsAlphanumeric(text.front()) && text.size() <= kMaxLength, text,
                 "is not the name of a ClusterRole");
}

}  // namespace

constinit const Rule kIssuerUrl{"an https URL with a DNS name", CheckIssuer};
constinit const Rule kLoginProviderName{"a DNS label", CheckProviderName};
constinit const Rule kTypeThatDexHas{"a type that Dex has", CheckType};
constinit const Rule kConsentThatDexHas{"a way that Dex has", CheckConsent};
constinit const Rule kProviderServer{"an https, ldaps or ldap URL", CheckServer};
constinit const Rule kLdapFilter{"an LDAP filter", CheckFilter};
constinit const Rule kLdapAttribute{"the name of an LDAP attribute", CheckAttribute};
constinit const Rule kClusterRoleName{"the name of a ClusterRole", CheckRoleName};

std::optional<LdapUrl> LdapUrl::Parse(std::string_view text) {
  const bool start_tls = text.starts_with("ldap://");
  if (!start_tls && !text.starts_with("ldaps://")) return std::nullopt;
  const auto url = PlainUrl::Parse("https" + std::string(text.substr(text.find(':'))));
  if (!url || !url->path.empty()) return std::nullopt;
  return LdapUrl{*HostPort::Parse(url->authority, start_tls ? 389 : 636), start_tls};
}

}  // namespace slipway::spec
