// Steps that install, change and remove add-ons.
#include "apply/addon_ledger.h"
#include "apply/effects.h"
#include "base/text.h"
#include "model/projects.h"
#include "plan/addon_change.h"
#include "plan/addon_notes.h"

namespace slipway::apply {
namespace {

using plan::AddonObject;

// These end, and may be cleared away then.
bool IsPassing(std::string_view title) { return title.starts_with("Job ") || title.starts_with("Pod "); }

bool HoldsOthers(const AddonObject& object) {
  return plan::IsNamespace(object.title) || object.title.starts_with("CustomResourceDefinition ");
}

class Installation {
 public:
  Installation(Run& run, const model::Step& step, const model::Addon& addon, const Context& context)
      : run_(run),
        step_(step),
        addon_(addon),
        context_(context),
        ledger_(run, step, context),
        note_(ledger_.note()),
        wanted_(plan::AsInstalled(addon)) {}

  Status Converge() {
    TRY(ledger_.Open());
    const plan::AddonChange change = plan::CompareAddon(addon_, ledger_.view());
    if (change.reasons.empty()) return {};
    if (change.only_note) {
      note_.needs = addon_.needs;
      return ledger_.Save();
    }
    if (change.takes_over && step_.impact < model::Impact::kReplace)
      return Refused("someone else has made its release, which the plan could not see. Apply again");
    TRY(CheckNamespace());
    TRY(Begin());
    if (!addon_.chart) TRY(ledger_.UninstallChart());
    TRY(ApplyObjects(/*before_chart=*/true));
    if (change.restarts) TRY(RestartWorkloads());
    if (change.runs_helm) TRY(InstallChart());
    TRY(ApplyObjects(/*before_chart=*/false));
    if (step_.wait) TRY(AwaitWorkloads());
    return Finish();
  }

 private:
  // Its admin could read the add-on's secrets, and have Helm act for them.
  Status CheckNamespace() {
    if (!addon_.chart) return {};
    TRY_ASSIGN(const doc::Value metadata, ledger_.MetadataAt("/api/v1/namespaces/" + addon_.space));
    const std::string& requester = metadata["annotations"][model::kRequesterAnnotation].text();
    if (requester.empty()) return {};
    return Refused("the namespace {} is a project that {} requested. Give the add-on another `namespace`",
                   addon_.space, Printable(requester));
  }

  // What is about to change is noted as unknown, so that going back to the old file is a change too.
  Status Begin() {
    if (note_.chart && addon_.chart && (note_.space != addon_.space || note_.release != addon_.release))
      return Refused("it is installed in the namespace {}, and a release cannot move", note_.space);
    if (!note_.chart && (addon_.chart || note_.objects.empty())) {
      note_.chart = addon_.chart;
      note_.release = addon_.release;
      note_.space = addon_.space;
    }
    if (note_.settings.empty()) note_.settings = addon_.settings;
    note_.needs = addon_.needs;
    note_.unfinished = true;
    note_.removed = false;
    for (const auto& [title, object] : wanted_.note.objects) {
      const auto noted = note_.objects.find(title);
      if (noted != note_.objects.end() && noted->second.digest != object.digest) noted->second.digest.clear();
    }
    TRY(ledger_.Save());
    const auto found = ledger_.view().installed.find(addon_.name);
    if (found == ledger_.view().installed.end()) return {};
    std::map<std::string, std::string> unchanged = found->second.secrets;
    std::erase_if(unchanged, [&](const auto& digest) { return !Contains(wanted_.secrets, digest); });
    return ledger_.SaveDigests(unchanged);
  }

  Result<doc::Value> Apply(const std::string& title, const std::string& path, const doc::Value& body) {
    doc::Value applied;
    // The webhook that is asked about it may still be starting.
    TRY(run_.Retry(step_, addon_.timeout, context_, [&]() -> Status {
      auto result =
          run_.api().ApplyAs(plan::ManagerOf(addon_.name), path, ToApply(body, path, addon_), context_);
      if (!result.ok())
        return Error{result.error().kind, WithoutSecrets(result.error().message, addon_)}.Within(title);
      applied = std::move(*result);
      return {};
    }));
    return applied;
  }

  // An object that has moved keeps its old place in the note, under another title, until that is cleared.
  bool NotePath(const std::string& title, const std::string& path) {
    model::KeptObject& noted = note_.objects[title];
    if (noted.path == path) return false;
    if (!noted.path.empty()) note_.objects[title + " at " + noted.path] = {.path = noted.path};
    noted = {.path = path};
    return true;
  }

  Status ApplyTogether(const std::vector<AddonObject>& objects) {
    bool news = false;
    for (const AddonObject& object : objects) {
      std::string& path = wanted_.note.objects.at(object.title).path;
      TRY_ASSIGN(path, ledger_.PathOf(object.body, addon_.space).Within(object.title));
      news |= NotePath(object.title, path);
    }
    if (news) TRY(ledger_.Save());
    for (const AddonObject& object : objects) {
      model::KeptObject& kept = wanted_.note.objects.at(object.title);
      TRY_ASSIGN(const doc::Value found, ledger_.MetadataAt(kept.path).Within(object.title));
      doc::Value body = object.body;
      if (found.is_null() || !found["annotations"][kMadeAnnotation].is_null())
        body.Member("metadata").Member("annotations").Set(kMadeAnnotation, "true");
      TRY_ASSIGN(const doc::Value applied, Apply(object.title, kept.path, body));
      if (!IsPassing(object.title))
        kept.fields = plan::OwnedFields(applied["metadata"], plan::ManagerOf(addon_.name));
    }
    return {};
  }

  Status ApplyObjects(bool before_chart) {
    std::vector<AddonObject> first;
    std::vector<AddonObject> rest;
    for (AddonObject& object : plan::ObjectsOf(addon_)) {
      if (object.before_chart == before_chart)
        (HoldsOthers(object) ? first : rest).push_back(std::move(object));
    }
    TRY(ApplyTogether(first));
    return ApplyTogether(rest);
  }

  Status RestartWorkloads() {
    const doc::Value patch =
        clients::RestartPatch("slipway.dev/restarted-at", std::to_string(context_.clock().Wall().count()));
    for (const auto& kept : note_.objects) {
      if (!plan::IsOfChart(kept.second) || !plan::IsWorkload(kept.first)) continue;
      const Status patched =
          ledger_.Retry([&] { return run_.api().MergePatch(kept.second.path, patch, context_); });
      if (!patched.Is(ErrorKind::kNotFound)) TRY(patched);
    }
    return {};
  }

  // Someone else's is left as it is, as Helm would leave it.
  Result<bool> MayApplyCrd(const std::string& title, const std::string& path) {
    for (const auto& [name, found] : ledger_.view().installed) {
      if ((name == addon_.name || found.note.removed) && found.note.lasting.contains(title)) return true;
    }
    TRY_ASSIGN(const doc::Value metadata, ledger_.MetadataAt(path));
    return metadata.is_null();
  }

  Status ApplyCrds(const std::vector<doc::Value>& crds) {
    std::map<std::string, const doc::Value*> ours;
    for (const doc::Value& crd : crds) {
      const std::string title = plan::TitleOf(crd);
      TRY_ASSIGN(const std::string path, ledger_.PathOf(crd, addon_.space).Within(title));
      TRY_ASSIGN(const bool may, MayApplyCrd(title, path));
      if (!may) continue;
      ours[title] = &crd;
      note_.lasting[title] = path;
    }
    if (!ours.empty()) TRY(ledger_.Save());
    for (const auto& [title, crd] : ours) TRY(Apply(title, note_.lasting.at(title), *crd));
    // Helm must find their kinds.
    for (const auto& entry : ours) {
      const doc::Value& spec = (*entry.second)["spec"];
      for (const doc::Value& version : spec["versions"].list()) {
        if (!version["served"].flag()) continue;
        TRY(ledger_.PathOf(doc::Object({{"apiVersion", spec["group"].text() + "/" + version["name"].text()},
                                        {"kind", spec["names"]["kind"]}}),
                           addon_.space));
      }
    }
    return {};
  }

  Status NoteObjectsOfChart(Release& release) {
    TRY_ASSIGN(const std::vector<doc::Value> objects, release.Objects());
    std::erase_if(note_.objects, [](const auto& kept) { return plan::IsOfChart(kept.second); });
    for (const doc::Value& object : objects) {
      std::string title = plan::TitleOf(object);
      if (wanted_.note.objects.contains(title) || note_.objects.contains(title)) title += " of the chart";
      TRY_ASSIGN(std::string path, ledger_.PathOf(object, addon_.space).Within(title));
      model::KeptObject& kept = note_.objects[title] = plan::OfChart(std::move(path));
      if (!IsPassing(title)) kept.fields = "any";
    }
    return {};
  }

  Status InstallChart() {
    Release release = ledger_.release();
    TRY_ASSIGN(const auto crds, release.Crds(*addon_.chart));
    if (crds) TRY(ApplyCrds(*crds));
    TRY(ledger_.ProtectCrdsAndVolumes());
    model::Addon bound = addon_;
    bound.values = WithSecrets(addon_.values, addon_);
    TRY_ASSIGN(note_.revision, release.Install(bound, /*with_crds=*/!crds));
    note_.chart = addon_.chart;
    note_.values = addon_.values;
    TRY(NoteObjectsOfChart(release));
    return ledger_.Save();
  }

  Status AwaitWorkloads() {
    return run_.Retry(step_, addon_.timeout, context_, [&]() -> Status {
      for (const auto& [title, kept] : wanted_.note.objects) {
        if (!plan::IsWorkload(title)) continue;
        TRY_ASSIGN(const doc::Value workload, run_.api().Get(kept.path, context_));
        if (const std::string problem = RolloutProblem(workload); !problem.empty())
          return Unavailable("{}: {}", title, problem);
      }
      return {};
    });
  }

  Status Finish() {
    std::vector<std::string> left;
    for (auto& [title, kept] : note_.objects) {
      if (!plan::IsOfChart(kept)) {
        if (!wanted_.note.objects.contains(title)) left.push_back(title);
        continue;
      }
      // Only now, since the user's manifests may have taken some of its fields.
      if (plan::IsWorkload(title)) {
        TRY_ASSIGN(const doc::Value metadata, ledger_.MetadataAt(kept.path));
        kept.fields = plan::OwnedFields(metadata, "helm");
      }
      wanted_.note.objects.emplace(title, kept);
    }
    for (const std::string& title : left) TRY(ledger_.Drop(title));
    TRY(ledger_.SaveDigests(wanted_.secrets));
    wanted_.note.revision = note_.revision;
    wanted_.note.lasting = note_.lasting;
    note_ = wanted_.note;
    return ledger_.Save();
  }

  Run& run_;
  const model::Step& step_;
  const model::Addon& addon_;
  const Context& context_;
  AddonLedger ledger_;
  model::AddonNote& note_;
  model::ObservedAddon wanted_;
};

// Secrets and ConfigMaps go last, since the chart's pods may read them to the end.
Status DropObjects(AddonLedger& ledger, bool last) {
  std::vector<std::string> titles;
  for (const auto& [title, kept] : ledger.note().objects) {
    if (plan::IsOfChart(kept)) continue;
    if (last || !(title.starts_with("Secret ") || title.starts_with("ConfigMap "))) titles.push_back(title);
  }
  for (const std::string& title : titles) TRY(ledger.Drop(title));
  return {};
}

}  // namespace

Status ConvergeAddon(Run& run, const model::Step& step, const Context& context) {
  const model::Addon& addon = *std::ranges::find(run.desired.addons, *step.target, &model::Addon::name);
  const Status status = Installation(run, step, addon, context).Converge();
  if (status.ok()) return {};
  return Error{status.error().kind, WithoutSecrets(status.error().message, addon)};
}

Status RemoveAddon(Run& run, const model::Step& step, const Context& context) {
  AddonLedger ledger(run, step, context);
  TRY(ledger.Open());
  if (!ledger.view().installed.contains(*step.target)) return {};
  model::AddonNote& note = ledger.note();
  note.unfinished = true;
  TRY(ledger.Save());
  TRY(DropObjects(ledger, /*last=*/false));
  TRY(ledger.UninstallChart());
  TRY(DropObjects(ledger, /*last=*/true));
  if (Contains(run.desired.purged, note.name)) {
    for (const auto& [title, path] : std::exchange(note.lasting, {})) TRY(ledger.Delete(title, path));
  }
  TRY(ledger.SaveDigests({}));
  if (note.lasting.empty()) return ledger.Discard();
  note = {.name = note.name, .lasting = note.lasting, .removed = true};
  return ledger.Save();
}

}  // namespace slipway::apply
