// A cluster file whose settings have each been read, but not yet checked against each other.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "doc/yaml_tree.h"
#include "spec/catalog.h"
#include "spec/given.h"
#include "spec/setting.h"

namespace slipway::spec {

template <class T>
struct Known {
  T value;
  const Given* given = nullptr;  // Null for a default.

  std::optional<SourceRange> where() const {
    return given != nullptr ? std::optional(given->where) : std::nullopt;
  }
};

// One place at which the file gives a setting.
struct Use {
  const Declaration& setting;
  const Given& given;
  const Given& parent;
  std::string key;   // As the user wrote it.
  std::string pool;  // Empty outside the pools.

  bool SharesHostsWith(const Use& other) const {
    return pool.empty() || other.pool.empty() || pool == other.pool;
  }
};

class Draft {
 public:
  // Reports unknown, missing and malformed settings.
  static Draft Parse(const doc::YamlNode& root, Diagnostics& out);

  // The cluster's value. nullopt if a mistake that has been reported leaves it in doubt: a check that needs
  // it stays silent, so that one mistake gives one error.
  template <class T>
  std::optional<Known<T>> Get(const Setting<T>& setting) const {
    const std::optional<Known<doc::Value>> known = GetCanonical(setting);
    if (!known) return std::nullopt;
    return Known<T>{setting.decode(known->value), known->given};
  }

  const Given& root() const { return *root_; }
  // By a dotted key. Null if the file does not have it.
  const Given* Find(std::string_view key) const;
  // Every setting that is given without a mistake, the members of lists included.
  const std::vector<Use>& uses() const { return uses_; }
  // The cluster's and the pools' uses of one.
  std::vector<const Use*> UsesOf(const Declaration& setting) const;
  // Whether a misspelt or misplaced key may have been meant for this declared path, or for one above it.
  bool InDoubt(std::string_view path) const;

 private:
  class Parser;
  std::optional<Known<doc::Value>> GetCanonical(const Declaration& setting) const;

  void FindUses(const Place& place, const Given& section, const std::string& key, const std::string& pool);

  std::unique_ptr<Given> root_;  // Apart, so that the uses outlive a move.
  std::vector<Use> uses_;
  std::set<std::string, std::less<>> doubted_;
};

}  // namespace slipway::spec
