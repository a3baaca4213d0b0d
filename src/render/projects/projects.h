// Projects: the controllers' service on each control-plane host, and the objects that make the rules hold.
#pragma once

#include "render/builder.h"
#include "spec/project_settings.h"

namespace slipway::render {

void DescribeProjects(Builder& builder);
// None unless projects are on.
std::vector<model::Object> DescribeProjectObjects(const spec::Spec& spec);

// Those that must be nobody's project, each with the key that puts something of the system's there.
std::map<std::string, std::string> TrustedNamespaces(spec::Reader& reader);

// For the files beside this one.

// Has read projects.enabled, so that a plan names that as a cause.
spec::Reader ProjectsReader(const spec::Spec& spec);
// Those that are exempt by their names.
std::vector<std::string> SystemNamespaces(spec::Reader& reader);
// The namespaceSelector of all that the rules bind.
doc::Value TenantSelector(spec::Reader& reader);
// In CEL: whether the request is from someone who may change every namespace, and so needs no project.
inline constexpr std::string_view kIsAdministrator =
    "authorizer.group('').resource('namespaces').check('patch').allowed()";
// In CEL: an object from before a rule came can still be labelled, and lose its finalizers.
inline constexpr std::string_view kSpecIsNew = "oldObject == null || object.spec != oldObject.spec";
// What the webhook fills in is what these policies ask for.
doc::Value PodRules();
doc::Value RouteRules();
std::vector<model::Object> DescribeProjectPolicies(const spec::Spec& spec);

}  // namespace slipway::render
