// Flags, feature gates and the like, against the tables of the versions that the file names.
#include "base/text.h"
#include "doc/json.h"
#include "spec/cross_checks.h"
#include "spec/owned.h"

namespace slipway::spec {
namespace {

class NameChecker {
 public:
  NameChecker(const Draft& draft, Diagnostics& out) : draft_(draft), out_(out) {
    if (const auto version = draft.Get(kKubernetesVersion)) kubernetes_ = version->value;
    if (const auto version = draft.Get(kEtcdVersion)) etcd_ = version->value;
    if (const auto names = draft.Get(kAllowUnknown)) allowed_ = names->value;
  }

  std::vector<NameUse> Check() && {
    for (const Use& use : draft_.uses()) CheckUse(use);
    return std::move(names_);
  }

 private:
  void CheckUse(const Use& use) {
    const Declaration* setting = &use.setting;
    const std::string_view component = setting->feeds.component;
    if (setting == &kApiServerAdmissionConfig) CheckKeys(use, NameKind::kAdmissionPlugin, "kube-apiserver");
    if (setting->type.item == Type::Item::kAny && !component.empty())
      CheckKeys(use, NameKind::kConfigField, component);
    for (const Given& item : use.given.children) {
      const std::string& text = item.leaf.text();
      if (setting->type.shape == Type::Shape::kMapOfLists && setting != &kOsNodeExporterExtraArgs) {
        CheckFlag(use, item);
      } else if (setting == &kKubernetesFeatureGates) {
        Add({use.key,
             NameKind::kFeatureGate,
             {"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy"},
             item.name,
             doc::ToJson(item.leaf)},
            item.key);
      } else if (setting == &kKubeletFeatureGates) {
        Add({use.key, NameKind::kFeatureGate, {"kubelet"}, item.name, doc::ToJson(item.leaf)}, item.key);
      } else if (setting == &kApiServerAdmissionEnable || setting == &kApiServerAdmissionDisable) {
        Add({use.key, NameKind::kAdmissionPlugin, {"kube-apiserver"}, text}, item.where);
      } else if (setting == &kControllerManagerControllers && text != "*") {
        Add({use.key, NameKind::kController, {component}, text.substr(text.starts_with('-') ? 1 : 0)},
            item.where);
      } else if (setting == &kEtcdExtraEnv && !Contains(allowed_, item.name)) {
        if (const auto flag = EtcdFlagOf(item.name))
          Add({use.key, NameKind::kFlag, {"etcd"}, *flag}, item.key);
      }
    }
  }

  void CheckKeys(const Use& use, NameKind kind, std::string_view component) {
    for (const auto& entry : use.given.leaf.map())
      Add({use.key, kind, {component}, entry.first}, use.given.key);
  }

  // Some flags hold names of their own.
  void CheckFlag(const Use& use, const Given& flag) {
    const std::string_view component = use.setting.feeds.component;
    if (!Add({use.key, NameKind::kFlag, {component}, flag.name}, flag.key)) return;
    for (const Given& value : flag.children) {
      for (const std::string& part : Split(value.leaf.text(), ',')) {
        const std::vector<std::string> sides = Split(Trim(part), '=');
        if (sides[0].empty()) continue;
        if (flag.name.ends_with("able-admission-plugins")) {
          Add({use.key, NameKind::kAdmissionPlugin, {component}, sides[0]}, value.where);
        } else if (flag.name == "feature-gates") {
          Add({use.key, NameKind::kFeatureGate, {component}, sides[0], sides.back()}, value.where);
        }
      }
    }
  }

  bool Add(NameUse name, SourceRange where) {
    if (Contains(allowed_, name.name)) return true;
    // Suggestions take time, and past this many errors nobody sees them.
    if (out_.error_count() > Diagnostics::kMaxKept) return false;
    const std::optional<Problem> problem = name.Check(kubernetes_, etcd_);
    if (problem) {
      out_.AddError(where, name.key + ": " + problem->message, problem->hint);
    } else {
      names_.push_back(std::move(name));
    }
    return !problem;
  }

  const Draft& draft_;
  Diagnostics& out_;
  std::optional<Version> kubernetes_, etcd_;
  std::vector<std::string> allowed_;
  std::vector<NameUse> names_;
};

}  // namespace

std::optional<Problem> NameUse::Check(const std::optional<Version>& kubernetes,
                                      const std::optional<Version>& etcd) const {
  std::optional<Problem> first;
  for (const std::string_view component : components) {
    std::optional<Problem> problem =
        CheckKnownName(kind, component, component == "etcd" ? etcd : kubernetes, name, value);
    if (!problem) return std::nullopt;
    if (!first) first = std::move(problem);
  }
  if (first && first->hint.empty()) first->hint = "if your build has it, list it in allowUnknown";
  return first;
}

std::vector<NameUse> CheckNames(const Draft& draft, Diagnostics& out) {
  return NameChecker(draft, out).Check();
}

}  // namespace slipway::spec
