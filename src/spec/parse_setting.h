// Reading the value of one setting from YAML, as its declaration says.
#pragma once

#include <set>
#include <string>
#include <utility>

#include "doc/yaml_tree.h"
#include "spec/given.h"
#include "spec/setting.h"

namespace slipway::spec {

// Reports each mistake once, however many aliases lead to it.
class Mistakes {
 public:
  explicit Mistakes(Diagnostics& out) : out_(out) {}

  // The message is prefixed with `key`, unless that is empty.
  void Report(std::string_view key, SourceRange where, const Problem& problem);
  // "expected ..., but this is a list". Silent for a node that was reported as YAML.
  void ReportShape(std::string_view key, const doc::YamlNode& node, std::string_view expected,
                   std::string hint);
  size_t LineOf(SourceRange where) const { return out_.LineOf(where); }

 private:
  Diagnostics& out_;
  std::set<std::pair<size_t, std::string>> seen_;
};

// For any setting but a list of records. `key` is its path as the user wrote it.
Given ParseSetting(const Declaration& setting, const doc::YamlNode& node, std::string_view key,
                   Mistakes& mistakes);

// Canonical. Without a default, an empty list or map, or else null.
const doc::Value& DefaultValue(const Declaration& setting);

// The last key of the setting's path with its example, as one line of YAML.
std::string ExampleLine(const Declaration& setting);

}  // namespace slipway::spec
