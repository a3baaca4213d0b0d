#include "render/kubernetes_object.h"

#include "base/text.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "render/builder.h"

namespace slipway::render {

using doc::Array;
using doc::Object;

doc::Value ConstantYaml(std::string_view text) { return *doc::ParseYaml(text); }

model::Object MakeObject(std::string_view api, std::string_view kind, std::string_view name, doc::Value body,
                         const spec::Reader* reader) {
  body.Set("apiVersion", api);
  body.Set("kind", kind);
  doc::Value& metadata = body.Member("metadata");
  metadata.Set("name", name);
  const bool namespaced = !kind.starts_with("Cluster") && kind != "Namespace" && api != kAdmissionApi;
  if (namespaced && metadata["namespace"].is_null()) metadata.Set("namespace", "kube-system");
  const std::string plural =
      kind.ends_with('y') ? Lower(kind.substr(0, kind.size() - 1)) + "ies" : Lower(kind) + "s";
  model::Object object{.path = fmt::format("/{}/{}{}/{}/{}", api == "v1" ? "api" : "apis", api,
                                           namespaced ? "/namespaces/" + metadata["namespace"].text() : "",
                                           plural, name)};
  metadata.Member("labels").Set("app.kubernetes.io/managed-by", "slipway");
  const std::string digest = crypto::Sha256(doc::ToJson(body)).substr(0, 16);
  metadata.Member("annotations").Set(model::kDigestAnnotation, digest);
  object.body = std::move(body);
  if (reader != nullptr) object.settings = SettingDigests(*reader);
  return object;
}

doc::Value GroupSubject(std::string_view name) { return Object({{"kind", "Group"}, {"name", name}}); }

model::Object MakeBinding(std::string_view name, std::string_view role, doc::Value subjects,
                          const spec::Reader* reader, std::string_view space) {
  const doc::Value role_ref =
      Object({{"apiGroup", "rbac.authorization.k8s.io"}, {"kind", "ClusterRole"}, {"name", role}});
  doc::Value body = Object({{"roleRef", role_ref}, {"subjects", std::move(subjects)}});
  if (!space.empty()) body.Member("metadata").Set("namespace", space);
  return MakeObject(kRbacApi, space.empty() ? "ClusterRoleBinding" : "RoleBinding", name, std::move(body),
                    reader);
}

std::vector<model::Object> MakePolicy(std::string_view name, doc::Value policy, const spec::Reader& reader) {
  doc::Value binding = Object({{"policyName", name}, {"validationActions", Array({"Deny"})}});
  if (!policy["paramKind"].is_null())
    binding.Set("paramRef", Object({{"selector", Object()}, {"parameterNotFoundAction", "Deny"}}));
  return {MakeObject(kAdmissionApi, "ValidatingAdmissionPolicy", name, Object({{"spec", std::move(policy)}}),
                     &reader),
          MakeObject(kAdmissionApi, "ValidatingAdmissionPolicyBinding", name, Object({{"spec", binding}}),
                     &reader)};
}

}  // namespace slipway::render
