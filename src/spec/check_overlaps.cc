// Settings that would have no effect, for want of another or because `extraArgs` or `config` sets the same.
#include "base/text.h"
#include "spec/cross_checks.h"
#include "spec/owned.h"
#include "spec/suggest.h"

namespace slipway::spec {
namespace {

// Also true where a mistake leaves that in doubt.
bool IsSetFor(const Draft& draft, const Use& use, const std::string& path) {
  const Declaration& needed = *FindSetting(path);
  const Given* for_cluster = draft.Find(path);
  const Given* for_pool = use.pool.empty() ? nullptr : draft.Find(PoolKey(needed, use.pool));
  if (draft.InDoubt(path) || (for_cluster != nullptr && for_cluster->bad) ||
      (for_pool != nullptr && for_pool->bad)) {
    return true;
  }
  // Turning a feature off need not mean deleting its settings.
  return std::ranges::any_of(draft.UsesOf(needed),
                             [&](const Use* other) { return use.SharesHostsWith(*other); });
}

void CheckNeeds(const Draft& draft, const Use& use, Diagnostics& out) {
  const std::vector<std::string> needed = Words(use.setting.needs);
  if (needed.empty() || use.parent.has_unknown_keys) return;
  if (std::ranges::any_of(needed, [&](const std::string& path) { return IsSetFor(draft, use, path); }))
    return;
  out.AddError(use.given.key, fmt::format("{} has no effect without {}", use.key, Alternatives(needed)),
               "add that, or remove this");
}

void ReportIfGiven(const Draft& draft, const Use& use, const Owned& shared, SourceRange where,
                   Diagnostics& out) {
  for (const Use* typed : draft.UsesOf(*FindSetting(shared.setting))) {
    if (!use.SharesHostsWith(*typed)) continue;
    out.AddError(where, fmt::format("{}: '{}' is also set by {}", use.key, shared.name, typed->key),
                 "keep one of them");
    return;
  }
}

void CheckFlag(const Draft& draft, const Use& use, std::string_view component, std::string_view flag,
               SourceRange where, Diagnostics& out) {
  constexpr std::string_view kOldPrefix = "experimental-";
  if (component == "etcd" && flag.starts_with(kOldPrefix)) flag.remove_prefix(kOldPrefix.size());
  for (const Owned& shared : SharedFlags(component)) {
    if (shared.name == flag) ReportIfGiven(draft, use, shared, where, out);
  }
}

void CheckFields(const Draft& draft, const Use& use, Diagnostics& out) {
  for (const Owned& shared : SharedFields(use.setting.feeds.component)) {
    const doc::Value* field = &use.given.leaf;
    for (const std::string& part : Split(shared.name, '.')) field = &(*field)[part];
    if (!field->is_null()) ReportIfGiven(draft, use, shared, use.given.key, out);
  }
}

// etcd exits if it is given a setting both as a flag and as a variable.
void CheckEtcdVariables(const Draft& draft, const Use& use, Diagnostics& out) {
  const Given* flags = draft.Find(kEtcdExtraArgs.path);
  const std::vector<Owned> owned = OwnedFlags("etcd");
  for (const Given& variable : use.given.children) {
    const std::optional<std::string> flag = EtcdFlagOf(variable.name);
    if (!flag) continue;
    const auto ours =
        std::ranges::find_if(owned, [&](const Owned& each) { return MatchesFlag(each, *flag); });
    if (std::ranges::any_of(variable.name, [](char c) { return c >= 'a' && c <= 'z'; })) {
      out.AddError(variable.key, fmt::format("{}: etcd would pass over {}", use.key, Quoted(variable.name)),
                   "write it in capitals");
    } else if (ours != owned.end()) {
      out.AddError(variable.key, fmt::format("{}: {} cannot be set here", use.key, Quoted(variable.name)),
                   ours->Hint());
    } else if (flags != nullptr && flags->Child(*flag) != nullptr) {
      out.AddError(variable.key, fmt::format("{}: '{}' is also set by etcd.extraArgs", use.key, *flag),
                   "keep one of them");
    } else {
      CheckFlag(draft, use, "etcd", *flag, variable.key, out);
    }
  }
}

// Each of `paths`, where it is given, is overruled by `cause`.
void Overrule(const Draft& draft, std::string_view cause, std::initializer_list<std::string_view> paths,
              Diagnostics& out) {
  for (const Use& use : draft.uses()) {
    if (!Contains(paths, use.setting.path)) continue;
    out.AddError(use.given.key, fmt::format("{} has no effect with {}", use.key, cause),
                 "remove one of them");
  }
}

void CheckPodImages(const Draft& draft, Diagnostics& out) {
  const std::map<std::string_view, const Setting<std::string>*> run_as{
      {"etcd", &kEtcdRunAs},
      {"kube-apiserver", &kApiServerRunAs},
      {"kube-controller-manager", &kControllerManagerRunAs},
      {"kube-scheduler", &kSchedulerRunAs}};
  for (const Use* images : draft.UsesOf(kArtifactsImages)) {
    for (const Given& image : images->given.children) {
      if (!run_as.contains(image.name)) continue;
      // As with any feature, turning it off need not mean deleting its settings.
      const Setting<std::string>& setting = *run_as.at(image.name);
      if (const auto known = draft.Get(setting); !known || known->given != nullptr) continue;
      out.AddError(image.key,
                   fmt::format("the image of {} has no effect without {}: pod", image.name, setting.path),
                   "add that, or remove this");
    }
  }
}

// From 3.6 the setting is a feature gate.
void CheckCorruptCheckGate(const Draft& draft, Diagnostics& out) {
  const auto flags = draft.Get(kEtcdExtraArgs);
  const auto variables = draft.Get(kEtcdExtraEnv);
  if (variables && variables->value.contains("ETCD_FEATURE_GATES")) {
    Overrule(draft, "ETCD_FEATURE_GATES in etcd.extraEnv", {kEtcdInitialCorruptCheck.path}, out);
  } else if (flags && flags->value.contains("feature-gates") &&
             Join(flags->value.at("feature-gates"), ",").find("InitialCorruptCheck") != std::string::npos) {
    Overrule(draft, "that feature gate in etcd.extraArgs", {kEtcdInitialCorruptCheck.path}, out);
  }
}

void CheckExclusions(const Draft& draft, Diagnostics& out) {
  const auto is = [&](const Setting<std::string>& setting, std::string_view value) {
    const auto known = draft.Get(setting);
    return known && known->value == value;
  };
  if (is(kNetworkPlugin, "none")) {
    Overrule(draft, "network.plugin none", {kNetworkRouting.path, kNetworkEncryption.path, kNetworkMtu.path},
             out);
  }
  if (is(kApiServerTlsMinVersion, "1.3"))
    Overrule(draft, "TLS 1.3 alone", {kApiServerTlsCipherSuites.path}, out);
  if (!draft.UsesOf(kApiServerAuditPolicyFile).empty()) {
    Overrule(draft, kApiServerAuditPolicyFile.path, {kApiServerAuditPolicy.path}, out);
  }
  CheckPodImages(draft, out);
  CheckCorruptCheckGate(draft, out);
  if (draft.Find(kExternalEtcdKey) == nullptr) return;
  for (const Use& use : draft.uses()) {
    const std::string_view path = use.setting.path;
    if (!path.starts_with("etcd.") || path.starts_with(kExternalEtcdKey)) continue;
    out.AddError(use.given.key, use.key + " has no effect on an etcd that Slipway does not run",
                 "remove it, or remove etcd.external");
  }
}

}  // namespace

void CheckOverlaps(const Draft& draft, Diagnostics& out) {
  for (const Use& use : draft.uses()) {
    CheckNeeds(draft, use, out);
    if (&use.setting == &kEtcdExtraEnv) CheckEtcdVariables(draft, use, out);
    const std::string_view component = use.setting.feeds.component;
    if (use.setting.type.item == Type::Item::kAny) CheckFields(draft, use, out);
    if (use.setting.type.shape != Type::Shape::kMapOfLists) continue;
    for (const Given& flag : use.given.children) CheckFlag(draft, use, component, flag.name, flag.key, out);
  }
  CheckExclusions(draft, out);
}

}  // namespace slipway::spec
