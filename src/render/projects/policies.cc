// The rules of projects. The API servers enforce them by themselves, whether or not the controllers run.
#include "base/text.h"
#include "doc/codec.h"
#include "model/projects.h"
#include "render/kubernetes_object.h"
#include "render/projects/projects.h"
#include "spec/addons.h"
#include "spec/auth_settings.h"
#include "spec/rules.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;

// JSON's texts, lists and maps are CEL's too, so nothing that the user wrote can become an expression.
std::string Literal(const doc::Value& value) { return doc::ToJson(value); }

constexpr std::string_view kDefaultsHint =
    " (What is left out is filled in, unless slipway-projects is down on the control plane.)";

// Once a pod exists, only an ephemeral container can be added to it.
constexpr std::string_view kNewContainers = R"(
oldObject == null ? dyn(object.spec.containers) + dyn(object.spec.?initContainers.orValue([])) :
dyn(object.spec.?ephemeralContainers.orValue([]).filter(c,
  !oldObject.spec.?ephemeralContainers.orValue([]).exists(old, old.name == c.name))))";

class Policy {
 public:
  Policy(const spec::Spec& spec, std::string_view name, doc::Value rules)
      : reader_(ProjectsReader(spec)), name_(fmt::format("slipway-{}", name)) {
    body_.Set("failurePolicy", "Fail");
    body_.Member("matchConstraints").Set("resourceRules", std::move(rules));
  }

  spec::Reader& reader() { return reader_; }
  void ForTenants() { body_.Member("matchConstraints").Set("namespaceSelector", TenantSelector(reader_)); }
  void OnlyIf(std::string_view name, std::string_view condition) {
    AddNamed("matchConditions", name, condition);
  }
  void Let(std::string_view name, std::string_view expression) { AddNamed("variables", name, expression); }
  void Require(std::string_view expression, std::string_view message) {
    AddValidation(expression, "message", message);
  }
  // The message is an expression.
  void RequireSaying(std::string_view expression, std::string_view message) {
    AddValidation(expression, "messageExpression", message);
  }
  // It is then judged once with each of the namespace's objects of that kind as `params`.
  void ForEachOf(std::string_view kind) {
    body_.Set("paramKind", Object({{"apiVersion", "v1"}, {"kind", kind}}));
  }

  void AddTo(std::vector<model::Object>& objects) const {
    std::ranges::move(MakePolicy(name_, body_, reader_), std::back_inserter(objects));
  }

 private:
  void AddNamed(std::string_view list, std::string_view name, std::string_view expression) {
    body_.Member(list).Append(Object({{"name", name}, {"expression", Trim(expression)}}));
  }
  void AddValidation(std::string_view expression, std::string_view field, std::string_view message) {
    body_.Member("validations")
        .Append(Object({{"expression", Trim(expression)}, {field, Trim(message)}, {"reason", "Forbidden"}}));
  }

  spec::Reader reader_;
  std::string name_;
  doc::Value body_;
};

doc::Value CoreRule(std::string_view operations, std::string_view resources) {
  return Array({Object({{"apiGroups", Array({""})},
                        {"apiVersions", Array({"v1"})},
                        {"operations", Words(operations)},
                        {"resources", Words(resources)}})});
}

// A std::optional, in CEL.
std::string AnnotationOf(std::string_view object, std::string_view name) {
  return fmt::format("{}.metadata.?annotations[?'{}']", object, name);
}

void RequireIdentity(Policy& policy) {
  policy.Let("block", AnnotationOf("namespaceObject", model::kUidsAnnotation) + ".orValue('0/0').split('/')");
  policy.Let("first", "int(variables.block[0])");
  policy.Let("last", "variables.first + int(variables.block[1]) - 1");
  policy.Let("level", AnnotationOf("namespaceObject", model::kLevelAnnotation) + ".orValue('')");
  const auto in_block = [](std::string_view what) {
    return fmt::format("'{} between ' + string(variables.first) + ' and ' + string(variables.last) + '.{}'",
                       what, kDefaultsHint);
  };
  policy.Require(
      "variables.first > 0 && variables.level != ''",
      "this namespace has no block of user IDs yet. Either slipway-projects is down on the control "
      "plane, or projects.uidRange or projects.mcsRange is used up");
  policy.RequireSaying(R"(
variables.containers.all(c,
  [c.?securityContext.?runAsUser.orValue(object.spec.?securityContext.?runAsUser.orValue(0))].all(id,
    id >= variables.first && id <= variables.last)) &&
[object.spec.?securityContext.?runAsUser.orValue(variables.first)].all(id,
  id >= variables.first && id <= variables.last))",
                       in_block("runAsUser must be"));
  // A user with no name has the group 0 unless it is given another, and images are built for that.
  policy.RequireSaying(R"(
(variables.contexts.map(s, s.?runAsGroup.orValue(0)).filter(id, id != 0) +
 [dyn(object.spec.?securityContext.?fsGroup.orValue(variables.first))] +
 dyn(object.spec.?securityContext.?supplementalGroups.orValue([]))).all(id,
  id >= variables.first && id <= variables.last))",
                       in_block("runAsGroup, fsGroup and supplementalGroups must be"));
  policy.RequireSaying(
      R"(
variables.containers.all(c, c.?securityContext.?seLinuxOptions.hasValue() ||
  object.spec.?securityContext.?seLinuxOptions.hasValue()) &&
variables.contexts.filter(s, has(s.seLinuxOptions)).map(s, s.seLinuxOptions).all(o,
  o.?level.orValue('') == variables.level && !has(o.user) && !has(o.role) &&
  o.?type.orValue('container_t') == 'container_t'))",
      fmt::format("'seLinuxOptions must give the level ' + variables.level + ' and no more.{}'",
                  kDefaultsHint));
}

// Each of these would let a process become another user, or stand in for a service of the host.
void RequireNoPrivilege(Policy& policy) {
  policy.Require(R"(
!object.spec.?hostNetwork.orValue(false) && !object.spec.?hostPID.orValue(false) &&
!object.spec.?hostIPC.orValue(false) &&
variables.containers.all(c, c.?ports.orValue([]).all(port, port.?hostPort.orValue(0) == 0)))",
                 "a project's pod cannot use hostNetwork, hostPID, hostIPC or a hostPort");
  policy.Require(
      R"(
object.spec.?volumes.orValue([]).all(v, has(v.configMap) || has(v.csi) || has(v.downwardAPI) || has(v.emptyDir) ||
  has(v.ephemeral) || has(v.image) || has(v.persistentVolumeClaim) || has(v.projected) || has(v.secret)))",
      "a project's pod can have only the volumes configMap, csi, downwardAPI, emptyDir, ephemeral, "
      "image, persistentVolumeClaim, projected and secret");
  policy.Require("variables.containers.all(c, !c.?securityContext.?privileged.orValue(false))",
                 "a project's container cannot be privileged");
  policy.Require(R"(
variables.contexts.all(s, s.?seccompProfile.?type.orValue('') != 'Unconfined' &&
  s.?appArmorProfile.?type.orValue('') != 'Unconfined'))",
                 "a project's pod cannot have a seccomp or AppArmor profile that is Unconfined");
  policy.Require("!object.spec.?priorityClassName.orValue('').startsWith('system-')",
                 "a project's pod cannot have the priority of the system's own");
  policy.Require(R"(
variables.containers.all(c, !c.?securityContext.?allowPrivilegeEscalation.orValue(true) &&
  'ALL' in c.?securityContext.?capabilities.?drop.orValue([]) &&
  c.?securityContext.?capabilities.?add.orValue([]).all(name, name == 'NET_BIND_SERVICE')))",
                 fmt::format("a project's container must have allowPrivilegeEscalation: false, drop ALL "
                             "capabilities, and add none but NET_BIND_SERVICE.{}",
                             kDefaultsHint));
}

Policy PodIdentity(const spec::Spec& spec) {
  Policy policy(spec, "pod-identity", PodRules());
  policy.ForTenants();
  policy.Let("containers", kNewContainers);
  policy.Let("contexts", R"(
(variables.containers + [dyn(object.spec)]).filter(c, has(c.securityContext)).map(c, c.securityContext))");
  RequireIdentity(policy);
  RequireNoPrivilege(policy);
  return policy;
}

// A pod that names its node passes the scheduler by, but the kubelet holds it to its selector too.
Policy PodPlacement(const spec::Spec& spec) {
  Policy policy(spec, "pod-placement", CoreRule("CREATE", "pods"));
  policy.ForTenants();
  std::vector<std::string> pairs;
  for (const auto& [key, value] : policy.reader().Get(spec::kProjectsNodeSelector))
    pairs.push_back(key + "=" + value);
  policy.Let("selector",
             fmt::format("{}.orValue({})", AnnotationOf("namespaceObject", model::kNodeSelectorAnnotation),
                         Literal(Join(pairs, ","))));
  policy.RequireSaying(R"(
variables.selector.split(',').map(pair, pair.trim()).all(pair, pair == '' ||
  object.spec.?nodeSelector.orValue({}).exists(key, key + '=' + object.spec.nodeSelector[key] == pair)))",
                       fmt::format("'nodeSelector must have ' + variables.selector + '.{}'", kDefaultsHint));
  return policy;
}

Policy PodImages(const spec::Spec& spec) {
  Policy policy(spec, "pod-images", CoreRule("CREATE UPDATE", "pods pods/ephemeralcontainers"));
  policy.ForTenants();
  const std::vector<std::string> allowed = policy.reader().Get(spec::kProjectsAllowedRegistries);
  const auto images_of = [](std::string_view pod) {
    return fmt::format(R"(
{0}.spec.containers.map(c, c.image) + {0}.spec.?initContainers.orValue([]).map(c, c.image) +
{0}.spec.?ephemeralContainers.orValue([]).map(c, c.image) +
{0}.spec.?volumes.orValue([]).filter(v, has(v.image)).map(v, v.image.reference))",
                       pod);
  };
  policy.Let("before", "oldObject == null ? [] :" + images_of("oldObject"));
  policy.Let("images", images_of("object"));
  // As a container runtime completes a short name.
  policy.Let("refused", fmt::format(R"(
variables.images.filter(image, !(image in variables.before)).map(image,
  !image.contains('/') ? 'docker.io/library/' + image :
  image.matches('^docker[.]io/[^/]*$') ? 'docker.io/library/' + image.substring(10) :
  image.matches('^([^/]*[.:A-Z][^/]*|localhost)/') ? image : 'docker.io/' + image
).filter(image, !{}.exists(start, image.startsWith(start + '/'))))",
                                    Literal(allowed)));
  policy.RequireSaying("size(variables.refused) == 0",
                       "'the image ' + variables.refused[0] + " +
                           Literal(" is not from an allowed registry: " + Join(allowed, ", ")));
  return policy;
}

Policy PodSecrets(const spec::Spec& spec) {
  Policy policy(spec, "pod-secrets", PodRules());
  policy.ForTenants();
  policy.reader().Get(spec::kProjectsLimitSecretReferences);
  policy.ForEachOf("ServiceAccount");
  policy.OnlyIf("its-account", "params.metadata.name == object.spec.?serviceAccountName.orValue('default')");
  policy.Let("containers", kNewContainers);
  policy.Let("volumes", "object.spec.?volumes.orValue([])");
  policy.Let("listed", "params.?secrets.orValue([]).map(s, s.?name.orValue(''))");
  const auto unlisted = [](std::string_view name) {
    return fmt::format("({0}.hasValue() && !({0}.value() in variables.listed))", name);
  };
  policy.RequireSaying(
      fmt::format(R"(
!variables.volumes.exists(v, {} || {} || v.?projected.?sources.orValue([]).exists(s, {})) &&
!variables.containers.exists(c, c.?env.orValue([]).exists(e, {}) || c.?envFrom.orValue([]).exists(e, {})))",
                  unlisted("v.?secret.?secretName"), unlisted("v.?csi.?nodePublishSecretRef.?name"),
                  unlisted("s.?secret.?name"), unlisted("e.?valueFrom.?secretKeyRef.?name"),
                  unlisted("e.?secretRef.?name")),
      "'the pod uses a Secret that is not among the secrets of the service account ' + params.metadata.name");
  policy.RequireSaying(
      R"(
object.spec.?imagePullSecrets.orValue([]).all(used,
  params.?imagePullSecrets.orValue([]).exists(s, s.?name == used.?name)))",
      "'the pod uses a Secret that is not among the imagePullSecrets of the service account ' + "
      "params.metadata.name");
  return policy;
}

Policy RouteHosts(const spec::Spec& spec) {
  Policy policy(spec, "route-hosts", RouteRules());
  policy.ForTenants();
  const bool has_default = policy.reader().Get(spec::kProjectsRoutingSubdomain).has_value();
  policy.OnlyIf("changes", kSpecIsNew);
  policy.Let("spec", "dyn(object.spec)");
  policy.Require(R"(
request.kind.kind == 'Ingress' ? variables.spec.?rules.orValue([]).all(rule, rule.?host.orValue('') != '') :
size(variables.spec.?hostnames.orValue([])) > 0)",
                 fmt::format("a project's route must name its hosts.{}", has_default ? kDefaultsHint : ""));
  policy.Require("!has(variables.spec.defaultBackend)",
                 "a defaultBackend would take requests for every host: give a rule with the path / instead");
  // Whoever answers there can give the API servers signing keys of their own.
  if (const auto issuer = policy.reader().Get(spec::kAuthIssuer)) {
    const std::string host = Lower(spec::PlainUrl::Parse(*issuer)->server.host);
    policy.Let("hosts", R"(
request.kind.kind == 'Ingress' ? dyn(variables.spec.?rules.orValue([]).map(rule, rule.?host.orValue(''))) :
dyn(variables.spec.?hostnames.orValue([])))");
    policy.Require(fmt::format("variables.hosts.all(host, host != {0} && !(host.startsWith('*') && "
                               "{0}.endsWith(host.substring(1))))",
                               Literal(host)),
                   "a project's route cannot take requests for " + host + ", where people log in");
  }
  return policy;
}

Policy BalancerAddresses(const spec::Spec& spec) {
  Policy policy(spec, "balancer-addresses", CoreRule("CREATE UPDATE", "services"));
  policy.ForTenants();
  const std::vector<std::string> ranges = Spelt(policy.reader().Get(spec::kProjectsLoadBalancerRange));
  policy.Require(fmt::format(R"(
object.spec.?externalIPs.orValue([]).all(a, !{}.exists(range, cidr(range).containsIP(a)) ||
  (oldObject != null && a in oldObject.spec.?externalIPs.orValue([]))))",
                             Literal(ranges)),
                 "externalIPs cannot be in " + Join(ranges, " or ") + ", which is for LoadBalancer Services");
  return policy;
}

// A Service would take all the cluster's traffic to the address, though it were a host's or the API's.
Policy NoExternalAddresses(const spec::Spec& spec) {
  Policy policy(spec, "project-external-ips", CoreRule("CREATE UPDATE", "services"));
  policy.ForTenants();
  policy.Require(R"(
object.spec.?externalIPs.orValue([]).all(a, oldObject != null && a in oldObject.spec.?externalIPs.orValue([])))",
                 "a project's Service can have externalIPs only from ranges that network.externalIps lists");
  return policy;
}

// Whoever had a namespace before the system did would be the admin of what is put there.
std::vector<std::string> ReservedNames(spec::Reader& reader) {
  std::set<std::string> names;
  for (const auto& trusted : TrustedNamespaces(reader)) names.insert(trusted.first);
  for (const spec::CatalogEntry& entry : spec::AddonCatalog()) {
    if (!entry.space.empty()) names.emplace(entry.space);
  }
  return {names.begin(), names.end()};
}

Policy Requests(const spec::Spec& spec) {
  Policy policy(spec, "project-requests", CoreRule("CREATE", "namespaces"));
  policy.OnlyIf("no-administrator", fmt::format("!{}", kIsAdministrator));
  const std::string message =
      policy.reader().Get(spec::kProjectsRequestMessage).value_or("you may not request a project");
  policy.Require("authorizer.group('slipway.dev').resource('projects').check('create').allowed()", message);
  policy.Require(
      fmt::format("!object.metadata.name.matches('^(kube|slipway)-') && !(object.metadata.name in {})",
                  Literal(ReservedNames(policy.reader()))),
      "that name is kept for the system");
  policy.Require(
      AnnotationOf("object", model::kRequesterAnnotation) + ".orValue('') == request.userInfo.username",
      fmt::format("the annotation {} must be your user name.{}", model::kRequesterAnnotation, kDefaultsHint));
  // Network policies and admission go by a namespace's labels. Helm adds `name`.
  policy.Require(fmt::format(R"(
object.metadata.?labels.orValue({{}}).all(key,
  key in ['kubernetes.io/metadata.name', 'name'] && object.metadata.labels[key] == object.metadata.name) &&
object.metadata.annotations.all(key, key in {}) &&
!has(object.metadata.finalizers) && !has(object.metadata.ownerReferences) &&
object.?spec.?finalizers.orValue([]).all(name, name == 'kubernetes'))",
                             Literal(Array({model::kRequesterAnnotation, model::kDisplayNameAnnotation,
                                            model::kDescriptionAnnotation,
                                            "kubectl.kubernetes.io/last-applied-configuration"}))),
                 fmt::format("a request gives only a name, and the annotations {} and {}",
                             model::kDisplayNameAnnotation, model::kDescriptionAnnotation));
  return policy;
}

// The subresources take metadata too.
Policy NamespaceMarks(const spec::Spec& spec) {
  Policy policy(spec, "namespace-marks",
                CoreRule("CREATE UPDATE", "namespaces namespaces/status namespaces/finalize"));
  const auto keeps = [](const auto& read, std::string_view name) {
    return fmt::format("(oldObject == null ? !{0}.hasValue() : {0} == {1})", read("object", name),
                       read("oldObject", name));
  };
  const auto label_of = [](std::string_view object, std::string_view name) {
    return fmt::format("{}.metadata.?labels[?'{}']", object, name);
  };
  policy.Require(
      fmt::format("'{}' in request.userInfo.groups || ({} && {})", model::kProjectsGroup,
                  keeps(AnnotationOf, model::kUidsAnnotation), keeps(AnnotationOf, model::kLevelAnnotation)),
      fmt::format("only slipway-projects sets {} and {}, so that no two namespaces share one",
                  model::kUidsAnnotation, model::kLevelAnnotation));
  policy.Require(
      fmt::format("oldObject == null || ({} && {} && {} && {}) || {}", keeps(label_of, model::kExemptLabel),
                  keeps(AnnotationOf, model::kNodeSelectorAnnotation),
                  keeps(AnnotationOf, model::kRequesterAnnotation),
                  keeps(AnnotationOf, model::kProvisionedAnnotation), kIsAdministrator),
      "only those who may change every namespace can change what one is exempt from, its nodes or its "
      "requester");
  policy.Require(
      fmt::format("oldObject == null || !{}.hasValue() || {}.orValue('') != 'true' || ({} && {})",
                  AnnotationOf("object", model::kRequesterAnnotation),
                  label_of("object", model::kExemptLabel), keeps(AnnotationOf, model::kRequesterAnnotation),
                  keeps(label_of, model::kExemptLabel)),
      fmt::format("this is someone's project, and cannot become a system namespace while it has the "
                  "annotation {}",
                  model::kRequesterAnnotation));
  return policy;
}

}  // namespace

std::vector<model::Object> DescribeProjectPolicies(const spec::Spec& spec) {
  std::vector<model::Object> objects;
  for (const auto describe : {Requests, NamespaceMarks, PodIdentity, PodPlacement})
    describe(spec).AddTo(objects);
  if (!spec.Get(spec::kProjectsAllowedRegistries).empty()) PodImages(spec).AddTo(objects);
  if (spec.Get(spec::kProjectsLimitSecretReferences)) PodSecrets(spec).AddTo(objects);
  if (spec.Get(spec::kProjectsRoutingSubdomain) || spec.Get(spec::kAuthIssuer))
    RouteHosts(spec).AddTo(objects);
  if (spec.Get(spec::kNetworkExternalIps).empty()) NoExternalAddresses(spec).AddTo(objects);
  if (!spec.Get(spec::kProjectsLoadBalancerRange).empty()) BalancerAddresses(spec).AddTo(objects);
  return objects;
}

}  // namespace slipway::render
