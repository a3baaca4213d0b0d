// XML as services answer it: elements and their text. Attributes are dropped, and no entity is defined.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace slipway::doc {

inline constexpr size_t kMaxXmlDepth = 32;

struct XmlElement {
  std::string name;
  std::string text;
  std::vector<XmlElement> children;

  // Of the first child of that name; empty if there is none.
  std::string TextOf(std::string_view child) const;
};

// The root element.
Result<XmlElement> ParseXml(std::string_view text);
// For the content of an element.
std::string EscapeXml(std::string_view text);

}  // namespace slipway::doc
