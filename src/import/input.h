// Another tool's settings as they were written: the one tree that each reader gives.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "doc/value.h"
#include "doc/yaml_tree.h"

namespace slipway::imports {

// Of one file.
inline constexpr size_t kMaxInputBytes = size_t{8} << 20;
inline constexpr size_t kMaxInputDepth = 64;
// Keys and values of a file that ReadYamlDocuments reads. kubeadm's whole defaults have about 150.
inline constexpr size_t kMaxConfigNodes = 10000;

struct Place {
  std::string file;
  size_t line = 0;  // From 1, or 0 for the file as a whole.

  // "file:line".
  std::string ToString() const;
};

struct Input {
  // kOpaque is a template, a vault value or an expression, none of which is ever executed.
  enum class Kind { kScalar, kList, kMap, kOpaque };

  Kind kind = Kind::kScalar;
  std::string name;  // Its key, if it is in a map.
  Place place;
  doc::Value scalar;       // Null, a flag, a number or text.
  std::string why_opaque;  // Such as "a call of file()". It quotes none of the input, which may be secret.
  std::vector<Input> children;  // In the order of the file.
  std::string written;          // How the file spells a scalar, where 1.30 or `no` would otherwise be lost.

  // A scalar as it was written. Empty for null and for all else.
  std::string Text() const;
  // The member of a map, or null.
  const Input* Find(std::string_view member) const;
  // Fails with the reason if any part is opaque.
  Result<doc::Value> ToValue() const;
};

// As UTF-8 with LF line endings and no byte-order mark. Refuses a file past the limit, or one that is no
// text.
Result<std::string> ReadText(const std::string& path);

// A scalar as text. Empty for null and for all else.
std::string TextOf(const doc::Value& scalar);

// For what has no lines, such as the facts of a running host.
Input FromValue(const doc::Value& value, const Place& place);
// Each document that is not empty. An error gives the file, line and column, and does not show the line.
// Typed by YAML 1.1, as Kubernetes and Ansible read it. What has a tag or is a bare {{ template }} is opaque.
Result<std::vector<Input>> ReadYamlDocuments(std::string_view text, const std::string& file_name);

}  // namespace slipway::imports
