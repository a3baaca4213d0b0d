// The cluster file of an import as a tree, in which what is taken out stays, with the reason.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "doc/value.h"
#include "import/conversion.h"
#include "import/output/key_path.h"
#include "spec/catalog.h"

namespace slipway::imports {

// Why a value of the input is not in the file.
struct Loss {
  KeyStatus status = KeyStatus::kUnsupported;
  std::string reason;
  bool reported = false;  // With a key of the input.
};

struct Entry {
  enum class Shape { kScalar, kList, kMap };

  Entry* parent = nullptr;
  std::string name;  // Empty for an item of a list.
  std::string key;
  // Null within a setting's value. A record has the place of its list.
  const spec::Place* place = nullptr;
  // The setting that it is, or is a part of the value of. Null for a section and for a record.
  const spec::Declaration* setting = nullptr;
  Shape shape = Shape::kScalar;
  doc::Value scalar;
  std::vector<std::unique_ptr<Entry>> children;
  std::string comment;
  bool left_out = false;
  std::optional<Loss> loss;  // It has been left out, or has become a gap.
  // Offsets into the text that was written last.
  size_t begin = 0, value_begin = 0, end = 0;

  static std::unique_ptr<Entry> Root(const doc::Value& file);
  // A member of a map, or with no name an item of a list. A scalar gets the spelling that its setting has.
  Entry& Add(std::string member, const doc::Value& value);
  // What it held stays for the reports, and is left out.
  void Replace(const doc::Value& value);

  // Null if there is none. It may have been left out.
  Entry* Child(std::string_view member) const;
  Entry* Find(const KeyPath& path);
  // A list or a map from which all has been taken is not written either.
  bool IsWritten() const;
  std::vector<Entry*> Written() const;
  // Of what is written.
  doc::Value ToValue() const;
  bool IsGap() const;
  bool IsSetting() const { return place != nullptr && setting != nullptr; }
};

// Parents before their children, passing over what is not written.
template <class Visit>
void ForEachWritten(Entry& entry, const Visit& visit) {
  visit(entry);
  if (entry.left_out) return;
  for (Entry* child : entry.Written()) ForEachWritten(*child, visit);
}

}  // namespace slipway::imports
