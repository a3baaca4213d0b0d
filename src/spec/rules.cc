#include "spec/rules.h"

#include <algorithm>
#include <array>

#include "base/diagnostic.h"
#include "base/text.h"
#include "spec/rule_parts.h"

namespace slipway::spec {
namespace {

constexpr size_t kMaxDnsNameLength = 253;
constexpr size_t kMaxLabelLength = 63;

// Starts and ends with a `basic` character, and may have `inner` ones between.
bool IsWord(std::string_view text, bool (*basic)(char), std::string_view inner) {
  return !text.empty() && text.size() <= kMaxLabelLength && basic(text.front()) && basic(text.back()) &&
         MadeOf(text, basic, inner);
}

bool IsDnsLabel(std::string_view text) { return IsWord(text, IsLowerOrDigit, "-"); }

bool IsDnsName(std::string_view text) {
  if (text.size() > kMaxDnsNameLength) return false;
  const std::vector<std::string> labels = Split(text, '.');
  return std::all_of(labels.begin(), labels.end(), IsDnsLabel);
}

Verdict LowerCaseName(std::string_view text, bool (*valid)(std::string_view), size_t longest,
                      std::string_view what, std::string_view hint) {
  if (text.size() > longest) {
    return Wrong(text, fmt::format("has {} characters", text.size()),
                 fmt::format("the limit is {}", longest));
  }
  if (valid(text)) return std::nullopt;
  if (valid(Lower(text))) return Wrong(text, "has capitals", fmt::format("write '{}'", Lower(text)));
  return Wrong(text, what, hint);
}

constexpr std::string_view kDnsNameHint =
    "use a-z, 0-9, '-' and '.', and start and end each part with a letter or a digit";

Verdict DnsLabel(std::string_view text) {
  return LowerCaseName(text, IsDnsLabel, kMaxLabelLength, "is not a DNS label",
                       "use a-z, 0-9 and '-', and start and end with a letter or a digit");
}

Verdict DnsName(std::string_view text) {
  return LowerCaseName(text, IsDnsName, kMaxDnsNameLength, "is not a DNS name", kDnsNameHint);
}

Verdict HostName(std::string_view text) {
  return LowerCaseName(text, IsDnsName, kMaxHostNameLength, "is not a host name", kDnsNameHint);
}

Verdict UrlOfAddress(std::string_view text) {
  const std::optional<PlainUrl> url = PlainUrl::Parse(text);
  return Require(url && !url->https && IpAddress::Parse(url->server.host).ok(), text,
                 "is not an http URL with an address", "write it as in http://192.0.2.254");
}

Verdict NameOrAddress(std::string_view text) {
  if (IsUrl(text)) return Wrong(text, "is a URL", "leave out the scheme and any path");
  if (const auto address = IpAddress::Parse(text); address.ok()) {
    if (!address->IsUnspecified() && !address->IsMulticast()) return std::nullopt;
    return Wrong(text, "is not the address of one host", "give the address that clients connect to");
  }
  // A mistyped address would otherwise pass as a name.
  if (MadeOf(text, IsDigit, ".") || Contains(text, ':')) {
    return Wrong(text, "is neither a DNS name nor an IP address", "write api.example.com or 192.0.2.10");
  }
  return DnsName(text);
}

Verdict CertificateName(std::string_view text) {
  if (!text.starts_with("*.")) return NameOrAddress(text);
  const auto valid = [](std::string_view name) { return IsDnsName(name.substr(2)); };
  return LowerCaseName(text, valid, kMaxDnsNameLength, "is not a wildcard name", "write *.example.com");
}

Verdict Endpoint(std::string_view text) {
  if (IsUrl(text)) return NameOrAddress(text);
  const auto endpoint = HostPort::Parse(text, 1);
  if (endpoint.ok()) return NameOrAddress(endpoint->host);
  return Wrong(text, "is not a host with an optional port from 1 to 65535",
               "write api.example.com, 192.0.2.10:6443 or '[2001:db8::10]:6443'");
}

Verdict ClusterId(std::string_view text) {
  if (text.size() >= 8 && text.size() <= 64 && MadeOf(text, IsLowerOrDigit, "-")) return std::nullopt;
  return Wrong(text, "is not a cluster ID", "use 8 to 64 of a-z, 0-9 and '-'");
}

struct SpecialRange {
  IpRange range;
  std::string_view name;
};

// What no host, pod or Service can use.
const SpecialRange* SpecialOverlap(const IpRange& range) {
  const auto special = [](std::string_view text, std::string_view name) {
    return SpecialRange{*IpRange::Parse(text), name};
  };
  static const std::array kSpecial{
      special("0.0.0.0/8", "unspecified"),       special("::/128", "unspecified"),
      special("127.0.0.0/8", "loopback"),        special("::1/128", "loopback"),
      special("169.254.0.0/16", "link-local"),   special("fe80::/10", "link-local"),
      special("224.0.0.0/4", "multicast"),       special("ff00::/8", "multicast"),
      special("255.255.255.255/32", "broadcast")};
  for (const SpecialRange& candidate : kSpecial) {
    if (candidate.range.Overlaps(range)) return &candidate;
  }
  return nullptr;
}

// These two are given text that has already been read as an address or a range.
Verdict ReachableAddress(std::string_view text) {
  const IpAddress address = *IpAddress::Parse(text);
  const SpecialRange* special = SpecialOverlap(IpRange::Around(address, address.bits()));
  if (special == nullptr) return std::nullopt;
  return Wrong(text, fmt::format("is among the {} addresses", special->name),
               "give the address at which the other hosts reach this one");
}

Verdict UnicastRange(std::string_view text) {
  const SpecialRange* special = SpecialOverlap(*IpRange::Parse(text));
  if (special == nullptr) return std::nullopt;
  return Wrong(text, fmt::format("overlaps the {} addresses, {}", special->name, special->range.ToString()),
               "choose a private range, such as a part of 10.0.0.0/8 or fd00::/8");
}

Verdict Ports(std::string_view text) {
  if (PortRange::Parse(text)) return std::nullopt;
  return Wrong(text, "is not a range of ports",
               "write the first and the last, from 1 to 65535, as in 30000-32767");
}

bool IsLabelWord(std::string_view text) { return IsWord(text, IsAlphanumeric, "-_."); }

Verdict QualifiedName(std::string_view text) {
  const size_t slash = text.find('/');
  const bool prefixed = slash != std::string_view::npos;
  if (IsLabelWord(prefixed ? text.substr(slash + 1) : text) &&
      (!prefixed || IsDnsName(text.substr(0, slash)))) {
    return std::nullopt;
  }
  return Wrong(
      text, "is not a valid key",
      "use up to 63 letters, digits, '-', '_' and '.', starting and ending with a letter or a digit, "
      "after an optional lower-case 'example.com/'");
}

Verdict NodeLabelKey(std::string_view text) {
  constexpr std::array<std::string_view, 5> kKubelets{"kubernetes.io/hostname", "kubernetes.io/os",
                                                      "kubernetes.io/arch", "beta.kubernetes.io/os",
                                                      "beta.kubernetes.io/arch"};
  if (Contains(kKubelets, text))
    return Wrong(text, "is set by the kubelet", "remove it, or use a key of your own");
  return QualifiedName(text);
}

Verdict TaintKey(std::string_view text) {
  constexpr std::string_view kPrefix = "node.kubernetes.io/";
  constexpr std::array<std::string_view, 7> kConditions{
      "not-ready",     "unreachable",  "unschedulable",      "memory-pressure",
      "disk-pressure", "pid-pressure", "network-unavailable"};
  if (text.starts_with(kPrefix) && Contains(kConditions, text.substr(kPrefix.size()))) {
    return Wrong(text, "is added and removed by Kubernetes itself", "use a key of your own");
  }
  return QualifiedName(text);
}

Verdict LabelValue(std::string_view text) {
  if (text.empty() || IsLabelWord(text)) return std::nullopt;
  return Wrong(
      text, "is not a valid value",
      "use up to 63 letters, digits, '-', '_' and '.', starting and ending with a letter or a digit");
}

Verdict FeatureGateName(std::string_view text) {
  if (!text.empty() && IsUpper(text.front()) && MadeOf(text, IsAlphanumeric)) return std::nullopt;
  return Wrong(text, "is not the name of a feature gate",
               "write it as Kubernetes does, as in 'ImageVolume: true'");
}

Verdict FlagName(std::string_view text) {
  const auto valid = [](std::string_view name) {
    return !name.empty() && IsLowerOrDigit(name.front()) && MadeOf(name, IsLowerOrDigit, "-.");
  };
  if (valid(text)) return std::nullopt;
  // Kubernetes reads '_' in a flag as '-', which would get round the table of owned flags.
  std::string meant = Lower(text.substr(std::min(text.find_first_not_of('-'), text.size())));
  std::replace(meant.begin(), meant.end(), '_', '-');
  return Wrong(text, text.starts_with('-') ? "starts with a dash" : "is not the name of a flag",
               valid(meant) ? "write " + Quoted(meant) : "write each flag as 'name: value'");
}

Verdict OneLine(std::string_view text) {
  if (std::none_of(text.begin(), text.end(), [](char c) { return IsControl(c) && c != '\t'; }))
    return std::nullopt;
  return Wrong(text, "holds a line break or a control character", "write it on one line");
}

Verdict SshWord(std::string_view text) {
  if (text.starts_with('-') || text.find(",-") != std::string_view::npos ||
      text.find("@-") != std::string_view::npos) {
    return Wrong(text, "would be read by ssh as an option", "put options in your ssh config");
  }
  // ssh hands these words to a shell when its config has a ProxyCommand.
  if (MadeOf(text, IsAlphanumeric, "-_.@:,[]%+/\\")) return std::nullopt;
  return Wrong(text, "holds a space or a character that ssh cannot be given safely",
               "put anything more in your ssh config");
}

Verdict SshHost(std::string_view text) {
  if (Verdict problem = SshWord(text)) return problem;
  const bool address = IpAddress::Parse(text.substr(0, text.find('%'))).ok();
  if (address || !HasAnyOf(text, "@:,[]%/\\")) return std::nullopt;
  return Wrong(text, "is not just a name or an address",
               "give the login and the port in machines.ssh, or for one host in your ssh config");
}

Verdict LocalPath(std::string_view text) {
  if (text.starts_with('~') && !text.starts_with("~/")) {
    return Wrong(text, "starts with '~' but not with '~/'", "write the path in full");
  }
  return OneLine(text);
}

Verdict HostPath(std::string_view text) {
  if (!text.starts_with('/'))
    return Wrong(text, "is not an absolute path", "it is a path on the hosts: start it with '/'");
  return OneLine(text);
}

bool HoldsLogin(std::string_view url) {
  return Contains(url.substr(0, url.find('/', url.find("//") + 2)), '@');
}

Verdict HttpUrl(std::string_view text) {
  if (HoldsLogin(text)) {
    return Problem{"the URL holds a login",
                   "a secret is never typed into the file: give the login in the settings beside this one"};
  }
  return Require(PlainUrl::Parse(text).has_value(), text,
                 "is not an http or https URL with only a host and a path");
}

Verdict UrlOrFolder(std::string_view text) {
  if (!IsUrl(text)) return LocalPath(text);
  if (HoldsLogin(text)) {
    return Problem{"the URL holds a login",
                   "a secret is never typed into the file: use a mirror that needs none"};
  }
  if (!text.starts_with("http://") && !text.starts_with("https://")) {
    return Wrong(text, "is not an http or https URL", "for a folder, write just its path");
  }
  if (!PlainUrl::Parse(text)) {
    return Wrong(text, "is not a URL with only a host and a path",
                 "write https://mirror.example.com/slipway");
  }
  return OneLine(text);
}

}  // namespace

constinit const Rule kDnsLabel{"a lower-case DNS label", DnsLabel};
constinit const Rule kDnsName{"a lower-case DNS name", DnsName};
constinit const Rule kHostName{"a lower-case DNS name of at most 63 characters", HostName};
constinit const Rule kCertificateName{"a DNS name, a wildcard or an IP address", CertificateName};
constinit const Rule kNameOrAddress{"a DNS name or an IP address", NameOrAddress};
constinit const Rule kHttpUrl{"an http or https URL without a login", HttpUrl};
constinit const Rule kUrlOfAddress{"an http URL with an address", UrlOfAddress};
constinit const Rule kEndpoint{"a DNS name or an IP address, with an optional port", Endpoint};
constinit const Rule kClusterId{"8 to 64 of a-z, 0-9 and '-'", ClusterId};
constinit const Rule kReachableAddress{"not loopback, link-local or multicast", ReachableAddress};
constinit const Rule kUnicastRange{"not loopback, link-local or multicast", UnicastRange};
constinit const Rule kPortRange{"a range of ports", Ports};
constinit const Rule kNodeLabelKey{"a label key that the kubelet does not set", NodeLabelKey};
constinit const Rule kTaintKey{"a taint key that Kubernetes does not set", TaintKey};
constinit const Rule kLabelValue{"a label value", LabelValue};
constinit const Rule kFeatureGateName{"the name of a feature gate", FeatureGateName};
constinit const Rule kFlagName{"the name of a flag", FlagName};
constinit const Rule kOneLine{"on one line", OneLine};
constinit const Rule kSshWord{"one word that does not start with a dash", SshWord};
constinit const Rule kSshHost{"a name or an address, without a login or a port", SshHost};
constinit const Rule kLocalPath{"a path, taken from this file's folder if it is relative", LocalPath};
constinit const Rule kHostPath{"an absolute path", HostPath};
constinit const Rule kUrlOrFolder{"an http or https URL without a login, or a folder", UrlOrFolder};

std::optional<PortRange> PortRange::Parse(std::string_view text) {
  const std::vector<std::string> ends = Split(text, '-');
  if (ends.size() != 2) return std::nullopt;
  const std::int64_t first = ParseInteger(ends[0]).value_or(0);
  const std::int64_t last = ParseInteger(ends[1]).value_or(0);
  if (first < 1 || first > last || last > 65535 || fmt::format("{}-{}", first, last) != text)
    return std::nullopt;
  return PortRange{static_cast<int>(first), static_cast<int>(last)};
}

std::optional<PlainUrl> PlainUrl::Parse(std::string_view text) {
  const bool https = text.starts_with("https://");
  if ((!https && !text.starts_with("http://")) || OneLine(text)) return std::nullopt;
  const std::string_view rest = text.substr(text.find("//") + 2);
  const std::string_view authority = rest.substr(0, rest.find('/'));
  const auto server = HostPort::Parse(authority, https ? 443 : 80);
  if (!server.ok() || !MadeOf(server->host, IsAlphanumeric, "-_.:") || HasAnyOf(rest, " \t?#"))
    return std::nullopt;
  std::string_view path = rest.substr(authority.size());
  if (path.ends_with('/')) path.remove_suffix(1);
  return PlainUrl{https, *server, std::string(authority), std::string(path)};
}

bool IsUrl(std::string_view text) { return text.find("://") != std::string_view::npos; }

}  // namespace slipway::spec
