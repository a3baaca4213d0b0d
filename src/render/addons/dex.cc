#include "render/addons/dex.h"

#include <array>

#include "base/text.h"
#include "base/utf8.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "render/addons/catalog_parts.h"
#include "render/addons/dex_connectors.h"
#include "render/kubernetes_object.h"
#include "render/outbound_proxy.h"
#include "spec/auth_rules.h"
#include "spec/auth_settings.h"
#include "spec/rules.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;
using spec::MemberOf;

constexpr std::string_view kWebFolder = "/srv/dex/web";  // In Dex's image.
constexpr std::string_view kFilesName = "dex-files";
constexpr std::string_view kTlsSecret = "dex-tls";
constexpr std::string_view kProxySecret = "dex-proxy";
constexpr int kHttpPort = 5556, kTelemetryPort = 5558;

// Dex expands $NAME in its configuration, and its image first runs that through gomplate, with a copy in
// /tmp. With both out of the way, a password or a filter is taken as it is written.
constexpr std::string_view kPod = R"(
podDisruptionBudget: {enabled: true, maxUnavailable: 1}
env: {DEX_EXPAND_ENV: "false", GOMPLATE_LEFT_DELIM: "<slipway-template<", GOMPLATE_RIGHT_DELIM: ">slipway-template>"}
resources: {requests: {cpu: 10m, memory: 64Mi}}
podSecurityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
volumes: [{name: tmp, emptyDir: {medium: Memory}}]
volumeMounts: [{name: tmp, mountPath: /tmp}]
)";

// Token exchange is left out: it would turn a token that a provider gave any other application into one of
// ours.
constexpr std::string_view kConfig = R"(
storage: {type: kubernetes, config: {inCluster: true}}
web: {headers: {X-Frame-Options: DENY, X-Content-Type-Options: nosniff}}
oauth2: {grantTypes: [authorization_code, refresh_token, "urn:ietf:params:oauth:grant-type:device_code"]}
)";

constexpr auto kPages =
    std::to_array<std::pair<const spec::Setting<std::optional<spec::Content>>*, std::string_view>>(
        {{&spec::kAuthPagesChooser, "login.html"},
         {&spec::kAuthPagesPassword, "password.html"},
         {&spec::kAuthPagesConsent, "approval.html"},
         {&spec::kAuthPagesError, "error.html"}});

using Files = std::map<std::string, std::string>;  // By path in the container.

doc::Value PodSelector(AddonDraft& draft) {
  return Object({{"matchLabels", Object({{"app.kubernetes.io/instance", draft.addon().release}})}});
}

// Without what an editor on Windows adds.
std::string TextOf(AddonDraft& draft, const spec::Declaration& setting, const spec::Content& content) {
  std::string text = draft.cluster().spec.Read(setting, content).value_or("<" + content.Origin() + ">");
  text.erase(0, text.size() - WithoutByteOrderMark(text).size());
  std::erase(text, '\r');
  return text;
}

doc::Value Clients(AddonDraft& draft) {
  // With no redirect URLs, a public client may use any port on loopback, and the device flow.
  doc::Value own = Object({{"id", spec::kOwnLoginClient}, {"name", "kubectl"}, {"public", true}});
  doc::Value::List clients;
  for (const doc::Value& client : draft.Get(spec::kAuthClients)) {
    const std::string id = MemberOf(client, spec::kLoginClientId);
    const doc::Value secret = draft.Give(std::string(spec::kAuthClients.path), id, spec::kLoginClientSecret,
                                         MemberOf(client, spec::kLoginClientSecret));
    clients.push_back(Object({{"id", id},
                              {"name", id},
                              {"secret", secret},
                              {"redirectURIs", MemberOf(client, spec::kLoginClientRedirectUrls)}}));
    if (MemberOf(client, spec::kLoginClientActsForUsers)) own.Member("trustedPeers").Append(id);
  }
  clients.insert(clients.begin(), std::move(own));
  return clients;
}

doc::Value Config(AddonDraft& draft) {
  const std::string login_timeout = FormatDuration(draft.Get(spec::kAuthLoginTimeout));
  const std::optional<std::string> title = draft.Get(spec::kAuthPagesTitle);
  doc::Value config = ConstantYaml(kConfig);
  config.Set("issuer", *draft.Get(spec::kAuthIssuer));
  config.Set("frontend", Object({{"dir", kWebFolder}, {"issuer", title ? *title : draft.Get(spec::kName)}}));
  config.Member("oauth2").Set("skipApprovalScreen", draft.Get(spec::kAuthConsent) == "auto");
  config.Member("oauth2").Set("alwaysShowLoginScreen", draft.Get(spec::kAuthAlwaysShowChooser));
  config.Set("expiry", Object({{"idTokens", FormatDuration(draft.Get(spec::kAuthTokenLifetime))},
                               {"authRequests", login_timeout},
                               {"deviceRequests", login_timeout}}));
  config.Member("expiry")
      .Member("refreshTokens")
      .Set("absoluteLifetime", FormatDuration(draft.Get(spec::kAuthSessionLifetime)));
  config.Set("staticClients", Clients(draft));
  for (const doc::Value& provider : draft.Get(spec::kAuthProviders)) {
    if (MemberOf(provider, spec::kProviderType) == "htpasswd") {
      config.Set("enablePasswordDB", true);
      config.Set("staticPasswords", DexPasswords(draft, provider));
    } else {
      config.Member("connectors").Append(DexConnector(draft, provider));
    }
  }
  return config;
}

// Each is mounted alone, so that the image's other files stay. Such a mount never changes, hence the digest.
void MountFiles(AddonDraft& draft) {
  Files files;
  for (const auto& [setting, name] : kPages) {
    if (const auto page = draft.Get(*setting))
      files[fmt::format("{}/templates/{}", kWebFolder, name)] = TextOf(draft, *setting, *page);
  }
  for (const doc::Value& provider : draft.Get(spec::kAuthProviders)) {
    if (const auto ca = MemberOf(provider, spec::kProviderCa))
      files[ProviderCaPath(provider)] = TextOf(draft, spec::kProviderCa, *ca);
  }
  if (files.empty()) return;
  doc::Value& values = draft.addon().values;
  doc::Value data;
  for (const auto& [path, text] : files) {
    const std::string name = path.substr(path.rfind('/') + 1);
    data.Set(name, text);
    values.Member("volumeMounts")
        .Append(Object({{"name", "files"}, {"mountPath", path}, {"subPath", name}, {"readOnly", true}}));
  }
  values.Member("volumes").Append(Object({{"name", "files"}, {"configMap", Object({{"name", kFilesName}})}}));
  values.Member("podAnnotations").Set("slipway.dev/files", "sha256:" + crypto::Sha256(doc::ToJson(data)));
  draft.addon().before.push_back(ObjectOfKind("v1", "ConfigMap", kFilesName, Object({{"data", data}})));
}

void UseOutboundProxy(AddonDraft& draft) {
  const std::optional<std::string> proxy = draft.Get(spec::kProxyHttps);
  if (!proxy) return;
  const std::string url = ProxyUrlInFull(draft.reader(), *proxy);
  draft.Set("env.NO_PROXY", NoProxy(draft.reader(), {}));
  if (!draft.Get(spec::kProxyPassword)) return draft.Set("env.HTTPS_PROXY", url);
  const std::string key(spec::kProxyPassword.path);
  draft.AddSecret(kProxySecret, Object({{"HTTPS_PROXY", draft.Hide(key, "", url)}}));
  draft.Set("envFrom", Array({Object({{"secretRef", Object({{"name", kProxySecret}})}})}));
}

void AddIngress(AddonDraft& draft) {
  const spec::PlainUrl url = *spec::PlainUrl::Parse(*draft.Get(spec::kAuthIssuer));
  const std::string host = Lower(url.server.host);
  const doc::Value path = Object({{"path", url.path.empty() ? "/" : url.path}, {"pathType", "Prefix"}});
  doc::Value ingress =
      Object({{"enabled", true}, {"hosts", Array({Object({{"host", host}, {"paths", Array({path})}})})}});
  if (const auto name = draft.Get(spec::kAuthIngressClass)) {
    ingress.Set("className", *name);
  } else if (draft.Has("traefik")) {
    ingress.Set("className", "traefik");
  } else if (draft.Has("ingressNginx")) {
    ingress.Set("className", "nginx");
  }
  const auto cluster_issuer = draft.Get(spec::kAuthIngressClusterIssuer);
  const auto certificate = draft.Get(spec::kAuthIngressCertificate);
  if (cluster_issuer) ingress.Member("annotations").Set("cert-manager.io/cluster-issuer", *cluster_issuer);
  if (certificate) {
    const auto give = [&](const spec::Declaration& setting, const spec::Content& content) {
      return draft.Give(std::string(setting.path), "", setting, content);
    };
    draft.AddSecret(kTlsSecret,
                    Object({{"tls.crt", give(spec::kAuthIngressCertificate, *certificate)},
                            {"tls.key", give(spec::kAuthIngressKey, *draft.Get(spec::kAuthIngressKey))}}));
    draft.addon().before.back().Set("type", "kubernetes.io/tls");
  }
  // An empty name stands for the controller's own certificate.
  const std::string_view secret = cluster_issuer || certificate ? kTlsSecret : "";
  ingress.Set("tls", Array({Object({{"hosts", Array({host})}, {"secretName", secret}})}));
  draft.Set("ingress", std::move(ingress));
}

// It is there before Dex is. Dex's health and metrics stay open to all.
void AdmitOnly(AddonDraft& draft, const std::string& proxy_namespace) {
  const auto ports = [](int port) { return Array({Object({{"port", port}, {"protocol", "TCP"}})}); };
  const doc::Value labels =
      Object({{"matchLabels", Object({{"kubernetes.io/metadata.name", proxy_namespace}})}});
  const doc::Value rules = Array(
      {Object({{"from", Array({Object({{"namespaceSelector", labels}})})}, {"ports", ports(kHttpPort)}}),
       Object({{"ports", ports(kTelemetryPort)}})});
  const doc::Value policy =
      Object({{"podSelector", PodSelector(draft)}, {"policyTypes", Array({"Ingress"})}, {"ingress", rules}});
  draft.addon().before.push_back(
      ObjectOfKind("networking.k8s.io/v1", "NetworkPolicy", "dex-behind-proxy", Object({{"spec", policy}})));
}

}  // namespace

void DeriveDex(AddonDraft& draft) {
  const spec::Records providers = draft.Get(spec::kAuthProviders);
  if (providers.empty()) return;
  doc::Merge(draft.addon().values, ConstantYaml(kPod));
  draft.Set("topologySpreadConstraints", Array({Object({{"maxSkew", 1},
                                                        {"topologyKey", "kubernetes.io/hostname"},
                                                        {"whenUnsatisfiable", "ScheduleAnyway"},
                                                        {"labelSelector", PodSelector(draft)}})}));
  draft.Set("replicaCount", Replicas(draft));
  Tolerate(draft, {"tolerations"});
  draft.Set("config", Config(draft));
  MountFiles(draft);
  UseOutboundProxy(draft);
  for (const doc::Value& provider : providers) {
    if (const auto space = MemberOf(provider, spec::kProviderProxyNamespace)) return AdmitOnly(draft, *space);
  }
  AddIngress(draft);
}

}  // namespace slipway::render
