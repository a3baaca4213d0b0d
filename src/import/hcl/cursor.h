// A position in the text of an HCL file, and the tokens that hold no expression.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "doc/value.h"

namespace slipway::imports::hcl {

// The first failure is kept and moves the cursor to the end, which ends every loop of the parser.
class Cursor {
 public:
  Cursor(std::string_view text, std::string file_name);

  bool at_end() const { return offset_ >= text_.size(); }
  size_t offset() const { return offset_; }
  size_t line() const { return LineAt(offset_); }
  std::string_view rest() const { return text_.substr(offset_); }
  // Zero past the end.
  char Peek(size_t ahead = 0) const { return offset_ + ahead < text_.size() ? text_[offset_ + ahead] : '\0'; }
  bool AtDigit(size_t ahead = 0) const { return Peek(ahead) >= '0' && Peek(ahead) <= '9'; }
  bool AtName() const;

  void Advance(size_t count) { offset_ = std::min(offset_ + count, text_.size()); }
  bool Take(std::string_view token);
  // Only as a whole name.
  bool TakeKeyword(std::string_view keyword);
  // Empty if there is none.
  std::string_view TakeName();
  doc::Value TakeNumber();
  // After a backslash.
  void TakeEscape(std::string& text);
  // Spaces and comments, and with `newlines` those too.
  void Skip(bool newlines);

  void Fail(std::string_view message) { FailAt(offset_, message); }
  void FailAt(size_t offset, std::string_view message);
  const std::optional<Error>& failure() const { return failure_; }

 private:
  size_t LineAt(size_t offset) const;
  std::optional<char32_t> TakeHex(size_t digits);

  std::string_view text_;
  std::string file_name_;
  std::vector<size_t> line_starts_{0};
  size_t offset_ = 0;
  std::optional<Error> failure_;
};

}  // namespace slipway::imports::hcl
