#include "apply/release.h"

#include "apply/retries.h"
#include "base/text.h"
#include "clients/gzip.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "doc/yaml_skim.h"
#include "model/helm.h"
#include "observe/addons.h"
#include "plan/addon_notes.h"
#include "spec/manifests.h"

namespace slipway::apply {
namespace {

constexpr Duration kUninstallTimeout = 10min;
constexpr size_t kMaxStoredBytes = size_t{256} << 20;
constexpr std::string_view kSeparator = "\n---\n";

// Helm does nothing to a release that it takes for another Helm's work in progress.
bool IsHalfDone(const std::string& status) {
  return status.starts_with("pending-") || status == "uninstalling";
}

std::string TimeoutFlag(Duration timeout) { return fmt::format("--timeout={}s", timeout / 1s); }

// Each is followed by a separator.
std::vector<std::string> Documents(const std::string& manifest) {
  std::vector<std::string> documents;
  const std::string text = "\n" + manifest + std::string(kSeparator);
  for (size_t at = 0, end = 0; (end = text.find(kSeparator, at)) != std::string::npos;
       at = end + kSeparator.size()) {
    if (end > at) documents.push_back(text.substr(at, end - at));
  }
  return documents;
}

// Null if it is no single object.
doc::Value HeadOf(const std::string& document) {
  const auto wanted = [](const doc::YamlPath& path) {
    return path.size() == 1 ? Contains(std::array{"apiVersion", "kind", "metadata"}, path[0])
                            : path[1] == "name" || path[1] == "namespace";
  };
  const doc::Value head = doc::SkimYaml(document, wanted).ValueOr({});
  return head["metadata"]["name"].text().empty() ? doc::Value() : head;
}

}  // namespace

Result<std::string> Release::Helm(std::vector<std::string> arguments, Duration timeout, std::string input) {
  arguments.push_back("--namespace=" + space_);
  const std::string& host = step_.items.at(0);
  // Helm's own limit is for each hook and each wait, and a rollback has those again.
  return run_.fleet
      .Call(host, model::RunHelm{run_.stamp(), std::move(arguments), std::move(input)}, context_,
            4 * timeout + kApiTimeout)
      .Within("Helm on " + host);
}

Result<std::optional<model::ObservedRelease>> Release::Observe() {
  return RetryForValue(run_, step_, kApiTimeout, context_,
                       [&] { return observe::ObserveRelease(run_.api(), space_, name_, context_); });
}

Result<doc::Value> Release::ReadRevision(std::int64_t revision) {
  TRY_ASSIGN(const doc::Value secret,
             GetObject(run_, step_, observe::RevisionPath(space_, name_, revision), context_));
  const std::string where = fmt::format("cannot read revision {} of its release", revision);
  const std::string packed =
      DecodeBase64(DecodeBase64(secret["data"]["release"].text()).value_or("")).value_or("");
  TRY_ASSIGN(const std::string json, clients::Gunzip(packed, kMaxStoredBytes).Within(where));
  return doc::ParseJson(json).Within(where);
}

// Deleting a half-done revision, as people do, would lose the list of what it had begun to make.
Status Release::WriteRevision(std::int64_t revision, doc::Value stored) {
  doc::Value& status = stored.Member("info").Member("status");
  if (IsHalfDone(status.text())) status = "failed";
  TRY_ASSIGN(const std::string packed, clients::Gzip(doc::ToJson(stored)));
  doc::Value patch = doc::Object({{"data", doc::Object({{"release", Base64(Base64(packed))}})}});
  patch.Member("metadata").Member("labels").Set("status", status);
  return PatchObject(run_, step_, observe::RevisionPath(space_, name_, revision), patch, context_);
}

Result<std::optional<std::vector<doc::Value>>> Release::Crds(const model::Artifact& chart) {
  TRY_ASSIGN(const std::string text, Helm({"show", "crds", model::ChartPath(chart)}, 0s));
  Result<std::vector<doc::Value>> crds = spec::ReadManifests(text);
  return crds.ok() ? std::optional(std::move(*crds)) : std::nullopt;
}

Result<std::int64_t> Release::Install(const model::Addon& addon, bool with_crds) {
  TRY_ASSIGN(const auto before, Observe());
  if (before && IsHalfDone(before->status)) {
    TRY_ASSIGN(doc::Value stored, ReadRevision(before->revision));
    TRY(WriteRevision(before->revision, std::move(stored)));
  }
  std::vector<std::string> arguments{"upgrade",
                                     name_,
                                     model::ChartPath(*addon.chart),
                                     "--install",
                                     "--values=-",
                                     "--reset-values",
                                     "--history-max=10",
                                     "--server-side=true",
                                     "--force-conflicts",
                                     TimeoutFlag(addon.timeout)};
  if (!with_crds) arguments.emplace_back("--skip-crds");
  if (step_.wait) arguments.emplace_back("--wait");
  // A first installation that fails is left as it is, to be looked at.
  if (step_.wait && before && before->has_served) arguments.emplace_back("--rollback-on-failure");
  run_.progress.Note(
      step_, step_.wait ? "Helm applies the chart, and waits for its workloads" : "Helm applies the chart");
  TRY(Helm(std::move(arguments), addon.timeout, doc::ToYaml(addon.values)));
  TRY_ASSIGN(const auto after, Observe());
  if (!after) return Refused("Helm has left no release");
  return after->revision;
}

Result<std::vector<doc::Value>> Release::Objects() {
  std::vector<doc::Value> objects;
  TRY_ASSIGN(const auto release, Observe());
  if (!release) return objects;
  TRY_ASSIGN(const doc::Value stored, ReadRevision(release->revision));
  for (const std::string& document : Documents(stored["manifest"].text())) {
    if (doc::Value head = HeadOf(document); !head.is_null()) objects.push_back(std::move(head));
  }
  return objects;
}

Status Release::Uninstall() {
  TRY_ASSIGN(const auto release, Observe());
  if (!release) return {};
  // Helm deletes what the newest revision lists, and has no flag to spare a kind.
  TRY_ASSIGN(doc::Value stored, ReadRevision(release->revision));
  std::vector<std::string> documents = Documents(stored["manifest"].text());
  std::erase_if(documents,
                [](const std::string& document) { return plan::Lasts(plan::TitleOf(HeadOf(document))); });
  stored.Set("manifest", Join(documents, kSeparator));
  TRY(WriteRevision(release->revision, std::move(stored)));
  TRY(Helm({"uninstall", name_, "--ignore-not-found", "--wait", TimeoutFlag(kUninstallTimeout)},
           kUninstallTimeout));
  return {};
}

}  // namespace slipway::apply
