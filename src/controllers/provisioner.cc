// A request is a Namespace that names its requester. The policies have seen to it that this is true.
#include "base/percent.h"
#include "base/text.h"
#include "controllers/controllers.h"

namespace slipway::controllers {
namespace {

// In the order of kTemplateParameters.
using Arguments = std::array<std::string, model::kTemplateParameters.size()>;

// In one sweep, so that what the requester wrote is never read as a parameter.
std::string Filled(std::string_view text, const Arguments& arguments) {
  std::string filled;
  while (!text.empty()) {
    const auto& names = model::kTemplateParameters;
    const auto* name =
        std::ranges::find_if(names, [&](std::string_view each) { return text.starts_with(each); });
    filled += name == names.end() ? text.substr(0, 1) : arguments.at(name - names.begin());
    text.remove_prefix(name == names.end() ? 1 : name->size());
  }
  return filled;
}

doc::Value FilledTree(const doc::Value& tree, const Arguments& arguments) {
  if (tree.is_text()) return Filled(tree.text(), arguments);
  if (!tree.is_list() && !tree.is_map()) return tree;
  doc::Value filled = tree.is_list() ? doc::Array() : doc::Object();
  for (const doc::Value& item : tree.list()) filled.Append(FilledTree(item, arguments));
  for (const auto& [name, member] : tree.map()) filled.Set(name, FilledTree(member, arguments));
  return filled;
}

Result<std::string> PathIn(const std::string& space, const doc::Value& object, const Pass& pass) {
  const std::string& version = object["apiVersion"].text();
  const std::string api = (version == "v1" ? "/api/" : "/apis/") + version;
  const Result<doc::Value> served = pass.api.Get(api, pass.context);
  if (served.Is(ErrorKind::kNotFound)) return Refused("the cluster has no API {}", version);
  TRY(served);
  for (const doc::Value& resource : (*served)["resources"].list()) {
    if (resource["kind"] != object["kind"] || Contains(resource["name"].text(), '/')) continue;
    if (!resource["namespaced"].flag()) return Refused("that kind belongs to no namespace");
    return fmt::format("{}/namespaces/{}/{}/{}", api, space, resource["name"].text(),
                       PercentEncode(NameOf(object)));
  }
  return Refused("{} has no such kind", version);
}

Status Make(const doc::Value& object, const std::string& space, const Pass& pass) {
  if (object["kind"].text() == "Namespace") {
    doc::Value own = object;
    own.Member("metadata").Set("name", space);
    TRY(pass.api.Apply(NamespacePath(space), own, pass.context));
    return {};
  }
  TRY_ASSIGN(const std::string path, PathIn(space, object, pass));
  TRY(pass.api.Apply(path, object, pass.context));
  return {};
}

// Each step can be repeated, so the next leader finishes what this one began.
Status Provision(const doc::Value& seen, const Pass& pass) {
  const std::string& name = NameOf(seen);
  // The mirror may still show an earlier namespace of that name, with another requester.
  TRY_ASSIGN(const doc::Value space, pass.api.Get(NamespacePath(name), pass.context));
  if (UidOf(space) != UidOf(seen) || !AnnotationOf(space, model::kProvisionedAnnotation).is_null()) return {};
  const std::string& user = AnnotationOf(seen, model::kRequesterAnnotation).text();
  const Arguments arguments{name, user, user, AnnotationOf(space, model::kDisplayNameAnnotation).text(),
                            AnnotationOf(space, model::kDescriptionAnnotation).text()};
  for (const doc::Value& object : pass.inputs.template_objects) {
    TRY(Make(FilledTree(object, arguments), name, pass)
            .Within(fmt::format("the template's {} {}", object["kind"].text(), NameOf(object))));
  }
  // Last, so that quotas and network policies are there before the requester can do anything.
  for (const auto& [binding, role] :
       {std::pair<std::string_view, std::string_view>{"slipway-project-admin", "admin"},
        {model::kOwnerRole, model::kOwnerRole}}) {
    TRY(pass.api.Apply(RoleBindingPath(name, binding), RoleBinding(binding, role, "User", user),
                       pass.context));
  }
  TRY_ASSIGN(const doc::Value filled, pass.api.Get(NamespacePath(name), pass.context));
  if (UidOf(filled) != UidOf(seen)) return {};
  doc::Value patch;
  patch.Member("metadata").Member("annotations").Set(model::kProvisionedAnnotation, "true");
  TRY(pass.api.Patch(NamespacePath(name), filled, patch, pass.context));
  return {};
}

}  // namespace

Controller Provisioner(const Mirror& namespaces) {
  return [&namespaces](const Pass& pass) {
    for (const auto& entry : namespaces.Snapshot()) {
      const doc::Value& space = *entry.second;
      const auto has = [&](std::string_view annotation) {
        return !AnnotationOf(space, annotation).text().empty();
      };
      if (!has(model::kRequesterAnnotation) || !has(model::kUidsAnnotation) ||
          has(model::kProvisionedAnnotation) || IsBeingDeleted(space) || !pass.inputs.IsTenant(space)) {
        continue;
      }
      pass.tasks.RunFor(
          "Namespace", space, "make it a project", UidOf(space) + pass.inputs.digest,
          [&] { return Provision(space, pass); }, pass.context);
    }
  };
}

}  // namespace slipway::controllers
