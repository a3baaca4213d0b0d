// Small operations on text and bytes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace slipway {

std::string_view Trim(std::string_view text);
std::string Lower(std::string_view text);
// Keeps empty pieces: "a,,b" has three.
std::vector<std::string> Split(std::string_view text, char separator);
// The pieces between runs of white space.
std::vector<std::string> Words(std::string_view text);
// Without their endings; a final newline adds no line.
std::vector<std::string> Lines(std::string_view text);
std::string Join(const std::vector<std::string>& pieces, std::string_view separator);
// "1 host", "2 hosts".
std::string Counted(size_t count, std::string_view noun);

// Decimal digits with an optional minus, and nothing else.
std::optional<std::int64_t> ParseInteger(std::string_view text);

std::string Hex(std::string_view bytes);
std::optional<std::string> DecodeHex(std::string_view text);
std::string Base64(std::string_view bytes);
std::optional<std::string> DecodeBase64(std::string_view text);

// One word for a POSIX shell.
std::string ShellQuote(std::string_view text);
// Safe to show on a terminal: control characters other than newline and tab become escapes such as \x1b.
std::string Printable(std::string_view text);

template <class Range, class Item>
bool Contains(const Range& range, const Item& item) {
  return std::find(range.begin(), range.end(), item) != range.end();
}

}  // namespace slipway
