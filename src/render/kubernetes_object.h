// The vocabulary in which Kubernetes objects are described.
#pragma once

#include <string_view>

#include "model/desired.h"
#include "spec/spec.h"

namespace slipway::render {

inline constexpr std::string_view kRbacApi = "rbac.authorization.k8s.io/v1";
inline constexpr std::string_view kAdmissionApi = "admissionregistration.k8s.io/v1";

// Only for constant texts. What the user wrote is set on the tree afterwards.
doc::Value ConstantYaml(std::string_view text);

// Completes `body` with its type, name and digest. `reader` has read the settings that it was made from. If
// the kind has a namespace and `body` names none, it is kube-system.
model::Object MakeObject(std::string_view api, std::string_view kind, std::string_view name, doc::Value body,
                         const spec::Reader* reader = nullptr);

doc::Value GroupSubject(std::string_view name);
// Binds a ClusterRole everywhere or, given a namespace, only there. `subjects` is a list.
model::Object MakeBinding(std::string_view name, std::string_view role, doc::Value subjects,
                          const spec::Reader* reader = nullptr, std::string_view space = {});
// A ValidatingAdmissionPolicy with that spec, and the binding by which it denies.
std::vector<model::Object> MakePolicy(std::string_view name, doc::Value policy, const spec::Reader& reader);

}  // namespace slipway::render
