#include "observe/addons.h"

#include "base/parallel.h"
#include "base/text.h"
#include "doc/codec.h"
#include "plan/addon_notes.h"

namespace slipway::observe {
namespace {

using Releases = std::map<std::string, model::ObservedRelease>;

constexpr size_t kMaxRequestsAtOnce = 8;

// Helm labels each revision's Secret with all that matters here.
Result<Releases> ListReleases(clients::Kubernetes& api, const std::string& query, const Context& context) {
  TRY_ASSIGN(const auto revisions, api.List(query, context, clients::Kubernetes::kMetadata));
  Releases releases;
  for (const doc::Value& revision : revisions) {
    const doc::Value& labels = revision["metadata"]["labels"];
    model::ObservedRelease& release =
        releases[plan::ReleaseKey(revision["metadata"]["namespace"].text(), labels["name"].text())];
    const std::string& status = labels["status"].text();
    release.has_served |= status == "deployed" || status == "superseded";
    const std::int64_t number = ParseInteger(labels["version"].text()).value_or(0);
    if (number < release.revision) continue;
    release.revision = number;
    release.status = Printable(status);
  }
  return releases;
}

// One that is damaged counts as absent, and the add-on is then installed over what there is.
std::optional<model::AddonNote> ReadNote(const doc::Value& config_map) {
  const doc::Value json = doc::ParseJson(config_map["data"][plan::kNoteKey].text()).ValueOr({});
  if (json["format"].integer() > model::AddonNote::kFormat) {
    return model::AddonNote{.format = model::AddonNote::kFormat + 1,
                            .name = config_map["metadata"]["labels"][plan::kNoteLabel].text()};
  }
  Result<model::AddonNote> note = doc::Decode<model::AddonNote>(json);
  return note.ok() && !note->name.empty() ? std::optional(std::move(*note)) : std::nullopt;
}

Status ReadDigests(clients::Kubernetes& api, model::AddonsView& view, const Context& context) {
  TRY_ASSIGN(const auto secrets, api.List(std::string(plan::kDigestsQuery), context));
  for (const doc::Value& secret : secrets) {
    const auto addon = view.installed.find(secret["metadata"]["labels"][plan::kNoteLabel].text());
    if (addon == view.installed.end()) continue;
    const std::string json = DecodeBase64(secret["data"][plan::kNoteKey].text()).value_or("");
    addon->second.secrets = doc::DecodeJson<std::map<std::string, std::string>>(json).ValueOr({});
  }
  return {};
}

// An object that cannot be read, as when its kind's own server is down, is taken to be as it was left.
void FindDrift(clients::Kubernetes& api, const AddonQuestion& question, model::AddonsView& view,
               const Context& context) {
  struct Check {
    model::ObservedAddon* addon;
    const std::string* title;
    const model::KeptObject* object;
    std::string finding;
  };
  std::vector<Check> checks;
  for (auto& [name, addon] : view.installed) {
    if (!question.drift_of.empty() && name != question.drift_of) continue;
    for (const auto& [title, object] : addon.note.objects) {
      if (!object.fields.empty()) checks.push_back({&addon, &title, &object});
    }
  }
  ForEachParallel(checks.size(), std::min(question.width, kMaxRequestsAtOnce), [&](size_t i) {
    Check& check = checks[i];
    const Result<doc::Value> metadata = api.GetMetadata(check.object->path, context);
    if (!metadata.ok()) return;
    const bool of_chart = plan::IsOfChart(*check.object);
    const std::string manager = of_chart ? "helm" : plan::ManagerOf(check.addon->note.name);
    if (metadata->is_null()) {
      check.finding = " has been deleted";
      // Many charts have controllers that fill in their Secrets and webhooks.
    } else if ((!of_chart || plan::IsWorkload(*check.title)) &&
               plan::OwnedFields(*metadata, manager) != check.object->fields) {
      check.finding = " has been edited";
    }
  });
  for (const Check& check : checks) {
    if (!check.finding.empty()) check.addon->drift.push_back(*check.title + check.finding);
  }
}

}  // namespace

Result<model::AddonsView> ObserveAddons(clients::Kubernetes& api, const AddonQuestion& question,
                                        const Context& context) {
  model::AddonsView view{.only_notes = question.only_notes};
  const auto notes = api.List(std::string(plan::kNotesQuery), context);
  // An agent from before there were add-ons does not let an observer ask.
  if (!notes.ok() && question.only_notes) return view;
  TRY(notes);
  bool releases = question.releases;
  for (const doc::Value& config_map : *notes) {
    std::optional<model::AddonNote> note = ReadNote(config_map);
    if (!note) continue;
    releases |= note->chart.has_value();
    model::ObservedAddon& addon = view.installed[note->name];
    addon.note = std::move(*note);
  }
  if (question.only_notes) return view;
  if (releases) {
    TRY_ASSIGN(view.releases, ListReleases(api, "/api/v1/secrets?labelSelector=owner%3Dhelm", context));
  }
  if (!view.installed.empty()) TRY(ReadDigests(api, view, context));
  FindDrift(api, question, view, context);
  return view;
}

std::string RevisionPath(const std::string& space, const std::string& release, std::int64_t revision) {
  return fmt::format("/api/v1/namespaces/{}/secrets/sh.helm.release.v1.{}.v{}", space, release, revision);
}

Result<std::optional<model::ObservedRelease>> ObserveRelease(clients::Kubernetes& api,
                                                             const std::string& space,
                                                             const std::string& release,
                                                             const Context& context) {
  const std::string query =
      fmt::format("/api/v1/namespaces/{}/secrets?labelSelector=owner%3Dhelm%2Cname%3D{}", space, release);
  TRY_ASSIGN(const Releases found, ListReleases(api, query, context));
  return found.empty() ? std::nullopt : std::optional(found.begin()->second);
}

}  // namespace slipway::observe
