// Characters to and from UTF-8.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace slipway {

constexpr bool IsUtf8Continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

// Takes one character off the front of `text`, which must not be empty. Where the bytes are not UTF-8, it
// takes one byte and gives nullopt.
std::optional<char32_t> TakeUtf8(std::string_view& text);
void AppendUtf8(std::string& text, char32_t character);

// Editors on Windows start a file with one, and tools that join files can leave several.
constexpr std::string_view WithoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  while (text.starts_with(kMark)) text.remove_prefix(kMark.size());
  return text;
}

}  // namespace slipway
