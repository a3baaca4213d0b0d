// What would keep the rules of projects from holding, or the controllers from doing their work.
#include <array>
#include <set>

#include "doc/codec.h"
#include "model/projects.h"
#include "spec/addons.h"
#include "spec/projects.h"
#include "spec/rule_parts.h"

namespace slipway::spec {
namespace {

class ProjectChecker {
 public:
  ProjectChecker(const Draft& draft, const Outside& outside, SourceRange enabled_at, Diagnostics& out)
      : draft_(draft), outside_(outside), enabled_at_(enabled_at), out_(out) {}

  void CheckPlugins() {
    const GivenAt given = GivenIn(draft_);
    std::vector<std::string> off = given(kApiServerAdmissionDisable.path).texts();
    for (const std::string& list : given(kApiServerExtraArgs.path)["disable-admission-plugins"].texts())
      std::ranges::copy(Split(list, ','), std::back_inserter(off));
    for (const char* plugin : {"ValidatingAdmissionPolicy", "MutatingAdmissionWebhook"}) {
      if (!Contains(off, plugin)) continue;
      out_.AddError(enabled_at_, fmt::format("projects needs the admission plugin {}, which is off", plugin),
                    "take it off the list of those that are disabled");
    }
  }

  void CheckSigner() {
    const auto issues = draft_.Get(kProjectsCertificatesEnabled);
    if (!issues || !issues->value) return;
    for (const Use* roles : draft_.UsesOf(kPoolRoles)) {
      if (!Contains(roles->given.Canonical().texts(), "ca")) continue;
      out_.AddError(
          issues->where().value_or(enabled_at_),
          fmt::format("the control plane cannot issue Services' certificates, since the pool {} keeps "
                      "the CAs' keys apart",
                      Quoted(roles->pool)),
          "set projects.serviceCertificates.enabled to false");
      return;
    }
  }

  void CheckLevels() {
    const auto range = draft_.Get(kProjectsMcsRange);
    const auto each = draft_.Get(kProjectsMcsLabelsPerProject);
    if (!range || !each || model::McsRange::Parse(range->value)->size() >= each->value) return;
    out_.AddError(range->where(), "projects.mcsRange has fewer levels than one namespace takes",
                  "use more categories, or lower projects.mcsLabelsPerProject");
  }

  void CheckShared() {
    for (const Use* shared : draft_.UsesOf(kProjectsSharedNamespaces)) {
      for (const Given& name : shared->given.children) {
        if (!name.leaf.text().starts_with("kube-")) continue;
        out_.AddError(name.where,
                      fmt::format("{}: {} is Kubernetes' own", shared->key, Quoted(name.leaf.text())),
                      "choose a name that does not start with kube-");
      }
    }
  }

  void CheckAddons() {
    const GivenAt given = GivenIn(draft_);
    if (Contains(given(kProjectsSystemNamespaces.path).texts(), "default")) return;
    for (const std::string& addon : EnabledAddons(given)) {
      const std::string key = AddonKey(kAddonNamespace, addon);
      if (FindInCatalog(addon) == nullptr || given(key) != "default") continue;
      out_.AddError(enabled_at_,
                    fmt::format("{} is default, where the rules of projects would refuse its pods", key),
                    "choose another, or list default in projects.systemNamespaces");
    }
  }

  void CheckBalancerRanges(const Census& census) {
    const auto ranges = draft_.Get(kProjectsLoadBalancerRange);
    if (!ranges || ranges->value.empty()) return;
    for (const IpRange& range : ranges->value) {
      if (const std::string clash = ClashOf(range, census); !clash.empty()) {
        out_.AddError(ranges->where(),
                      fmt::format("projects.loadBalancerRange {} {}", range.ToString(), clash),
                      "choose addresses that nothing else uses, in a family of network.services");
      }
    }
    for (const std::string& addon : EnabledAddons(GivenIn(draft_))) {
      // A cloud controller's values can turn that part of it off.
      if (addon != "metallb" && !Contains(std::array{"awsCcm", "gcpCcm", "hcloudCcm"}, addon)) continue;
      out_.Add({addon == "metallb" ? Severity::kError : Severity::kWarning, ranges->where(),
                fmt::format("projects.loadBalancerRange and addons.{} would serve the same Services", addon),
                "keep one of them"});
    }
  }

  void CheckRoles() {
    ForEachObject(kProjectsBootstrapRoles, [](const doc::Value& object) -> Verdict {
      const std::string& kind = object["kind"].text();
      const std::string& name = object["metadata"]["name"].text();
      if (object["apiVersion"].text() != "rbac.authorization.k8s.io/v1" ||
          (kind != "ClusterRole" && kind != "ClusterRoleBinding")) {
        return Problem{"is not a ClusterRole or ClusterRoleBinding of rbac.authorization.k8s.io/v1",
                       "put it in projects.requests.template, or in an add-on's `manifests`"};
      }
      if (!IsToken(name, ".:_-")) return Problem{"has an unusual name", "use letters, digits and .:_-"};
      if (name.starts_with("system:") || name.starts_with("slipway-") ||
          Contains(std::array{"cluster-admin", "admin", "edit", "view"}, name)) {
        return Problem{"has a name of Kubernetes' or Slipway's own",
                       "choose another. To add rules to admin, edit or view, use their aggregation labels"};
      }
      return std::nullopt;
    });
  }

  void CheckTemplate() {
    ForEachObject(kProjectsRequestTemplate, [](const doc::Value& object) -> Verdict {
      if (!object["metadata"]["namespace"].is_null())
        return Problem{"names a namespace", "remove that: it is made in each new project"};
      if (object["kind"].text().starts_with("Cluster"))
        return Problem{"belongs to no namespace",
                       "put roles for the whole cluster in projects.bootstrapRoles"};
      if (!object["metadata"]["labels"][model::kExemptLabel].is_null())
        return Problem{"would exempt projects from every rule", "remove the label slipway.dev/system"};
      const std::string text = doc::ToJson(object);
      for (size_t at = text.find("${PROJECT_"); at != std::string::npos;
           at = text.find("${PROJECT_", at + 1)) {
        const std::string name = text.substr(at, std::min<size_t>(text.find('}', at) - at, 40) + 1);
        if (!Contains(model::kTemplateParameters, name)) {
          return Problem{"has the unknown parameter " + Quoted(name),
                         "`slipway explain projects.requests.template` lists them"};
        }
      }
      return std::nullopt;
    });
  }

 private:
  std::string ClashOf(const IpRange& range, const Census& census) const {
    const auto services = draft_.Get(kNetworkServices);
    if (services && std::ranges::count(services->value, range.family(), &IpRange::family) == 0)
      return "is of a family that no Service has";
    for (const auto* setting : {&kNetworkPods, &kNetworkServices, &kMachinesLocalNetwork}) {
      const auto others = draft_.Get(*setting);
      if (!others || (setting == &kMachinesLocalNetwork && census.provider != "local")) continue;
      if (std::ranges::any_of(others->value, [&](const IpRange& other) { return other.Overlaps(range); }))
        return fmt::format("overlaps {}", setting->path);
    }
    for (const ListedHost& host : census.listed) {
      for (const Given& address : host.addresses->children) {
        if (range.Contains(*IpAddress::Parse(address.leaf.text())))
          return "holds the address of " + host.label;
      }
    }
    const auto floating = draft_.Get(kApiServerVirtualAddress);
    if (floating && floating->value && range.Contains(*floating->value))
      return "holds apiServer.virtualAddress";
    return "";
  }

  void ForEachObject(const Declaration& setting, Verdict (*check)(const doc::Value&)) {
    std::set<std::string> seen;
    for (const Use* use : draft_.UsesOf(setting)) {
      for (const Given& item : use->given.children) {
        const Content content = doc::Decode<Content>(item.leaf).ValueOr({});
        const auto text = outside_.texts.find({Holds::kManifests, content.Identity()});
        if (text == outside_.texts.end()) continue;
        for (const doc::Value& object : ObjectsOfList(text->second)) {
          const std::string title = object["kind"].text() + " " + Quoted(object["metadata"]["name"].text());
          const Verdict problem =
              seen.insert(title).second ? check(object) : Problem{"is given twice", "keep one of them"};
          if (problem)
            out_.AddError(item.where, fmt::format("{}: the {} {}", use->key, title, problem->message),
                          problem->hint);
        }
      }
    }
  }

  const Draft& draft_;
  const Outside& outside_;
  SourceRange enabled_at_;
  Diagnostics& out_;
};

}  // namespace

std::vector<doc::Value> ObjectsOfList(std::string_view cleaned) {
  return doc::ParseJson(cleaned).ValueOr({})["items"].list();
}

void CheckProjects(const Draft& draft, const Census& census, const Outside& outside, Diagnostics& out) {
  const auto enabled = draft.Get(kProjectsEnabled);
  if (!enabled || !enabled->value) return;
  ProjectChecker checker(draft, outside, *enabled->where(), out);
  checker.CheckPlugins();
  checker.CheckSigner();
  checker.CheckLevels();
  checker.CheckShared();
  checker.CheckAddons();
  checker.CheckBalancerRanges(census);
  checker.CheckRoles();
  checker.CheckTemplate();
}

}  // namespace slipway::spec
