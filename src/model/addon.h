// An add-on: a Helm release, plain objects, or both.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/context.h"
#include "doc/value.h"
#include "model/artifact.h"

namespace slipway::model {

struct Addon {
  std::string name;     // As the file spells it.
  std::string release;  // The same as a DNS label, unless its chart expects another.
  std::string space;    // The namespace of the release, and of objects that name none.
  std::optional<Artifact> chart;
  doc::Value values;
  // Whole objects. Those that the chart needs come before it, and those that need its CRDs after.
  std::vector<doc::Value> before, after;
  std::vector<std::string> needs;  // Other add-ons.
  bool readies_nodes = false;      // No node takes workloads until it runs.
  Duration timeout{};
  // What each placeholder in the values and objects stands for. No plan may show one, or its digest.
  std::map<std::string, doc::Value> secrets;
  std::map<std::string, std::string> settings;  // As in Component.
};

// An object that was applied for an add-on.
struct KeptObject {
  std::string path;    // In the API.
  std::string digest;  // Of its body, with placeholders.
  std::string fields;  // The digest of the fields that are Slipway's, which someone else's edit takes away.
  doc::Value body;     // Null if it is too large to keep.

  static void Fields(auto& self, auto&& field) {
    field("path", self.path), field("digest", self.digest), field("fields", self.fields);
    field("body", self.body);
  }
};

// What the cluster keeps about an add-on that Slipway has installed, or begun to. It holds no secret.
struct AddonNote {
  static constexpr int kFormat = 1;

  int format = kFormat;
  std::string name, release, space;
  std::optional<Artifact> chart;
  doc::Value values;
  std::int64_t revision = 0;                  // The one that Slipway's last change gave the release.
  std::map<std::string, KeptObject> objects;  // By title.
  std::vector<std::string> needs;
  bool readies_nodes = false;
  std::map<std::string, std::string> settings;
  // By title, the path of each CRD and volume that it has brought, and that only a purge deletes.
  std::map<std::string, std::string> lasting;
  bool unfinished = false;  // A change has begun, and the rest is still as it was before that.
  bool removed = false;     // Only `lasting` is left.

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("name", self.name), field("release", self.release);
    field("namespace", self.space), field("chart", self.chart), field("values", self.values);
    field("revision", self.revision), field("objects", self.objects), field("needs", self.needs);
    field("readiesNodes", self.readies_nodes), field("settings", self.settings);
    field("lasting", self.lasting), field("unfinished", self.unfinished), field("removed", self.removed);
  }
};

// The newest revision of a Helm release.
struct ObservedRelease {
  std::int64_t revision = 0;
  std::string status;       // As Helm has it, such as deployed, failed or pending-upgrade.
  bool has_served = false;  // Some revision was deployed.
};

struct ObservedAddon {
  AddonNote note;
  std::map<std::string, std::string> secrets;  // The digest of each, by placeholder.
  std::vector<std::string> drift;              // What has happened to its objects since, in words.
};

struct AddonsView {
  std::map<std::string, ObservedAddon> installed;   // By name.
  std::map<std::string, ObservedRelease> releases;  // By NAMESPACE/RELEASE, whoever made them.
  bool only_notes = false;                          // An observer's key reads nothing else.
};

}  // namespace slipway::model
