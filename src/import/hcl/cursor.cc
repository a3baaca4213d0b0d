#include "import/hcl/cursor.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "base/utf8.h"

namespace slipway::imports::hcl {
namespace {

// The length of the letter that starts the text, or zero. Whatever is not ASCII counts as one, but for the
// spaces, dashes and quotes that come with text pasted from a web page.
size_t LetterAt(std::string_view text) {
  if (text.empty()) return 0;
  std::string_view rest = text;
  const char32_t first = TakeUtf8(rest).value_or(0);
  const bool ascii = (first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z') || first == '_';
  const bool other = first >= 0xc0 && (first < 0x2000 || first > 0x206f) && first != 0xfeff;
  return ascii || other ? text.size() - rest.size() : 0;
}

size_t NameLength(std::string_view text) {
  size_t length = LetterAt(text);
  while (length > 0 && length < text.size()) {
    const char next = text[length];
    const size_t more = next == '-' || (next >= '0' && next <= '9') ? 1 : LetterAt(text.substr(length));
    if (more == 0) break;
    length += more;
  }
  return length;
}

}  // namespace

Cursor::Cursor(std::string_view text, std::string file_name) : text_(text), file_name_(std::move(file_name)) {
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', end + 1))
    line_starts_.push_back(end + 1);
}

size_t Cursor::LineAt(size_t offset) const {
  return static_cast<size_t>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin());
}

bool Cursor::AtName() const { return LetterAt(rest()) > 0; }

bool Cursor::Take(std::string_view token) {
  if (!rest().starts_with(token)) return false;
  Advance(token.size());
  return true;
}

bool Cursor::TakeKeyword(std::string_view keyword) {
  return rest().starts_with(keyword) && NameLength(rest()) == keyword.size() && Take(keyword);
}

std::string_view Cursor::TakeName() {
  const std::string_view name = rest().substr(0, NameLength(rest()));
  Advance(name.size());
  return name;
}

doc::Value Cursor::TakeNumber() {
  size_t length = 0;
  const auto digits = [&](size_t after) {
    if (!AtDigit(length + after)) return;
    for (length += after; AtDigit(length);) ++length;
  };
  digits(0);
  if (Peek(length) == '.') digits(1);
  if (Peek(length) == 'e' || Peek(length) == 'E')
    digits(Peek(length + 1) == '+' || Peek(length + 1) == '-' ? 2 : 1);
  const std::string_view written = rest().substr(0, length);
  double real = 0;
  if (std::from_chars(written.data(), written.data() + written.size(), real).ec != std::errc())
    Fail("this number is out of range");
  Advance(length);
  if (const auto whole = ParseInteger(written)) return *whole;
  // Terraform has one kind of number, so 3.0 is a count as good as 3.
  if (real == std::floor(real) && real < 1e15) return static_cast<std::int64_t>(real);
  return real;
}

std::optional<char32_t> Cursor::TakeHex(size_t digits) {
  const std::string_view written = rest().substr(0, digits);
  std::uint32_t number = 0;
  const char* end = std::from_chars(written.data(), written.data() + written.size(), number, 16).ptr;
  if (static_cast<size_t>(end - written.data()) != digits) return std::nullopt;
  Advance(digits);
  return number;
}

void Cursor::TakeEscape(std::string& text) {
  // Those after the first five are Terraform 0.11's and JSON's.
  constexpr std::string_view kLetters = "nrt\"\\abfv/";
  constexpr std::string_view kMeanings = "\n\r\t\"\\\a\b\f\v/";
  const size_t backslash = offset_ - 1;
  if (const size_t index = kLetters.find(Peek()); index != std::string_view::npos) {
    text += kMeanings[index];
    Advance(1);
    return;
  }
  std::optional<char32_t> code = Take("u") ? TakeHex(4) : Take("U") ? TakeHex(8) : std::nullopt;
  if (code && (*code >> 10) == 0x36 && Take("\\u")) {
    const char32_t low = TakeHex(4).value_or(0);
    if ((low >> 10) == 0x37) code = 0x10000 + ((*code & 0x3ff) << 10) + (low & 0x3ff);
  }
  if (!code || *code > 0x10ffff || (*code >> 11) == 0x1b) {
    FailAt(backslash, R"(this is not an escape; write \\ for a backslash)");
    return;
  }
  AppendUtf8(text, *code);
}

void Cursor::Skip(bool newlines) {
  while (true) {
    const char next = Peek();
    if (next == ' ' || next == '\t' || next == '\r' || (newlines && next == '\n')) {
      Advance(1);
    } else if (next == '#' || rest().starts_with("//")) {
      Advance(std::min(rest().find('\n'), rest().size()));
    } else if (rest().starts_with("/*")) {
      const size_t end = rest().find("*/", 2);
      if (end == std::string_view::npos) return Fail("this comment is not closed");
      Advance(end + 2);
    } else {
      return;
    }
  }
}

void Cursor::FailAt(size_t offset, std::string_view message) {
  if (!failure_) {
    const size_t line = LineAt(offset);
    const std::string_view before = text_.substr(line_starts_[line - 1], offset - line_starts_[line - 1]);
    const auto column =
        1 + std::ranges::count_if(before, [](char byte) { return !IsUtf8Continuation(byte); });
    failure_ = Refused("{}:{}:{}: {}", file_name_, line, column, message);
  }
  offset_ = text_.size();
}

}  // namespace slipway::imports::hcl
