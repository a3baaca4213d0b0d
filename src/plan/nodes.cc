#include "plan/nodes.h"

#include <set>

#include "base/text.h"
#include "doc/codec.h"

namespace slipway::plan {
namespace {

// These list what Slipway set, so that what leaves the file can be taken off again.
constexpr std::string_view kOwnLabels = "slipway.dev/labels";
constexpr std::string_view kLabelSettings = "slipway.dev/label-settings";
constexpr std::string_view kOwnTaints = "slipway.dev/taints";
constexpr std::string_view kOwnCordon = "slipway.dev/cordoned";

std::string TaintName(const doc::Value& taint) { return taint["key"].text() + ":" + taint["effect"].text(); }

void PatchLabels(const model::DesiredHost& host, const doc::Value& metadata, doc::Value& patch) {
  std::vector<std::string> names;
  for (const auto& [name, value] : host.labels) {
    names.push_back(name);
    if (metadata["labels"][name] != doc::Value(value))
      patch.Member("metadata").Member("labels").Set(name, value);
  }
  const std::string& owned = metadata["annotations"][kOwnLabels].text();
  for (const std::string& name : Words(owned)) {
    if (!host.labels.contains(name)) patch.Member("metadata").Member("labels").Set(name, {});
  }
  if (owned != Join(names, " "))
    patch.Member("metadata").Member("annotations").Set(kOwnLabels, Join(names, " "));
  const doc::Value settings =
      host.label_settings.empty() ? doc::Value() : doc::ToJson(doc::Encode(host.label_settings));
  if (metadata["annotations"][kLabelSettings] != settings)
    patch.Member("metadata").Member("annotations").Set(kLabelSettings, settings);
}

void PatchTaints(const model::DesiredHost& host, const doc::Value& node, doc::Value& patch) {
  const doc::Value::List& present = node["spec"]["taints"].list();
  const std::string& owned = node["metadata"]["annotations"][kOwnTaints].text();
  std::vector<std::string> names;
  bool right = true;
  for (const doc::Value& taint : host.taints) {
    names.push_back(TaintName(taint));
    right &= std::ranges::any_of(present, [&](const doc::Value& other) {
      return TaintName(other) == names.back() && other["value"].text() == taint["value"].text();
    });
  }
  doc::Value::List taints = host.taints;
  for (const doc::Value& taint : present) {
    if (Contains(names, TaintName(taint))) continue;
    if (Contains(Words(owned), TaintName(taint)) || taint["key"].text() == model::kUnconfiguredTaint) {
      right = false;
    } else {
      taints.push_back(taint);
    }
  }
  if (!right) patch.Member("spec").Set("taints", taints);
  if (owned != Join(names, " "))
    patch.Member("metadata").Member("annotations").Set(kOwnTaints, Join(names, " "));
}

}  // namespace

doc::Value NodePatch(const model::DesiredHost& host, const doc::Value& node, bool keeps_cordon) {
  doc::Value patch = keeps_cordon ? doc::Value() : UncordonPatch(node);
  if (const doc::Value ranges = doc::Encode(host.host.pod_ranges); node["spec"]["podCIDRs"] != ranges) {
    patch.Member("spec").Set("podCIDR", ranges.list().at(0));
    patch.Member("spec").Set("podCIDRs", ranges);
  }
  if (!host.provider_id.empty() && node["spec"]["providerID"].text().empty())
    patch.Member("spec").Set("providerID", host.provider_id);
  PatchLabels(host, node["metadata"], patch);
  PatchTaints(host, node, patch);
  // The list of taints is replaced whole, so a taint that a controller has just added must not be lost.
  if (!patch["spec"]["taints"].is_null())
    patch.Member("metadata").Set("resourceVersion", node["metadata"]["resourceVersion"]);
  return patch;
}

std::vector<std::string> LabelSettings(const model::DesiredHost& host, const doc::Value& node,
                                       const doc::Value& patch) {
  const doc::Value before =
      doc::ParseJson(node["metadata"]["annotations"][kLabelSettings].text()).ValueOr({});
  std::set<std::string> keys;
  for (const auto& [name, value] : patch["metadata"]["labels"].map()) {
    const auto now = host.label_settings.find(name);
    const std::string key = value.is_null()                    ? before[name].text()
                            : now != host.label_settings.end() ? now->second
                                                               : "";
    keys.insert(key.empty() ? "pools." + host.host.pool + ".labels" : key);
  }
  return {keys.begin(), keys.end()};
}

std::vector<std::string> DescribeNodePatch(const doc::Value& node, const doc::Value& patch) {
  std::vector<std::string> details;
  if (node.is_null()) return details;
  if (!patch["metadata"]["labels"].is_null()) details.emplace_back("change its labels");
  for (const auto& [name, value] : patch["metadata"]["labels"].map()) {
    const doc::Value& old = node["metadata"]["labels"][name];
    if (!old.is_null()) details.push_back(fmt::format("  - {}={}", name, old.text()));
    if (!value.is_null()) details.push_back(fmt::format("  + {}={}", name, value.text()));
  }
  if (patch["spec"]["taints"].is_null()) return details;
  details.emplace_back("change its taints");
  for (const auto& [sign, from, other] : {std::tuple('-', &node, &patch), std::tuple('+', &patch, &node)}) {
    for (const doc::Value& taint : (*from)["spec"]["taints"].list()) {
      if (Contains((*other)["spec"]["taints"].list(), taint)) continue;
      details.push_back(fmt::format("  {} {}={}:{}", sign, taint["key"].text(), taint["value"].text(),
                                    taint["effect"].text()));
    }
  }
  return details;
}

doc::Value CordonPatch(const doc::Value& node, bool to_reboot) {
  doc::Value patch;
  if (node.is_null() || node["spec"]["unschedulable"].flag()) return patch;
  patch.Member("metadata").Member("annotations").Set(kOwnCordon, to_reboot ? "reboot" : "true");
  patch.Member("spec").Set("unschedulable", true);
  return patch;
}

doc::Value UncordonPatch(const doc::Value& node) {
  doc::Value patch;
  if (!HasOurCordon(node)) return patch;
  patch.Member("metadata").Member("annotations").Set(kOwnCordon, {});
  patch.Member("spec").Set("unschedulable", {});
  return patch;
}

bool HasOurCordon(const doc::Value& node) { return !node["metadata"]["annotations"][kOwnCordon].is_null(); }

bool IsCordonedToReboot(const doc::Value& node) {
  return node["metadata"]["annotations"][kOwnCordon].text() == "reboot";
}

bool IsReady(const doc::Value& node) {
  return std::ranges::any_of(node["status"]["conditions"].list(), [](const doc::Value& condition) {
    return condition["type"].text() == "Ready" && condition["status"].text() == "True";
  });
}

std::string NodeProblem(const doc::Value& node) {
  if (node.is_null()) return "it has not registered";
  for (const doc::Value& condition : node["status"]["conditions"].list()) {
    if (condition["type"].text() != "Ready") continue;
    if (condition["status"].text() != "True") return "it is not Ready: " + condition["message"].text();
    return node["spec"]["podCIDRs"].is_null() ? "it takes no pods until an apply gives it its pod range" : "";
  }
  return "it has reported no status";
}

bool IsAvailable(const doc::Value& deployment) {
  return deployment["status"]["availableReplicas"].integer() > 0;
}

}  // namespace slipway::plan
