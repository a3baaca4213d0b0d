// What a setting's declaration says. The declarations themselves are in settings/.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "base/result.h"
#include "base/units.h"
#include "doc/value.h"
#include "model/impact.h"

namespace slipway::spec {

using Bytes = std::int64_t;
using Labels = std::map<std::string, std::string>;
using FeatureGates = std::map<std::string, bool>;
// Names have no leading dashes, and each has at least one value.
using ExtraArgs = std::map<std::string, std::vector<std::string>>;
// A free-form map. A null in it means "remove this field", as doc::Merge reads it.
using Config = doc::Value;
// A list of maps, whose members are settings declared as PATH[].NAME.
using Records = std::vector<doc::Value>;

// Text that is in the cluster file, in another file or in the environment. One of the three is set.
struct Content {
  std::string text, file, env;

  bool is_inline() const { return file.empty() && env.empty(); }
  // "the file ca.crt", "the variable TOKEN".
  std::string Origin() const { return file.empty() ? "the variable " + env : "the file " + file; }
  // The same for two that are bound to hold the same text.
  std::string Identity() const { return is_inline() ? "=" + text : Origin(); }
  static void Fields(auto& self, auto&& field) {
    field("text", self.text), field("file", self.file), field("env", self.env);
  }
};
// The same, but never in the cluster file.
struct Secret : Content {};

struct Taint {
  std::string key;
  std::string value;
  std::string effect;

  // "key=value:Effect" or "key:Effect". Splits, and does not judge the parts.
  static Result<Taint> Parse(std::string_view text);
  std::string ToString() const;
  auto operator<=>(const Taint&) const = default;
};

// How the file spells a setting; it follows from the C++ type in the declaration.
struct Type {
  enum class Item {
    kText,
    kBool,
    kInteger,
    kBytes,
    kDuration,
    kVersion,
    kAddress,
    kRange,
    kTaint,
    kRecord,
    kAny,
    kContent,
    kSecret
  };
  // Wherever a list is expected, one item may stand alone.
  enum class Shape { kOne, kList, kMap, kMapOfLists };
  Item item = Item::kText;
  Shape shape = Shape::kOne;

  bool is_content() const { return item == Item::kContent || item == Item::kSecret; }
};

struct Problem {
  std::string message;
  std::string hint;
};

// A condition on a piece of text.
struct Rule {
  std::string_view description;  // What the text must be, for the documentation.
  std::optional<Problem> (*apply)(std::string_view text);
};

// What a Content or a Secret must be. All but kText are cleaned of how an editor saved them.
enum class Holds { kText, kWord, kHexKey, kCertificates, kKey, kAuditPolicy, kManifests, kHtpasswd };

// What each item of a setting must satisfy. Conditions between settings are in cross_checks.h.
struct Check {
  std::string_view min;  // As the file would spell it; for a version, "MAJOR.MINOR".
  std::string_view max;
  std::string_view one_of;   // Words, separated by spaces.
  std::string_view not_yet;  // Words that are refused as unsupported, not as misspelt.
  const Rule* rule = nullptr;
  const Rule* key_rule = nullptr;  // For the keys of a map.
  bool one_per_family = false;     // For a list of addresses or ranges.
  Holds holds = Holds::kText;
};

enum class Scope {
  kCluster,
  kClusterOrPool,  // May be given again under pools.NAME. There a map is merged over the cluster's.
  kPool,           // Its path starts with "pools.NAME.".
};

// What a flag counts in. The setting must then be a whole number of those.
enum class Unit { kAsWritten, kMilliseconds, kSeconds, kMebibytes };

// Where a plain setting goes with no code of its own. ExtraArgs and Config name only their component.
struct Feeds {
  std::string_view component;
  std::string_view flag;   // Without dashes.
  std::string_view field;  // A dotted path in the component's config file.
  Unit unit = Unit::kAsWritten;
};

struct Declaration {
  std::string_view path;
  std::string_view doc;
  bool required = false;
  std::string_view default_value;  // YAML. A list or map without one is empty.
  std::string_view when_unset;     // For an optional setting: what happens without it.
  std::string_view example;        // YAML, and not the default.
  Check check;
  bool unordered = false;     // The list is a set: it is sorted, so that reordering it changes nothing.
  bool may_be_empty = false;  // An empty list then means none, and not the default.
  Scope scope = Scope::kCluster;
  model::Impact impact = model::Impact::kNone;
  std::string_view why_fixed;  // For a forbidden change: the reason and the way round.
  std::string_view needs;      // Paths, separated by spaces. It has no effect unless one of them is set.
  Feeds feeds;
  Type type;  // Filled in from the C++ type.
};

// A typed key. T is a std::optional for a setting that may have no value.
template <class T>
struct Setting : Declaration {
  T (*decode)(const doc::Value& canonical);
};

// In the order of their declarations.
std::span<const Declaration* const> AllSettings();
// By its declared path, or by a key as the user writes it, such as "pools.workers.kubelet.maxPods".
const Declaration* FindSetting(std::string_view key);

}  // namespace slipway::spec
