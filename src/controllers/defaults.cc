#include "controllers/defaults.h"

#include "base/text.h"
#include "controllers/api.h"
#include "crypto/digest.h"

namespace slipway::controllers {
namespace {

constexpr size_t kMaxDnsLabel = 63;

class Patch {
 public:
  // `path` names a member of a map, whose parent exists.
  void Set(const std::string& path, const doc::Value& before, doc::Value after) {
    if (after != before)
      operations_.Append(doc::Object({{"op", "add"}, {"path", path}, {"value", std::move(after)}}));
  }
  doc::Value Finish() && { return std::move(operations_); }

 private:
  doc::Value operations_;
};

void SetIfMissing(doc::Value& parent, std::string_view name, doc::Value value) {
  if (parent[name].is_null()) parent.Set(name, std::move(value));
}

doc::Value Confined(doc::Value context, const std::string& level) {
  // With these, the API server would refuse it for a contradiction before the policy could say what is wrong.
  if (!context["privileged"].flag() && !Contains(context["capabilities"]["add"].texts(), "CAP_SYS_ADMIN"))
    SetIfMissing(context, "allowPrivilegeEscalation", false);
  if (!Contains(context["capabilities"]["drop"].texts(), "ALL"))
    context.Member("capabilities").Member("drop").Append("ALL");
  // A container's options take the place of all of the pod's.
  if (!context["seLinuxOptions"].is_null()) SetIfMissing(context.Member("seLinuxOptions"), "level", level);
  return context;
}

std::map<std::string, std::string> NodeSelectorOf(const doc::Value& space,
                                                  const model::ProjectsConfig& config) {
  const doc::Value& own = AnnotationOf(space, model::kNodeSelectorAnnotation);
  if (own.is_null()) return config.node_selector;
  std::map<std::string, std::string> selector;
  for (const std::string& pair : Split(own.text(), ',')) {
    const std::vector<std::string> halves = Split(Trim(pair), '=');
    if (halves.size() == 2) selector[halves[0]] = halves[1];
  }
  return selector;
}

void DefaultPod(const doc::Value& request, const doc::Value& space, const model::ProjectsConfig& config,
                Patch& patch) {
  const auto first = ParseInteger(Split(AnnotationOf(space, model::kUidsAnnotation).text(), '/').at(0));
  if (!first) return;
  const std::string& level = AnnotationOf(space, model::kLevelAnnotation).text();
  const doc::Value& spec = request["object"]["spec"];
  const bool is_new = request["oldObject"].is_null();
  for (const char* list : {"initContainers", "containers", "ephemeralContainers"}) {
    for (size_t i = 0; i < spec[list].list().size(); ++i) {
      const doc::Value& container = spec[list].list()[i];
      const auto is_it = [&](const doc::Value& other) { return other["name"] == container["name"]; };
      if (std::ranges::any_of(request["oldObject"]["spec"][list].list(), is_it)) continue;
      patch.Set(fmt::format("/spec/{}/{}/securityContext", list, i), container["securityContext"],
                Confined(container["securityContext"], level));
    }
  }
  if (!is_new) return;
  doc::Value context = spec["securityContext"];
  SetIfMissing(context, "runAsUser", *first);
  SetIfMissing(context, "fsGroup", *first);
  SetIfMissing(context.Member("seLinuxOptions"), "level", level);
  patch.Set("/spec/securityContext", spec["securityContext"], context);
  doc::Value selector = spec["nodeSelector"];
  for (const auto& [key, value] : NodeSelectorOf(space, config)) SetIfMissing(selector, key, value);
  patch.Set("/spec/nodeSelector", spec["nodeSelector"], selector);
}

// One label, so that a wildcard's record and certificate cover it.
std::string DefaultHost(const doc::Value& request, const std::string& subdomain) {
  const doc::Value& object = request["object"];
  const std::string name =
      NameOf(object).empty() ? object["metadata"]["generateName"].text() + request["uid"].text().substr(0, 5)
                             : NameOf(object);
  const std::string whole = name + "-" + request["namespace"].text();
  std::string label = whole;
  std::ranges::replace(label, '.', '-');
  if (label.size() > kMaxDnsLabel)
    label = label.substr(0, kMaxDnsLabel - 9) + "-" + crypto::Sha256(whole).substr(0, 8);
  return label + "." + subdomain;
}

void DefaultIngress(const doc::Value& spec, const std::string& host, Patch& patch) {
  bool any = false;
  for (size_t i = 0; i < spec["rules"].list().size(); ++i) {
    if (!spec["rules"].list()[i]["host"].text().empty()) continue;
    patch.Set(fmt::format("/spec/rules/{}/host", i), {}, host);
    any = true;
  }
  for (size_t i = 0; any && i < spec["tls"].list().size(); ++i) {
    if (spec["tls"].list()[i]["hosts"].list().empty())
      patch.Set(fmt::format("/spec/tls/{}/hosts", i), {}, doc::Array({host}));
  }
}

}  // namespace

doc::Value DefaultsFor(const doc::Value& request, const doc::Value& space,
                       const model::ProjectsConfig& config) {
  const std::string& kind = request["kind"]["kind"].text();
  const doc::Value& object = request["object"];
  Patch patch;
  if (kind == "Pod") {
    DefaultPod(request, space, config, patch);
  } else if (kind == "Namespace") {
    doc::Value annotations = object["metadata"]["annotations"];
    SetIfMissing(annotations, model::kRequesterAnnotation, request["userInfo"]["username"]);
    patch.Set("/metadata/annotations", object["metadata"]["annotations"], annotations);
  } else if (!config.routing_subdomain.empty()) {
    const std::string host = DefaultHost(request, config.routing_subdomain);
    if (kind == "Ingress") DefaultIngress(object["spec"], host, patch);
    if (kind == "HTTPRoute" && object["spec"].is_map() && object["spec"]["hostnames"].list().empty())
      patch.Set("/spec/hostnames", {}, doc::Array({host}));
  }
  return std::move(patch).Finish();
}

}  // namespace slipway::controllers
