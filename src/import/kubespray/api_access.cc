// Who may use the API, and what is recorded: OIDC, admission and auditing.
#include <array>

#include "base/text.h"
#include "import/ansible/yaml_document.h"
#include "import/kubespray/parts.h"

namespace slipway::imports::kubespray {
namespace {

using doc::Object;

constexpr auto kAuditLogFlags = std::to_array<PlainRow>({
    {"audit_log_maxage", "audit-log-maxage"},
    {"audit_log_maxbackups", "audit-log-maxbackup"},
    {"audit_log_maxsize", "audit-log-maxsize"},
});
constexpr auto kAuditWebhookFlags = std::to_array<PlainRow>({
    {"audit_webhook_mode", "audit-webhook-mode"},
    {"audit_webhook_batch_max_size", "audit-webhook-batch-max-size"},
    {"audit_webhook_batch_max_wait", "audit-webhook-batch-max-wait"},
});
constexpr auto kOidcMembers = std::to_array<PlainRow>({
    {"kube_oidc_url", "issuer"},
    {"kube_oidc_client_id", "audiences"},
    {"kube_oidc_username_claim", "usernameClaim"},
    {"kube_oidc_username_prefix", "usernamePrefix"},
    {"kube_oidc_groups_claim", "groupsClaim"},
    {"kube_oidc_groups_prefix", "groupsPrefix"},
});

void MapOidc(const Mapper& control) {
  constexpr std::string_view kKey = "apiServer.oidc";
  const Variable enabled = control.Get("kube_oidc_auth");
  if (!enabled.on() || control.Get("kube_oidc_url").empty() || control.Get("kube_oidc_client_id").empty())
    return;
  doc::Value provider;
  std::vector<Variable> used;
  for (const PlainRow& row : kOidcMembers) {
    const Variable member = control.Get(row.variable);
    if (member.empty()) continue;
    provider.Set(row.target,
                 member.known() ? member.text() : Gap(fmt::format("the value of {}", row.variable)));
    if (member.known()) used.push_back(member);
  }
  // Upstream's groups have no prefix, and the cluster's role bindings name them so.
  if (!provider["groupsClaim"].is_null() && provider["groupsPrefix"].is_null())
    provider.Set("groupsPrefix", "-");
  const Variable ca = control.Get("kube_oidc_ca_cert");
  const std::string pem = DecodeBase64(Join(Words(ca.text()), "")).value_or("");
  if (pem.starts_with("-----BEGIN CERTIFICATE-----") && pem.find("PRIVATE KEY") == std::string::npos) {
    provider.Set("ca", pem);
    used.push_back(ca);
    control.Obsolete(control.Get("kube_oidc_ca_file"), "it is where Kubespray puts kube_oidc_ca_cert");
  } else if (ca.usable()) {
    control.Unsupported(ca, "it is not just certificates in base64");
  }
  control.Append(enabled, kKey, provider);
  for (const Variable& member : used) control.Used(member, kKey);
}

void MapAuditPolicy(const Mapper& control) {
  const Variable rules = control.Get("audit_policy_custom_rules");
  if (!rules.usable()) return;
  const auto document = ansible::ReadYamlDocument(rules.text(), "");
  const doc::Value list = rules.value.kind == Input::Kind::kList ? rules.plain()
                          : document.ok()                        ? document->root.ToValue().ValueOr({})
                                                                 : doc::Value();
  if (!list.is_list()) return control.Unsupported(rules, "it is not a YAML list of rules");
  control.Set(rules, "apiServer.audit.policy.rules", list);
}

void MapAudit(const Mapper& control) {
  constexpr std::string_view kLogKey = "apiServer.audit.logPath", kWebhookKey = "apiServer.audit.webhook.url";
  const std::string note = "without audit_policy_custom_rules, Slipway's own policy applies";
  const Variable log = control.Get("kubernetes_audit"), webhook = control.Get("kubernetes_audit_webhook");
  if (log.on()) {
    // The first is the path in the API server's container, whose folder is the second on the host.
    const Variable path = control.Get("audit_log_path"), folder = control.Get("audit_log_hostpath");
    const std::string file = path.text().substr(path.text().rfind('/') + 1);
    if (file == "-") control.Unsupported(path, "the audit log must be a file here");
    const bool known = folder.known() && !file.empty() && file != "-";
    control.Set(log, kLogKey, known ? folder.text() + "/" + file : Gap("the audit log's file"), note);
    for (const Variable* part : {&path, &folder}) {
      if (known) control.Used(*part, kLogKey);
    }
    control.FlagRows(kAuditLogFlags, "kube-apiserver");
  }
  if (webhook.on()) {
    control.Copy(control.Get("audit_webhook_server_url"), kWebhookKey);
    control.Fill(kWebhookKey, Gap("the audit webhook's URL, with no login in it"));
    control.Used(webhook, kWebhookKey, note);
    control.FlagRows(kAuditWebhookFlags, "kube-apiserver");
  }
  if (log.on() || webhook.on()) MapAuditPolicy(control);
}

// The configuration of one admission plugin, which is written only if all that goes into it is known.
class PluginConfig {
 public:
  PluginConfig(const Mapper& control, std::string_view plugin, doc::Value start)
      : value(std::move(start)),
        control_(control),
        key_(fmt::format("apiServer.admission.config.{}", plugin)) {}

  Variable Get(std::string_view name) { return sources_.emplace_back(control_.Get(name)); }

  void Write(const Variable& turned_on_by) const {
    const bool known = std::ranges::all_of(sources_, &Variable::known);
    control_.Set(turned_on_by, key_, known ? value : Gap("the plugin's configuration"));
    for (const Variable& source : sources_) {
      if (known) control_.Used(source, key_);
    }
  }

  doc::Value value;

 private:
  const Mapper& control_;
  std::string key_;
  std::vector<Variable> sources_;
};

void MapPodSecurity(const Mapper& control, const Variable& configured) {
  PluginConfig config(control, "PodSecurity",
                      Object({{"apiVersion", "pod-security.admission.config.k8s.io/v1"},
                              {"kind", "PodSecurityConfiguration"}}));
  if (!config.Get("kube_pod_security_use_default").on()) return;
  for (const std::string mode : {"enforce", "audit", "warn"}) {
    config.value.Member("defaults").Set(mode, config.Get("kube_pod_security_default_" + mode).text());
    const Variable version = config.Get("kube_pod_security_default_" + mode + "_version");
    if (version.usable()) config.value.Member("defaults").Set(mode + "-version", version.text());
  }
  for (const auto& [name, field] :
       {std::pair("usernames", "usernames"), std::pair("namespaces", "namespaces"),
        std::pair("runtime_class_names", "runtimeClasses")}) {
    const Variable exempt = config.Get(fmt::format("kube_pod_security_exemptions_{}", name));
    if (!exempt.empty()) config.value.Member("exemptions").Set(field, exempt.words());
  }
  config.Write(configured);
}

void MapEventRateLimit(const Mapper& control, const Variable& configured) {
  PluginConfig config(
      control, "EventRateLimit",
      Object({{"apiVersion", "eventratelimit.admission.k8s.io/v1alpha1"}, {"kind", "Configuration"}}));
  for (const Variable& limit : config.Get("kube_apiserver_admission_event_rate_limits").parts()) {
    doc::Value item = Object({{"type", limit["type"].text()}});
    for (const auto& [name, field] :
         {std::pair("qps", "qps"), std::pair("burst", "burst"), std::pair("cache_size", "cacheSize")}) {
      if (const auto number = ParseInteger(limit[name].text())) item.Set(field, *number);
    }
    config.value.Member("limits").Append(std::move(item));
  }
  config.Write(configured);
}

void MapPodNodeSelector(const Mapper& control, const Variable& configured) {
  PluginConfig config(control, "PodNodeSelector", {});
  const Variable selector =
      config.Get("kube_apiserver_admission_plugins_podnodeselector_default_node_selector");
  config.value.Member("podNodeSelectorPluginConfig").Set("clusterDefaultNodeSelector", selector.text());
  if (!selector.empty()) config.Write(configured);
}

void MapResourceQuota(const Mapper& control, const Variable& configured) {
  PluginConfig config(
      control, "ResourceQuota",
      Object({{"apiVersion", "apiserver.config.k8s.io/v1"}, {"kind", "ResourceQuotaConfiguration"}}));
  const Variable limited = config.Get("kube_resource_quota_limited_resources");
  config.value.Set("limitedResources", limited.plain());
  if (!limited.empty()) config.Write(configured);
}

void MapAdmission(const Mapper& control) {
  // One by one, so that a plugin which Kubernetes has dropped takes no other with it.
  for (const char* kind : {"enable", "disable"}) {
    for (const Variable& item :
         control.Get(fmt::format("kube_apiserver_{}_admission_plugins", kind)).parts()) {
      for (const std::string& plugin : item.words())
        control.Append(item, fmt::format("apiServer.admission.{}", kind), plugin);
    }
  }
  const Variable configured = control.Get("kube_apiserver_admission_control_config_file");
  if (!configured.on()) return;
  const std::vector<std::string> enabled = control.Get("kube_apiserver_enable_admission_plugins").words();
  if (Contains(enabled, "PodSecurity")) MapPodSecurity(control, configured);
  if (Contains(enabled, "EventRateLimit")) MapEventRateLimit(control, configured);
  if (Contains(enabled, "PodNodeSelector")) MapPodNodeSelector(control, configured);
  if (Contains(enabled, "ResourceQuota")) MapResourceQuota(control, configured);
}

}  // namespace

void MapApiAccess(const Mapper& control) {
  MapOidc(control);
  MapAudit(control);
  MapAdmission(control);
}

}  // namespace slipway::imports::kubespray
