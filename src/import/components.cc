// Flags. The fields of config files are in component_config.cc.
#include "import/components.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "import/component_settings.h"
#include "import/secrecy.h"
#include "render/certificates.h"
#include "spec/catalog.h"
#include "spec/rules.h"
#include "spec/settings.h"

namespace slipway::imports {
namespace {

using Shape = spec::Type::Shape;

struct Flag : ComponentInput {
  std::string name;
  std::string value;

  void Obsolete(std::string_view reason) const { conversion.Obsolete(source, std::string(reason)); }
  void Unsupported(std::string_view reason) const { conversion.Unsupported(source, std::string(reason)); }
  void Map(const spec::Declaration& setting, doc::Value mapped, std::string note = {}) const {
    conversion.Map(source, KeyOf(setting), std::move(mapped), std::move(note));
  }
  void PassOn() const {
    conversion.MapItem(source, spec::JoinKey(KeyOf(*CatchAll(Shape::kMapOfLists)), name), value);
  }
  // To a list that Slipway adds `ours` to, or that needs none of them.
  void MapWithout(const spec::Declaration& setting, std::initializer_list<std::string_view> ours) const {
    std::vector<std::string> items = CommaItems(value);
    std::erase_if(items, [&](const std::string& item) { return Contains(ours, item); });
    if (items.empty()) return Obsolete(kSetAlike);
    MapSetting(setting, Join(items, ","));
  }
};

// With this value, or with any if there is none, the flag needs nothing in the cluster file.
struct Needless {
  std::string_view flag, value, reason;
};
constexpr std::string_view kNoTokens = "hosts join with certificates, and no bootstrap token";
constexpr std::string_view kUpstreamDefault = "it is the component's own default";
constexpr auto kNeedless = std::to_array<Needless>({
    {"allow-privileged", "true", kSetAlike},
    {"profiling", "false", kSetAlike},
    {"authorization-mode", "Node,RBAC", kSetAlike},
    {"authorization-mode", "RBAC,Node", kSetAlike},
    {"use-service-account-credentials", "true", kSetAlike},
    {"anonymous-auth", "false", "anonymous requests reach only the API's health checks"},
    {"leader-elect", "true", kUpstreamDefault},
    {"endpoint-reconciler-type", "lease", kUpstreamDefault},
    {"service-account-lookup", "true", kUpstreamDefault},
    {"auto-compaction-mode", "periodic", kUpstreamDefault},
    {"root-dir", "/var/lib/kubelet", kUpstreamDefault},
    {"apiserver-count", "", "API servers find each other through leases"},
    {"enable-bootstrap-token-auth", "", kNoTokens},
    {"bootstrap-kubeconfig", "", kNoTokens},
    {"kubelet-preferred-address-types", "", "a kubelet is reached at the address that its certificate names"},
    {"cluster-name", "", "Slipway sets it from name"},
    {"pod-infra-container-image", "", "containerd chooses the pause image, from artifacts.images"},
    {"flex-volume-plugin-dir", "", kOwnPaths},
    {"volume-plugin-dir", "", kOwnPaths},
    {"pod-manifest-path", "", kOwnPaths},
    {"enable-v2", "", "the v2 API is gone from etcd 3.6, and Kubernetes does not use it"},
    {"proxy", "off", "the v2 proxy is gone from etcd 3.6"},
    {"distributed-tracing-instance-id", "", "it is always the member's name"},
});

// Slipway owns these too, but does not do what they asked for.
struct Lost {
  std::string_view flag, reason;
};
constexpr auto kLost = std::to_array<Lost>({
    {"encryption-provider-config",
     "Slipway encrypts Secrets with a key of its own, and an import cannot read this file"},
    {"authentication-config", "an import cannot read this file; give its issuers as apiServer.oidc"},
    {"etcd-servers-overrides", "all objects are kept in one etcd"},
    {"wal-dir", "the write-ahead log is kept in etcd.dataDir"},
    {"config-file", "an import cannot read this file, and etcd is set up by flags"},
    {"unsafe-no-fsync", "etcd always flushes its writes"},
    {"root-dir", "the kubelet's data is always in /var/lib/kubelet"},
    {"anonymous-auth", "anonymous requests reach only the API's health checks"},
    {"tls-sni-cert-key", "an import cannot read these files; give them as apiServer.namedCertificates"},
    {"image-credential-provider-config", "an import cannot read this file; give kubelet.credentialProviders"},
    {"image-credential-provider-bin-dir",
     "give kubelet.credentialProviderDir, with kubelet.credentialProviders"},
    {"provider-id", kOfOneHost},
    {"kube-reserved-cgroup", kOwnCgroups},
    {"kubelet-cgroups", kOwnCgroups},
    {"runtime-cgroups", kOwnCgroups},
});

bool MapOidc(const Flag& flag) {
  constexpr auto kMembers = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"oidc-issuer-url", "issuer"},
      {"oidc-client-id", "audiences"},
      {"oidc-username-claim", "usernameClaim"},
      {"oidc-username-prefix", "usernamePrefix"},
      {"oidc-groups-claim", "groupsClaim"},
      {"oidc-groups-prefix", "groupsPrefix"},
      {"oidc-required-claim", "requiredClaims"},
  });
  if (!flag.name.starts_with("oidc-")) return false;
  const std::string provider = fmt::format("{}[0].", spec::kApiServerOidc.path);
  const auto* member =
      std::ranges::find(kMembers, flag.name, &std::pair<std::string_view, std::string_view>::first);
  if (member != kMembers.end()) {
    MapText(flag.conversion, flag.source, provider + std::string(member->second), flag.value);
  } else if (flag.name == "oidc-ca-file") {
    flag.conversion.Map(flag.source, provider + "ca", GapForFile(flag.value));
  } else {
    flag.Obsolete("a provider's tokens may use any algorithm with a public key");
  }
  if (flag.name == "oidc-groups-claim")
    flag.conversion.Fill(provider + "groupsPrefix", "-", "None, so that the groups keep their names.");
  return true;
}

// The first one signs.
void MapIssuer(const Flag& flag) {
  const doc::Value& first = flag.conversion.Get(spec::kApiServerServiceAccountIssuer.path);
  const bool signs = first.is_null() || first.text() == flag.value;
  if (signs) return flag.Map(spec::kApiServerServiceAccountIssuer, flag.value);
  flag.MapSetting(spec::kApiServerServiceAccountAcceptedIssuers, flag.value);
}

void MapBindAddress(const Flag& flag) {
  if (IsWildcardAddress(flag.value)) return flag.Obsolete("the API servers listen on all addresses");
  const auto address = IpAddress::Parse(flag.value);
  if (!address.ok() || address->IsLoopback())
    return flag.Unsupported("the other hosts must reach an API server");
  flag.Map(spec::kApiServerBindAddress, "host");
}

bool MapApiServerFlag(const Flag& flag) {
  const std::string& name = flag.name;
  if (name == "service-account-issuer") {
    MapIssuer(flag);
  } else if (name == "bind-address") {
    MapBindAddress(flag);
  } else if (name == "enable-admission-plugins") {
    flag.MapWithout(spec::kApiServerAdmissionEnable, {"NodeRestriction"});
  } else if (name == "disable-admission-plugins") {
    flag.MapSetting(spec::kApiServerAdmissionDisable, flag.value);
  } else if (name == "admission-control-config-file") {
    flag.Map(spec::kApiServerAdmissionConfig, Gap("each plugin's configuration, from " + flag.value));
  } else if (name == "audit-policy-file") {
    flag.Map(spec::kApiServerAuditPolicyFile, GapForFile(flag.value));
  } else if (name == "audit-webhook-config-file") {
    flag.Map(spec::kApiServerAuditWebhookUrl, Gap("the server that is named in " + flag.value));
  } else if (name == "tls-min-version" && flag.value.starts_with("VersionTLS1")) {
    flag.Map(spec::kApiServerTlsMinVersion, "1." + flag.value.substr(std::string_view("VersionTLS1").size()));
  } else if (name == "cors-allowed-origins") {
    MapOrigins(flag.conversion, flag.source, CommaItems(flag.value));
  } else if (name == "requestheader-allowed-names") {
    flag.MapWithout(spec::kApiServerAggregationAllowedNames, {render::kFrontProxyUser});
  } else if (name == "requestheader-username-headers") {
    flag.MapWithout(spec::kApiServerAggregationUsernameHeaders, {"X-Remote-User"});
  } else if (name == "requestheader-group-headers") {
    flag.MapWithout(spec::kApiServerAggregationGroupHeaders, {"X-Remote-Group"});
  } else if (name == "requestheader-extra-headers-prefix") {
    flag.MapWithout(spec::kApiServerAggregationExtraHeaderPrefixes, {"X-Remote-Extra-"});
  } else if (name == "authorization-mode" &&
             (Contains(CommaItems(flag.value), "Webhook") || Contains(CommaItems(flag.value), "ABAC"))) {
    flag.Unsupported("such a mode needs a file from the old host; the modes are Node and RBAC without it");
  } else {
    return MapOidc(flag);
  }
  return true;
}

void MapMetricsUrls(const Flag& flag) {
  constexpr int kUsualPort = 2381;
  std::vector<std::pair<std::string, spec::PlainUrl>> others;
  int shared_port = 0;
  for (const std::string& text : CommaItems(flag.value)) {
    const std::optional<spec::PlainUrl> url = spec::PlainUrl::Parse(text);
    if (!url) return flag.Unsupported("it is not a list of URLs");
    const auto address = IpAddress::Parse(url->server.host);
    const bool loopback = url->server.host == "localhost" || (address.ok() && address->IsLoopback());
    const bool wildcard = IsWildcardAddress(url->server.host) && url->server.port != kUsualPort;
    if (url->scheme() == "http" && !loopback && !wildcard && shared_port == 0) {
      shared_port = url->server.port;
      flag.Map(spec::kEtcdMetricsPort, shared_port);
    } else {
      others.emplace_back(text, *url);
    }
  }
  std::erase_if(others, [&](const auto& other) {
    const int port = other.second.server.port;
    return other.second.scheme() == "http" && (port == kUsualPort || port == shared_port);
  });
  for (const auto& other : others) flag.MapSetting(spec::kEtcdMetricsUrls, other.first);
  if (others.empty() && shared_port == 0) flag.Obsolete(kSetAlike);
}

void MapEtcdGates(const Flag& flag) {
  constexpr std::string_view kCheck = "InitialCorruptCheck=";
  for (const std::string& gate : CommaItems(flag.value)) {
    if (gate.starts_with(kCheck)) {
      flag.MapSetting(spec::kEtcdInitialCorruptCheck, gate.substr(kCheck.size()));
    } else {
      Flag{flag, flag.name, gate}.PassOn();
    }
  }
}

bool MapEtcdFlag(const Flag& flag, std::string_view name) {
  const bool off_at_zero = name == "auto-compaction-retention" || name == "corrupt-check-time" ||
                           name == "quota-backend-bytes" || name == "watch-progress-notify-interval";
  if (off_at_zero && (flag.value == "0" || flag.value == "0s")) {
    flag.Obsolete(kUpstreamDefault);
  } else if (name == "auto-compaction-retention") {
    // A bare number is of hours, or else of revisions, which no setting counts.
    if (Contains(flag.conversion.Get("etcd.extraArgs.auto-compaction-mode").texts(), "revision")) {
      flag.PassOn();
    } else {
      flag.Map(spec::kEtcdCompactionRetention, ParseInteger(flag.value) ? flag.value + "h" : flag.value);
    }
  } else if (name == "election-timeout") {
    // Five of Slipway's own heartbeats.
    constexpr int kShortestMilliseconds = 1250;
    flag.MapSetting(spec::kEtcdElectionTimeout, flag.value);
    if (ParseInteger(flag.value).value_or(kShortestMilliseconds) < kShortestMilliseconds)
      flag.conversion.Fill(spec::kEtcdHeartbeatInterval.path, "100ms", "etcd's own default.");
  } else if (name == "listen-metrics-urls") {
    MapMetricsUrls(flag);
  } else if (name == "feature-gates") {
    MapEtcdGates(flag);
  } else if (name == "peer-cert-allowed-cn" || name.ends_with("-cert-allowed-hostname")) {
    flag.Unsupported("Slipway's certificates have other names");
  } else {
    return false;
  }
  return true;
}

void MapControllers(const Flag& flag) {
  std::vector<std::string> items = CommaItems(flag.value);
  std::erase_if(items,
                [](const std::string& item) { return item == "bootstrapsigner" || item == "tokencleaner"; });
  if (items == std::vector<std::string>{"*"})
    return flag.Obsolete("the usual controllers run, and no bootstrap token needs more");
  flag.MapSetting(spec::kControllerManagerControllers, Join(items, ","));
}

// Of the controller manager, the scheduler, the kubelet and kube-proxy.
bool MapClientFlag(const Flag& flag) {
  const bool controller = flag.component == "kube-controller-manager" || flag.component == "kube-scheduler";
  if (flag.name == "controllers" && controller) {
    MapControllers(flag);
  } else if ((flag.name == "bind-address" && controller && IsWildcardAddress(flag.value)) ||
             flag.name == "eviction-soft-grace-period") {
    // Something scrapes the metrics at the first. The setting for the second has one period for all signals.
    flag.PassOn();
  } else if (flag.name == "enforce-node-allocatable" &&
             flag.value.find("kube-reserved") != std::string::npos) {
    flag.Unsupported(kOwnCgroups);
  } else if (flag.name == "bind-address" || flag.name == "address") {
    flag.Obsolete(kOwnListeners);
  } else if (flag.name == "config" && flag.component != "kube-scheduler") {
    flag.Obsolete("Slipway writes the component's config file");
  } else if (flag.name == "node-cidr-mask-size" && ParseInteger(flag.value).value_or(0) > 32) {
    flag.MapSetting(spec::kNetworkNodePrefixV6, flag.value);
  } else {
    return flag.ReportOtherRuntime(flag.name, flag.value);
  }
  return true;
}

bool MapByDeclarations(const Flag& flag, std::string_view name) {
  std::vector<spec::Owned> owners = spec::SharedFlags(flag.component);
  std::ranges::move(spec::OwnedFlags(flag.component), std::back_inserter(owners));
  const auto owned =
      std::ranges::find_if(owners, [&](const spec::Owned& each) { return MatchesFlag(each, name); });
  if (owned == owners.end()) return false;
  if (IsSetBySlipway(*owned)) {
    flag.Obsolete(ReasonOfOwned(*owned));
    return true;
  }
  const spec::Declaration& setting = *spec::FindSetting(owned->setting);
  if (setting.type.item != spec::Type::Item::kAny) {
    flag.MapSetting(setting, flag.value);
  } else if (name.starts_with("config") && !name.ends_with("period")) {
    flag.Unsupported(fmt::format("an import cannot read what it names; give the fields as {}", setting.path));
  } else {
    flag.Unsupported(
        fmt::format("beside a config file the flag has no effect; give its field in {}", setting.path));
  }
  return true;
}

bool NamesFile(const Flag& flag) {
  const std::string& name = flag.name;
  if (name.find("cgroup") != std::string::npos || name == "authorization-always-allow-paths") return false;
  if (name == "runtime-config") return false;
  return name.ends_with("-file") || name.ends_with("-config") || flag.value.starts_with('/') ||
         flag.value.find("=/") != std::string::npos;
}

// What is left of a pattern that matches one host, or nothing.
std::string HostOfPattern(std::string_view pattern) {
  for (const std::string_view start : {"(?i)", "^", "\\A", "https?:", "https:", "//"}) {
    if (pattern.starts_with(start)) pattern.remove_prefix(start.size());
  }
  for (const std::string_view end : {"(:|\\z)", "(:|$)", "$", "\\z"}) {
    if (pattern.ends_with(end)) pattern.remove_suffix(end.size());
  }
  if (pattern.find_first_of("*+?|()[]{}^$") != std::string_view::npos) return "";
  std::string host;
  bool escaped = false;
  for (const char c : pattern) {
    if (escaped && !Contains(std::string_view(".-:/"), c)) return "";
    escaped = c == '\\';
    if (!escaped) host += c;
  }
  return host;
}

}  // namespace

void MapOrigins(Conversion& conversion, const Source& source, const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) {
    const std::string host = HostOfPattern(pattern);
    if (host.empty()) {
      conversion.Unsupported(source, "apiServer.corsOrigins takes origins, and no regular expression");
    } else {
      conversion.MapItem(source, spec::kApiServerCorsOrigins.path, host);
    }
  }
}

void MapFlag(Conversion& conversion, const Source& source, std::string_view component, std::string_view flag,
             std::string_view value, std::string_view pool) {
  Flag given{{conversion, source, component, pool}, std::string(flag), std::string(value)};
  // The programs of Kubernetes take either, and Ansible writes Python's True.
  std::ranges::replace(given.name, '_', '-');
  given.name.erase(0, given.name.find_first_not_of('-'));
  if (Lower(value) == "true" || Lower(value) == "false") given.value = Lower(value);
  constexpr std::string_view kOnTrial = "experimental-";
  std::string_view name = given.name;
  if (component == "etcd" && name.starts_with(kOnTrial)) name.remove_prefix(kOnTrial.size());

  if (name.empty()) return given.Unsupported("it names no flag");
  if (value.size() > kMaxValueBytes) return given.Unsupported(kTooLong);
  if (CommaItems(value).empty()) return given.Obsolete("it is not set");
  for (const Needless& row : kNeedless) {
    if (row.flag == name && (row.value.empty() || row.value == given.value))
      return given.Obsolete(row.reason);
  }
  for (const Lost& row : kLost) {
    if (row.flag == name) return given.Unsupported(row.reason);
  }
  // Before it is split, which could tear a password from what gives it away.
  if (HoldsSecret(value)) return given.Unsupported(kHoldsSecret);
  const bool has_own_code = component == "etcd"             ? MapEtcdFlag(given, name)
                            : component == "kube-apiserver" ? MapApiServerFlag(given)
                                                            : MapClientFlag(given);
  if (has_own_code || MapByDeclarations(given, name)) return;
  if (!NamesFile(given)) return given.PassOn();
  given.Unsupported(fmt::format("it names a file on the old host; put that in os.files, and the flag in {}",
                                given.CatchAll(Shape::kMapOfLists)->path));
}

}  // namespace slipway::imports
