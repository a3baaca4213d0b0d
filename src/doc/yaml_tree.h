// A YAML file as it was written: every node has its place, and scalars stay text until a schema types them.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "doc/value.h"

namespace slipway::doc {

inline constexpr size_t kMaxYamlBytes = size_t{8} << 20;
// These three count what aliases stand for, too.
inline constexpr size_t kMaxYamlDepth = 64;
inline constexpr size_t kMaxYamlNodes = 500000;
inline constexpr size_t kMaxYamlExpandedBytes = size_t{32} << 20;

struct YamlNode {
  // An invalid node has been reported already, and should cause no second error.
  enum class Kind { kScalar, kList, kMap, kInvalid };
  struct Entry {
    const YamlNode* key;  // Always a scalar.
    const YamlNode* value;
  };

  Kind kind = Kind::kScalar;
  SourceRange where;
  std::string text;
  bool plain = false;         // Neither quoted nor tagged as text, so YAML would give it a type.
  bool lost_entries = false;  // Some were reported and dropped, such as a key given twice.
  std::vector<const YamlNode*> items;
  std::vector<Entry> entries;  // Unique keys, with merge keys resolved.

  bool is_scalar() const { return kind == Kind::kScalar; }
  bool is_list() const { return kind == Kind::kList; }
  bool is_map() const { return kind == Kind::kMap; }
  bool is_null() const;
};

struct YamlFile {
  // Holds the text as UTF-8, without a byte-order mark and with LF line endings.
  Diagnostics diagnostics;
  // Null after a syntax error or past a limit. An empty file has a null scalar.
  const YamlNode* root = nullptr;
  std::unique_ptr<std::deque<YamlNode>> nodes;
};

// Reads UTF-8, or UTF-16 with a byte-order mark. Empty documents are passed over; a second one is an error.
YamlFile ReadYaml(std::string_view bytes, std::string file_name);

// Typed by YAML 1.2's core schema.
Value ToValue(const YamlNode& node);

}  // namespace slipway::doc
