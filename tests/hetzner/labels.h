// The syntax of names, labels and label selectors.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "doc/value.h"

namespace slipway::fake::cloud {

// Letters and digits at both ends, and also "-_." between them.
bool IsPlainName(std::string_view text, size_t longest);
// By RFC 1123.
bool IsHostName(std::string_view text, size_t longest);

// The labels of a request's body, as a map even if there are none. Throws a Refusal if any is malformed.
doc::Value LabelsIn(const doc::Value& body);

class Selector {
 public:
  Selector() = default;
  // Throws a Refusal if it is malformed. The empty one matches everything.
  explicit Selector(std::string_view text);

  bool Matches(const doc::Value& labels) const;
  const std::string& text() const { return text_; }

 private:
  struct Term {
    std::string key;
    std::vector<std::string> values;  // None: any value will do.
    bool negated = false;
  };
  static Term ParseTerm(std::string_view text);

  std::string text_;
  std::vector<Term> terms_;
};

}  // namespace slipway::fake::cloud
