#include "plan/objects.h"

#include <ranges>

#include "base/text.h"
#include "plan/difference.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Step;

bool IsPolicy(std::string_view path) { return path.starts_with("/apis/admissionregistration.k8s.io/"); }
bool IsGrant(std::string_view path) { return path.find("/clusterrolebindings/") != std::string_view::npos; }

}  // namespace

// A right may be safe only within an admission policy. So it is given after the policies that are listed
// before it, and taken away before any is.
Ids PlanObjects(Draft& draft) {
  const std::optional<model::KubernetesView>& seen = draft.observed.kubernetes;
  const Ids after = draft.recorded + draft.api_ready;
  Ids steps;
  Ids policies;
  std::set<std::string> wanted;
  for (const model::Object& object : draft.desired.objects) {
    wanted.insert(object.path);
    Step step{.action = Action::kApplyObject, .target = object.path, .impact = Impact::kLive, .after = after};
    if (!seen) {
      step.reason = draft.observed.record ? "the API does not answer, so it could not be compared"
                                          : "it does not exist";
    } else if (!seen->objects.contains(object.path)) {
      step.reason = "it does not exist";
      if (!draft.observed.record->objects.contains(object.path))
        step.settings = ChangedSettings({}, object.settings);
    } else if (!doc::Includes(seen->objects.at(object.path), object.body)) {
      step.settings = ChangedSettings(draft.observed.record->objects.at(object.path), object.settings);
      step.reason = step.settings.empty() ? "it differs from what the file gives"
                                          : Join(step.settings, ", ") + " changed";
    } else {
      continue;
    }
    if (IsGrant(object.path)) step.after = step.after + policies;
    steps.push_back(draft.plan.Add(step));
    if (IsPolicy(object.path)) policies.push_back(steps.back());
  }
  Ids revoked;
  for (const auto& entry : std::views::reverse(draft.plan.record.objects)) {
    if (wanted.contains(entry.first)) continue;
    std::string id = draft.plan.Add({.action = Action::kDeleteObject,
                                     .target = entry.first,
                                     .impact = Impact::kLive,
                                     .reason = "the file no longer gives it",
                                     .settings = ChangedSettings(entry.second, {}),
                                     .after = IsPolicy(entry.first) ? after + revoked : after});
    if (IsGrant(entry.first)) revoked.push_back(std::move(id));
  }
  return steps;
}

}  // namespace slipway::plan
