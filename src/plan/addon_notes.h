// How the cluster keeps its note of an add-on, and what a note says of one that is installed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/addon.h"

namespace slipway::plan {

// Each add-on has a ConfigMap with its note and, if it has secrets, a Secret with their digests.
inline constexpr std::string_view kNoteLabel = "slipway.dev/addon";
inline constexpr std::string_view kNoteKey = "note.json";
inline constexpr std::string_view kNotesQuery =
    "/api/v1/namespaces/kube-system/configmaps?labelSelector=slipway.dev%2Faddon";
inline constexpr std::string_view kDigestsQuery =
    "/api/v1/namespaces/kube-system/secrets?labelSelector=slipway.dev%2Faddon";

struct AddonObject {
  std::string title;  // "Deployment web", or "Certificate.cert-manager.io other-namespace/web".
  doc::Value body;
  bool before_chart = false;
};

std::string TitleOf(const doc::Value& object);
// In their order. A Namespace that the user lists is laid over the one that Slipway makes.
std::vector<AddonObject> ObjectsOf(const model::Addon& addon);

// By title. Only a purge deletes these, and not even that a namespace.
bool Lasts(std::string_view title);
bool IsNamespace(std::string_view title);
bool IsWorkload(std::string_view title);
// Helm made it, and only its path is noted.
inline bool IsOfChart(const model::KeptObject& object) { return object.digest == "chart"; }
inline model::KeptObject OfChart(std::string path) { return {.path = std::move(path), .digest = "chart"}; }

inline std::string ManagerOf(const std::string& addon) { return "slipway:" + addon; }
// The digest of the list of fields that `manager` has applied and still owns.
std::string OwnedFields(const doc::Value& metadata, const std::string& manager);

inline std::string ReleaseKey(const std::string& space, const std::string& release) {
  return space + "/" + release;
}

// Without what only the cluster can tell: paths, fields, the revision and the chart's objects.
model::ObservedAddon AsInstalled(const model::Addon& addon);

}  // namespace slipway::plan
