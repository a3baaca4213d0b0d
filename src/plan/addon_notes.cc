#include "plan/addon_notes.h"

#include "base/text.h"
#include "crypto/digest.h"
#include "doc/json.h"

namespace slipway::plan {
namespace {

// A ConfigMap holds a megabyte. Bodies are kept only to show how they change.
constexpr size_t kMaxKeptBody = size_t{32} << 10;
constexpr size_t kMaxKeptBodies = size_t{400} << 10;

std::string_view KindIn(std::string_view title) { return title.substr(0, title.find(' ')); }

}  // namespace

std::string TitleOf(const doc::Value& object) {
  const std::string& api = object["apiVersion"].text();
  const std::string group = Contains(api, '/') ? api.substr(0, api.find('/')) : "";
  const bool built_in = !Contains(group, '.') || group.ends_with(".k8s.io");
  const std::string& space = object["metadata"]["namespace"].text();
  return fmt::format("{}{} {}{}", object["kind"].text(), built_in ? "" : "." + group,
                     space.empty() ? "" : space + "/", object["metadata"]["name"].text());
}

std::vector<AddonObject> ObjectsOf(const model::Addon& addon) {
  std::vector<AddonObject> objects;
  objects.reserve(addon.before.size() + addon.after.size());
  for (const doc::Value& body : addon.before) objects.push_back({TitleOf(body), body, true});
  for (const doc::Value& body : addon.after) {
    const std::string title = TitleOf(body);
    const auto made =
        IsNamespace(title) ? std::ranges::find(objects, title, &AddonObject::title) : objects.end();
    if (made != objects.end()) {
      doc::Merge(made->body, body);
    } else {
      objects.push_back({title, body});
    }
  }
  return objects;
}

bool Lasts(std::string_view title) {
  return IsNamespace(title) ||
         Contains(std::array{"CustomResourceDefinition", "PersistentVolume", "PersistentVolumeClaim"},
                  KindIn(title));
}

bool IsNamespace(std::string_view title) { return KindIn(title) == "Namespace"; }

bool IsWorkload(std::string_view title) {
  return Contains(std::array{"DaemonSet", "Deployment", "StatefulSet"}, KindIn(title));
}

std::string OwnedFields(const doc::Value& metadata, const std::string& manager) {
  doc::Value fields;
  for (const doc::Value& entry : metadata["managedFields"].list()) {
    if (entry["manager"].text() == manager && entry["operation"].text() == "Apply" &&
        entry["subresource"].is_null())
      fields = entry["fieldsV1"];
  }
  return crypto::Sha256(doc::ToJson(fields)).substr(0, 16);
}

model::ObservedAddon AsInstalled(const model::Addon& addon) {
  model::ObservedAddon installed{.note = {.name = addon.name,
                                          .release = addon.release,
                                          .space = addon.space,
                                          .chart = addon.chart,
                                          .values = addon.values,
                                          .needs = addon.needs,
                                          .readies_nodes = addon.readies_nodes,
                                          .settings = addon.settings}};
  size_t kept = 0;
  for (AddonObject& object : ObjectsOf(addon)) {
    const std::string json = doc::ToJson(object.body);
    model::KeptObject& noted = installed.note.objects[object.title];
    noted.digest = crypto::Sha256(json).substr(0, 16);
    if (json.size() > kMaxKeptBody || kept + json.size() > kMaxKeptBodies) continue;
    kept += json.size();
    noted.body = std::move(object.body);
  }
  for (const auto& [placeholder, secret] : addon.secrets)
    installed.secrets[placeholder] = crypto::Sha256(doc::ToJson(secret));
  return installed;
}

}  // namespace slipway::plan
