// The keys of a YAML input, each with its path, so that none can be passed over.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/conversion.h"

namespace slipway::imports {

// A place in an input, which need not have anything there.
class InputKey {
 public:
  InputKey(const Input& input, std::string key) : input_(&input), source_{std::move(key), input.place} {}

  // By names with dots between them.
  InputKey operator[](std::string_view path) const;
  // The members of a map, or the items of a list.
  std::vector<InputKey> Children() const;
  // What is not a map, or a list with a map in it. An empty one of those is a leaf too.
  std::vector<InputKey> Leaves() const;

  bool Exists() const { return !input_->place.file.empty(); }
  bool IsOpaque() const { return input_->kind == Input::Kind::kOpaque; }
  // It is a scalar or a list of scalars, is neither null nor empty, and shows no sign of a secret.
  bool IsSet() const;
  const Input& input() const { return *input_; }
  const Source& source() const { return source_; }
  // With commas between a list's items.
  std::string Text() const;
  // Of a list's items, or of a scalar alone.
  std::vector<std::string> Texts() const;
  // Null if any part is opaque.
  doc::Value Value() const { return input_->ToValue().ValueOr({}); }

 private:
  const Input* input_;
  Source source_;
};

// Reports what is opaque, empty, nested or secret, and says whether it was.
bool ReportIfUnset(Conversion& conversion, const InputKey& leaf);
// Reports each leaf that has not been yet: as opaque or empty if it is, or else with that status and reason.
void ReportRest(Conversion& conversion, const InputKey& key, KeyStatus status, std::string_view reason);

// Reports each leaf that has not been yet as having gone to that key of the cluster file.
void ReportUsed(Conversion& conversion, const InputKey& key, std::string_view to);

// Maps a leaf that is set, with `unit` after it. An opaque one leaves a gap, so that no default takes its
// place.
void MapLeaf(Conversion& conversion, const InputKey& leaf, std::string_view to, std::string_view unit = {});

// For the keys that need no code. `from` has paths with spaces between them.
struct KeyRule {
  std::string_view from;
  KeyStatus status = KeyStatus::kMapped;
  std::string_view to_or_reason;
  std::string_view unit;
};
void ApplyRules(Conversion& conversion, const InputKey& parent, std::span<const KeyRule> rules);

// Makes each text opaque that has a {{ template }} or a ${VARIABLE} in it.
void MarkTemplates(Input& input);

}  // namespace slipway::imports
