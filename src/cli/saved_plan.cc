#include "cli/saved_plan.h"

#include "base/files.h"
#include "crypto/digest.h"
#include "doc/codec.h"
#include "doc/yaml_events.h"

namespace slipway::cli {
namespace {

doc::Value Essence(const std::vector<model::Step>& steps) {
  doc::Value essence = doc::Array();
  for (const model::Step& step : steps)
    essence.Append(doc::Array({step.id, doc::NameOf(step.impact), step.items, step.details, step.drift}));
  return essence;
}

// Whoever has the file could try passwords against anything that was made from the digest of one.
std::string DigestWithoutSecrets(model::Component component) {
  component.given.clear();
  return component.Digest();
}

}  // namespace

std::string Fingerprint(const apply::Prepared& prepared) {
  const model::Plan& plan = prepared.plan;
  crypto::Hasher hasher;
  hasher.Add(doc::ToJson(doc::Array({doc::Encode(plan.basis), Essence(plan.steps), Essence(plan.deferred)})));
  for (const auto& [name, host] : prepared.desired.hosts) {
    hasher.Add(doc::ToJson(doc::Array({doc::Encode(host.host), doc::Encode(host.labels), host.taints})));
    for (const model::Component& component : host.components) hasher.Add(DigestWithoutSecrets(component));
  }
  if (prepared.desired.cloud) hasher.Add(doc::ToJson(doc::Encode(*prepared.desired.cloud)));
  for (const model::Object& object : prepared.desired.objects) hasher.Add(doc::ToJson(object.body));
  for (const model::Addon& addon : prepared.desired.addons)
    hasher.Add(doc::ToJson(doc::Array({doc::Encode(addon.chart), addon.values, addon.before, addon.after})));
  return hasher.Finish();
}

Status SavePlan(const std::string& path, const apply::Prepared& prepared,
                const std::vector<std::string>& only) {
  doc::Value saved = prepared.plan.ToValue();
  saved.Set("fingerprint", Fingerprint(prepared));
  saved.Set("only", only);
  return WriteFileAtomically(path, doc::ToPrettyJson(saved), 0644);
}

Result<SavedPlan> ReadSavedPlan(const std::string& path) {
  TRY_ASSIGN(const std::string text, ReadFile(path));
  const doc::Value saved = doc::ParseJson(doc::DecodeYamlText(text)).ValueOr({});
  if (saved["fingerprint"].text().empty()) {
    return Refused("{} is not a plan that `slipway plan --out` saved\nhint: a cluster file is given with -f",
                   path);
  }
  if (saved["format"].integer() > model::Plan::kFormat)
    return Refused("{} was saved by a newer Slipway", path);
  return SavedPlan{saved["fingerprint"].text(), saved["only"].texts()};
}

}  // namespace slipway::cli
