#include "base/text.h"
#include "doc/yaml.h"
#include "render/api_server_parts.h"
#include "spec/rules.h"

namespace slipway::render {
namespace {

using doc::Object;

constexpr std::string_view kUsualPolicy = R"(
omitStages: [RequestReceived]
rules:
  - {level: None, nonResourceURLs: [/healthz*, /livez*, /readyz*]}
  - {level: None, verbs: [get, update], resources: [{group: coordination.k8s.io, resources: [leases]}]}
  - {level: Metadata}
)";

std::string AddAuditPolicy(Builder& builder) {
  if (const auto file = builder.Get(spec::kApiServerAuditPolicyFile)) {
    return builder.AddContent("audit-policy.yaml", spec::kApiServerAuditPolicyFile, *file);
  }
  doc::Value policy = Object({{"apiVersion", "audit.k8s.io/v1"}, {"kind", "Policy"}});
  const doc::Value given = builder.Get(spec::kApiServerAuditPolicy);
  doc::Merge(policy, given.map().empty() ? *doc::ParseYaml(kUsualPolicy) : given);
  return builder.AddYaml("audit-policy.yaml", policy);
}

std::string AddAuditWebhook(Builder& builder) {
  doc::Value server = Object({{"server", builder.Get(spec::kApiServerAuditWebhookUrl)}});
  if (const auto ca = builder.Get(spec::kApiServerAuditWebhookCa)) {
    server.Set("certificate-authority",
               builder.AddContent("audit-webhook-ca.crt", spec::kApiServerAuditWebhookCa, *ca));
  }
  doc::Value user = Object();
  if (const auto token = builder.Get(spec::kApiServerAuditWebhookToken)) {
    const spec::Declaration& setting = spec::kApiServerAuditWebhookToken;
    user.Set("token", builder.Embed(std::string(setting.path), "", setting, *token));
  }
  return builder.AddYaml("audit-webhook.yaml", Kubeconfig("audit", "kube-apiserver", server, user, "audit"));
}

// Matches that origin and no other. A browser leaves out the scheme's own port.
std::string OriginPattern(const std::string& origin) {
  const std::string url = Lower(spec::IsUrl(origin) ? origin : "https://" + origin);
  std::string_view text = url;
  if (text.ends_with('/')) text.remove_suffix(1);
  if (text.ends_with(text.starts_with("https") ? ":443" : ":80")) text = text.substr(0, text.rfind(':'));
  std::string pattern = "^";
  for (const char c : text) {
    if (c == '.' || c == '[' || c == ']') pattern += '\\';
    pattern += c == '*' ? "[a-z0-9-]+" : std::string(1, c);
  }
  return pattern + "$";
}

}  // namespace

void AddAudit(Builder& builder, ApiServerFlags& api) {
  const bool webhook = !builder.Get(spec::kApiServerAuditWebhookUrl).empty();
  if (webhook) api.flags["audit-webhook-config-file"] = AddAuditWebhook(builder);
  if (webhook || builder.Get(spec::kApiServerAuditLogPath))
    api.flags["audit-policy-file"] = AddAuditPolicy(builder);
}

void AddAdmission(Builder& builder, ApiServerFlags& api) {
  std::vector<std::string> enabled = builder.Get(spec::kApiServerAdmissionEnable);
  const std::vector<std::string> disabled = builder.Get(spec::kApiServerAdmissionDisable);
  // Someone who turns on another plugin does not mean to turn NodeRestriction off.
  std::string named = CommaList(Join(enabled, ","), disabled);
  for (const auto& [flag, values] : builder.Get(spec::kApiServerExtraArgs)) {
    if (flag.ends_with("able-admission-plugins")) named = CommaList(named, values);
  }
  if (!Contains(Split(named, ','), "NodeRestriction")) enabled.emplace_back("NodeRestriction");
  if (!enabled.empty()) api.lists["enable-admission-plugins"] = {Join(enabled, ",")};
  if (!disabled.empty()) api.lists["disable-admission-plugins"] = {Join(disabled, ",")};

  const doc::Value plugins = builder.Get(spec::kApiServerAdmissionConfig);
  if (plugins.map().empty()) return;
  doc::Value config =
      Object({{"apiVersion", "apiserver.config.k8s.io/v1"}, {"kind", "AdmissionConfiguration"}});
  for (const auto& [name, own] : plugins.map())
    config.Member("plugins").Append(Object({{"name", name}, {"configuration", own}}));
  api.flags["admission-control-config-file"] = builder.AddYaml("admission.yaml", config);
}

void AddCors(Builder& builder, ApiServerFlags& api) {
  std::vector<std::string> patterns = builder.Get(spec::kApiServerCorsOrigins);
  for (std::string& origin : patterns) origin = OriginPattern(origin);
  if (!patterns.empty()) api.flags["cors-allowed-origins"] = CommaList("", patterns);
}

}  // namespace slipway::render
