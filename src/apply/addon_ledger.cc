#include "apply/addon_ledger.h"

#include "apply/retries.h"
#include "base/text.h"
#include "doc/codec.h"
#include "observe/addons.h"
#include "plan/addon_notes.h"
#include "spec/addons.h"

namespace slipway::apply {

Status AddonLedger::Retry(const std::function<Status()>& attempt) const {
  return run_.Retry(step_, kApiTimeout, context_, attempt);
}

Status AddonLedger::Open() {
  TRY(run_.Lock(step_, context_));
  const std::string& name = *step_.target;
  TRY(Retry([&]() -> Status {
    TRY_ASSIGN(view_, observe::ObserveAddons(
                          run_.api(),
                          {.releases = !step_.items.empty(), .drift_of = name, .width = run_.fleet.width()},
                          context_));
    return {};
  }));
  if (const auto found = view_.installed.find(name); found != view_.installed.end()) {
    note_ = found->second.note;
    digests_ = found->second.secrets;
  }
  note_.name = name;
  return note_.format > model::AddonNote::kFormat ? Refused("it was installed by a newer Slipway. Use that")
                                                  : Status();
}

std::string AddonLedger::PathOfNote(std::string_view kind) const {
  return fmt::format("/api/v1/namespaces/kube-system/{}s/slipway-addon-{}", Lower(kind),
                     spec::ReleaseName(note_.name));
}

Status AddonLedger::Put(std::string_view kind, const doc::Value& data) {
  const std::string path = PathOfNote(kind);
  if (data.is_null()) return Retry([&] { return run_.api().Delete(path, context_); });
  const doc::Value metadata = doc::Object({{"name", path.substr(path.rfind('/') + 1)},
                                           {"labels", doc::Object({{plan::kNoteLabel, note_.name}})}});
  const doc::Value object = doc::Object({{"apiVersion", "v1"},
                                         {"kind", kind},
                                         {"metadata", metadata},
                                         {"data", doc::Object({{plan::kNoteKey, data}})}});
  return Retry([&] { return run_.api().Apply(path, object, context_); });
}

Status AddonLedger::Save() { return Put("ConfigMap", doc::ToJson(doc::Encode(note_))); }

Status AddonLedger::SaveDigests(const std::map<std::string, std::string>& digests) {
  if (digests == digests_) return {};
  digests_ = digests;
  return Put("Secret", digests.empty() ? doc::Value() : Base64(doc::ToJson(doc::Encode(digests))));
}

Status AddonLedger::Discard() { return Put("ConfigMap", {}); }

Result<std::string> AddonLedger::PathOf(const doc::Value& object, const std::string& space) {
  return RetryForValue(run_, step_, kApiTimeout, context_,
                       [&] { return paths_.Of(object, space, context_); });
}

bool AddonLedger::IsInNote(const std::string& path) const {
  return std::ranges::any_of(note_.objects, [&](const auto& kept) {
    return WithoutVersion(kept.second.path) == WithoutVersion(path);
  });
}

Result<bool> AddonLedger::IsWantedElsewhere(const std::string& title, const std::string& path) {
  const auto is_it = [place = WithoutVersion(path)](const std::string& other) {
    return WithoutVersion(other) == place;
  };
  if (std::ranges::any_of(run_.desired.objects, is_it, &model::Object::path)) return true;
  if (IsInNote(path)) return true;
  for (const model::Addon& other : run_.desired.addons) {
    if (other.name == note_.name) continue;
    for (const plan::AddonObject& object : plan::ObjectsOf(other)) {
      if (!title.starts_with(object.body["kind"].text())) continue;
      TRY_ASSIGN(const std::optional<std::string> theirs, paths_.Find(object.body, other.space, context_));
      if (theirs && is_it(*theirs)) return true;
    }
    if (!view_.installed.contains(other.name)) continue;
    const model::AddonNote& theirs = view_.installed.at(other.name).note;
    if (std::ranges::any_of(theirs.lasting, [&](const auto& kept) { return is_it(kept.second); }) ||
        std::ranges::any_of(theirs.objects, [&](const auto& kept) {
          return plan::IsOfChart(kept.second) && is_it(kept.second.path);
        }))
      return true;
  }
  return false;
}

Status AddonLedger::Delete(const std::string& title, const std::string& path) {
  const auto attempt = [&]() -> Status {
    TRY_ASSIGN(const bool wanted, IsWantedElsewhere(title, path));
    return wanted ? Status() : run_.api().Delete(path, context_);
  };
  return Retry(attempt).Within("cannot delete " + title);
}

Result<doc::Value> AddonLedger::MetadataAt(const std::string& path) {
  return RetryForValue(run_, step_, kApiTimeout, context_,
                       [&] { return run_.api().GetMetadata(path, context_); });
}

Status AddonLedger::TakeFieldsOff(const std::string& path) {
  return Retry([&]() -> Status {
    TRY_ASSIGN(const doc::Value object, run_.api().Get(path, context_));
    if (object.is_null()) return {};
    const doc::Value nothing =
        doc::Object({{"apiVersion", object["apiVersion"]},
                     {"kind", object["kind"]},
                     {"metadata", doc::Object({{"name", object["metadata"]["name"]}})}});
    const auto applied = run_.api().ApplyAs(plan::ManagerOf(note_.name), path, nothing, context_);
    // It keeps those without which it would be invalid.
    if (!applied.Is(ErrorKind::kRefused)) TRY(applied);
    return {};
  });
}

Status AddonLedger::Drop(const std::string& title) {
  const std::string path = note_.objects.extract(title).mapped().path;
  if (plan::IsNamespace(title)) return {};
  TRY_ASSIGN(const doc::Value metadata, MetadataAt(path).Within(title));
  if (metadata["annotations"][kMadeAnnotation].is_null())
    return plan::Lasts(title) || IsInNote(path) ? Status() : TakeFieldsOff(path).Within(title);
  if (!plan::Lasts(title)) return Delete(title, path);
  note_.lasting[title] = path;
  return {};
}

Result<std::vector<std::string>> AddonLedger::NoteWhatOutlastsChart() {
  std::vector<std::string> paths;
  TRY_ASSIGN(const std::vector<doc::Value> objects, release().Objects());
  for (const doc::Value& object : objects) {
    const std::string title = plan::TitleOf(object);
    if (!plan::Lasts(title)) continue;
    TRY_ASSIGN(paths.emplace_back(), PathOf(object, note_.space));
    if (!plan::IsNamespace(title)) note_.lasting[title] = paths.back();
  }
  // Those of a StatefulSet are in no manifest.
  const std::string claims = fmt::format("/api/v1/namespaces/{}/persistentvolumeclaims", note_.space);
  TRY(Retry([&]() -> Status {
    TRY_ASSIGN(const auto found,
               run_.api().List(claims + "?labelSelector=app.kubernetes.io%2Finstance%3D" + note_.release,
                               context_, clients::Kubernetes::kMetadata));
    for (const doc::Value& claim : found) {
      const std::string& name = claim["metadata"]["name"].text();
      const std::string path = claims + "/" + name;
      if (std::ranges::none_of(note_.lasting, [&](const auto& kept) { return kept.second == path; }))
        note_.lasting[fmt::format("PersistentVolumeClaim {}/{}", note_.space, name)] = path;
    }
    return {};
  }));
  TRY(Save());
  return paths;
}

Status AddonLedger::ProtectCrdsAndVolumes() {
  TRY_ASSIGN(const std::vector<std::string> paths, NoteWhatOutlastsChart());
  // An upgrade looks for this on the object itself, and an uninstall only in the manifest.
  doc::Value patch;
  patch.Member("metadata").Member("annotations").Set("helm.sh/resource-policy", "keep");
  for (const std::string& path : paths) {
    const Status patched = PatchObject(run_, step_, path, patch, context_);
    if (!patched.Is(ErrorKind::kNotFound)) TRY(patched);
  }
  return {};
}

Status AddonLedger::UninstallChart() {
  if (!note_.chart) return {};
  if (step_.items.empty()) return Refused("it has a chart, which the plan could not see. Apply again");
  TRY(NoteWhatOutlastsChart());
  TRY(release().Uninstall());
  std::erase_if(note_.objects, [](const auto& kept) { return plan::IsOfChart(kept.second); });
  note_.chart.reset();
  note_.values = {};
  note_.revision = 0;
  return {};
}

}  // namespace slipway::apply
