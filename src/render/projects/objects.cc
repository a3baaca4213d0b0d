// The roles of projects, and where the API servers find the webhook.
#include "base/text.h"
#include "model/projects.h"
#include "render/kubernetes_object.h"
#include "render/projects/projects.h"
#include "spec/addons.h"
#include "spec/auth_settings.h"
#include "spec/projects.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;

model::Object Role(std::string_view name, std::string_view rules, const spec::Reader& reader) {
  return MakeObject(kRbacApi, "ClusterRole", name, Object({{"rules", ConstantYaml(rules)}}), &reader);
}

void AddOwnRoles(const spec::Spec& spec, std::vector<model::Object>& objects) {
  const spec::Reader reader = ProjectsReader(spec);
  // A template may hold any kind of object and bind any role, so no smaller role would withhold anything.
  objects.push_back(MakeBinding(model::kProjectsName, "cluster-admin",
                                Array({GroupSubject(model::kProjectsGroup)}), &reader));
  objects.push_back(
      Role(model::kOwnerRole, "[{apiGroups: [''], resources: [namespaces], verbs: [get, delete]}]", reader));
  objects.push_back(Role(model::kSharedReaderRole,
                         "[{apiGroups: [''], resources: [configmaps], verbs: [get, list, watch]}]", reader));
}

void AddRequesters(const spec::Spec& spec, std::vector<model::Object>& objects) {
  constexpr std::string_view kRequester = "slipway-project-requester";
  spec::Reader reader = ProjectsReader(spec);
  // `projects` is no resource of the API. The policy on namespaces asks whether one may create it.
  objects.push_back(Role(kRequester, R"(
- {apiGroups: [''], resources: [namespaces], verbs: [create]}
- {apiGroups: [slipway.dev], resources: [projects], verbs: [create]}
)",
                         reader));
  doc::Value subjects;
  for (const std::string& group : reader.Get(spec::kProjectsRequestGroups))
    subjects.Append(GroupSubject(group));
  for (const std::string& user : reader.Get(spec::kProjectsRequestUsers))
    subjects.Append(Object({{"kind", "User"}, {"name", user}}));
  if (!subjects.is_null()) objects.push_back(MakeBinding(kRequester, kRequester, subjects, &reader));
}

// RBAC cannot give a message, so everyone is let through to the policy, which can.
void AddApplicants(const spec::Spec& spec, std::vector<model::Object>& objects) {
  constexpr std::string_view kApplicant = "slipway-project-applicant";
  spec::Reader reader = ProjectsReader(spec);
  if (!reader.Get(spec::kProjectsRequestMessage)) return;
  objects.push_back(
      Role(kApplicant, "[{apiGroups: [''], resources: [namespaces], verbs: [create]}]", reader));
  objects.push_back(
      MakeBinding(kApplicant, kApplicant, Array({GroupSubject("system:authenticated")}), &reader));
}

// The API server leaves out what is empty, which every plan would take for a difference.
doc::Value WithoutEmptyMembers(const doc::Value& value) {
  if (!value.is_map() && !value.is_list()) return value;
  doc::Value kept = value.is_map() ? Object() : Array();
  for (const doc::Value& item : value.list()) kept.Append(WithoutEmptyMembers(item));
  for (const auto& [name, member] : value.map()) {
    if (member.is_null() || member == Array() || (name == "apiGroup" && member.text().empty())) continue;
    kept.Set(name, WithoutEmptyMembers(member));
  }
  return kept;
}

void AddBootstrapRoles(const spec::Spec& spec, std::vector<model::Object>& objects) {
  const auto& setting = spec::kProjectsBootstrapRoles;
  spec::Reader reader = ProjectsReader(spec);
  for (const spec::Content& content : reader.Get(setting)) {
    for (const doc::Value& given : spec::ObjectsOfList(spec.Read(setting, content).value_or(""))) {
      doc::Value body = WithoutEmptyMembers(given);
      body.Member("metadata").Erase("namespace");
      // Those of an aggregated role are the controller manager's to write.
      if (!body["aggregationRule"].is_null()) body.Erase("rules");
      model::Object object =
          MakeObject(kRbacApi, given["kind"].text(), given["metadata"]["name"].text(), body, &reader);
      object.settings[std::string(setting.path)] =
          object.body["metadata"]["annotations"][model::kDigestAnnotation].text();
      objects.push_back(std::move(object));
    }
  }
}

// It only fills in defaults, and the policies judge the result, so a request may go on when it is down. Each
// API server calls its own host. The leader adds the CA, which no rendered object may hold.
doc::Value Webhook(std::string_view name, doc::Value rules, std::string_view condition) {
  doc::Value webhook = ConstantYaml(
      "{admissionReviewVersions: [v1], sideEffects: None, failurePolicy: Ignore, timeoutSeconds: 10, "
      "reinvocationPolicy: IfNeeded}");
  webhook.Set("name", fmt::format("{}.projects.slipway.dev", name));
  webhook.Member("clientConfig").Set("url", HostPort{"127.0.0.1", model::kProjectsPort}.Url() + "/defaults");
  if (!rules.is_null()) webhook.Set("rules", std::move(rules));
  if (!condition.empty())
    webhook.Set("matchConditions", Array({Object({{"name", "applies"}, {"expression", condition}})}));
  return webhook;
}

model::Object Webhooks(const spec::Spec& spec) {
  spec::Reader reader = ProjectsReader(spec);
  doc::Value pods = Webhook("pods", PodRules(), "");
  // With no rules and not left out: an entry that has the leader's CA in it cannot be applied away.
  doc::Value routes = Webhook(
      "routes", reader.Get(spec::kProjectsRoutingSubdomain) ? RouteRules() : doc::Value(), kSpecIsNew);
  for (doc::Value* webhook : {&pods, &routes}) webhook->Set("namespaceSelector", TenantSelector(reader));
  const doc::Value requests = Webhook(
      "requests",
      ConstantYaml("[{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [namespaces]}]"),
      fmt::format("!{}", kIsAdministrator));
  return MakeObject(kAdmissionApi, "MutatingWebhookConfiguration", model::kProjectsName,
                    Object({{"webhooks", Array({pods, requests, routes})}}), &reader);
}

}  // namespace

spec::Reader ProjectsReader(const spec::Spec& spec) {
  spec::Reader reader(spec);
  reader.Get(spec::kProjectsEnabled);
  return reader;
}

std::vector<std::string> SystemNamespaces(spec::Reader& reader) {
  std::vector<std::string> names{"kube-node-lease", "kube-public", "kube-system"};
  // Calico's operator makes these itself, and no node has a network without their privileged pods.
  if (reader.spec().Get(spec::kNetworkPlugin) == "calico")
    names.insert(names.end(), {"calico-apiserver", "calico-system"});
  for (const std::string& name : reader.Get(spec::kProjectsSystemNamespaces)) {
    if (!Contains(names, name)) names.push_back(name);
  }
  return names;
}

std::map<std::string, std::string> TrustedNamespaces(spec::Reader& reader) {
  const spec::Spec& spec = reader.spec();
  std::map<std::string, std::string> keys;
  for (const std::string& name : SystemNamespaces(reader)) keys[name] = spec::kProjectsSystemNamespaces.path;
  for (const std::string& name : reader.Get(spec::kProjectsSharedNamespaces))
    keys[name] = spec::kProjectsSharedNamespaces.path;
  for (const doc::Value& provider : spec.Get(spec::kAuthProviders)) {
    if (const auto name = spec::MemberOf(provider, spec::kProviderProxyNamespace))
      keys[*name] = spec::kProviderProxyNamespace.path;
  }
  for (const std::string& addon : spec::EnabledAddons(spec)) {
    // Plain manifests may well be meant for someone's project.
    if (spec::FindInCatalog(addon) != nullptr || !spec::AddonValue(spec, spec::kAddonChart, addon).is_null())
      keys[spec::NamespaceOf(spec, addon)] = spec::AddonKey(spec::kAddonNamespace, addon);
  }
  return keys;
}

doc::Value TenantSelector(spec::Reader& reader) {
  const auto not_in = [](std::string_view key, doc::Value values) {
    return Object({{"key", key}, {"operator", "NotIn"}, {"values", std::move(values)}});
  };
  return Object({{"matchExpressions", Array({not_in("kubernetes.io/metadata.name", SystemNamespaces(reader)),
                                             not_in(model::kExemptLabel, Array({"true"}))})}});
}

doc::Value PodRules() {
  return ConstantYaml(R"(
- {apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}
- {apiGroups: [''], apiVersions: [v1], operations: [UPDATE], resources: [pods/ephemeralcontainers]}
)");
}

doc::Value RouteRules() {
  return ConstantYaml(R"(
- {apiGroups: [networking.k8s.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [ingresses]}
- {apiGroups: [gateway.networking.k8s.io], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [httproutes]}
)");
}

std::vector<model::Object> DescribeProjectObjects(const spec::Spec& spec) {
  if (!spec.Get(spec::kProjectsEnabled)) return {};
  std::vector<model::Object> objects = DescribeProjectPolicies(spec);
  objects.push_back(Webhooks(spec));
  AddOwnRoles(spec, objects);
  AddRequesters(spec, objects);
  AddApplicants(spec, objects);
  AddBootstrapRoles(spec, objects);
  return objects;
}

}  // namespace slipway::render
